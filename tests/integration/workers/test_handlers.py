"""The five handlers, and the APIs that workers can use."""

import hashlib
import json
import subprocess

import pytest

from tests.support.crawling import read_records
from tests.support.forks import CHECKOUT


def build_tracing_worker(name):
    return f"""let pageCount = 0;
    export default {{
        start(context) {{ console.log("{name} starts with", context.customData); }},
        async fetch(request, context, next) {{
            const response = await next(request);
            return new Response(await response.text() + " {name}", response);
        }},
        async html(page, context, next) {{
            const result = await next(page);
            return {{ ...result, tags: [...result.tags, "{name}"] }};
        }},
        index(result, context, next) {{
            pageCount++;
            return next({{ ...result, title: result.title + "{name}" }});
        }},
        async end() {{ await 0; console.warn("{name} ends after", pageCount); }},
    }}"""


def test_workers_nest_with_first_outermost(site, crawl_with_workers):
    server = site({"/1": "body", "/2": "body"})

    result = crawl_with_workers(
        server, build_tracing_worker("A"), build_tracing_worker("B"), customData={"n": 1}
    )

    for document in result.results.values():
        assert (document["content"], document["tags"], document["title"]) == (
            "body B A",
            ["B", "A"],
            "AB",
        )
    for line in ('A starts with {"n":1}', "B starts with", "A ends after 2", "B ends after 2"):
        assert result.log.count(line) == 1


def test_skip_status_or_index_without_next_omits_record_but_follows_links(site, crawl):
    server = site({"/": "<a href=/quiet></a>", "/quiet": "<a href=/kept></a>", "/kept": "Kept"})
    worker = """export default {
        html: (page, { url }, next) => url.endsWith("/") ? { status: "skip" } : next(page),
        async index(result, context, next) { if (result.content) await next(result); },
    }"""
    task = {
        "startUrls": [server.build_url()],
        "crawlPurls": [server.build_url("/[.*]")],
        "workers": [worker],
    }

    assert crawl(task).paths == ["/kept"]


@pytest.mark.parametrize("rendering", ["HTML", "BROWSER"])
def test_fetch_handler_can_set_headers_retry_and_synthesize_response(
    site, crawl_with_workers, rendering
):
    statuses = iter([500, 200])
    server = site(
        {
            "/": "Page",
            "/flaky": lambda _: {"status": next(statuses), "body": "Flaky"},
            "/synthetic": "Never requested",
            "/moved": {"status": 302, "headers": {"Location": "/"}},
        }
    )
    worker = """export default { async fetch(request, context, next) {
        if (request.url.endsWith("/synthetic")) return new Response("<p>Synthetic é");
        request.headers.set("Cookie", "own=1");
        const changed = new Request(request);
        changed.headers.set("User-Agent", "Indexer");
        changed.headers.set("Referer", "https://example.com/");
        const response = await next(changed);
        return response.status === 500 ? next(changed) : response;
    } }"""

    result = crawl_with_workers(server, worker, rendering=rendering)

    contents = {path: document["content"] for path, document in result.results.items()}
    assert contents == {
        "/": "Page",
        "/flaky": "Flaky",
        "/synthetic": "Synthetic é",
        "/moved": "Page",
    }
    assert result.by_path["/moved"]["loadedUrl"] == server.build_url("/")
    assert server.get_requests("/synthetic") == []
    sent_headers = {
        (request.headers["Cookie"], request.headers["User-Agent"], request.headers["Referer"])
        for request in server.get_requests("/") + server.get_requests("/flaky")
    }
    assert sent_headers == {("own=1", "Indexer", "https://example.com/")}


def test_worker_has_context_members_and_web_apis(site, crawl_with_workers):
    api_server = site(
        {"/config": '"loaded"', "/echo": lambda request: request.headers["Cookie"] + request.body}
    )
    server = site({"/": {"body": "<div>Text</div>", "status": 999, "headers": {"X-Kind": "a"}}})
    worker = f"""const config = await (await fetch("{api_server.build_url("/config")}")).json();
    export default {{ async html({{ window }}, {{ url, request, response }}) {{
        const div = window.document.querySelector("div");
        const options = {{ method: "POST", headers: {{ Cookie: "a=1" }}, body: "!" }};
        const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode("x"));
        await new Promise((resolve) => setTimeout(resolve, 10));
        return [
            config, url, request.method, request instanceof Request,
            response.status, response.headers.get("x-kind"), await response.text(),
            div instanceof HTMLDivElement, div instanceof window.HTMLElement,
            await (await fetch("{api_server.build_url("/echo")}", options)).text(),
            new Uint8Array(digest).toHex(), atob(btoa("b")), structuredClone(new Set([1])).size,
            new URL("?" + new URLSearchParams({{ q: "a b" }}), url).search,
            new TextDecoder().decode(Uint8Array.of(99)), typeof require,
        ];
    }} }}"""

    # The run fails, since its only page has a status above 400.
    partial_feed = crawl_with_workers(server, worker).output.with_suffix(".partial.jsonl")
    assert read_records(partial_feed)[0]["pageFunctionResult"] == [
        *(
            "loaded",
            server.build_url(),
            "GET",
            True,
            999,
            "a",
            "<div>Text</div>",
            True,
            True,
            "a=1!",
        ),
        *(hashlib.sha256(b"x").hexdigest(), "b", 1, "?q=a+b", "c", "undefined"),
    ]


def test_worker_bundled_with_npm_package_runs(site, crawl_with_workers, tmp_path):
    source = """import slugify from "slugify";
        export default { html: async (page, _, next) => slugify((await next(page)).title) };"""
    options = ["--bundle", "--format=esm", f"--outfile={tmp_path}/dist/worker.js"]
    esbuild = CHECKOUT / "node_modules/.bin/esbuild"
    subprocess.run([esbuild, *options], input=source, text=True, cwd=CHECKOUT, check=True)

    result = crawl_with_workers(
        site({"/": "<title>Crème brûlée & co</title>"}), {"file": "dist/worker.js"}
    )

    assert result.results == {"/": "Creme-brulee-and-co"}


def test_try_command_runs_workers_and_prints_their_console_output(site, scrapy):
    task = {
        "startUrls": [site({"/": "Text"}).build_url()],
        "workers": [build_tracing_worker("A")],
        "customData": 7,
    }

    result = scrapy("try", json.dumps(task))

    assert result.status == 0
    for text in ("Text A", "A starts with 7", "A ends after 1"):
        assert text in result.stdout
