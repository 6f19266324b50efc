from datetime import datetime
from itertools import pairwise

from tests.support.proxies import HttpProxy

LINK = '<a href="/linked">link</a>'


def build_robots_txt(text):
    return {"body": text, "headers": {"Content-Type": "text/plain"}}


def build_link_task(server, *paths, **fields):
    return {
        "startUrls": [server.build_url(path) for path in paths],
        "crawlPurls": [server.build_url("/[.*]")],
        "clickableElementsSelector": "a",
        **fields,
    }


def test_nofollow_disables_link_discovery_but_not_enqueue_page(site, crawl):
    server = site(
        {
            "/meta": f'<meta name="ROBOTS" content="noindex,NOFOLLOW">{LINK}',
            "/header": {"body": LINK, "headers": {"X-Robots-Tag": "none"}},
            "/for-others": {
                "body": '<a href="/allowed">link</a>',
                "headers": {"X-Robots-Tag": "otherbot: nofollow"},
            },
        }
    )
    page_function = (
        f"function (context) {{ context.enqueuePage('{server.build_url('/enqueued')}'); }}"
    )
    result = crawl(
        build_link_task(server, "/meta", "/header", "/for-others", pageFunction=page_function)
    )
    assert sorted(result.paths) == ["/allowed", "/enqueued", "/for-others", "/header", "/meta"]


def test_url_disallowed_by_robots_txt_is_never_requested(site, crawl):
    server = site(
        {
            "/robots.txt": build_robots_txt(
                "User-agent: *\nDisallow: /\n\nUser-agent: legacy-crawler\nDisallow: /private\n"
            ),
            "/": '<a href="/private/link">1</a> <a href="/moved">2</a>',
            "/moved": {"status": 302, "headers": {"Location": "/private/target"}},
        }
    )
    page_function = (
        f"function (context) {{ context.enqueuePage('{server.build_url('/private/enqueued')}'); }}"
    )
    result = crawl(build_link_task(server, "/", pageFunction=page_function))
    assert sorted(result.paths) == ["/", "/moved", "/private/enqueued"]
    assert all("ignoreRobotsTxt" in result.errors[path] for path in ("/moved", "/private/enqueued"))
    assert sorted(request.path for request in server.requests) == ["/", "/moved", "/robots.txt"]


def test_crawl_delay_rate_limits_only_its_host(site, crawl):
    pages = {f"/{n}": "Page" for n in range(3)}
    delayed_server = site(
        pages | {"/robots.txt": build_robots_txt("User-agent: *\nCrawl-delay: 2\n")}
    )
    other_server = site(pages, host="127.0.0.2")
    result = crawl(
        {
            "startUrls": [
                server.build_url(path)
                for server in (delayed_server, other_server)
                for path in pages
            ]
        }
    )
    timestamps = [
        record["loadingStartedAt"]
        for record in result.records
        if record["url"].startswith(delayed_server.origin)
    ]
    times = sorted(datetime.fromisoformat(start).timestamp() for start in timestamps)
    assert len(result.records) == 6
    assert all(later - earlier > 1.5 for earlier, later in pairwise(times))
    assert result.records[-1]["url"].startswith(delayed_server.origin)


def test_robots_txt_with_server_error_allows_all_urls(site, crawl):
    server = site({"/robots.txt": {"status": 503, "body": "Disallow: /"}, "/": "Home"})
    assert crawl({"startUrls": [server.build_url()]}).errors == {}


def test_retry_is_delayed_by_retry_after_header(site, crawl):
    unavailable_response = {"status": 503, "headers": {"Retry-After": "1"}, "body": "Busy"}
    server = site(
        {"/": lambda _: unavailable_response if len(server.get_requests("/")) == 1 else "Open"}
    )
    [record] = crawl({"startUrls": [server.build_url()]}).records
    first, second = server.get_requests("/")
    assert record["responseStatus"] == 200
    assert second.time - first.time >= 1


def test_robots_txt_failure_through_one_proxy_is_not_cached_for_others(site, crawl):
    server = site(
        {"/robots.txt": build_robots_txt("User-agent: *\nDisallow: /closed"), "/": "Open"}
    )
    failing_proxy = site(
        {server.build_url(path): {"status": 502, "body": "Bad"} for path in ("/", "/robots.txt")}
    )
    with HttpProxy() as working_proxy:
        task = build_link_task(
            server, "/", "/closed", maxCrawledPagesPerSlave=1, maxParallelRequests=1
        )
        result = crawl(
            task
            | {
                "proxyConfiguration": {
                    "proxyUrls": [failing_proxy.origin, working_proxy.build_url()]
                }
            }
        )

    assert "robots.txt disallows" in result.errors["/closed"]
