"""Times each feature at two sizes, ten times apart, to detect superlinear scaling.

python -m benchmarks.corners [NAME ...]

It uses the servers in tests/support, so it needs `scripts/setup --dev`.
"""

import io
import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from apify_client import ApifyClient

from benchmarks import sites
from tests.integration.deployment.scrapyd_node import ScrapydNode
from tests.support.commands import Scrapy
from tests.support.crawling import Crawl, read_records
from tests.support.forks import CHECKOUT
from tests.support.loopback import find_free_port
from tests.support.postgres import run_postgres
from tests.support.proxies import SocksProxy
from tests.support.site import Site
from tests.support.waiting import wait_until

type Task = dict[str, Any]
type Benchmark = Callable[[Scrapy, int], float]
"""Takes the input size, and returns the elapsed seconds."""

PAGE_COUNT = 300
WORKER = "export default { html: (page, context, next) => next(page) }"
INFINITE_SCROLL_PAGE = """<body><div style="height: 1500px"></div><script>onscroll = async () => {
    if (window.busy || scrollY + innerHeight < document.body.offsetHeight - 50) return;
    window.busy = true;
    document.body.insertAdjacentHTML("beforeend", await (await fetch("/batch")).text());
    window.busy = false;
}</script>"""


@contextmanager
def serve_static_site(page_count: int) -> Iterator[Task]:
    """Serve the `static` site with `page_count` pages, and yield its task."""
    site = sites.Site("static", page_count, seed=1)
    with sites.serve_in_subprocess(site) as origin:
        yield site.build_task(origin)


def time_crawl(scrapy: Scrapy, task: Task, expected_count: int, env: dict | None = None) -> float:
    started = time.monotonic()
    running = Crawl(scrapy).start(task, env=env)
    finished = running.process.wait(600)
    seconds = time.monotonic() - started
    records = read_records(running.output)
    failed = [record["errorInfo"] for record in records if "errorInfo" in record]
    if finished.status or len(records) != expected_count or failed:
        sys.exit(
            f"Expected {expected_count} records without errorInfo, got {len(records)}: "
            f"{failed[:1]}\n{finished.log}"
        )
    return seconds


def create_page_count_benchmark(**fields: Any) -> Benchmark:
    """The size is the page count of a crawl with `fields` added to the task."""

    def run_benchmark(scrapy: Scrapy, page_count: int) -> float:
        with serve_static_site(page_count) as task:
            return time_crawl(scrapy, task | fields, page_count)

    return run_benchmark


def create_field_size_benchmark(
    build_fields: Callable[[Task, int], Task], page_count: int = 100
) -> Benchmark:
    """The size is passed to `build_fields`, and the page count is fixed."""

    def run_benchmark(scrapy: Scrapy, size: int) -> float:
        with serve_static_site(page_count) as task:
            return time_crawl(scrapy, task | build_fields(task, size), page_count)

    return run_benchmark


def time_authenticated_proxy(scrapy: Scrapy, page_count: int) -> float:
    with SocksProxy(password="secret") as proxy:
        return create_page_count_benchmark(
            proxyConfiguration={"proxyUrls": proxy.build_url("user:secret")}
        )(scrapy, page_count)


def time_postgresql_store(scrapy: Scrapy, page_count: int) -> float:
    with run_postgres() as server, serve_static_site(page_count) as task:
        return time_crawl(scrapy, task, page_count, {"LEGACY_STORE": server.create_database()})


def time_scrapyd_job(scrapy: Scrapy, page_count: int) -> float:
    copy = scrapy.directory / "checkout"
    shutil.copytree(CHECKOUT, copy, ignore=shutil.ignore_patterns(".*", "node_modules", "storage"))
    with (
        ScrapydNode(scrapy.directory / "node", scrapy.env) as node,
        serve_static_site(page_count) as task,
    ):
        node.deploy(copy)
        started = time.monotonic()
        job = node.schedule(input=json.dumps(task))
        while not node.get_items_path(job).exists():
            time.sleep(0.05)
        assert len(read_records(node.get_items_path(job))) == page_count
        return time.monotonic() - started


def time_api_run(scrapy: Scrapy, page_count: int) -> float:
    port = find_free_port()
    server = scrapy.start(
        "serve", "--port", str(port), env={"LEGACY_API_TOKEN": "benchmark-token-0123456789"}
    )
    wait_until(lambda: str(port) in server.log)
    client = ApifyClient("benchmark-token-0123456789", api_url=f"http://127.0.0.1:{port}")
    with serve_static_site(page_count) as task:
        client.runs().list()
        started = time.monotonic()
        run = client.actor("legacy").call(run_input=task, logger=None)
        assert client.dataset(run.default_dataset_id).list_items().total == page_count
        return time.monotonic() - started


def time_link_discovery(scrapy: Scrapy, link_count: int) -> float:
    page = "".join(f'<a href="/p?{n}">Link {n}</a> ' for n in range(link_count))
    with Site({"/p": page}, "127.0.0.1", None) as site:
        task = {
            "startUrls": site.build_url("/p"),
            "crawlPurls": site.build_url("/[.*]"),
            "maxCrawledPages": 20,
        }
        task |= {
            "clickableElementsSelector": "a",
            "interceptRequest": "(context, request) => request",
        }
        return time_crawl(scrapy, task, 20)


def time_start_urls(scrapy: Scrapy, count: int) -> float:
    with Site({"/p": "Page"}, "127.0.0.1", None) as site:
        start_urls = [site.build_url(f"/p?{n}") for n in range(count)]
        return time_crawl(scrapy, {"startUrls": start_urls, "maxCrawledPages": 1}, 1)


def time_enqueue_page(scrapy: Scrapy, call_count: int) -> float:
    function = (
        "(c) => { for (let n = 0; n < c.customData; n++) c.enqueuePage(location + '?' + n); }"
    )
    with Site({"/": "Page"}, "127.0.0.1", None) as site:
        task = {"startUrls": site.build_url(), "pageFunction": function, "customData": call_count}
        return time_crawl(scrapy, task | {"maxCrawledPages": 1}, 1)


def time_infinite_scroll(scrapy: Scrapy, height: int) -> float:
    with Site(
        {"/": INFINITE_SCROLL_PAGE, "/batch": '<div style="height: 1500px"></div>'},
        "127.0.0.1",
        None,
    ) as site:
        return time_crawl(
            scrapy, {"startUrls": site.build_url(), "maxInfiniteScrollHeight": height}, 1
        )


def build_pseudo_url_fields(task: Task, count: int) -> Task:
    origin = task["startUrls"][0]["value"].removesuffix("/p/0")
    return {
        "crawlPurls": [*(f"{origin}/c{n}/[\\d+]" for n in range(count - 1)), *task["crawlPurls"]]
    }


CRAWLING_RULES = {"levels": [{"followUrl": "/p/", "useForNextLevels": True}]}
BENCHMARKS: dict[str, tuple[Benchmark, int, str]] = {
    "default": (create_page_count_benchmark(), PAGE_COUNT, "pages"),
    "proxy-login": (time_authenticated_proxy, PAGE_COUNT, "pages"),
    "no-images": (create_page_count_benchmark(loadImages=False), PAGE_COUNT, "pages"),
    "no-css": (create_page_count_benchmark(loadCss=False), PAGE_COUNT, "pages"),
    "underscore": (
        create_page_count_benchmark(
            injectUnderscoreJs=True, pageFunction="(c) => c.underscoreJs.size(c.jQuery('tr'))"
        ),
        PAGE_COUNT,
        "pages",
    ),
    "rules": (
        create_page_count_benchmark(
            crawlPurls=None, clickableElementsSelector=None, crawlingRules=CRAWLING_RULES
        ),
        PAGE_COUNT,
        "pages",
    ),
    "managed": (create_page_count_benchmark(managedResources={}), PAGE_COUNT, "pages"),
    "workers": (
        create_page_count_benchmark(pageFunction=None, workers=[WORKER]),
        PAGE_COUNT,
        "pages",
    ),
    "postgresql": (time_postgresql_store, PAGE_COUNT, "pages"),
    "scrapyd": (time_scrapyd_job, PAGE_COUNT, "pages"),
    "api": (time_api_run, PAGE_COUNT, "pages"),
    "links": (time_link_discovery, 5000, "links on each of 20 pages"),
    "pseudo-urls": (
        create_field_size_benchmark(build_pseudo_url_fields),
        1000,
        "pseudo-URLs, 100 pages",
    ),
    "start-urls": (time_start_urls, 100_000, "start URLs"),
    "enqueue": (time_enqueue_page, 50_000, "calls of enqueuePage"),
    "custom-data": (
        create_field_size_benchmark(
            lambda _, size: {"customData": "x" * size, "pageFunction": "(c) => c.customData.length"}
        ),
        1_000_000,
        "bytes of customData, 100 pages",
    ),
    "results": (
        create_field_size_benchmark(lambda _, size: {"pageFunction": f"() => 'x'.repeat({size})"}),
        1_000_000,
        "bytes in each of 100 results",
    ),
    "scroll": (time_infinite_scroll, 150_000, "pixels of infinite scroll"),
}


def main() -> None:
    for name in sys.argv[1:] or BENCHMARKS:
        run_benchmark, size, unit = BENCHMARKS[name]
        seconds = []
        for input_size in (size // 10, size):
            with (
                tempfile.TemporaryDirectory() as directory,
                Scrapy(Path(directory)) as scrapy,
                redirect_stdout(io.StringIO()),
            ):
                seconds.append(run_benchmark(scrapy, input_size))
        times = "".join(f"{elapsed:6.1f} s" for elapsed in seconds)
        print(f"{name:12}{times}  {size // 10:,} and {size:,} {unit}", flush=True)


if __name__ == "__main__":
    main()
