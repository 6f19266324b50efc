"""A faulty page causes a retry or an error for that page only."""

import os
import resource
import time

import psutil

from legacy_crawler.model import limits
from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.proxies import HttpProxy
from tests.support.waiting import wait_until

GET_TITLE = "function () { return document.title; }"
SHORT_TIMEOUTS = {"pageLoadTimeout": 6000, "resourceTimeout": 2000, "pageFunctionTimeout": 3000}


def crawl_with_control_pages(site, crawl, pages, **fields):
    """Crawl `pages` in one tab without retries, each followed by a control page that must load."""
    control_pages = {f"/control{path}": "<title>Control</title>" for path in pages}
    server = site(pages | control_pages)
    start_urls = [
        server.build_url(url_path) for path in pages for url_path in (path, f"/control{path}")
    ]
    task = {"startUrls": start_urls, "pageFunction": GET_TITLE, "maxParallelRequests": 1}
    result = crawl(task | SHORT_TIMEOUTS | {"maxPageRetryCount": 0} | fields)
    assert result.status == 0
    assert {result.results[path] for path in control_pages} == {"Control"}
    return result, server


def test_infinite_script_dialog_and_redirect_loops_fail_only_their_page(site, crawl):
    pages = {
        "/script-loop": "<script>while (true);</script>",
        "/dialogs": "<script>while (true) alert('again');</script>",
        "/redirect-loop": {"status": 302, "headers": {"Location": "/redirect-loop"}},
    }
    result, _ = crawl_with_control_pages(site, crawl, pages)
    assert set(result.errors) == set(pages)


def test_page_that_misbehaves_after_load_keeps_its_result(site, crawl):
    pages = {
        "/popups": "<title>P</title><script>setInterval(() => open('/popup'), 1)</script>",
        "/pagehide-loop": "<title>C</title><script>onpagehide = () => { while (true); }</script>",
        "/click": "<title>L</title><a href='/control/click'></a><a onclick='while (true);'>loop</a>",
    }
    result, server = crawl_with_control_pages(site, crawl, pages, clickableElementsSelector="a")
    assert [result.results[path] for path in pages] == ["P", "C", "L"]
    assert list(result.errors) == ["/click"]
    assert server.get_requests("/popup") == []


def test_page_that_exhausts_memory_fails_with_tab_crash(site, crawl):
    html = "<script>const all = []; while (true) all.push(new Array(1e6).fill(0.5));</script>"
    result, _ = crawl_with_control_pages(site, crawl, {"/allocates": html}, pageLoadTimeout=60_000)
    assert result.errors == {"/allocates": "The tab crashed"}


def test_unbounded_response_fails_only_its_page(site, crawl):
    class UnboundedResponseHandler(QuietHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<!--")
            for _ in range(2 * limits.MAX_PAGE_BYTES // limits.MEGABYTE):
                self.wfile.write(b"x" * (limits.MEGABYTE if self.path == "/large" else 10))
                time.sleep(0 if self.path == "/large" else 0.1)

    server = site({"/control": "<title>Control</title>"})
    with LoopbackServer(UnboundedResponseHandler) as streaming_server:
        start_urls = [
            f"http://127.0.0.1:{streaming_server.port}{path}" for path in ("/slow", "/large")
        ]
        task = {"startUrls": [*start_urls, server.build_url("/control")], "pageFunction": GET_TITLE}
        result = crawl(
            task | {"pageLoadTimeout": 12_000, "maxPageRetryCount": 0, "ignoreRobotsTxt": True}
        )
    assert set(result.errors) == {"/slow", "/large"}
    assert result.results["/control"] == "Control"


def test_oversized_results_and_link_lists_are_rejected_under_memory_limit(site, crawl):
    links = "".join(f'<a href="/n/{n}">{n}</a><br>' for n in range(100_000))
    server = site(
        {f"/{name}": "" for name in ("huge", "deep", "very-deep", "within-limit")}
        | {"/links": links}
    )
    page_function = """function (context) {
        const buildNestedArray = (levels) => Array.from({ length: levels }).reduce((nested) => [nested], 1);
        if (location.pathname === '/huge') return 'x'.repeat(2e8);
        return buildNestedArray({ '/deep': 101, '/very-deep': 1e6, '/within-limit': 100 }[location.pathname] ?? 0);
    }"""
    task = {
        "startUrls": [server.build_url(path) for path in server.pages],
        "pageFunction": page_function,
    }
    task |= {"crawlPurls": [server.build_url("/n/[.*]")], "clickableElementsSelector": "a"}
    running = crawl.start(task | {"maxCrawledPages": 6, "maxParallelRequests": 1})
    wait_until(lambda: server.requests)
    psutil.Process(running.process.pid).rlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    result = running.wait()
    assert set(result.errors) == {"/huge", "/deep", "/very-deep"}
    assert "limit of 32 MB" in result.errors["/huge"]
    assert "100 levels" in result.errors["/deep"]
    assert result.paths[-1] == "/n/0"
    assert "99,999" in result.log


def test_oversized_task_file_is_rejected_without_being_read(crawl, tmp_path):
    (task_file := tmp_path / "huge.json").touch()
    os.truncate(task_file, 100 * 2**30)
    result = crawl(task_file)
    assert result.status != 0
    assert "over the limit of 64 MB" in result.log


def test_page_cannot_read_local_files_foreign_cookies_or_crawler_globals(site, crawl, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("canary")
    other = site({"/": "Other"}, host="127.0.0.2")
    html = f"""<title>Probe</title><iframe src="{secret.as_uri()}"></iframe>
        <a href="{secret.as_uri()}">1</a> <a href="view-source:{other.build_url()}">2</a> <a href="chrome://version">3</a>
        <script>
        var leaked = [];
        try {{ const x = new XMLHttpRequest(); x.open('GET', '{secret.as_uri()}', false); x.send(); leaked.push(x.responseText); }} catch {{}}
        try {{ leaked.push(frames[0].document.documentElement.innerText); }} catch {{}}
        leaked.push(document.cookie, Object.getOwnPropertyNames(window).filter((name) => /^_[0-9a-f]{{24}}$/.test(name)));
        </script>"""
    server = site({"/": html, "/moved": {"status": 302, "headers": {"Location": secret.as_uri()}}})
    task = {"startUrls": [server.build_url(), server.build_url("/moved")], "crawlPurls": ["[.*]"]}
    task |= {"cookies": [{"name": "c", "value": "canary", "domain": "127.0.0.2"}]}
    task |= {"clickableElementsSelector": "a", "pageFunction": "() => leaked.flat().join('')"}
    result = crawl(task | {"disableWebSecurity": True})
    assert result.results == {"/": "", "/moved": None}


def test_loopback_requests_are_blocked_unless_private_hosts_are_allowed(site, crawl):
    """Only the proxy resolves the start URL's host, so it allows no private address range."""
    private_server = site({"/secret": "Secret"})
    page = f"""<a href="{private_server.build_url("/secret?link")}">1</a> <a href="/moved">2</a>
        <iframe src="{private_server.build_url("/secret?frame")}"></iframe><img src="http://localhost:{private_server.port}/secret?name">"""
    public_server = site(
        {
            "/": page,
            "/moved": {
                "status": 302,
                "headers": {"Location": private_server.build_url("/secret?redirect")},
            },
        }
    )
    page_function = f"() => fetch('{private_server.build_url('/secret?xhr')}', {{ mode: 'no-cors' }}).then(() => 1, () => 0)"
    with HttpProxy(hosts={"public.test": "127.0.0.1", "localhost": "127.0.0.1"}) as proxy:
        task = {"startUrls": [f"http://public.test:{public_server.port}/"], "crawlPurls": ["[.*]"]}
        task |= {"clickableElementsSelector": "a", "pageFunction": page_function}
        task |= {"proxyConfiguration": {"proxyUrls": [proxy.build_url()]}}
        blocked_result = crawl(task)
        assert private_server.requests == []
        crawl(task, env={"LEGACY_ALLOW_PRIVATE_HOSTS": "1"})
    assert all(
        "LEGACY_ALLOW_PRIVATE_HOSTS" in blocked_result.errors[p] for p in ("/moved", "/secret?link")
    )
    assert {request.path[8:] for request in private_server.get_requests("/secret")} == {
        "link",
        "redirect",
        "frame",
        "name",
        "xhr",
    }
