"""`crawl()` and `open_run()`: results, errors and the enclosing Scrapy project."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from scrapy.settings import Settings

from legacy_crawler import CrawlProcessError, InvalidTaskError, UserError, crawl, open_run

TITLE_FUNCTION = "function () { return { title: document.title }; }"
SECRET = "cookie-value-7f3a9c"

PROJECT_FILES = {
    "scrapy.cfg": "[settings]\ndefault = shop.settings\n",
    "shop/__init__.py": "",
    "shop/settings.py": """
SPIDER_MODULES = ["shop.components"]
ITEM_PIPELINES = {"shop.components.CurrencyPipeline": 100}
LEGACY_STORE = "project-store"
""",
    "shop/components.py": """
from legacy_crawler.spiders.legacy import LegacySpider

class ShopSpider(LegacySpider):
    name = "shop"

class CurrencyPipeline:
    @classmethod
    def from_crawler(cls, crawler):
        pipeline = cls()
        pipeline.fields = {"currency": crawler.settings["CURRENCY"], "spider": crawler.spider.name}
        return pipeline

    def process_item(self, item):
        item["pageFunctionResult"] |= self.fields
        return item
""",
    "tasks/page.js": TITLE_FUNCTION,
}

CONCURRENT_CALLER = """
import asyncio, gc, json, logging, os, signal, sys
import legacy_crawler

def capture_state():
    return (
        logging.root.handlers[:], logging.root.level, logging.getLogRecordFactory(),
        [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGCHLD)],
        asyncio.get_running_loop(), gc.get_threshold(), dict(os.environ), sys.path[:],
        "twisted.internet.reactor" in sys.modules,
    )

async def main():
    initial_state, task = capture_state(), {"startUrls": sys.argv[1:]}
    async_run = asyncio.create_task(legacy_crawler.crawl_async(task))
    thread_run = asyncio.create_task(asyncio.to_thread(lambda: legacy_crawler.crawl(task)))
    await asyncio.sleep(0)
    runs = [legacy_crawler.crawl(task), await async_run, await thread_run]
    urls = {run.id: list(legacy_crawler.open_run(run.id).iterate_items(query="url")) for run in runs}
    assert capture_state() == initial_state
    print(json.dumps(urls))

asyncio.run(main())
"""


def test_dict_task_returns_run_and_keeps_secrets_out_of_process_list(site, tmp_path, capsys):
    process_descriptions = []

    def record_child_processes(_):
        for child in psutil.Process().children():
            process_descriptions.append(str(child.as_dict(["cmdline", "environ"])))
        return "<title>Lamp</title>"

    shop = site({"/": record_child_processes})
    task = {
        "startUrls": [shop.build_url(), shop.build_url("/beyond-limit")],
        "pageFunction": TITLE_FUNCTION,
        "cookies": [{"name": "session", "value": SECRET, "domain": "127.0.0.1"}],
    }
    run = crawl(task, run="first", maxCrawledPages=1, output=Path("rows.csv"), maxCrawlDepht=1)

    assert (run.status, run.name, run.message, run.record_count) == ("SUCCEEDED", "first", None, 1)
    assert list(run.iterate_items(simplified=True)) == [{"url": shop.build_url(), "title": "Lamp"}]
    assert "Lamp" in (tmp_path / "rows.csv").read_text()
    assert shop.get_requests("/")[0].cookies == {"session": SECRET}
    assert "legacy_crawler" in str(process_descriptions)
    assert SECRET not in str(process_descriptions)
    [warning] = capsys.readouterr().err.splitlines()
    assert "did you mean maxCrawlDepth?" in warning
    assert "1 page crawled" in run.read_log()
    assert open_run("first", store=tmp_path / "storage") == run

    with pytest.raises(UserError, match="has already finished"):
        crawl(task, run="first")


def test_task_file_in_project_uses_its_settings_components_and_store(site, tmp_path):
    shop = site({"/": "<title>Lamp</title>"})
    task = {"startUrls": [shop.build_url()], "pageFunction": {"file": "page.js"}}
    for name, content in (PROJECT_FILES | {"tasks/task.json": json.dumps(task)}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)

    run = crawl(Path("tasks/task.json"), spider="shop", settings={"CURRENCY": "EUR"})

    assert open_run("last") == run
    assert (tmp_path / "project-store").is_dir()
    os.chdir(tmp_path / "tasks")
    rows = list(run.iterate_items(simplified=True, hideUrl=True))
    assert rows == [{"title": "Lamp", "currency": "EUR", "spider": "shop"}]


def test_concurrent_crawls_in_running_loop_leave_caller_state_unchanged(site):
    url = site({"/": "Page"}).build_url()
    caller = subprocess.run(
        [sys.executable, "-c", CONCURRENT_CALLER, url],
        capture_output=True,
        timeout=120,
        check=False,
    )
    assert (caller.returncode, caller.stderr) == (0, b"")
    assert list(json.loads(caller.stdout).values()) == [[url]] * 3


def test_invalid_task_raises_with_model_and_browser_field_errors(tmp_path):
    task = {"startUrls": ["shop.example"], "pageFunction": "function () { return 1 +; }"}
    with pytest.raises(InvalidTaskError) as raised:
        crawl(task)
    fields = [field_error.field for field_error in raised.value.field_errors]
    assert fields == ["startUrls[0].value", "pageFunction"]
    assert not (tmp_path / "storage").exists()


@pytest.mark.parametrize(
    ("keywords", "error_type", "message"),
    [
        ({"profile": "fast"}, UserError, "no profile 'fast'"),
        ({"spider": "missing"}, UserError, "no spider named 'missing'"),
        ({"settings": {"ITEM_PIPELINES": {"nowhere.Pipeline": 1}}}, CrawlProcessError, "nowhere"),
    ],
)
def test_crawl_that_cannot_start_raises_with_cause(site, keywords, error_type, message):
    with pytest.raises(UserError, match=message) as raised:
        crawl({"startUrls": [site({}).build_url()]}, **keywords)
    assert raised.type is error_type


def test_timed_out_run_is_returned_with_status_and_message(site, tmp_path, capsys):
    shop = site({"/": "Page"})
    task = {"startUrls": [shop.build_url()]}
    settings = Settings({"LEGACY_STORE": tmp_path / "other"})
    run = crawl(task, settings=settings, runTimeout=0.001, verbose=True)
    assert run.status == "TIMED-OUT"
    assert "runTimeout" in run.message
    assert f"Run {run.id} started" in capsys.readouterr().err
    assert open_run("last", store="other") == run


def test_package_import_loads_no_submodule():
    code = "import sys, legacy_crawler; print([m for m in sys.modules if 'legacy_crawler.' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
