"""Which elements link discovery clicks, and which links it queues."""

import pytest

from tests.integration.discovery.pages import build_task, list_write_requests


def test_allowed_click_requests_are_sent_and_their_links_are_enqueued(site, socket_server, crawl):
    websocket_server, other_websocket_server = socket_server(), socket_server()
    page = f"""<title>App</title><script>
      const pushRoute = (path) => history.pushState(null, "", path);
      const sendQuery = () => fetch("/graphql?op=route", {{ method: "POST" }}).then((r) => r.text()).then(pushRoute);
      const sendMessage = (origin, path) => {{
        const socket = new WebSocket(origin + "/live");
        socket.onopen = () => socket.send(path);
        socket.onmessage = ({{ data }}) => pushRoute(data);
      }};
      </script><a onclick="sendQuery()">One</a>
      <a onclick="sendMessage('{websocket_server.origin}', '/page/2'); setTimeout(() => {{}}, 900)">Two</a>
      <a onclick="sendMessage('{other_websocket_server.origin}', '/page/3')">Three</a>
      <a onclick="fetch('/graphql/admin', {{ method: 'POST' }})">Delete</a>"""
    server = site({"/": page, "/graphql": "/page/1", "/page/1": "", "/page/2": ""})
    allowed = [server.build_url("/graphql?[.*]"), f"{websocket_server.origin}/"]

    result = crawl(build_task(server, allowedClickRequests=allowed))

    assert sorted(result.paths) == ["/", "/page/1", "/page/2"]
    assert list_write_requests(server) == ["POST /graphql?op=route"]
    assert (websocket_server.messages, other_websocket_server.messages) == (["/page/2"], [])


def test_request_for_own_url_is_enqueued_as_clicked_link(site, crawl):
    page = """<a href=/page/1><b>One</b></a> <a href=/page/2>Two</a> <a href=# id=data>Data</a><script>
      const savedFetch = fetch.bind(window);
      onclick = (event) => {
        event.preventDefault();
        const link = event.target.closest("a");
        savedFetch(link.id ? "/?api=route" : link.href + "?_pjax=1").then((r) => r.text()).then((path) => (location = path));
      }</script>"""
    server = site({"/": page, "/?api=route": "/page/3"} | {f"/page/{n}": "" for n in (1, 2, 3)})

    result = crawl(build_task(server, clickableElementsSelector="b, a:not(:has(b))"))

    types = {path: record["type"] for path, record in result.by_path.items()}
    assert types == {
        "/": "StartUrl",
        "/page/1": "LinkClicked",
        "/page/2": "LinkClicked",
        "/page/3": "Other",
    }
    assert [len(server.get_requests(f"/page/{number}")) for number in (1, 2)] == [1, 1]


@pytest.mark.parametrize("rendering", ["BROWSER", "HTML"])
def test_form_with_method_override_is_queued_only_if_allowed(rendering, site, crawl):
    page = """<form method=post action=/page/1><input type=hidden name=_method value=delete><button></button></form>
      <form method=post action=/page/2><input type=hidden name=_method value=PUT><button></button></form>
      <form method=post action=/page/3><input name=query value=lamp><button></button></form>"""
    server = site({"/": page})
    fields = {
        "clickableElementsSelector": "button",
        "allowedClickRequests": server.build_url("/page/2"),
    }

    result = crawl(build_task(server, rendering=rendering, **fields))

    assert list_write_requests(server) == ["POST /page/2", "POST /page/3"]
    assert "1  a form that writes; allowedClickRequests lets it through" in result.log


def test_elements_that_skip_rules_reject_are_not_clicked(site, crawl):
    page = """<a href=/page/1><b>Keep</b></a> <a href=/page/2>Trash <b>all</b></a> <button>Trash it</button>
      <a href=/page/3?remove=1>x</a> <form action=/page/4?remove=1><button>y</button></form> <a href=/page/5>Trash 5</a>
      <script>onclick = ({ target }) => fetch("/clicked?" + target.textContent)</script>"""
    server = site({"/": page, "/page/1": "", "/page/5": ""})
    fields = {
        "clickableElementsSelector": "a, b, button",
        "crawlingRules": {"levels": [{"skipText": "Trash*", "skipUrl": "remove="}]},
        "interceptRequest": "(_, request) => ({ ...request, willLoad: request.willLoad || request.url.endsWith('/5') })",
    }

    result = crawl(build_task(server, **fields))

    assert [request.path for request in server.get_requests("/clicked")] == ["/clicked?Keep"] * 2
    assert result.paths == ["/", "/page/1", "/page/5"]
