"""Behaviour specific to `rendering: "HTML"`: nothing runs or loads, and pages share one tab."""

import pytest


def build_task(server, paths, body, **fields):
    return {
        "startUrls": [server.build_url(path) for path in paths],
        "rendering": "HTML",
        "pageFunction": f"async function (context) {{ {body} }}",
        **fields,
    }


def test_page_scripts_do_not_run_and_resources_do_not_load(site, crawl):
    page = """<title>Plain</title><link rel=stylesheet href=/s.css><script src=/s.js></script>
        <script>document.title = 'Run'</script><img src=/i.png onerror="document.title = 'Run'">
        <iframe src=/frame></iframe><button onclick="document.title = 'Run'"></button>"""
    server = site({"/": page})
    body = "document.querySelector('button').click(); return document.title;"

    assert crawl(build_task(server, ["/"], body)).results == {"/": "Plain"}
    assert {request.path for request in server.requests} == {"/", "/robots.txt"}


def test_large_headers_undeclared_charsets_and_deep_nesting_are_parsed(site, crawl):
    large_headers = {"Content-Security-Policy": "x" * 20_000, "Link": ["</>"] * 200}
    server = site(
        {
            "/large-headers": {"body": "é", "headers": large_headers},
            "/no-charset": {
                "body": "<p>é</p>".encode("cp1252"),
                "headers": {"Content-Type": "text/html"},
            },
            "/utf-16": {"body": "é".encode("utf-16"), "headers": {"Content-Type": "text/html"}},
            "/deep": "<div>" * 5000 + "é",
        }
    )

    result = crawl(build_task(server, server.pages, "return document.body.innerText;"))

    assert result.results == dict.fromkeys(server.pages, "é")


@pytest.mark.parametrize(
    "loop",
    [
        "for (;;);",
        "await 0; for (;;);",
        "await new Promise(() => setTimeout(() => { for (;;); }));",
    ],
    ids=["synchronous", "after an await", "in a timer"],
)
def test_infinite_loop_fails_only_its_own_page(site, crawl, loop):
    other_paths = [f"/{number}" for number in range(6)]
    server = site({"/loop": {"body": "Loop", "delay": 0.2}} | dict.fromkeys(other_paths, "Control"))
    body = f"""if (location.pathname === '/loop') {{ {loop} }}
        for (let i = 0; i < 5; i++) await new Promise((resolve) => setTimeout(resolve, 100));
        return document.body.innerText;"""

    result = crawl(build_task(server, server.pages, body, pageFunctionTimeout=2000))

    assert result.results == {"/loop": None} | dict.fromkeys(other_paths, "Control")
    assert list(result.errors) == ["/loop"]
    assert "pageFunctionTimeout" in result.errors["/loop"]
    assert len(server.requests) == len({request.path for request in server.requests})


def test_infinite_loop_in_intercept_request_keeps_page_result(site, crawl):
    server = site({"/": "<a href=/link>link</a>", "/next": "Next"})
    fields = {
        "clickableElementsSelector": "a",
        "interceptRequest": "function (context, request) { while (context.clickedElement); return request; }",
        "pageFunctionTimeout": 1000,
    }

    result = crawl(build_task(server, server.pages, "return 1;", **fields))

    assert result.results == {"/": 1, "/next": 1}
    assert list(result.errors) == ["/"]


def test_concurrent_pages_have_isolated_globals_and_timers(site, crawl):
    server = site({f"/{number}": "Page" for number in range(6)})
    body = """pagePath = location.pathname;
        for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id);
        await new Promise((resolve) => setTimeout(resolve, 300));
        return pagePath;"""

    result = crawl(build_task(server, server.pages, body, pageFunctionTimeout=20_000))

    assert result.results == {path: path for path in server.pages}


def test_pending_request_is_sent_timers_are_cancelled_and_storage_persists(site, crawl):
    server = site({"/first": "One", "/second": {"body": "Two", "delay": 2.5}})
    body = """if (localStorage.firstPath) return localStorage.getItem('firstPath');
        localStorage.firstPath = location.pathname;
        context.jQuery.post('/report', 'done');
        setTimeout(() => fetch('/too-late'), 2000);"""

    result = crawl(build_task(server, server.pages, body, maxParallelRequests=1))

    assert result.results == {"/first": None, "/second": "/first"}
    assert [request.body for request in server.get_requests("/report")] == ["done"]
    assert server.get_requests("/too-late") == []
