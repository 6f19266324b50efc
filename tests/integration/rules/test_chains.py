"""Simulated clicks with several selected elements, long chains, limits and resuming."""

import threading

from tests.integration.rules.pagers import (
    NEXT,
    build_click_task,
    build_pager,
    group_results_by_path,
    list_page_numbers,
)
from tests.support.waiting import wait_until

NEXT_HANDLER = "next.onclick = advance;"


def test_each_selected_element_is_clicked_in_original_page_state(site, crawl):
    filters = "".join(f"<b onclick='addItem(this)'>{name}</b>" for name in ("all", "red", "big"))
    # The first filter changes nothing, but recreates the other elements.
    script = """function addItem({ textContent }) {
      if (textContent === "all") app.innerHTML += "";
      else list.innerHTML += `<li>${textContent}</li>`;
    }"""
    navigating_control = "<b onclick=\"setTimeout(() => (location = '/away'), 50)\">away</b>"
    routing_control = "<b onclick=\"history.pushState(0, '', '/route'); show(7)\">route</b>"
    controls = f"<nav>{routing_control}{filters}{navigating_control}<a href=/skipped>no</a></nav>"
    server = site({"/": build_pager(script, controls), "/away": "<li>away", "/route": "<li>route"})
    level = {"positions": "nav", "skipUrl": "skipped", "useForNextLevels": False}

    result = crawl(build_click_task([server.build_url()], level))

    assert group_results_by_path(result) == {
        "/": ["1", "1,red", "1,big"],
        "/away": ["away"],
        "/route": ["route"],
    }
    assert [record["depth"] for record in result.records] == [0, 1, 1, 1, 1]


def test_numbered_pager_gives_each_page_once_at_lowest_depth(site, crawl):
    script = """const renderNav = () => (pages.innerHTML = [1, 2, 3, 4, 5]
        .filter((n) => Math.abs(n - page) <= 2)
        .map((n) => (n === page ? n : `<a href="#" onclick="show(${n}); renderNav()">${n}</a>`))
        .join(" "));
      renderNav();"""
    server = site({"/": build_pager(script, "<nav id=pages></nav>")})

    result = crawl(build_click_task([server.build_url()], {"positions": "#pages a"}))

    assert group_results_by_path(result) == {"/": list_page_numbers(5)}
    assert [record["depth"] for record in result.records] == [0, 1, 1, 2, 2]


def test_long_click_chain_loads_its_page_once(site, crawl):
    previous = "<button onclick='show(Math.max(page - 1, 1))'>Previous</button>"
    duplicate_nav_script = """const renderNav = () => document.querySelectorAll("nav").forEach((nav) =>
        (nav.innerHTML = `Page ${page} <button onclick="advance(); renderNav()">Next</button>`));
      renderNav();"""
    link_script = "next.onclick = () => (advance(), (item.href = '/item?' + page), false);"
    pagers = {
        "/both-ways": build_pager(NEXT_HANDLER, previous + NEXT, last=12),
        "/twice": build_pager(duplicate_nav_script, "<nav></nav><nav></nav>", last=12),
        "/links": build_pager(
            link_script, "<a id=next href=#>Next</a><a id=item href=/item?1>x</a>", 12
        ),
    }
    server = site(pagers | {"/item": "<li>item"})
    level = {"followText": "Next; Previous", "followUrl": "/item"}
    urls = [server.build_url(path) for path in pagers]

    result = crawl(
        build_click_task(urls, level, maxCrawledPagesPerSlave=3, clickableElementsSelector="a")
    )

    items = {f"/item?{number}": ["item"] for number in list_page_numbers(12)}
    assert group_results_by_path(result) == dict.fromkeys(pagers, list_page_numbers(12)) | items
    assert {path: len(server.get_requests(path)) for path in pagers} == dict.fromkeys(pagers, 1)


def test_level_page_and_depth_limits_end_infinite_chain(site, crawl):
    url = site({"/": build_pager(NEXT_HANDLER, last=10**6)}).build_url()
    task = build_click_task([url], {"positions": "#next"})
    level_limited_task = task | {"crawlingRules": task["crawlingRules"] | {"maxLevel": 3}}

    for limited_task in (
        level_limited_task,
        task | {"maxCrawledPages": 3},
        task | {"maxCrawlDepth": 2},
    ):
        assert group_results_by_path(crawl(limited_task)) == {"/": list_page_numbers(3)}


def test_killed_chain_resumes_without_lost_or_duplicate_pages(site, crawl):
    killed = threading.Event()

    def serve_page_number(request):
        number = request.path.partition("?")[2]
        if number == "5":
            killed.wait(60)
        return number

    script = """next.onclick = async () =>
      show(await (await fetch("/page?" + Math.min(page + 1, last))).text());"""
    server = site({"/": build_pager(script, last=8), "/page": serve_page_number})
    task = build_click_task([server.build_url()], {"followText": "Next"})

    running = crawl.start(task, "-a", "run=chain")
    wait_until(lambda: server.get_requests("/page?5"))
    running.process.kill()
    killed.set()

    assert group_results_by_path(crawl(task, "-a", "run=chain")) == {"/": list_page_numbers(8)}
    assert len(server.get_requests("/")) == 2


def test_scrolling_loads_all_content_before_page_function_and_rules(site, crawl):
    load_more_script = """async function loadMore() {
      if (page === last) return;
      const number = ++page;
      await fetch("/slow");
      list.innerHTML += `<li><a href="/item?${number}">${number}</a></li>`;
    }"""
    at_end = "box.scrollTop + box.clientHeight >= box.scrollHeight - 5 && loadMore()"
    tall_style = "<style>li { height: 2000px }</style>"
    scrolling_pages = {
        "/window": build_pager(
            f"{load_more_script} box = document.documentElement; onscroll = () => {at_end}",
            tall_style,
        ),
        "/panel": build_pager(
            f"{load_more_script} box = list; list.onscroll = () => {at_end}",
            tall_style + "<style>ul { height: 300px; overflow: auto }</style>",
        ),
        "/short": build_pager(f"{load_more_script} onscroll = loadMore", ""),
    }
    server = site(scrolling_pages | {"/slow": {"delay": 0.5}, "/item": "<li>item"})
    level = {"simulateClick": False, "simulateScroll": True, "followUrl": "item"}
    urls = [server.build_url(path) for path in scrolling_pages]

    result = crawl(build_click_task(urls, level | {"useForNextLevels": False}))

    items = {"/item?2": ["item"], "/item?3": ["item"]}
    assert group_results_by_path(result) == {path: ["1,2,3"] for path in scrolling_pages} | items
