"""`TrapDetector` on simulated sites, which are then crawled again with the suggested rewrite."""

import json
import random
import re
import tracemalloc
from collections import deque
from itertools import count

import pytest

from legacy_crawler.model import traps
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.model.traps import TrapDetector, get_trap_host

ORIGIN = "https://shop.test"
MAX_PAGES = 300
NO_EVENTS = {"title": "Calendar", "events": []}


def crawl_site(load_page, start_path, rewrites=()):
    """`load_page(path)` returns a result and linked paths. Return the messages and the URLs."""
    task = build_task({"startUrls": ORIGIN, "urlRewrites": list(rewrites)})
    rewriter, detector = Rewriter(task.url_rewrites, "PAGES"), TrapDetector()
    queue, seen, messages = deque([ORIGIN + start_path]), set(), []
    while queue and len(seen) < MAX_PAGES:
        url, _ = rewriter.rewrite_url(queue.popleft())
        if url not in seen:
            seen.add(url)
            result, paths = load_page(url.removeprefix(ORIGIN))
            messages.append(detector.record_page(url, result))
            queue.extend(ORIGIN + path for path in paths)
    return list(filter(None, messages)), seen


def create_session_site(template, *, returns_url=False):
    """Five products, whose links have a new session id on every page."""
    session_ids = (f"x{number}" for number in count())

    def load_page(path):
        result = {"name": re.search(r"lamp\d", path)[0]}
        session_id = next(session_ids)
        paths = [template.format(product=f"lamp{index}", sid=session_id) for index in range(5)]
        return result | ({"url": ORIGIN + path} if returns_url else {}), paths

    return load_page, template.format(product="lamp0", sid="first")


def create_calendar_site(template, steps=(1,)):
    def format_path(month_index):
        return template.format(*divmod(month_index, 12))

    def load_page(path):
        year, month = map(int, re.findall(r"\d+", path) or (2030, 0))
        return NO_EVENTS, [format_path(year * 12 + month + step) for step in steps]

    return load_page, format_path(2030 * 12)


def create_relative_link_site(*names):
    return (lambda path: ("Docs", [f"{path}{name}/" for name in names])), "/docs/"


@pytest.mark.parametrize(
    ("site", "expected_variation", "expected_product_count"),
    [
        (create_session_site("/p?id={product}&sid={sid}"), "the parameter sid.", 5),
        (create_session_site("/{product}?s%5B%5D={sid}"), "the parameter s[].", 5),
        (create_session_site("/{product}?sid={sid}", returns_url=True), "the parameter sid.", 5),
        (create_session_site("/{product};jsessionid={sid}"), "the path parameter jsessionid.", 5),
        (create_session_site("/s/{sid}/{product}"), "the path /s/<x", 5),
        (create_session_site("/{product}/{sid}"), "the marked part of the path /lamp", 5),
        (create_calendar_site("/cal?year={}&month={}"), "the parameters month, year.", 0),
        (create_calendar_site("/cal/{}/{}", steps=(1, -1)), "the path /cal/<20", 0),
        (create_calendar_site("/cal/{}-{}/"), "the path /cal/<2030-", 0),
        (create_relative_link_site("more"), "how often the path repeats more.", 0),
        (create_relative_link_site("en", "de"), "how often the path repeats de, en.", 0),
    ],
)
def test_trap_is_reported_once_with_a_rewrite_that_ends_the_crawl(
    site, expected_variation, expected_product_count
):
    [message], urls = crawl_site(*site)
    assert len(urls) == MAX_PAGES
    assert get_trap_host(message) == "shop.test"
    assert expected_variation in message

    messages, urls = crawl_site(*site, [json.loads(message.partition("urlRewrites: ")[2])])
    assert not messages
    assert len(urls) < 10
    assert len(set(re.findall(r"lamp\d", " ".join(urls)))) == expected_product_count


def test_rewrite_for_one_path_leaves_the_same_parameter_on_other_paths():
    [message], _ = crawl_site(*create_calendar_site("/cal?year={}&page={}"))
    task = build_task(
        {"startUrls": ORIGIN, "urlRewrites": [json.loads(message.partition("urlRewrites: ")[2])]}
    )
    url = f"{ORIGIN}/lamps?page=2"
    assert Rewriter(task.url_rewrites, "PAGES").rewrite_url(url) == (url, None)


@pytest.mark.parametrize(
    "build_result",
    [
        lambda url, number: None,
        lambda url, number: [],
        lambda url, number: {"name": "", "price": None, "inStock": True, "reviews": []},
        lambda url, number: {"url": url, "status": 200},
        lambda url, number: {"name": f"Lamp {number}"},
        lambda url, number: {"name": f"Lamp {number // 2}"},
        lambda url, number: {"name": "Sold out" if 100 <= number < 125 else f"Lamp {number}"},
    ],
)
@pytest.mark.parametrize("template", ["/p/{}", "/p?id={}"])
def test_empty_results_and_few_repeats_are_not_reported(build_result, template):
    detector = TrapDetector()
    for number in range(MAX_PAGES):
        url = ORIGIN + template.format(number)
        assert detector.record_page(url, build_result(url, number)) is None


def test_result_that_differs_only_in_its_url_and_links_is_a_repeat():
    detector = TrapDetector()
    for day in range(traps.WINDOW_PAGES):
        url, links = f"{ORIGIN}/cal/{day}", [f"{ORIGIN}/cal/{day + 1}"]
        result = {"url": url, "content": "There are no events on this day. " * 3, "links": links}
        message = detector.record_page(url, result)
    assert "the path /cal/<1>" in message


def test_hosts_are_reported_separately_and_without_credentials():
    detector = TrapDetector()
    messages = [
        detector.record_page(f"http://me:hunter2@{host}/cal?day={day}", NO_EVENTS)
        for day in range(100)
        for host in ("a.test", "[::1]:8000")
    ]
    messages = list(filter(None, messages))
    assert list(map(get_trap_host, messages)) == ["a.test", "[::1]:8000"]
    assert "hunter2" not in "".join(messages)


def test_random_urls_give_no_message_or_a_valid_rewrite():
    generator = random.Random(15)
    parts = [*"/?&=;#[]()$.*+\\|é ", "//", "%", "%5B", "a", "1", "/a/a", ";s=", "?q="]
    message_count = 0
    for _ in range(200):
        before, after = ("".join(generator.choices(parts, k=4)) for _ in range(2))
        detector = TrapDetector()
        for number in range(traps.WINDOW_PAGES):
            message = detector.record_page(f"{ORIGIN}/{before}{number}{after}", NO_EVENTS)
        if message:
            message_count += 1
            rewrite = json.loads(message.partition("urlRewrites: ")[2])
            assert build_task({"startUrls": ORIGIN, "urlRewrites": [rewrite]}).url_rewrites
    assert message_count > 100


def test_memory_stops_growing_at_the_limits(monkeypatch):
    monkeypatch.setattr(traps, "MAX_RESULTS", 100)
    monkeypatch.setattr(traps, "MAX_HOSTS", 100)
    detector = TrapDetector()
    tracemalloc.start()
    try:
        for number in range(5000):
            detector.record_page(f"http://host{number}.test/", {"number": number})
        allocated_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert allocated_bytes < 200_000
