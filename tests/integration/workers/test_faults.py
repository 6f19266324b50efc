"""A worker that throws, loops or never settles, and one that cannot be loaded."""

import asyncio

import pytest

from legacy_crawler.loaders.script_downloader import ScriptDownloader
from legacy_crawler.model.load_errors import ProxyError
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.net.addresses import AddressRules
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.http_client import HttpClient, HttpRequest
from legacy_crawler.net.identity import IdentityFactory
from legacy_crawler.net.relay import RelayListener
from legacy_crawler.net.route import Route
from legacy_crawler.resources.policy import ResourcePolicy
from tests.support.loopback import find_free_port
from tests.support.proxies import HttpProxy
from tests.support.waiting import wait_until

FAULTY_WORKER = """const faults = {
    async throws() { await 0; null.property; },
    text() { throw "just text"; },
    loops() { for (;;); },
    hangs: () => new Promise(() => {}),
};
const createHandler = (name) => (value, { url }, next) => {
    const [, handlerName, fault] = new URL(url).pathname.split("/");
    return handlerName === name ? faults[fault]() : next(value);
};
export default { fetch: createHandler("fetch"), html: createHandler("html"), index: createHandler("index") };"""


def test_worker_fault_fails_only_its_page(site, crawl_with_workers, save_worker):
    expected = {"/html/loops": "pageFunctionTimeout", "/fetch/loops": "pageFunctionTimeout"}
    for handler in ("fetch", "html", "index"):
        expected |= {
            f"/{handler}/throws": "(at my worker.js:2)",
            f"/{handler}/text": f"just text (from {handler} in my worker.js)",
            f"/{handler}/hangs": f"pageFunctionTimeout (1500 ms): {handler} in my worker.js",
        }
    server = site(dict.fromkeys([*expected, "/fine/1", "/fine/2"], "Text"))

    result = crawl_with_workers(
        server, save_worker(FAULTY_WORKER, "my worker.js"), pageFunctionTimeout=1500
    )

    assert result.errors.keys() == expected.keys()
    for path, message in expected.items():
        assert message in result.errors[path]
    assert result.results["/fine/2"]["content"] == "Text"


def test_interrupt_stops_run_while_worker_loops(site, crawl):
    worker = """export default {
        html() { console.log("Looping"); for (;;); },
        end() { console.log("Ended"); },
    }"""
    running = crawl.start({"startUrls": [site({"/": "Text"}).build_url()], "workers": [worker]})
    wait_until(lambda: "Looping" in running.process.log)

    running.process.interrupt()

    assert "Ended" in running.wait().log


def test_download_failure_in_fetch_handler_is_retried_as_load_error(site, crawl_with_workers):
    server = site({"/": "Fine", "/loop": {"status": 302, "headers": {"Location": "/loop"}}})
    worker = "export default { fetch: (request, context, next) => next(request) }"

    result = crawl_with_workers(server, worker, maxPageRetryCount=1)

    assert result.errors == {"/loop": "There were more than 20 redirects"}
    assert len(server.get_requests("/loop")) == 2 * 21


def test_invalid_workers_are_rejected_before_first_request(site, crawl_with_workers, save_worker):
    server = site({"/": "Text"})

    result = crawl_with_workers(
        server,
        'import slugify from "slugify"; export default {}',
        'import "./helper.js"; export default {}',
        save_worker("export default {\n  html() {\n    1 +* 2;\n  },\n};"),
        "\nJSON.parse('{'); export default {}",
        "export function html() {}",
    )

    assert result.status != 0
    assert server.requests == []
    log = " ".join(result.log.split())
    assert log.count("esbuild worker.js --bundle --format=esm") == 2
    for message in ("line 3 of worker.js", "(at workers[3]:2)", "should export default an object"):
        assert message in log


def test_exception_in_start_handler_fails_run_before_first_request(
    site, crawl_with_workers, save_worker
):
    server = site({"/": "Text"})

    result = crawl_with_workers(
        server, save_worker("export default {\n start() { throw Error('no key') } }")
    )

    assert result.status != 0
    assert "no key (at worker.js:2)" in result.log
    assert server.requests == []


def test_worker_fetch_uses_next_proxy_after_connection_failure(site, crawl_with_workers):
    server = site({"/": "<title>Page</title>"})
    worker = (
        f"export default {{ async start() {{ await fetch('{server.build_url('/?start')}'); }} }}"
    )
    with HttpProxy() as proxy:
        proxies = [f"http://127.0.0.1:{find_free_port()}", proxy.build_url()]
        result = crawl_with_workers(server, worker, proxyConfiguration={"proxyUrls": proxies})

    assert result.results["/"]["title"] == "Page"
    assert len(server.get_requests("/?start")) == 1


def test_worker_fetch_fails_when_all_proxies_fail_despite_expired_cooldowns(monkeypatch):
    monkeypatch.setattr("legacy_crawler.net.proxies.COOLDOWN_SECONDS", 0)
    unreachable_proxies = [f"http://127.0.0.1:{find_free_port()}" for _ in range(2)]
    task = build_task(
        {"startUrls": "http://127.0.0.1/", "proxyConfiguration": {"proxyUrls": unreachable_proxies}}
    )

    async def fetch_as_worker():
        identities = IdentityFactory(
            task, Route(AddressRules(allow_private=True), None), RelayListener(), "Agent"
        )
        http_client = HttpClient(TrustStore(), verify_certificates=True)
        policy = ResourcePolicy(Rewriter([], "RESOURCES"))
        downloader = ScriptDownloader(http_client, identities, policy, 30)
        try:
            await asyncio.wait_for(
                downloader.fetch_for_worker(HttpRequest("http://127.0.0.1/", {})), 30
            )
        finally:
            downloader.close()
            await http_client.close()

    with pytest.raises(ProxyError):
        asyncio.run(fetch_as_worker())
