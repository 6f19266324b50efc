"""Link discovery on pages that use the real Turbo, htmx and Rails UJS packages."""

from pathlib import Path

import pytest

from tests.integration.discovery.pages import build_task, list_write_requests
from tests.integration.managed.pages import build_script

NODE_MODULES = Path(__file__).parents[3] / "node_modules"
FRAMEWORKS = {
    "turbo": (
        "@hotwired/turbo/dist/turbo.es2017-umd.js",
        """<a href=/page/7 data-turbo-method=delete data-turbo-confirm=Sure?>Delete</a>
        <a href=/like data-turbo-method=post>Like</a>
        <turbo-frame id=menu><a href=/logout>Sign out</a></turbo-frame>
        <a href=/page/1>One</a> <a href=/page/2>Two</a> <a href=/logout?all=1>Sign out everywhere</a>""",
        "POST {origin}/like",
    ),
    "htmx": (
        "htmx.org/dist/htmx.js",
        """<a href=/page/7 hx-delete=/page/7 hx-confirm=Sure?>Delete</a>
        <a href=# hx-post=/like>Like</a> <a href=/logout hx-get=/logout>Sign out</a>
        <a href=/logout?all=1 hx-boost=true>Sign out everywhere</a>
        <a href=/page/1 hx-boost=true>One</a> <a href=/page/2 hx-boost=true>Two</a>""",
        r"DELETE {origin}/page/[\d+]",
    ),
    "rails-ujs": (
        "@rails/ujs/app/assets/javascripts/rails-ujs.js",
        """<a href=/page/7 data-method=delete data-confirm=Sure?>Delete</a>
        <a href=/page/7 data-method=post>Publish</a>
        <a href=/like data-method=post data-remote=true>Like</a>
        <a href=/logout data-method=delete>Sign out</a>
        <a href=/logout?all=1 data-remote=true>Sign out everywhere</a>
        <a href=/page/1>One</a> <a href=/page/2 data-remote=true>Two</a>""",
        "POST {origin}/like",
    ),
}


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_framework_links_are_followed_without_writes(name, site, socket_server, crawl):
    path, links, expected_summary_line = FRAMEWORKS[name]
    websocket_server = socket_server()
    page = f"""<!doctype html><title>Posts</title><script src=/framework.js></script>
      <script>socket = new WebSocket("{websocket_server.origin}")</script>
      <body>{links} <a href=# onclick="socket.send('delete'); return false">Delete live</a>"""
    server = site(dict.fromkeys(["/", "/page/1", "/page/2", "/page/7"], page))
    source = (NODE_MODULES / path).read_text()
    server.pages["/framework.js"] = build_script(source, Cache_Control="max-age=600")
    page_function = """async () => {
      while (socket.readyState !== WebSocket.OPEN) await new Promise((resolve) => setTimeout(resolve));
      return document.title;
    }"""

    result = crawl(build_task(server, pageFunction=page_function))

    pages = ["/", "/page/1", "/page/2", "/page/7"]
    assert result.results == dict.fromkeys(pages, "Posts")
    assert (list_write_requests(server), websocket_server.messages) == ([], [])
    # Each path once: no sign-out, no request by a router, and the script from the cache.
    assert sorted(request.path for request in server.requests) == sorted(
        [*pages, "/framework.js", "/robots.txt"]
    )
    assert f"4  {expected_summary_line.format(origin=server.origin)}\n" in result.log
    assert f"4  WebSocket {websocket_server.origin}/\n" in result.log
