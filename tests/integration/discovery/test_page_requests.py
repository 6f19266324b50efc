"""Requests that start before the first discovery click behave as in an ordinary tab."""

from tests.integration.discovery.pages import build_task, list_write_requests


def test_failed_fetch_still_causes_unhandled_rejection(site, crawl):
    page = """<script>window.rejection = new Promise((resolve) => (onunhandledrejection = resolve));
      fetch("http://[")</script>"""
    page_function = "async () => (await rejection).reason.name"

    result = crawl(
        build_task(site({"/": page}), pageFunction=page_function, pageFunctionTimeout=20_000)
    )

    assert result.results == {"/": "TypeError"}


def test_unawaited_requests_of_page_function_complete(site, crawl):
    cors_with_cookies = {
        "Access-Control-Allow-Credentials": "true",
        "Access-Control-Allow-Headers": "content-type",
    }
    page = """<script>savedFetch = fetch.bind(window)</script><a href=# onclick=0>Menu</a>
      <form method=post action=/form target=frame></form><iframe name=frame></iframe>"""
    server = site(
        {"/": page, "/moved": {"status": 307, "headers": {"Location": "/final"}, "delay": 0.3}}
    )
    cors = cors_with_cookies | {"Access-Control-Allow-Origin": server.origin}
    api = site(
        {path: {"headers": cors, "delay": 0.3} for path in ("/fetch", "/xhr", "/beacon")},
        "127.0.0.2",
    )
    calls = {
        "fetch": "savedFetch(api + '/fetch', { method: 'POST', body: json })",
        "xhr": "context.jQuery.ajax(api + '/xhr', { method: 'POST', contentType: json.type, data: '1' })",
        "beacon": "navigator.sendBeacon(api + '/beacon', json)",
        "redirect": "Promise.resolve().then(() => fetch('/moved', { method: 'POST' }))",
        "form": "document.forms[0].submit()",
    }
    cases = "".join(f"if (location.search === '?{name}') {call};" for name, call in calls.items())
    page_function = f"""function (context) {{
      const api = "{api.origin}", json = new Blob(["1"], {{ type: "application/json" }});
      {cases}
    }}"""

    result = crawl(build_task(server, *(f"/?{name}" for name in calls), pageFunction=page_function))

    assert result.errors == {}
    expected_paths = ["/moved", "/final", "/form", "/fetch", "/xhr", "/beacon"]
    assert list_write_requests(server, api) == [f"POST {path}" for path in expected_paths]
