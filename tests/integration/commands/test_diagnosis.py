"""The summary and `try` give the true cause of an empty or thin result."""

import json
from itertools import count

import pytest

THREE_LINKS = '<a href="/a">A</a> <a href="/b">B</a> <a href="/c">C</a>'
LATE_CONTENT = """<a href="/help">Help</a><div id="list"></div>
<script>fetch("/list", {method: "METHOD"}).then((response) => response.text())</script>"""
PAGES = {
    "/": THREE_LINKS,
    "/denied": {"status": 403, "body": THREE_LINKS},
    "/late": LATE_CONTENT.replace("METHOD", "GET"),
    "/posting": LATE_CONTENT.replace("METHOD", "POST"),
    "/list": {"body": "<a class='product' href='/p/1'>Lamp</a>", "delay": 60},
    "/routes": "".join(f'<a class="product" href="#/{name}">{name}</a>' for name in "abcd"),
}


def build_task(shop, path, **fields):
    return {
        "startUrls": [shop.build_url(path)],
        "crawlPurls": [shop.build_url("/p/[.+]"), shop.build_url("/routes[.*]")],
        "clickableElementsSelector": ".product",
    } | fields


@pytest.mark.parametrize(
    ("path", "fields", "expected_texts"),
    [
        ("/denied", {}, ["1  403 (Forbidden)\n       http", "The site refuses the crawler."]),
        ("/late", {}, ["its content may not have arrived"]),
        ("/routes", {}, ["4 links differed", "set considerUrlFragment to true"]),
        ("/", {"workers": [], "rendering": "BROWSER"}, ["3 links found, none matched"]),
        ("/posting", {"managedResources": {}}, ["write to http", "1 page had a POST"]),
    ],
)
def test_summary_names_the_cause_and_not_the_selector(crawl, site, path, fields, expected_texts):
    log = crawl(build_task(site(PAGES), path, **fields)).log
    assert [text for text in expected_texts if text not in log] == []
    assert "clickableElementsSelector" not in log
    assert "no links" not in log


def test_trap_is_reported_and_its_rewrite_ends_the_crawl(crawl, site):
    days = count()
    shop = site({"/cal": lambda _: f'<title>Calendar</title><a href="?day={next(days)}">Next</a>'})
    task = {
        "startUrls": [shop.build_url("/cal")],
        "crawlPurls": [shop.build_url("/[.*]")],
        "clickableElementsSelector": "a",
        "pageFunction": "function () { return document.title }",
        "rendering": "HTML",
        "maxCrawledPages": 45,
    }
    warning, finding = (line for line in crawl(task).log.splitlines() if "crawler trap" in line)
    assert finding in warning
    assert "the parameter day." in finding

    rewrite = json.loads(finding.partition("urlRewrites: ")[2])
    assert crawl(task | {"urlRewrites": [rewrite]}).paths == ["/cal"]


@pytest.mark.parametrize(
    ("path", "status", "expected_text", "expected_request_count"),
    [
        ("/", 503, "A crawl would request the page up to 3 more times, first after 600 s", 1),
        ("/", 500, "The last try is an ordinary page", 2),
        ("/robots.txt", 503, "robots.txt is unavailable", 1),
    ],
)
def test_try_describes_retries_without_waiting_for_them(
    scrapy, site, path, status, expected_text, expected_request_count
):
    shop = site(PAGES | {path: {"status": status, "headers": {"Retry-After": "600"}, "body": "No"}})
    result = scrapy("try", json.dumps(build_task(shop, "/")))
    assert expected_text in result.stdout
    assert "clickableElementsSelector" not in result.stdout
    assert len(shop.get_requests(path)) == expected_request_count
