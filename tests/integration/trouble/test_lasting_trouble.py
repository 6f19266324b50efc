"""Trouble that lasts fails the run with its cause, and leaves the previous feed alone."""

import pytest

from tests.integration.trouble.shop import GET_TITLE, MODES, UNAVAILABLE, Shop
from tests.support.crawling import get_path, read_records

OLD_FEED = "name\nYesterday's product\n"
THROWING_FUNCTION = "function () { return document.querySelector('.price').textContent; }"
SIGN_IN_PAGE = "<title>Sign in</title><form><input type=password></form>"


@pytest.fixture
def feed(tmp_path):
    path = tmp_path / "products.csv"
    path.write_text(OLD_FEED)
    return path


@pytest.mark.parametrize(
    ("response", "fields", "expected_message"),
    [
        (
            UNAVAILABLE,
            {},
            "No page could be loaded. The most frequent cause: The server answered 503",
        ),
        (
            {"status": 403, "body": "<title>Forbidden</title>"},
            {},
            "No page could be loaded. The most frequent cause: The server answered 403",
        ),
        (
            None,
            {"pageFunction": THROWING_FUNCTION},
            "21 of 21 pages failed, which is over maxFailed",
        ),
    ],
)
def test_run_of_failed_pages_keeps_the_old_feed(
    site, crawl, feed, response, fields, expected_message
):
    shop = Shop(site, 20)
    shop.override = lambda _: response
    result = crawl(shop.task | MODES["html"] | fields | {"maxPageRetryCount": 0}, "-O", feed)
    assert (result.status, feed.read_text()) == (1, OLD_FEED)
    assert expected_message in result.log
    assert "No page has failed" not in result.log


def test_lasting_outage_stops_the_run_with_its_queue_whole(site, crawl, feed):
    shop = Shop(site, 12)
    shop.schedule_outage(UNAVAILABLE, 1000, after_request_count=2)
    arguments = shop.task | MODES["html"] | {"maxOutageSecs": 2}, "-a", "run=shop", "-O", feed
    result = crawl(*arguments)
    assert (result.status, feed.read_text()) == (1, OLD_FEED)
    assert "503 (Service Unavailable). The run has waited for maxOutageSecs (2 s)" in result.log

    shop.override = lambda _: None
    result = crawl(*arguments)
    assert (result.status, result.errors, result.results) == (0, {}, shop.titles)


@pytest.mark.parametrize(("mode", "uses_postgres"), [("browser", False), ("auto", True)])
def test_sign_in_form_fails_the_run_and_a_resume_loads_those_pages(
    site, crawl, scrapy, feed, request, mode, uses_postgres
):
    if uses_postgres:
        scrapy.env["LEGACY_STORE"] = request.getfixturevalue("postgres_url")
    shop = Shop(site, 20)
    protected_paths = list(shop.titles)[2::4] + list(shop.titles)[1::2]
    shop.server.pages["/login"] = SIGN_IN_PAGE
    shop.override = lambda page: (
        page.path in protected_paths
        and {"status": 302, "headers": {"Location": f"/login?next={page.path}"}}
    )
    arguments = shop.task | MODES[mode], "-a", "run=shop", "-O", feed
    result = crawl(*arguments)
    assert (result.status, feed.read_text()) == (1, OLD_FEED)
    assert "15 of 21 pages failed, which is over maxFailedPercent (50): 15 met a sign" in result.log
    records = read_records(result.output.with_suffix(".partial.jsonl"))
    errors = {get_path(one["url"]): one["errorInfo"] for one in records if "errorInfo" in one}
    assert errors.keys() == set(protected_paths)
    assert all("login" in error and "cookiesPersistence" in error for error in errors.values())

    shop.override = lambda _: None
    shop.server.requests.clear()
    result = crawl(*arguments)
    assert (result.status, result.errors, result.results) == (0, {}, shop.titles)
    assert {one.path for one in shop.server.requests} >= set(protected_paths)
    assert "sign-in" not in result.log


def test_five_broken_pages_do_not_stop_a_healthy_run(site, crawl):
    shop, statuses = Shop(site, 24), [500, 502, 503, 504, 522]
    broken = {f"/p/{n}": status for n, status in enumerate(statuses, 19)}
    shop.override = lambda page: page.path in broken and UNAVAILABLE | {"status": broken[page.path]}
    result = crawl(shop.task | MODES["html"] | {"maxPageRetryCount": 1})
    assert (result.status, len(result.records)) == (0, 25)
    assert {path: result.by_path[path]["responseStatus"] for path in broken} == broken
    assert result.errors.keys() == broken.keys() - {"/p/19"}
    assert [len(shop.server.get_requests(path)) for path in broken] == [2] * 5
    assert "is down" not in result.log


def test_run_without_records_fails_unless_min_rows_is_zero(site, crawl):
    shop = Shop(site, 20)
    task = shop.task | MODES["html"]
    assert len(crawl(task).records) == 21
    task["pageFunction"] = "function (context) { context.skipOutput(); context.skipLinks(); }"
    result = crawl(task)
    assert result.status == 1
    assert "no record, while the task's last successful run had 21" in result.log
    assert crawl(task | {"checks": {"minRows": 0}}).status == 0


@pytest.mark.parametrize("mode", ["browser", "html"])
def test_post_and_unreadable_robots_txt_fail_only_their_pages(site, crawl, mode):
    server = site(
        {
            "/": "<title>Home</title>",
            "/502": {"status": 502},
            "/503": UNAVAILABLE,
            "/204": {"status": 204},
        }
    )
    server.pages["/cut"] = {
        "body": "<p>",
        "headers": {"Content-Length": "9", "Connection": "close"},
    }
    other = site({"/robots.txt": UNAVAILABLE, "/page": "<title>Other</title>"}, "127.0.0.2")
    urls = [
        *map(
            server.build_url,
            ("/", "/502[POST]a=1", "/503[POST]a=1", "/204[POST]a=1", "/cut[POST]a=1"),
        ),
        other.build_url("/page"),
    ]
    result = crawl(
        {"startUrls": urls, "pageFunction": GET_TITLE, "maxPageRetryCount": 1} | MODES[mode]
    )
    assert (result.status, result.errors.keys()) == (0, {"/502", "/503", "/204", "/cut", "/page"})
    assert [len(server.get_requests(path)) for path in ("/502", "/503", "/204", "/cut")] == [
        1,
        2,
        1,
        1,
    ]
    assert [request.path for request in other.requests] == ["/robots.txt"] * 2
    assert "robots.txt could not be read" in result.errors["/page"]
    assert "ignoreRobotsTxt" in result.errors["/page"]


def test_scrapy_retry_settings_select_the_retried_statuses(site, crawl):
    server = site(
        {"/": "<title>Home</title>", "/403": {"status": 403, "body": "No"}, "/502": {"status": 502}}
    )
    task = {"startUrls": [*map(server.build_url, server.pages)]} | MODES["html"]
    settings = (
        "RETRY_HTTP_CODES=403",
        "RETRY_TIMES=1",
        "AUTOTHROTTLE_ENABLED=1",
        "AUTOTHROTTLE_START_DELAY=0.2",
    )
    result = crawl(task, *(f"-s{setting}" for setting in settings))
    assert result.errors.keys() == {"/403", "/502"}
    assert [len(server.get_requests(path)) for path in ("/403", "/502")] == [2, 1]
    assert "AUTOTHROTTLE_ENABLED slows the crawl" in result.log
