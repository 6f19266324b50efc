"""Loading and clicking behaviour that the conformance cases do not cover."""

import struct
from contextlib import closing

from legacy_crawler.store import Store
from tests.support.loopback import LoopbackServer, QuietHandler

GET_TITLE = "function () { return document.title; }"


def test_untrusted_certificate_fails_unless_web_security_is_disabled(site, crawl):
    https_server, http_server = (
        site({"/secure": "<title>Secure</title>"}, tls=True),
        site({"/": "Plain"}),
    )
    task = {
        "startUrls": [https_server.build_url("/secure"), http_server.build_url()],
        "pageFunction": GET_TITLE,
        "maxPageRetryCount": 0,
    }
    assert crawl(task).by_path["/secure"]["loadErrorCode"] == 6
    assert https_server.requests == []
    assert crawl(task | {"disableWebSecurity": True}).results["/secure"] == "Secure"


def test_snapshots_are_saved_with_the_run(site, crawl, scrapy):
    server = site({"/": "<!DOCTYPE html><body style='background: red'><p>Before</p>"})
    page_function = """function (context) {
        context.saveSnapshot('first');
        context.jQuery('p').text('After');
        context.saveSnapshot();
    }"""
    crawl({"startUrls": [server.build_url()], "pageFunction": page_function})
    with Store(str(scrapy.store)) as store, closing(store.open_run("last")) as run:
        first, second = (run.get_snapshot(info.position) for info in run.list_snapshots())
    assert (first.name, first.url) == ("first", server.build_url())
    assert "<p>Before</p>" in first.html
    assert "<p>After</p>" in second.html
    assert struct.unpack(">II", first.screenshot[16:24]) == (1280, 960)


def test_form_submissions_use_browser_encoding_and_redact_passwords(site, crawl):
    forms = """
        <form method="post" action="/multi" enctype="multipart/form-data">
          <input name="note" value="a&quot;b"><input type="password" name="pw" value="canary">
          <button>Send</button></form>
        <form action="/latin?old=1" onsubmit="event.stopPropagation()" target="_blank">
          <input name="action" value="é €"><textarea name="t">1\n2</textarea><button>Find</button></form>
        <form method="post" action="/wrong"><input type="password" name="pw" value="canary">
          <button formaction="/redirect" name="go" value="1">Keep</button></form>"""
    cp1252_headers = {"Content-Type": "text/html; charset=windows-1252"}
    redirect_response = {"status": 307, "headers": {"Location": "/target"}}
    server = site(
        {
            "/": {"body": forms.encode("cp1252"), "headers": cp1252_headers},
            "/redirect": redirect_response,
        }
    )
    task = {"startUrls": [server.build_url()], "crawlPurls": [server.build_url("/[.+]")]}
    result = crawl(task | {"clickableElementsSelector": "button"})
    assert sorted(result.paths) == ["/", "/latin?action=%E9+%80&t=1%0D%0A2", "/multi", "/redirect"]
    [multipart_request], [redirected_request] = (
        server.get_requests("/multi"),
        server.get_requests("/target"),
    )
    assert multipart_request.body.startswith(
        "--" + multipart_request.headers["content-type"].partition("boundary=")[2]
    )
    assert 'name="note"\r\n\r\na"b\r\n' in multipart_request.body
    assert (redirected_request.method, redirected_request.body) == ("POST", "pw=canary&go=1")
    assert result.by_path["/redirect"]["postData"] == "pw=<REDACTED>&go=1"
    assert "canary" not in result.output.read_text()


def test_delayed_and_indirect_click_navigations_are_enqueued(site, crawl):
    html = """
        <button onclick="setTimeout(() => location.href = '/timer', 200)">1</button>
        <button onclick="fetch('/where').then(response => response.text()).then(url => location = url)">2</button>
        <a href="javascript:'replaces the page'">3</a>
        <a href="/stopped" target="_blank" onclick="event.stopPropagation()">4</a>
        <svg><a href="/svg-link"><text>5</text></a></svg>
        <a href="/file" download>6</a>
        <a href="/last#section">7</a>"""
    server = site({"/": html, "/where": {"body": "/fetched", "delay": 0.2}})
    task = {"startUrls": [server.build_url()], "crawlPurls": [server.build_url("/[.+]")]}
    result = crawl(task | {"clickableElementsSelector": "a, button"})
    expected = ["/", "/fetched", "/file", "/last", "/stopped", "/svg-link", "/timer"]
    assert sorted(result.paths) == expected
    assert all(len(server.get_requests(path)) == 1 for path in expected)


def test_indirect_form_submissions_and_window_navigations_are_enqueued(site, crawl):
    def build_form(action, attributes=""):
        return f'<form method="post" action="{action}" {attributes}><input name="a" value="1"><input required><button>Go</button></form>'

    client_hint_headers = {"Accept-CH": "Sec-CH-UA-Model", "Critical-CH": "Sec-CH-UA-Model"}
    server = site(
        {
            "/stopped": build_form("/to/1", 'onsubmit="event.stopImmediatePropagation()"'),
            "/rewritten": f"<script>onload = () => {{ document.open(); document.write('{build_form('/to/2')}'); document.close(); }}</script>",
            "/window": "<button onclick=\"open('', '_blank').location = '/to/3'\">Go</button>",
            "/pager": "<title>Kept</title><a href=\"javascript:document.body.id='2'\">2</a>",
            "/hints": {"body": "<title>Hints</title>", "headers": client_hint_headers},
        }
    )
    task = {
        "startUrls": [server.build_url(path) for path in server.pages],
        "crawlPurls": ["[.*]/to/[.*]"],
    }
    page_function = "async () => { document.querySelector('a')?.click(); await new Promise((resolve) => setTimeout(resolve, 100)); return document.title; }"
    result = crawl(task | {"clickableElementsSelector": "button", "pageFunction": page_function})
    assert result.errors == {}
    assert (result.results["/pager"], result.results["/hints"]) == ("Kept", "Hints")
    submissions = sorted(
        (request.path, request.method, request.body)
        for request in server.requests
        if "/to/" in request.path
    )
    assert submissions == [("/to/1", "POST", "a=1"), ("/to/2", "POST", "a=1"), ("/to/3", "GET", "")]


def test_intercept_request_receives_every_start_url_and_passwords_are_redacted(site, crawl):
    server = site({"/s": "Page"})
    start_urls = [
        server.build_url(path) for path in ("/s#1", "/s#2", "/s[POST]user=a&password=canary")
    ]
    intercept_request = (
        "(_, request) => ({ ...request, uniqueKey: request.url + (request.postData ?? '') })"
    )
    result = crawl({"startUrls": start_urls, "interceptRequest": intercept_request})
    assert sorted(result.paths) == ["/s", "/s#1", "/s#2"]
    assert "canary" not in result.output.read_text()


def test_link_is_clicked_when_listener_is_on_any_ancestor_or_shadow_root(site, crawl):
    handler = "() => { location = location.pathname + '/handled'; }"
    scripts = {
        "/property": f"document.body.onclick = {handler}",
        "/window": f"addEventListener('click', {handler})",
        "/foreign-realm": f"const frame = document.head.appendChild(document.createElement('iframe')); frames[0].EventTarget.prototype.addEventListener.call(box, 'click', {handler}); frame.remove()",
        "/shadow": f"const root = box.attachShadow({{ mode: 'closed' }}); root.innerHTML = '<slot></slot>'; root.firstChild.onclick = {handler}",
    }
    link = '<div id="box"><a href="/elsewhere">link</a></div>'
    server = site({path: f"{link}<script>{script}</script>" for path, script in scripts.items()})
    task = {
        "startUrls": [server.build_url(path) for path in scripts],
        "crawlPurls": ["[.*]/handled"],
    }
    result = crawl(task | {"clickableElementsSelector": "a"})
    assert set(result.paths) == {*scripts, *(f"{path}/handled" for path in scripts)}


def test_history_api_works_during_page_function(site, crawl):
    server = site(
        {"/": "<script>history.replaceState(0, '', '/home')</script><a href='#tab'>Tab</a>"}
    )
    page_function = """function () {
        const paths = [location.pathname];
        history.pushState(0, '', '/inner');
        document.querySelector('a').click();
        return [...paths, location.pathname + location.hash];
    }"""
    result = crawl({"startUrls": [server.build_url()], "pageFunction": page_function})
    assert result.results == {"/": ["/home", "/inner#tab"]}


def test_stalled_script_is_aborted_at_resource_timeout(site, crawl):
    page = '<script type="text/x-template" src="/t"></script><script src="/stalled.js"></script><script src="/stalled.js?2"></script><script src="/loaded.js"></script><title>Rest</title>'
    script = {"body": "var isLoaded = true", "headers": {"Content-Type": "text/javascript"}}
    server = site({"/": page, "/stalled.js": {"delay": 100}, "/loaded.js": script})
    task = {
        "startUrls": [server.build_url()],
        "pageFunction": "() => [document.title, window.isLoaded]",
    }
    assert crawl(task | {"resourceTimeout": 2000, "pageLoadTimeout": 5000}).results == {
        "/": ["Rest", True]
    }


def test_unusual_statuses_content_types_and_reloads_give_expected_records(site, crawl):
    challenge = {"WWW-Authenticate": 'Basic realm="x"'}
    reloading_html = (
        "<script>document.cookie = 'n=' + Math.random(); location.reload()</script><title>R</title>"
    )
    server = site(
        {
            "/login": {"status": 401, "body": "<title>Unauthorized</title>", "headers": challenge},
            "/no-content": {"status": 204},
            "/sandboxed": {
                "body": "<title>S</title>",
                "headers": {"Content-Security-Policy": "sandbox"},
            },
            "/stops": "<title>Stops</title><script>window.stop()</script>",
            "/reloads": reloading_html,
            "/reloads-unchanged": "<title>V</title><script>location.reload()</script>",
            "/svg": {"body": "<svg xmlns='http://www.w3.org/2000/svg'><title>P</title></svg>"}
            | {"headers": {"Content-Type": "image/svg+xml"}},
        }
    )
    start_urls = [server.build_url(path) for path in server.pages]
    task = {"startUrls": start_urls, "pageFunction": GET_TITLE, "maxCrawledPagesPerSlave": 1}
    result = crawl(task | {"pageFunctionTimeout": 10_000, "maxPageRetryCount": 0})
    assert list(result.errors) == ["/no-content"]
    assert result.results == {
        "/login": "Unauthorized",
        "/no-content": None,
        "/sandboxed": "S",
        "/stops": "Stops",
        "/reloads": "R",
        "/reloads-unchanged": "V",
        "/svg": "P",
    }
    assert [len(server.get_requests(path)) for path in ("/reloads", "/reloads-unchanged")] == [6, 1]


def test_truncated_response_gives_load_error_without_result(site, crawl):
    class TruncatingHandler(QuietHandler):
        def do_GET(self):
            body = b"<title>Truncated</title>" + b"<p>text" * 1000
            self.send_complete_response(200, {"Content-Length": str(2 * len(body))}, body)

    complete_server = site({"/complete": "<title>Complete</title>"})
    with LoopbackServer(TruncatingHandler) as truncating_server:
        start_urls = [
            f"http://127.0.0.1:{truncating_server.port}/truncated",
            complete_server.build_url("/complete"),
        ]
        task = {"startUrls": start_urls, "pageFunction": GET_TITLE, "ignoreRobotsTxt": True}
        result = crawl(task | {"maxPageRetryCount": 1})
    assert result.results == {"/truncated": None, "/complete": "Complete"}
    assert result.by_path["/truncated"]["loadErrorCode"] == 2


def test_page_function_has_layout_animation_frames_and_observers(site, crawl):
    box = '<div id="box" style="width: 50%; height: 40px">a<br>b<i hidden>c</i></div>'
    probes = {
        "size": "[box.offsetWidth, box.getBoundingClientRect().height, innerWidth]",
        "style": "[getComputedStyle(box).width, getComputedStyle(document.documentElement).display]",
        "text": "box.innerText",
        "visible": "[context.jQuery('#box:visible').length, box.checkVisibility()]",
        "point": "document.elementFromPoint(20, 20).id",
        "frame": "new Promise((resolve) => requestAnimationFrame(() => resolve(true)))",
        "intersection": "new Promise((resolve) => new IntersectionObserver((entries) => resolve(entries[0].isIntersecting)).observe(box))",
        "resized": "new Promise((resolve) => new ResizeObserver((entries) => resolve(entries[0].contentRect.width)).observe(box))",
        "focus": "(box.tabIndex = 0, box.focus(), document.activeElement.id)",
        "sheets": "[document.adoptedStyleSheets.length, document.styleSheets.length]",
    }
    server = site({f"/{name}": f"<!DOCTYPE html>{box}" for name in probes})
    cases = ", ".join(f"'/{name}': () => {probe}" for name, probe in probes.items())
    task = {
        "startUrls": [server.build_url(path) for path in server.pages],
        "pageFunctionTimeout": 20_000,
    }
    result = crawl(task | {"pageFunction": f"(context) => ({{ {cases} }})[location.pathname]()"})
    assert result.results == {
        "/size": [632, 40, 1280],
        "/style": ["632px", "block"],
        "/text": "a\nb",
        "/visible": [1, True],
        "/point": "box",
        "/frame": True,
        "/intersection": True,
        "/resized": 632,
        "/focus": "box",
        "/sheets": [0, 0],
    }


def test_css_images_transitions_frames_and_lazy_images_work_after_load(site, crawl):
    def build_stylesheet(text):
        return {"body": text, "headers": {"Content-Type": "text/css"}}

    server = site(
        {
            "/inline": '<p style="background: url(/inline.png)">text',
            "/linked": '<link rel="stylesheet" href="/a.css"><p>text',
            "/a.css": build_stylesheet("@media screen { p { background: url(/linked.png) } }"),
            "/framed": '<iframe src="/frame" width="200"></iframe>',
            "/frame": "<script>parent.observed = innerWidth</script>",
            "/fades": '<link rel="stylesheet" href="/b.css"><p ontransitionend="observed = \'faded\'">text',
            "/b.css": build_stylesheet("p { transition: opacity 10ms } p.gone { opacity: 0 }"),
            "/lazy": '<img loading="lazy" src="/missing.png" onerror="observed = \'requested\'">',
        }
    )
    page_function = """async function () {
        document.querySelector('p')?.classList.add('gone');
        while (!window.observed && !/inline|linked/.test(location)) await new Promise((resolve) => setTimeout(resolve, 10));
        return window.observed;
    }"""
    start_urls = [
        server.build_url(path) for path in ("/inline", "/linked", "/framed", "/fades", "/lazy")
    ]
    result = crawl(
        {"startUrls": start_urls, "pageFunction": page_function, "pageFunctionTimeout": 20_000}
    )
    assert [result.results[path] for path in ("/framed", "/fades", "/lazy")] == [
        200,
        "faded",
        "requested",
    ]
    assert server.get_requests("/inline.png")
    assert server.get_requests("/linked.png")


def test_default_user_agent_is_not_headless_and_console_output_is_logged(site, crawl):
    server = site({"/": "Home"})
    task = {
        "startUrls": [server.build_url()],
        "pageFunction": "() => { console.log('price', { a: 1 }); return navigator.userAgent; }",
        "interceptRequest": "(context, request) => (console.warn('intercepted'), request)",
    }
    result = crawl(task)
    assert {request.headers["user-agent"] for request in server.requests} == {result.results["/"]}
    assert "Headless" not in str([request.headers.items() for request in server.requests])
    assert 'price {"a":1}' in result.log
    assert "about:blank: intercepted" in result.log
