"""Trouble that passes costs no page. With one retry, an outage of 4 s outlasts the retries."""

import signal
import threading
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.integration.trouble.shop import GET_TITLE, MODES, UNAVAILABLE, Shop
from tests.support.postgres import run_postgres
from tests.support.proxies import HttpProxy
from tests.support.waiting import wait_until

OUTAGE_SECONDS = 4


def assert_every_page_once(result, shop):
    assert (result.status, result.errors) == (0, {})
    assert result.results == shop.titles


@pytest.mark.parametrize(
    ("mode", "status", "is_chain"),
    [("browser", 500, False), ("html", 503, True), ("auto", 429, False), ("managed", 502, False)],
)
def test_outage_of_error_statuses_gives_every_page(site, crawl, mode, status, is_chain):
    shop = Shop(site, 12, is_chain=is_chain)
    shop.schedule_outage(UNAVAILABLE | {"status": status}, OUTAGE_SECONDS, after_request_count=6)
    result = crawl(shop.task | MODES[mode] | {"maxPageRetryCount": 1})
    assert_every_page_once(result, shop)
    assert f"is down: The server answered {status}" in result.log
    assert "is up again" in result.log


@pytest.mark.parametrize(
    ("response", "duration_seconds"),
    [({"status": 500}, 3), ({"status": 503, "headers": {"Retry-After": "2"}}, 3)],
    ids=["empty 500", "ends during the wait after the last try"],
)
def test_outage_in_a_chain_gives_every_page(site, crawl, response, duration_seconds):
    shop = Shop(site, 4, is_chain=True)
    shop.schedule_outage(response, duration_seconds, after_request_count=3)
    assert_every_page_once(crawl(shop.task | MODES["html"] | {"maxPageRetryCount": 1}), shop)


def test_refused_click_of_a_pager_is_repeated_and_a_write_is_not(site, crawl):
    def serve_items(request):
        return UNAVAILABLE if len(server.get_requests("/items")) == 2 else request.path[-1]

    pager = """<title>1</title><p>1</p><button>Next</button><script>
        document.querySelector("button").onclick = async () => {
            const response = document.title < 3 && await fetch(`/items?${+document.title + 1}`);
            if (response.ok) document.title = document.querySelector("p").textContent = await response.text();
        };</script>"""
    pages = {
        "/": pager,
        "/items": serve_items,
        "/cart": "<title>Cart</title>",
        "/busy": UNAVAILABLE,
    }
    server = site(pages)
    page_function = """async function () {
        if (document.title === "Cart") await fetch("/busy", { method: "POST" });
        return document.title;
    }"""
    level = {"positions": ["button"], "simulateClick": True, "useForNextLevels": True}
    result = crawl(
        {
            "startUrls": [server.build_url(), server.build_url("/cart")],
            "pageFunction": page_function,
            "crawlingRules": {"levels": [level]},
        }
    )
    assert sorted(record["pageFunctionResult"] for record in result.records) == [*"123", "Cart"]
    assert len(server.get_requests("/busy")) == 1


@pytest.mark.parametrize("mode", ["browser", "html"])
def test_refused_connections_give_every_page(site, crawl, mode):
    shop = Shop(site, 12)

    def refuse_after_third_product(request):
        if request.path == "/p/3" and len(shop.server.get_requests("/p/3")) == 1:
            shop.server.refuse_connections(OUTAGE_SECONDS)

    shop.override = refuse_after_third_product
    result = crawl(shop.task | MODES[mode] | {"maxPageRetryCount": 1, "maxParallelRequests": 2})
    assert_every_page_once(result, shop)
    assert "connection refused. Its pages wait" in result.log


def test_rate_limiter_gives_every_page_on_two_nodes(site, crawl, postgres_url):
    shop, counts = Shop(site, 30), Counter()

    def limit_rate(request):
        counts[int(request.time)] += 1
        return UNAVAILABLE if counts[int(request.time)] > 5 else None

    shop.override = limit_rate
    arguments = shop.task | MODES["html"], "-a", "run=shared"
    nodes = [crawl.start(*arguments, env={"LEGACY_STORE": postgres_url}) for _ in range(2)]
    results = [node.wait() for node in nodes]
    assert [result.status for result in results] == [0, 0]
    assert_every_page_once(max(results, key=lambda result: len(result.records)), shop)
    assert "its pages now start at a lower rate" in results[0].log + results[1].log


def test_page_whose_script_is_refused_is_loaded_again(site, crawl):
    def serve_script(_):
        is_first = len(server.get_requests("/app.js")) == 1
        return UNAVAILABLE if is_first else "document.title = 'Rendered'"

    server = site(
        {
            "/": "<title>Empty</title><script src=/app.js></script>",
            "/app.js": serve_script,
            "/1": "<title>One</title><script src=/broken.js></script>",
            "/2": "<title>Two</title><script src=/broken.js?2></script>",
            "/broken.js": UNAVAILABLE,
        }
    )
    urls = [server.build_url(path) for path in ("/", "/1", "/2")]
    task = {"startUrls": urls, "pageFunction": GET_TITLE, "maxParallelRequests": 1}
    result = crawl(task | {"maxPageRetryCount": 1})
    assert result.results == {"/": "Rendered", "/1": "One", "/2": "Two"}
    assert [record["retryCount"] for record in result.records] == [1, 1, 0]
    assert "hints" not in result.by_path["/"]
    assert "/broken.js?2 was answered with 503" in result.by_path["/2"]["hints"][0]


def test_rate_limiter_without_a_burst_gives_a_page_with_its_scripts(site, crawl):
    def limit_rate(request):
        is_too_soon = request.time - server.requests[-2].time < 0.15
        return UNAVAILABLE if is_too_soon else f"document.title += '{request.path}'"

    page = "<title></title><script src=/a></script><script src=/b></script>"
    server = site({"/": page, "/a": limit_rate, "/b": limit_rate})
    [record] = crawl({"startUrls": [server.build_url()], "pageFunction": GET_TITLE}).records
    assert (record["pageFunctionResult"], record.get("hints")) == ("/a/b", None)


def test_hanging_host_leaves_slots_for_another_host(site, crawl):
    shop, is_shop_done = Shop(site, 12), threading.Event()
    hanging = Shop(site, 12, host="127.0.0.2")

    def hang_until_shop_is_done(_):
        assert is_shop_done.wait(60)

    hanging.override, hung_counts = hang_until_shop_is_done, []
    shop.override = lambda _: hung_counts.append(
        sum(request.path in hanging.titles for request in hanging.server.requests)
    )
    start_urls = [*map(hanging.server.build_url, hanging.titles), *shop.task["startUrls"]]
    task = shop.task | MODES["html"] | {"startUrls": start_urls, "maxParallelRequests": 4}
    running = crawl.start(task)
    wait_until(lambda: all(map(shop.server.get_requests, shop.titles)))
    is_shop_done.set()
    result = running.wait()
    assert max(hung_counts) == 2
    assert (len(result.records), result.errors) == (26, {})


def test_suspended_process_loads_its_open_pages_again(site, crawl):
    is_resumed = threading.Event()

    def serve_script(_):
        assert is_resumed.wait(60)
        return {"body": "document.title = 'Rendered'", "delay": 0.7}

    page = "<title>Empty</title><script async src=/app.js></script>"
    server = site({"/": page, "/app.js": serve_script})
    task = {"startUrls": [server.build_url()], "pageFunction": GET_TITLE, "maxPageRetryCount": 0}
    running = crawl.start(task | {"resourceTimeout": 4000, "pageLoadTimeout": 5000})
    wait_until(lambda: server.get_requests("/app.js"))
    crawler = psutil.Process(running.process.pid)
    processes = [crawler, *crawler.children(recursive=True)]
    for signal_number, sleep_seconds in ((signal.SIGSTOP, 6), (signal.SIGCONT, 0)):
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(signal_number)
        time.sleep(sleep_seconds)
    is_resumed.set()
    [record] = running.wait().records
    assert (record["pageFunctionResult"], record["retryCount"]) == ("Rendered", 0)
    assert not record.keys() & {"hints", "errorInfo"}


def test_postgresql_restart_gives_every_page(site, crawl):
    shop, is_stopped = Shop(site, 12), threading.Event()
    shop.override = lambda request: None if request.path != "/p/5" or is_stopped.wait(60) else ""
    with run_postgres() as postgres:
        store = {"LEGACY_STORE": postgres.create_database()}
        running = crawl.start(shop.task | MODES["html"], env=store)
        wait_until(lambda: shop.server.get_requests("/p/5"))
        postgres.stop()
        is_stopped.set()
        wait_until(lambda: "Waiting for it" in running.process.log)
        time.sleep(6)  # Longer than an error that is not transient is retried.
        postgres.start()
        result = running.wait()
    assert_every_page_once(result, shop)


def test_long_retry_after_is_logged_and_obeyed(site, crawl):
    shop = Shop(site, 0)
    response = {"status": 429, "headers": {"Retry-After": "5"}}
    shop.schedule_outage(response, 1, after_request_count=1)
    result = crawl(shop.task | MODES["html"])
    assert_every_page_once(result, shop)
    first, second = shop.server.get_requests("/")
    assert second.time - first.time >= 5
    assert "answered with Retry-After, so its pages wait 5 s" in result.log


def test_retry_takes_another_apify_proxy_session(site, crawl):
    shop = Shop(site, 0)
    shop.schedule_outage({"status": 403, "body": "Blocked"}, 0.5, after_request_count=0)
    with HttpProxy(password="secret") as proxy:
        environment = {
            "APIFY_PROXY_PASSWORD": "secret",
            "APIFY_PROXY_HOSTNAME": proxy.host,
            "APIFY_PROXY_PORT": str(proxy.port),
        }
        fields = {
            "proxyConfiguration": {"useApifyProxy": True, "apifyProxyCountry": "de"},
            "retryStatusCodes": [403],
            "ignoreRobotsTxt": True,
        }
        result = crawl(shop.task | MODES["html"] | fields, env=environment)
    assert_every_page_once(result, shop)
    assert len(set(proxy.users)) == 2
    assert all(user.endswith(",country-DE") for user in proxy.users)
