"""No blocked request reaches the server, whichever API the page uses."""

import threading
from contextlib import contextmanager

import pytest
from websockets.sync.server import serve

from tests.integration.managed.pages import (
    HIGH_RATE_LIMIT,
    build_image,
    build_redirect,
    build_response,
    build_script,
    build_stylesheet,
    get_resources_by_path,
)

ALL_RESOURCE_TYPES_HTML = """<link rel=stylesheet href=/style.css><link rel=prefetch href=BLOCKED/prefetch>
<link rel=preload as=script href=BLOCKED/preload><link rel=preconnect href=BLOCKED>
<script src=BLOCKED/script></script><script type=module>import("BLOCKED/module").catch(() => {})</script>
<img src=BLOCKED/image><img srcset="BLOCKED/srcset 1x"><img src=/redirect?image><video src=BLOCKED/video></video>
<iframe src=BLOCKED/frame></iframe><iframe src=/redirect?frame></iframe><iframe src=OTHER/frame></iframe>
<iframe sandbox=allow-scripts src=OTHER/frame></iframe><iframe srcdoc="<img src=BLOCKED/srcdoc>"></iframe>
<object data=BLOCKED/object></object>
<script type=speculationrules>{"prefetch": [{"urls": ["BLOCKED/speculation"]}]}</script>
<script>
navigator.sendBeacon("BLOCKED/beacon");
onpagehide = () => navigator.sendBeacon("BLOCKED/pagehide");
const waitForEvent = (source) => new Promise((resolve) => (source.onerror = source.onmessage = resolve));
window.seen = Promise.allSettled([
  fetch("BLOCKED/fetch"), fetch("/redirect?fetch"), fetch("BLOCKED/keepalive", { keepalive: true }),
  fetch("BLOCKED/preflight", { headers: { "X-Token": "t" } }),
  waitForEvent(new EventSource("BLOCKED/events")), waitForEvent(new EventSource("/redirect?events")),
  waitForEvent(new WebSocket("BLOCKED/socket")), waitForEvent(new Worker("/worker.js")), fetch("/allowed"),
]).then(() => "done");
</script>"""
WORKER = """new WebSocket("BLOCKED/worker-socket").onerror = () =>
  fetch("BLOCKED/worker").catch(() => { try { importScripts("BLOCKED/import") } finally { postMessage(1) } })"""
RULES = {
    "robots.txt": lambda _: {"managedResources": HIGH_RATE_LIMIT},
    "rewrite": lambda blocked_url: {
        "managedResources": HIGH_RATE_LIMIT,
        "urlRewrites": [{"match": f"{blocked_url}[.*]", "action": "DO_NOT_CRAWL"}],
    },
    "unmanaged rewrite": lambda blocked_url: {
        "managedResources": None,
        "urlRewrites": [{"match": f"{blocked_url}[.*]", "action": "DO_NOT_CRAWL"}],
    },
}


@pytest.mark.parametrize("rule", RULES)
def test_blocking_rule_applies_to_every_resource_type(site, managed_crawl, rule):
    server, other_server = site({}), site({}, "127.0.0.2")
    blocked_url = other_server.build_url("/blocked")

    def expand_placeholders(text):
        return text.replace("BLOCKED", blocked_url).replace("OTHER", other_server.origin)

    server.pages |= {
        **dict.fromkeys(["/", "/next"], expand_placeholders(ALL_RESOURCE_TYPES_HTML)),
        "/style.css": build_stylesheet(
            expand_placeholders("@import 'BLOCKED/css'; body { background: url(BLOCKED/back) }")
        ),
        "/worker.js": build_script(expand_placeholders(WORKER)),
        "/redirect": build_redirect("/second-redirect"),
        "/second-redirect": build_redirect(f"{blocked_url}/landing"),
    }
    other_server.pages["/frame"] = expand_placeholders(
        "<img src=BLOCKED/inner><script>new WebSocket('BLOCKED/in')</script>"
    )
    if rule == "robots.txt":
        other_server.pages["/robots.txt"] = build_response(
            "text/plain", "User-agent: *\nDisallow: /blocked"
        )

    result = managed_crawl(server, "/", "/next", maxParallelRequests=1, **RULES[rule](blocked_url))

    assert result.results == {"/": "done", "/next": "done"}
    assert [
        request.path for request in other_server.requests if request.path.startswith("/blocked")
    ] == []
    assert len(server.get_requests("/allowed")) == 2
    resources = get_resources_by_path(result.by_path["/next"])
    for (
        resource_type
    ) in "script css fetch landing inner socket worker worker-socket events".split():
        assert resources[f"/blocked/{resource_type}"]["blockedBy"] == rule.removeprefix(
            "unmanaged "
        )


def test_non_get_script_requests_are_blocked_and_post_page_is_sent(site, managed_crawl):
    other_server = site({}, "127.0.0.2")
    page = f"""<iframe name=target></iframe><form method=post action=/form target=target></form>
    <script>document.forms[0].submit(); navigator.sendBeacon("/beacon");
    window.seen = Promise.allSettled([
      fetch("/api"), fetch("/api", {{ method: "POST" }}),
      fetch("{other_server.build_url("/put")}", {{ method: "PUT" }}),
    ]).then((outcomes) => outcomes.map(({{ status }}) => status));</script>"""
    server = site({"/": page, "/api": "{}"})

    result = managed_crawl(server, "/[POST]q=1")

    assert result.results == {"/": ["fulfilled", "rejected", "rejected"]}
    non_get_requests = [
        (request.method, request.path)
        for request in server.requests + other_server.requests
        if request.method != "GET"
    ]
    assert non_get_requests == [("POST", "/")]
    blocked = [
        resource["url"]
        for resource in result.records[0]["resources"]
        if resource["blockedBy"] == "method"
    ]
    assert sorted(blocked) == [
        *map(server.build_url, ["/api", "/beacon", "/form"]),
        other_server.build_url("/put"),
    ]


def test_blocking_rules_apply_to_page_function_requests_in_html_mode(site, managed_crawl):
    server = site(
        {
            "/": "<p>",
            "/robots.txt": "User-agent: *\nDisallow: /blocked",
            "/redirect": build_redirect("/blocked"),
        }
    )
    page_function = """function pageFunction() {
      return Promise.allSettled([fetch("/allowed"), fetch("/redirect"), fetch("/allowed", { method: "PUT" })])
        .then((outcomes) => outcomes.map(({ status }) => status));
    }"""

    result = managed_crawl(server, rendering="HTML", pageFunction=page_function)

    assert result.results == {"/": ["fulfilled", "rejected", "rejected"]}
    assert sorted(request.path for request in server.requests) == [
        "/",
        "/allowed",
        "/redirect",
        "/robots.txt",
    ]


@contextmanager
def run_websocket_server():
    """The server sends each client the path that it connected to."""
    with serve(lambda socket: socket.send(socket.request.path), "127.0.0.1", 0) as listener:
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{listener.socket.getsockname()[1]}"


@pytest.mark.parametrize("managed", [{}, None], ids=["managed", "unmanaged"])
def test_allowed_websocket_connects_to_rewritten_url(site, managed_crawl, managed):
    with run_websocket_server() as origin:
        connect_script = f"""const receiveMessage = (source) => new Promise((resolve) => {{
          source.onmessage = source.onerror = (event) => resolve(event.data);
        }});
        const socket = new WebSocket("{origin}/live?sid=1&room=2");"""
        page = f"""<script>{connect_script} window.seen = Promise.all([
          receiveMessage(socket), receiveMessage(new Worker("/worker.js")), socket instanceof WebSocket])</script>"""
        server = site(
            {
                "/": page,
                "/worker.js": build_script(
                    f"{connect_script} receiveMessage(socket).then(postMessage)"
                ),
            }
        )
        rewrites = [{"action": "DROP_PARAMETERS", "parameters": ["sid"]}]

        result = managed_crawl(
            server, managedResources=managed, urlRewrites=rewrites, ignoreRobotsTxt=True
        )

    assert result.results == {"/": ["/live?room=2", "/live?room=2", True]}


def test_host_block_rule_keeps_browser_cache_enabled(site, managed_crawl):
    ad_server = site({}, "127.0.0.2")
    page = f"""<script src=/app.js></script><img src={ad_server.build_url("/ad")}>
    <script>fetch("/menu.json")</script>"""
    paths = [f"/?page={number}" for number in range(4)]
    cacheable_script = build_script("seen = 1", Cache_Control="max-age=600")
    server = site({"/": page, "/app.js": cacheable_script, "/menu.json": cacheable_script})
    rewrites = [{"host": ad_server.host, "action": "IGNORE"}]

    result = managed_crawl(
        server, *paths, managedResources=None, urlRewrites=rewrites, maxParallelRequests=1
    )

    assert result.results == dict.fromkeys(paths, 1)
    assert "resources" not in result.records[0]
    assert (
        len(server.get_requests("/app.js")),
        len(server.get_requests("/menu.json")),
        ad_server.requests,
    ) == (1, 1, [])


@pytest.mark.parametrize("managed", [HIGH_RATE_LIMIT, None], ids=["managed", "unmanaged"])
def test_rewrites_apply_to_every_redirect_of_pages_and_resources(site, managed_crawl, managed):
    cdn_server = site(
        {"/new/a.js": build_redirect("b.js?sid=5"), "/new/b.js": build_script("seen = 1")},
        "127.0.0.2",
    )
    links = ["/item?sid=1", "/item?sid=2", "/cart#top", "/to-cart", "/to-other"]
    server = site(
        {
            "/": "".join(f'<a href="{link}">link</a>' for link in links),
            "/item": "<script src=/old/a.js></script><img src=/cart><img src=/ignored>",
            "/cart": build_image(),
            "/to-cart": build_redirect("/cart?sid=3"),
            "/to-other": build_redirect("/other?x=1&sid=4"),
            "/other": "<p>",
        }
    )
    rewrites = [
        {"action": "DROP_PARAMETERS", "parameters": ["sid"]},
        {"match": server.build_url("/cart"), "action": "DO_NOT_CRAWL", "scope": "PAGES"},
        {"match": server.build_url("/ignored"), "action": "IGNORE"},
        {
            "action": "REPLACE",
            "pattern": "^.*/old/(.*)",
            "replacement": cdn_server.build_url("/new/$1"),
        },
    ]

    result = managed_crawl(
        server,
        "/?sid=0",
        managedResources=managed,
        urlRewrites=rewrites,
        crawlPurls=[server.build_url("/[.*]")],
        clickableElementsSelector="a",
    )

    assert result.results == {"/": None, "/item": 1, "/to-cart": None, "/to-other": None}
    assert list(result.errors) == ["/to-cart"]
    assert "URL rewrite" in result.errors["/to-cart"]
    assert result.by_path["/to-other"]["loadedUrl"] == server.build_url("/other?x=1")
    assert [
        request.path for request in server.requests + cdn_server.requests if "sid" in request.path
    ] == []
    assert (len(server.get_requests("/cart")), server.get_requests("/ignored")) == (1, [])
    assert "/ignored" not in str(result.by_path["/item"].get("resources"))
