import re
from socketserver import BaseRequestHandler

import pytest

from tests.support.crawling import read_records
from tests.support.loopback import LoopbackServer, find_free_port
from tests.support.proxies import HttpProxy, SocksProxy

GET_TITLE = "function () { return document.title; }"
PAGES = {"/": '<title>Home</title><img src="/pixel">', "/next": "<title>Next</title>"}


def build_proxy_task(*urls, **fields):
    return {"pageFunction": GET_TITLE, "proxyConfiguration": {"proxyUrls": list(urls)}, **fields}


@pytest.mark.parametrize("proxy_class", [HttpProxy, SocksProxy])
def test_all_requests_use_authenticated_proxy(proxy_class, site, crawl):
    http_server, https_server = site(PAGES), site(PAGES, tls=True)
    # Only the proxy resolves this host name, so no request can bypass it.
    with proxy_class(password="p@ss/canary", hosts={"shop.test": "127.0.0.1"}) as proxy:
        start_urls = [f"http://shop.test:{http_server.port}/", https_server.build_url("/next")]
        task = build_proxy_task(
            proxy.build_url("user:p%40ss%2Fcanary"), startUrls=start_urls, disableWebSecurity=True
        )
        result = crawl(task, "-L", "DEBUG")
    assert result.results == {"/": "Home", "/next": "Next"}
    assert {"/robots.txt", "/", "/pixel"} <= {request.path for request in http_server.requests}
    assert f"127.0.0.1:{https_server.port}" in proxy.targets
    assert {record["proxy"] for record in result.records} == {proxy.build_url("<REDACTED>")}
    assert "canary" not in result.log + result.output.read_text()
    assert not any("proxy-authorization" in request.headers for request in https_server.requests)


@pytest.mark.parametrize("proxy_class", [HttpProxy, SocksProxy])
def test_rejected_proxy_credentials_give_error_without_direct_connection(proxy_class, site, crawl):
    server = site(PAGES)
    with proxy_class(password="right") as proxy:
        result = crawl(
            build_proxy_task(
                proxy.build_url("user:wrong"), startUrls=[server.build_url()], maxPageRetryCount=0
            )
        )
    assert result.status != 0
    assert "No page could be loaded" in result.log
    [record] = read_records(result.output.with_suffix(".partial.jsonl"))
    assert "proxy" in record["errorInfo"]
    assert record["loadErrorCode"] == 105
    assert server.requests == []


def test_proxies_rotate_and_unreachable_proxy_consumes_no_retry(site, crawl):
    server = site({f"/{n}": "<title>Page</title>" for n in range(6)})
    with HttpProxy() as first, SocksProxy() as second:
        custom_proxies = (
            f"{first.build_url()}\n http://127.0.0.3:{find_free_port()}  {second.build_url()}"
        )
        result = crawl(
            {
                "startUrls": [server.build_url(f"/{n}") for n in range(6)],
                "proxyType": "custom",
                "customProxies": custom_proxies,
                "maxCrawledPagesPerSlave": 1,
                "maxParallelRequests": 1,
                "maxPageRetryCount": 0,
            }
        )
    assert result.errors == {}
    assert [record["proxy"] for record in result.records] == [
        first.build_url(),
        second.build_url(),
    ] * 3


def test_apify_proxy_receives_groups_password_and_one_session_per_identity(site, crawl):
    server = site(PAGES)
    task = {
        "startUrls": [server.build_url(), server.build_url("/next")],
        "proxyConfiguration": {"useApifyProxy": True, "apifyProxyGroups": ["A", "B"]},
        "maxCrawledPagesPerSlave": 1,
    }
    with HttpProxy(password="canary") as proxy:
        env = {"APIFY_PROXY_HOSTNAME": proxy.host, "APIFY_PROXY_PORT": str(proxy.port)}
        result_without_password = crawl(task, env=env)
        result = crawl(task, env=env | {"APIFY_PROXY_PASSWORD": "canary"})
    assert result_without_password.status != 0
    assert "APIFY_PROXY_PASSWORD" in result_without_password.log
    assert sorted(result.paths) == ["/", "/next"]
    assert result.errors == {}
    assert len(set(proxy.users)) == 2
    assert all(re.fullmatch(r"groups-A\+B,session-\d+", user) for user in proxy.users)


def test_proxied_identity_waits_between_pages(site, crawl):
    server = site(PAGES | {"/": '<a href="/next">next</a>'})
    with HttpProxy() as proxy:
        task = build_proxy_task(
            proxy.build_url(), startUrls=[server.build_url(), server.build_url("/next")]
        )
        crawl(task | {"randomWaitBetweenRequests": 1000, "maxParallelRequests": 1})
    assert server.get_requests("/next")[0].time - server.get_requests("/")[0].time >= 0.5


def test_form_is_posted_with_cookies_and_proxy_of_identity_that_found_it(site, crawl):
    form = '<form method="post" action="/send"><input name="t" value="1"><button>Go</button></form>'
    server = site(
        {"/": {"body": form, "headers": {"Set-Cookie": "csrf=1"}}, "/send": "Sent"} | {"/b": "B"}
    )
    with HttpProxy() as first, HttpProxy() as second, HttpProxy() as third:
        task = build_proxy_task(
            first.build_url(),
            second.build_url(),
            third.build_url(),
            startUrls=[server.build_url(), server.build_url("/b")],
        )
        task |= {"crawlPurls": [server.build_url("/send")], "clickableElementsSelector": "button"}
        result = crawl(task | {"maxCrawledPagesPerSlave": 1, "maxParallelRequests": 1})
    [post_request] = server.get_requests("/send")
    assert (post_request.cookies, post_request.body) == ({"csrf": "1"}, "t=1")
    assert (post_request.headers["origin"], post_request.headers["referer"]) == (
        server.origin,
        server.build_url(),
    )
    assert result.by_path["/send"]["proxy"] == first.build_url()


def test_proxy_that_closes_connection_is_replaced_by_next_proxy(site, crawl):
    server = site(PAGES)
    with LoopbackServer(BaseRequestHandler) as closing_proxy, HttpProxy() as working_proxy:
        task = build_proxy_task(
            f"http://127.0.0.1:{closing_proxy.port}",
            working_proxy.build_url(),
            startUrls=[server.build_url()],
        )
        assert crawl(task | {"maxPageRetryCount": 1}).results == {"/": "Home"}


def test_login_sequence_keeps_its_proxy_during_identity_cooldown(site, crawl):
    server = site(PAGES | {"/": "<script>location = '/next'</script>"})
    with HttpProxy() as first, HttpProxy() as second:
        task = build_proxy_task(
            first.build_url(),
            second.build_url(),
            startUrls=[server.build_url()],
            crawlPurls=["[.*]"],
        )
        task |= {"cookiesPersistence": "PER_CRAWLER_RUN", "randomWaitBetweenRequests": 500}
        assert [record["proxy"] for record in crawl(task).records] == [first.build_url()] * 2
