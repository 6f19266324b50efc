"""Resource retries, rate limits and tab crashes with managed resources."""

import json
import threading

from tests.integration.managed.pages import (
    INCOMPLETE_HINTS,
    build_flaky_page,
    build_image,
    build_response,
    build_script,
    get_resources_by_path,
)
from tests.support.waiting import wait_until


def test_flaky_resources_are_retried_and_page_function_runs_once(site, managed_crawl):
    page = """<script src=/flaky.js></script><script>
    window.seen = fetch("/api", { headers: { "X-Token": "t" } })
      .then((r) => r.text()).then((text) => [window.flaky, text, document.cookie])</script>"""
    server = site(
        {
            "/": build_response("text/html", page, Set_Cookie="page=1"),
            "/flaky.js": build_flaky_page(2, build_script("flaky = 1")),
            "/api": build_flaky_page(1, "data"),
        }
    )
    page_function = (
        "async function pageFunction() { await fetch('/ran'); return await window.seen; }"
    )

    (record,) = managed_crawl(server, pageFunction=page_function).records

    assert record["pageFunctionResult"] == [1, "data", "page=1"]
    assert "hints" not in record
    assert (len(server.get_requests("/")), len(server.get_requests("/ran"))) == (1, 1)
    assert [request.headers["X-Token"] for request in server.get_requests("/api")] == ["t", "t"]
    resources = get_resources_by_path(record)
    assert {
        path: (resource["status"], resource["forcesRenderingRetry"])
        for path, resource in resources.items()
    } == {
        "/flaky.js": (200, True),
        "/api": (200, True),
        "/ran": (404, False),
    }


def test_failing_resource_adds_hint_and_does_not_delay_other_pages(site, managed_crawl):
    server = site(
        {
            "/failing": "<script>fetch('/api'); seen = 'rendered'</script>",
            "/stalled": "<script src=/stalled.js></script><script>seen = 'rendered'</script>",
            "/control": "<img src=/missing.png>",
            "/api": {"status": 500},
            "/stalled.js": {"delay": 60},
        }
    )

    result = managed_crawl(
        server, "/failing", "/control", "/stalled", maxParallelRequests=1, resourceTimeout=1500
    )

    assert result.paths[0] == "/control"
    assert result.errors == {}
    assert result.results == {"/failing": "rendered", "/stalled": "rendered", "/control": None}
    hints = {path: record.get("hints") for path, record in result.by_path.items()}
    timeout_hint = f"resourceTimeout: The page was read without {server.build_url('/stalled.js')}"
    assert hints == {
        "/failing": INCOMPLETE_HINTS,
        "/stalled": [*INCOMPLETE_HINTS, timeout_hint],
        "/control": None,
    }
    assert (len(server.get_requests("/api")), len(server.get_requests("/stalled.js"))) == (3, 3)


def test_rate_limit_of_unverified_hosts_does_not_count_toward_page_load_timeout(
    site, managed_crawl
):
    unverified_server = site({"/a.svg": build_image()}, "127.0.0.2")
    verified_server = site({"/a.svg": build_image()}, "127.0.0.3")
    image_tags = "".join(
        f"<img src={verified_server.build_url(f'/a.svg?{n}')}>" for n in range(200)
    )
    image_tags += "".join(
        f"<img src={unverified_server.build_url(f'/a.svg?named={n}')}>" for n in range(4)
    )
    script = f"for (let n = 0; n < 20; n++) new Image().src = '{unverified_server.build_url('/a.svg?')}' + n"
    server = site({"/": f"{image_tags}<script>{script}</script>"})
    options = {
        "verifiedHosts": [server.host, verified_server.host],
        "unverifiedRequestsPerSecond": 4,
    }

    result = managed_crawl(
        server, managedResources=options, pageLoadTimeout=4000, maxPageRetryCount=0
    )

    assert result.errors == {}
    times = [request.time for request in unverified_server.get_requests("/a.svg")]
    assert len(times) == 24
    assert times[-1] - unverified_server.requests[0].time > 23 / 4
    assert len(verified_server.get_requests("/a.svg")) == 200
    assert verified_server.requests[-1].time - verified_server.requests[0].time < 199 / 4


def test_runs_command_counts_pages_waiting_to_be_rendered(site, crawl, scrapy):
    release_event = threading.Event()
    server = site(
        {
            "/": "<img src=/slow.svg>",
            "/slow.svg": lambda _: release_event.wait(60) and build_image(),
        }
    )
    running = crawl.start(
        {"startUrls": [server.build_url("/?1"), server.build_url("/?2")], "managedResources": {}}
    )
    wait_until(lambda: server.get_requests("/slow.svg"))

    wait_until(lambda: "To render" in (table := scrapy("runs").stdout) and table.split()[-1] == "2")
    release_event.set()

    assert running.wait().status == 0
    assert "To render" not in scrapy("runs").stdout


def test_tab_crash_fails_only_its_page(site, managed_crawl):
    allocating_html = "<script>const all = []; for (;;) all.push(new Array(1e6).fill(0.5))</script>"
    server = site({"/allocates": allocating_html, "/control": "<script>seen = 1</script>"})
    small_heap = json.dumps({"args": ["--js-flags=--max-old-space-size=64"]})

    result = managed_crawl(
        server,
        *("/allocates", "/control"),
        args=["-s", f"PLAYWRIGHT_LAUNCH_OPTIONS={small_heap}"],
        maxParallelRequests=1,
        maxPageRetryCount=1,
    )

    assert result.errors == {"/allocates": "Rendering: Error Rendering Content"}
    assert result.results["/control"] == 1
