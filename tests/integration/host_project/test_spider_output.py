"""Spider middlewares, subclasses of the spider, and item pipelines."""

import json

import pytest

from tests.integration.host_project.conftest import format_settings
from tests.support.crawling import get_path, read_records

HEADING = "() => document.querySelector('h1').textContent"


def get_records(result, path):
    return [record for record in result.records if get_path(record.get("url", "")) == path]


@pytest.mark.parametrize(("rendering", "has_reactor"), [("BROWSER", True), ("HTML", False)])
def test_page_completes_whatever_happens_to_its_output(host_crawl, site, rendering, has_reactor):
    names = "keep drop split raise raise-late raise-on-input recover drop-item fail-item".split()
    names += ["follow", "unserializable"]
    shop = site({f"/{name}": f"<h1>{name}</h1>" for name in (*names, "queued", "posted")})
    task = {
        "startUrls": [shop.build_url(f"/{name}") for name in names],
        "pageFunction": HEADING,
        "interceptRequest": "(_, request) => request.url.endsWith('vetoed') ? null : request",
        "rendering": rendering,
    }
    result = host_crawl(
        task,
        SPIDER_MIDDLEWARES=["RecoveryMiddleware", "OutputMiddleware"],
        ITEM_PIPELINES=["EditingPipeline"],
        TWISTED_REACTOR_ENABLED=has_reactor,
    )
    assert result.status == 0
    assert "13 pages crawled, 13 records, 5 failed" in result.log
    assert [record["edited"] for record in get_records(result, "/keep")] == [True]
    assert get_records(result, "/drop") == get_records(result, "/drop-item") == []
    assert [record.get("part") for record in get_records(result, "/split")] == [None, "slow"]
    assert {"price": 12} in result.records
    assert [record["recovered"] for record in get_records(result, "/recover")] == [True]

    errors = {get_path(r["url"]): r["errorInfo"] for r in result.records if "errorInfo" in r}
    assert errors.pop("/unserializable").startswith(
        f"The request for {shop.build_url('/never')} was not"
    )
    assert errors == {
        "/raise": "A spider middleware or callback failed: ValueError('bad output')",
        "/raise-late": "A spider middleware or callback failed: ValueError('late')",
        "/raise-on-input": "The page could not be processed: ValueError('bad input')",
        "/fail-item": "An item pipeline failed: ValueError('broken')",
    }
    [failed] = get_records(result, "/fail-item")
    assert failed["pageFunctionResult"] == "fail-item"
    assert failed["responseHeaders"]

    [source], [queued] = get_records(result, "/follow"), get_records(result, "/queued#fragment")
    assert (queued["type"], queued["label"], queued["depth"]) == ("UserEnqueued", "queued", 1)
    assert (queued["referrerId"], queued["pageFunctionResult"]) == (source["id"], "queued")
    assert len(shop.get_requests("/queued")) == 1
    assert [(r.method, r.body) for r in shop.get_requests("/posted")] == [("POST", "q=lamp")]
    assert shop.get_requests("/vetoed") == shop.get_requests("/never") == []


@pytest.mark.parametrize(("rendering", "heading"), [("BROWSER", "Käse"), ("HTML", "Loading")])
def test_response_describes_the_loaded_page(host_crawl, site, rendering, heading):
    body = "<h1>Loading</h1><script>document.querySelector('h1').textContent = 'Käse'</script>"
    headers = {"X-Shop": "open", "Content-Type": "text/html; charset=latin-1"}
    shop = site(
        {
            "/old": {"status": 302, "headers": {"Location": "/new"}},
            "/new": {"status": 203, "headers": headers, "body": body.encode("latin-1")},
        }
    )
    task = {"startUrls": [shop.build_url("/old")], "rendering": rendering}
    [record] = host_crawl(task, SPIDER_MIDDLEWARES=["ResponseReader"]).records
    assert record["response"] == {
        "status": 203,
        "url": shop.build_url("/new"),
        "shop": "open",
        "css": heading,
        "xpath": heading,
        "has_text": True,
    }


def test_dom_is_serialized_only_if_user_code_can_read_it(host_crawl, site):
    spy = """<h1>Lamp</h1><script>
        const { get } = Object.getOwnPropertyDescriptor(Element.prototype, "outerHTML");
        Object.defineProperty(document.documentElement, "outerHTML", { get() {
            const request = new XMLHttpRequest();
            request.open("GET", "/serialized", false);
            request.send();
            return get.call(this);
        } });
    </script>"""
    shop = site({"/": {"body": spy, "headers": {"X-Shop": "open"}}})
    assert host_crawl({"startUrls": [shop.build_url()]}, ITEM_PIPELINES=["EditingPipeline"]).records
    assert shop.get_requests("/serialized") == []
    assert host_crawl(
        {"startUrls": [shop.build_url()]}, SPIDER_MIDDLEWARES=["ResponseReader"]
    ).records
    assert len(shop.get_requests("/serialized")) == 1


def test_subclass_yields_items_and_requests_with_callbacks(scrapy, site, tmp_path):
    script = "<script>for (const name of ['a', 'b']) document.write(`<li>${name}`)</script>"
    shop = site({"/": script, "/detail": "<h1>Lamp</h1>", "/unreachable": {"status": 500}})
    task = {"startUrls": [shop.build_url()], "randomWaitBetweenRequests": 0, "maxPageRetryCount": 0}
    output = tmp_path / "out.jsonl"
    result = scrapy("crawl", "catalog", "-a", f"input={json.dumps(task)}", "-O", output)
    assert result.status == 0
    items = [record for record in read_records(output) if "errorInfo" not in record]
    assert items[:2] == [{"name": "a"}, {"name": "b"}]
    assert sorted(items[2:], key=len) == [
        {"failed": shop.build_url("/unreachable")},
        {"title": "Lamp", "rank": 1, "section": "lamps"},
    ]
    [request] = shop.get_requests("/detail")
    assert (request.headers["X-Source"], request.headers["User-Agent"]) == (
        "catalog",
        "CatalogBot/1",
    )
    assert shop.get_requests("/too-deep") == []
    assert "1  deeper than DEPTH_LIMIT" in result.log


def test_close_spider_exception_ends_the_run_with_its_records(host_crawl, site):
    shop = site({"/close": "<h1>Last</h1>", "/slow": {"body": "<h1>Slow</h1>", "delay": 1}})
    start_urls = [
        shop.build_url("/close"),
        *(shop.build_url(f"/slow?{index}") for index in range(20)),
    ]
    task = {"startUrls": start_urls, "maxParallelRequests": 1}
    result = host_crawl(task, SPIDER_MIDDLEWARES=["OutputMiddleware"])
    assert result.status == 0
    assert result.paths[0] == "/close"
    assert len(result.records) <= 2
    assert "The spider was closed (enough)." in result.log


def test_pipeline_that_cannot_open_fails_the_run(host_crawl, site):
    result = host_crawl(
        {"startUrls": [site({}).build_url()]}, ITEM_PIPELINES=["UnavailablePipeline"]
    )
    assert result.status == 1
    assert "ConnectionError: no database" in result.log
    assert "failed after" in result.log


def test_resume_command_names_the_subclass_and_only_the_users_settings(scrapy, site):
    shop = site({"/": {"body": "<h1>Slow</h1>", "delay": 30}})
    task = json.dumps({"startUrls": [shop.build_url()], "rendering": "HTML"})
    result = scrapy("crawl", "catalog", "-a", f"input={task}", "-a", "runTimeout=0.01")
    [command] = [line for line in result.log.splitlines() if "input=run:" in line]
    assert " crawl catalog -a " in command
    assert " -s " not in command


def test_callbacks_get_rendered_pages_and_json_sources_under_auto(scrapy, site, tmp_path):
    def respond_with_json(request):
        body = json.dumps({"page": request.body or "<link>"})
        return {"body": body, "headers": {"Content-Type": "application/json"}}

    script = "<script>document.querySelector('b').textContent = 9</script>"
    shop = site({"/": f"<b></b><a href='/api'>More</a>{script}", "/api": respond_with_json})
    task = {
        "startUrls": [shop.build_url(f"/?{index}") for index in range(8)],
        "crawlPurls": [shop.build_url("/api")],
        "clickableElementsSelector": "a",
        "rendering": "AUTO",
        "randomWaitBetweenRequests": 0,
    }
    output = tmp_path / "out.jsonl"
    arguments = ["-a", f"input={json.dumps(task)}", "-a", "category=lamps", "-O", output]
    result = scrapy("crawl", "api", *arguments)
    records = read_records(output)
    assert [r for r in records if "price" in r] == [{"price": "9", "category": "lamps"}] * 8
    assert sorted((r["page"], r["type"]) for r in records if "price" not in r) == [
        (page, "application/json") for page in ("1", "2", "<link>")
    ]
    assert {request.headers["User-Agent"] for request in shop.requests} == {"ApiBot/1"}
    assert "AUTO renders every page" in result.log
    assert "is not one of the crawler's" not in result.log


def test_run_waits_for_requests_from_process_start(host_crawl, site):
    shop = site({"/": "<h1>Page</h1>"})
    task = {"startUrls": [shop.build_url()], "rendering": "HTML"}
    late_url = shop.build_url("/?late")
    result = host_crawl(task, SPIDER_MIDDLEWARES=["SlowStartMiddleware"], TEST_LATE_URL=late_url)
    assert result.paths == ["/", "/?late"]


def test_item_without_a_page_fails_the_run(host_crawl, site):
    task = {"startUrls": [site({"/": "<h1>Page</h1>"}).build_url()], "rendering": "HTML"}
    result = host_crawl(task, SPIDER_MIDDLEWARES=["StartItemMiddleware"])
    assert result.status == 1
    assert "An item cannot be stored" in result.log


@pytest.mark.parametrize("has_reactor", [True, False])
def test_run_timeout_ends_a_crawl_with_a_stuck_pipeline(crawl, site, has_reactor):
    task = {"startUrls": [site({"/": "<h1>Page</h1>"}).build_url()], "rendering": "HTML"}
    settings = {"ITEM_PIPELINES": ["StuckPipeline"], "TWISTED_REACTOR_ENABLED": has_reactor}
    result = crawl(task, "-a", "runTimeout=2", *format_settings(settings))
    assert result.status == 1
    assert "timed out after" in result.log
    assert "0 pages crawled, 0 records, 1 still queued" in result.log
