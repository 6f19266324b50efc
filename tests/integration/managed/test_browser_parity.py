"""A page observes the same responses with and without managed resources."""

import gzip
import json

import brotli

from tests.integration.managed.pages import (
    HIGH_RATE_LIMIT,
    build_image,
    build_redirect,
    build_response,
    build_script,
    build_stylesheet,
)
from tests.support.loopback import LoopbackServer, QuietHandler
from tests.support.proxies import HttpProxy

PAGE = """<link rel=stylesheet href=/old/style.css>
<script>document.cookie = "early=1"</script>
<script src=/cookie.js></script><script src=/gzip.js></script><script src=/brotli.js></script>
<script src=/greek.js></script><script src=/redirect.js></script><script src=OTHER/third.js></script>
<script type=module src=OTHER/module.js></script><script type=module src=OTHER/closed.js></script>
<script src=/gzip.js?tampered integrity=sha256-AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=></script>
<img src=/stamp.svg><img src="/stamp.svg?a|b^c={d}"><p>text</p>
<iframe name=target></iframe>
<form method=post action=/framed target=target><input name=q value="é"></form>
<script>
const fetchText = (url, options) => fetch(url, options).then((r) => r.text(), () => "rejected");
const receiveMessage = (source) => new Promise((resolve) => (source.onmessage = ({ data }) => resolve(data)));
const upload = new FormData();
upload.append("file", new Blob([new Uint8Array(300000).fill(65)]), "a.txt");
const probes = {
  color: () => getComputedStyle(document.querySelector("p")).color,
  globals: () => ["hasPageCookie", "gzipped", "brotlied", "greek", "hasRedirectCookie", "third", "open_", "closed_"]
    .map((name) => window[name] ?? null),
  cookies: () => document.cookie.split("; ").sort(),
  open: () => fetchText("OTHER/open"),
  closed: () => fetchText("OTHER/closed"),
  opaque: () => fetch("OTHER/closed", { mode: "no-cors" }).then((r) => r.type),
  preflight: () => fetchText("OTHER/open", { method: "PUT", body: "x", headers: { "X-Token": "t" } }),
  rejectedPreflight: () => fetchText("OTHER/closed", { method: "DELETE" }),
  credentials: () => fetchText("OTHER/open", { credentials: "include" }),
  redirect307: () => fetchText("/keep-method", { method: "POST", body: "kept" }),
  redirect303: () => fetchText("/see-other", { method: "POST", body: "lost" }),
  finalUrl: () => fetch("/see-other").then((r) => [r.redirected, new URL(r.url).pathname]),
  upload: () => fetchText("/size", { method: "POST", body: upload }),
  head: () => fetch("/stamp.svg", { method: "HEAD" }).then((r) => r.headers.get("content-length")),
  range: () => fetchText("/range", { headers: { Range: "bytes=2-3" } }),
  empty: () => fetch("/empty").then((r) => r.status),
  login: () => fetch("/login").then((r) => r.status),
  worker: () => receiveMessage(new Worker("/worker.js")),
  events: async (source = new EventSource("/events")) =>
    receiveMessage(source).finally(() => source.close()),
  frame: () => (document.forms[0].submit(), receiveMessage(window)),
};
window.seen = new Promise((resolve) => (onload = resolve)).then(async () => {
  const values = {};
  for (const name in probes) values[name] = await probes[name]();
  return values;
});
</script>"""


def echo_request(request):
    fields = [request.method, request.body, sorted(request.cookies), request.headers["X-Token"]]
    return json.dumps(fields)


def echo_with_cors(request):
    return build_response(
        "text/plain",
        echo_request(request),
        Access_Control_Allow_Origin=request.headers["Origin"] or "none",
        Access_Control_Allow_Credentials="true",
        Access_Control_Allow_Methods="PUT",
        Access_Control_Allow_Headers="X-Token",
    )


def serve_parity_sites(site):
    other_server = site(
        {
            "/third.js": lambda request: build_script(
                f"third = {echo_request(request)}", Vary="Cookie"
            ),
            "/module.js": build_script("window.open_ = 1", Access_Control_Allow_Origin="*"),
            "/closed.js": build_script("window.closed_ = 1"),
            "/open": echo_with_cors,
            "/closed": "secret",
        },
        "127.0.0.2",
    )
    cookies = ["page=1", "hidden=1; HttpOnly", "elsewhere=1; Path=/elsewhere"]
    pages = {
        "/": build_redirect("/page", Set_Cookie="redirect=1"),
        "/page": build_response(
            "text/html; charset=utf-8",
            PAGE.replace("OTHER", other_server.origin),
            Set_Cookie=cookies,
        ),
        "/old/style.css": build_redirect("/new/style.css", 301),
        "/new/style.css": build_stylesheet("@import 'color.css';"),
        "/new/color.css": build_stylesheet("p { color: red }"),
        "/cookie.js": lambda request: build_script(
            f"hasPageCookie = {'page' in request.cookies:d}", Vary="Cookie"
        ),
        "/gzip.js": build_script(
            gzip.compress(b"gzipped = -~window.gzipped"), Content_Encoding="gzip"
        ),
        "/brotli.js": build_script(brotli.compress(b"brotlied = 1"), Content_Encoding="br"),
        "/greek.js": build_response(
            "text/javascript; charset=iso-8859-7", "greek = 'λ'".encode("greek")
        ),
        "/redirect.js": build_redirect("/target.js", Set_Cookie="script_redirect=1"),
        "/target.js": lambda request: build_script(
            f"hasRedirectCookie = {'script_redirect' in request.cookies:d}", Vary="Cookie"
        ),
        "/stamp.svg": build_image(Set_Cookie="stamp=1"),
        "/keep-method": build_redirect("/echo", 307),
        "/see-other": build_redirect("/echo", 303),
        "/echo": echo_request,
        "/size": lambda request: str(request.body.count("A" * 1000)),
        "/range": lambda request: {"status": 206, "body": request.headers["Range"]},
        "/empty": {"status": 204},
        "/login": {"status": 401, "headers": {"WWW-Authenticate": 'Basic realm="x"'}},
        "/worker.js": build_script("fetch('/echo').then((r) => r.text()).then(postMessage)"),
        "/events": lambda _: build_response(
            "text/event-stream", "data: live\n\n", Content_Length="999"
        ),
        "/framed": lambda request: f"<script>parent.postMessage({echo_request(request)})</script>",
    }
    return site(pages), other_server


def test_page_observes_same_responses_as_without_managed_resources(site, managed_crawl):
    server, _ = serve_parity_sites(site)
    cookies = [{"name": "lax", "value": "1", "domain": "127.0.0.2", "sameSite": "Lax"}]

    unmanaged = managed_crawl(server, managedResources=None, cookies=cookies).results["/"]
    unmanaged_requests = {(request.method, request.path) for request in server.requests}
    server.requests.clear()
    managed = managed_crawl(
        server, managedResources={"allowNonGet": True} | HIGH_RATE_LIMIT, cookies=cookies
    )

    assert unmanaged["globals"] == [1, 1, 1, "λ", 1, ["GET", "", [], None], 1, None]
    assert managed.results["/"] == unmanaged
    assert {(request.method, request.path) for request in server.requests} == unmanaged_requests
    assert "hints" not in managed.records[0]


def test_all_requests_use_proxy_and_custom_headers(site, managed_crawl):
    https_server = site(
        {"/a.js": build_script("seen = fetch('/data').then((r) => r.text())")}, tls=True
    )
    server = site(
        {"/": f"<script src={https_server.build_url('/a.js')}></script>", "/data": "data"}
    )

    with HttpProxy(password="secret") as proxy:
        result = managed_crawl(
            server,
            proxyConfiguration={"proxyUrls": [proxy.build_url("user:secret")]},
            customHttpHeaders={"X-Audit": "yes", "User-Agent": "Auditor"},
            disableWebSecurity=True,
        )

    assert result.results == {"/": "data"}
    assert proxy.targets.count(f"127.0.0.1:{server.port}") == len(server.requests)
    assert f"127.0.0.1:{https_server.port}" in proxy.targets
    sent_headers = {
        (request.headers["X-Audit"], request.headers["User-Agent"])
        for request in server.requests + https_server.requests
    }
    assert sent_headers == {("yes", "Auditor")}


def test_prefetch_sends_only_cookies_that_browser_would_send(site, managed_crawl):
    other_server = site({"/a.svg": build_image()}, "127.0.0.2")
    page = f"<img src=/a.svg><img src={other_server.build_url('/a.svg')}><img src=/late.svg loading=lazy hidden>"
    server = site({"/": build_response("text/html", page, Set_Cookie="page=1; SameSite=Strict")})
    cookies = [
        {"name": "initial", "value": "1", "domain": host}
        for host in (server.host, other_server.host)
    ]

    managed_crawl(server, cookies=cookies)

    assert [request.cookies for request in server.get_requests("/late.svg")] == [
        {"initial": "1", "page": "1"}
    ]
    assert [request.cookies for request in other_server.get_requests("/a.svg")] == [{}]


MALFORMED_RESPONSES = {
    "/latin": b"200 OK\r\nContent-Type: text/html\r\nX-Name: caf\xe9\r\n\r\n<p>text",
    "/folded": b"200 OK\r\nContent-Type: text/html;\r\n charset=utf-8\r\n\r\n<p>\xc3\xa9",
    "/long": b"200 OK\r\nContent-Type: text/html\r\nX-Long: " + b"x" * 30000 + b"\r\n\r\n<p>text",
    "/many": b"200 OK\r\nContent-Type: text/html\r\n" + b"Link: </a>\r\n" * 300 + b"\r\n<p>text",
    "/untyped": b"200 OK\r\n\r\n<html><p>text",
    "/status": b"999 \r\nContent-Type: text/html\r\n\r\n<p>text",
    "/unknown-coding": b"200 OK\r\nContent-Type: text/html\r\nContent-Encoding: none\r\n\r\n<p>text",
    "/empty-gzip": b"200 OK\r\nContent-Type: text/html\r\nContent-Encoding: gzip\r\n\r\n",
    "/hints": b"103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>text",
    "/moved": b"302 Found\r\nLocation: /latin?\xc3\xa9 x\r\n\r\n",
    "/robots.txt": b"404 Not Found\r\n\r\n",
}


class MalformedResponseHandler(QuietHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.1 " + MALFORMED_RESPONSES[self.path.partition("?")[0]])


def test_malformed_responses_are_parsed_as_in_browser(crawl):
    page_function = """async function pageFunction() {
      const again = await fetch(location.href).then((r) => r.text(), () => "failed");
      return [location.href, document.body.innerHTML, again];
    }"""
    with LoopbackServer(MalformedResponseHandler) as raw_server:
        origin = f"http://{raw_server.host}:{raw_server.port}"
        task = {
            "startUrls": [origin + path for path in MALFORMED_RESPONSES],
            "pageFunction": page_function,
            "maxPageRetryCount": 0,
            "pageLoadTimeout": 20_000,
        }
        unmanaged, managed = crawl(task), crawl(task | {"managedResources": {}})

    assert list(unmanaged.errors) == ["/robots.txt"]
    assert managed.results == unmanaged.results


def test_start_url_credentials_authenticate_page_and_resources(site, managed_crawl):
    def require_basic_auth(response):
        challenge = {"status": 401, "headers": {"WWW-Authenticate": 'Basic realm="x"'}, "body": "-"}
        return lambda request: (
            response if request.headers["Authorization"] == "Basic dTpw" else challenge
        )

    server = site({})
    server.pages["/"] = require_basic_auth(
        f"<script src=/a.js></script><script src={server.build_url('/b.js')}></script>"
    )
    server.pages |= {
        "/a.js": require_basic_auth(build_script("seen = 1")),
        "/b.js": require_basic_auth(build_script("seen++")),
    }
    start_urls = [server.build_url().replace("//", "//u:p@")]

    assert managed_crawl(server, startUrls=start_urls, managedResources=None).results == {"/": 2}
    assert managed_crawl(server, startUrls=start_urls).results == {"/": 2}
