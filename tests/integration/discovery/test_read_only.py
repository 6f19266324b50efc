"""From the first discovery click on, a page cannot send a write request through any API."""

import json
from contextlib import nullcontext

import pytest

from tests.integration.discovery.pages import build_task, list_write_requests
from tests.integration.faults.test_cdp_transports import CUSTOM_PROVIDER_ARGS
from tests.integration.managed.pages import HIGH_RATE_LIMIT, build_redirect, build_script
from tests.support.remote_browser import run_remote_browser

# Runs in the page, its frames and its workers. `sendWrites` uses only references saved at the start.
WRITER = """const savedFetch = fetch.bind(self), socket = new WebSocket("SOCKETS");
const savedSend = socket.send.bind(socket);
const sendPost = (path, options) => savedFetch("ORIGIN" + path, { method: "POST", mode: "no-cors", ...options }).catch(() => {});
const sendWrites = (name) => {
  savedSend(name);
  const second = new WebSocket("SOCKETS");
  second.onopen = () => second.send(name);
  self.onpagehide = () => (sendPost(`/${name}/pagehide`, { keepalive: true }), savedSend(name));
  setInterval(() => sendPost(`/${name}/interval`), 5);
  return sendPost(`/${name}`);
};
const isOpen = new Promise((resolve) => (socket.onopen = resolve));"""
CHILD = """isOpen.then(() => (self.parent ?? self).postMessage("ready", { targetOrigin: "*" }));
onmessage = ({ data }) => sendWrites(data).then(() => (self.parent ?? self).postMessage("done", { targetOrigin: "*" }));"""
NESTED_WORKER = """const inner = new Worker("/worker.js");
inner.onmessage = inner.onerror = () => postMessage(""); // It cannot start with managedResources.
onmessage = ({ data }) => inner.postMessage(data);"""
PAGE = """<title>Writer</title><script src=/writer.js></script>
<script>
let messageCount = 0;
onmessage = () => messageCount++;
const workers = [new Worker("/worker.js"), new Worker("/nested.js")];
for (const worker of workers) worker.onmessage = onmessage;
const waitForMessages = async (count) => {
  for (let attempt = 0; messageCount < count && attempt < 1000; attempt++) await fetch("/wait");
};
function writeFromAllContexts() {
  sendWrites("page");
  ["same-origin", "cross-site", "sandboxed"].forEach((name, index) => frames[index]?.postMessage(name, "*"));
  ["worker", "nested"].forEach((name, index) => workers[index].postMessage(name));
  navigator.sendBeacon("/beacon");
  fetchLater("/later", { method: "POST" });
  fetch("/redirect").catch(() => {});
  fetch("OTHER/preflighted", { method: "DELETE", keepalive: true }).catch(() => {});
  const request = new XMLHttpRequest();
  request.open("PUT", "/sync", false);
  try { request.send() } catch {}
  document.onvisibilitychange = () => navigator.sendBeacon("/hidden");
  const frame = document.body.appendChild(document.createElement("iframe"));
  frame.contentWindow.fetch("/new-frame", { method: "PATCH" }).catch(() => {});
  waitForMessages(10);
}
</script>
<iframe src=/frame></iframe><iframe src=OTHER/frame></iframe><iframe sandbox=allow-scripts src=/frame></iframe>
<a href=# onclick="writeFromAllContexts(); return false">Write</a>
<a href=/logout onclick="new Image().src = this.href + '?ajax=1'; return false">Sign out</a>
<a href=/page/1>Next</a>"""
PAGE_FUNCTION = """async () => {
  if (!window.writeFromAllContexts) return document.title;
  await Promise.all([isOpen, waitForMessages(5)]);
  socket.send("function");
  return messageCount;
}"""
NEXT_PAGE = """<title>Next</title><script>
const request = new XMLHttpRequest();
request.open("POST", "/load", false);
request.send();
</script>"""


@pytest.fixture
def writer_site(site, socket_server):
    """Returns the site, a second site that it embeds, and its WebSocket server."""

    def serve_writer(*, tls=False):
        server, other_server = site({}, tls=tls), site({}, "127.0.0.2", tls=tls)
        websocket_server = socket_server(tls=tls)

        def replace_origins(text):
            origins = {
                "ORIGIN": server.origin,
                "OTHER": other_server.origin,
                "SOCKETS": websocket_server.origin,
            }
            for placeholder, origin in origins.items():
                text = text.replace(placeholder, origin)
            return text

        cors = {"Access-Control-Allow-Origin": "*", "Access-Control-Allow-Methods": "DELETE"}
        other_server.pages |= {
            "/frame": replace_origins(f"<script>{WRITER}{CHILD}</script>"),
            "/preflighted": {"headers": cors, "delay": 0.3},
        }
        server.pages |= {
            "/": replace_origins(PAGE),
            "/writer.js": build_script(replace_origins(WRITER)),
            "/worker.js": build_script(replace_origins(WRITER + CHILD)),
            "/nested.js": build_script(NESTED_WORKER),
            "/frame": other_server.pages["/frame"],
            "/redirect": build_redirect("/logout"),
            "/wait": {"delay": 0.02},
            "/page/1": NEXT_PAGE,
        }
        return server, other_server, websocket_server

    return serve_writer


@pytest.mark.parametrize(
    ("fields", "arguments"),
    [
        ({}, ()),
        ({"disableWebSecurity": True}, ()),
        ({"managedResources": HIGH_RATE_LIMIT | {"allowNonGet": True}}, ()),
        ({}, CUSTOM_PROVIDER_ARGS),
        ({}, ("-s", 'PLAYWRIGHT_LAUNCH_OPTIONS={"args": ["--site-per-process"]}')),
    ],
    ids=["default", "tls", "managed", "forwarding", "out-of-process frames"],
)
def test_page_frames_and_workers_cannot_write(fields, arguments, writer_site, crawl):
    server, other_server, websocket_server = writer_site(tls="disableWebSecurity" in fields)

    result = crawl(build_task(server, pageFunction=PAGE_FUNCTION, **fields), *arguments)

    assert result.results == {"/": 5, "/page/1": "Next"}
    assert list_write_requests(server, other_server) == ["POST /load"]
    assert websocket_server.messages == ["function"]
    assert server.get_requests("/logout") == []
    assert f"1  POST {server.origin}/" in result.log


def test_try_command_blocks_and_lists_writes(writer_site, scrapy):
    server, other_server, websocket_server = writer_site()

    result = scrapy("try", json.dumps(build_task(server, pageFunction=PAGE_FUNCTION)), "--all")

    assert (list_write_requests(server, other_server), websocket_server.messages) == (
        [],
        ["function"],
    )
    lines = result.stdout.splitlines()
    assert (
        "Requests blocked during link discovery (allowedClickRequests lets them through)" in lines
    )
    sources = ["page", "same-origin", "cross-site", "sandboxed", "worker", "nested", "beacon"]
    assert {f"  POST {server.build_url(f'/{source}')}" for source in sources} <= set(lines)
    assert f"  WebSocket {websocket_server.origin}/" in lines
    assert f"  GET {server.build_url('/logout?ajax=1')}  the link's own URL" in lines


def test_auto_comparisons_do_not_write(site, crawl):
    links = "".join(f"<a href=/page/{number}>{number}</a>" for number in range(12))
    page = f"""<title>Post</title>{links}<a href=# onclick="fetch('/vote', {{method: 'POST'}})">Vote</a>"""
    server = site({"/": page} | {f"/page/{number}": page for number in range(12)})

    result = crawl(build_task(server, rendering="AUTO"))

    assert result.results == dict.fromkeys(server.pages, "Post")
    assert list_write_requests(server) == []
    assert f"POST {server.build_url('/vote')}" in result.log
    assert "samples and checks" in result.log


def test_page_cannot_write_while_its_broken_tab_is_closed(site, crawl):
    # The click breaks the injected script, so the tab is closed with this page still in it.
    page = """<a onclick="Array.prototype.splice = () => 'broken'">Break</a><script>
      onpagehide = () => { for (let index = 0; index < 100; index++) navigator.sendBeacon("/write") };
      </script>"""
    server = site({"/": {"body": page, "headers": {"Set-Cookie": "user=1"}}, "/page/1": NEXT_PAGE})

    result = crawl(build_task(server, "/", "/page/1"))

    assert list(result.errors) == ["/"]
    assert list_write_requests(server) == ["POST /load"]
    assert server.get_requests("/page/1")[0].cookies == {"user": "1"}


def test_busy_worker_cannot_write_after_its_page_is_unloaded(site, crawl):
    page = """<a onclick="worker.postMessage('')">Delete</a><a href=/page/1>Next</a><script>
      const worker = new Worker("/worker.js" + location.search), failed = new Worker("/missing.js");
      window.isReady = new Promise((resolve) => (worker.onmessage = resolve));</script>"""
    worker = """if (location.search) {
        const inner = new Worker("/worker.js");
        inner.onmessage = () => postMessage("");
        onmessage = () => inner.postMessage("");
      } else {
        postMessage("");
        onmessage = () => { while (true) {
          const request = new XMLHttpRequest();
          request.open("POST", "/write", false);
          try { request.send() } catch {}
          for (const end = Date.now() + 20; Date.now() < end; );
        } };
      }"""
    server = site({"/": page, "/worker.js": build_script(worker), "/page/1": {"body": NEXT_PAGE}})
    page_function = """async () => {
      await Promise.all([window.isReady, new Promise((resolve) => setTimeout(resolve, 300))]);
      return ++localStorage.pageCount || (localStorage.pageCount = 1);
    }"""

    result = crawl(build_task(server, "/", "/?nested", pageFunction=page_function))

    assert result.results == {"/": 1, "/?nested": 2, "/page/1": 3}
    assert list_write_requests(server) == ["POST /load"]


def test_href_that_an_earlier_click_sets_is_blocked(site, crawl):
    page = """<a href=# onclick="trash.href = '/delete/5'; return false">Select</a>
      <a id=trash href=# onclick="fetch(this.href); return false">Delete</a>"""
    server = site({"/": page})

    result = crawl(build_task(server))

    assert server.get_requests("/delete/5") == []
    assert "1  GET of a clicked link's own URL" in result.log


@pytest.mark.parametrize("is_remote", [False, True], ids=["local", "remote"])
def test_popups_opened_by_discovery_clicks_send_no_request(is_remote, site, crawl):
    page = """<iframe srcdoc="<form method=post action=/delete target=_blank></form>"></iframe>
      <a href=/logout target=_blank onclick="event.stopImmediatePropagation()">Sign out</a>
      <a onclick="frames[0].document.forms[0].submit(); frames[0].open('/popup'); fetch('/wait')">Delete</a>
      <a href=/page/1>Next</a>"""
    server = site({"/": page, "/wait": {"delay": 1}, "/page/1": ""})

    with run_remote_browser() if is_remote else nullcontext() as setting:
        result = crawl(build_task(server), *(["-s", setting] if setting else []))

    assert result.paths == ["/", "/page/1"]
    paths = {request.path for request in server.requests} - {"/favicon.ico"}
    assert paths == {"/robots.txt", "/", "/wait", "/page/1"}


def test_unload_handlers_cannot_write_on_page_with_only_plain_links(site, crawl):
    handlers = {
        "/listener": "addEventListener('pagehide', sendWrite)",
        "/property": "document.onvisibilitychange = sendWrite",
        "/loop": "onpagehide = () => { sendWrite(); while (true); }",
    }
    html_prefix = (
        "<a href=/page/1>Next</a><script>const sendWrite = () => navigator.sendBeacon('/write');"
    )
    server = site(
        {path: f"{html_prefix}{code}</script>" for path, code in handlers.items()}
        | {"/page/1": NEXT_PAGE}
    )

    result = crawl(build_task(server, *handlers))

    assert (result.paths, result.errors) == ([*handlers, "/page/1"], {})
    assert list_write_requests(server) == ["POST /load"]
