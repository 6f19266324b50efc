"""`validate` and `try`."""

import json

PAGE = """<title>[bold]Shop</title>
<nav><a href="/list/1">Lamps</a> <a href="/list/2?print=1">Print</a></nav>
<form method="post" action="/"><input name="page" value="2"><button>More</button></form>
"""
PAGE_FUNCTION = r"""function (context) {
    console.log("\x1b[2J[red]cleared");
    context.saveSnapshot("../first look");
    return { title: document.title, label: context.request.label, depth: context.request.depth };
}"""


def test_validate_accepts_unknown_field_with_warning(scrapy):
    task = {"startUrls": ["http://127.0.0.1/"], "maxCrawledPage": 3}
    result = scrapy("validate", json.dumps(task))
    assert (result.status, result.stdout) == (0, "The task is valid.\n")
    assert "did you mean maxCrawledPages?" in result.log
    assert not scrapy.store.exists()


def test_validate_requires_task_id_for_persistent_cookies(scrapy):
    task = {"startUrls": ["http://127.0.0.1/"], "cookiesPersistence": "OVER_CRAWLER_RUNS"}
    assert "give one with -a task=NAME" in scrapy("validate", json.dumps(task)).log
    assert scrapy("validate", json.dumps(task), "-a", "task=shop").status == 0


def test_validate_lists_every_validation_error_with_overrides_applied(scrapy):
    task = {"startUrls": ["shop.example"], "pageFunction": "function () {\n  return 1 +;\n}"}
    result = scrapy("validate", json.dumps(task), "-a", "maxCrawlDepth=deep")
    error_prefixes = [line.split(":")[0] for line in result.log.splitlines()[1:]]
    assert result.status == 1
    assert error_prefixes == ["  - startUrls[0].value", "  - maxCrawlDepth", "  - pageFunction"]
    assert "line 2" in result.log


def test_try_prints_record_console_files_and_link_decisions(scrapy, site):
    unmatched_links = "".join(f'<a href="/other/{number}">x</a>' for number in range(30))
    shop = site({"/": PAGE + unmatched_links})
    task = {
        "startUrls": [shop.build_url("/unused")],
        "crawlPurls": [shop.build_url("/")],
        "clickableElementsSelector": "a, button",
        "crawlingRules": {"levels": [{}, {"positions": "nav", "skipUrl": "print="}]},
        "pageFunction": PAGE_FUNCTION,
    }
    result = scrapy("try", json.dumps(task), shop.build_url("/"), "--label", "HOME", "--level", "2")
    stdout, directory = result.stdout, scrapy.store / "try"

    assert result.status == 0
    assert f'Followed (1): level 2 positions "nav"\n    {shop.build_url("/list/1")}' in stdout
    assert f'vetoed by level 2 skipUrl "print="\n    {shop.build_url("/list/2?print=1")}' in stdout
    assert f"in interceptRequest or enqueuePage\n    POST {shop.build_url('/')}" in stdout
    assert "Not followed (30): matches no pseudo-URL" in stdout
    assert "... and 20 more; --all shows them" in stdout
    assert r"\u001b[2J[red]cleared" in stdout
    assert '"title": "[bold]Shop"' in stdout
    assert "\x1b" not in result.log

    record = json.loads((directory / "record.json").read_text())
    assert record["pageFunctionResult"] == {"title": "[bold]Shop", "label": "HOME", "depth": 1}
    screenshots = sorted(directory.glob("*.png"))
    assert [str(path) in stdout and path.read_bytes()[1:4] for path in screenshots] == [b"PNG"] * 2
    assert not shop.get_requests("/list/1")


def test_try_exits_with_1_when_worker_throws(scrapy, site):
    worker = "export default { html() { throw new Error('no price') } }"
    task = {"startUrls": [site({"/": PAGE}).build_url()], "workers": [worker]}
    result = scrapy("try", json.dumps(task))
    assert result.status == 1
    assert "Error\n  A worker failed: Error: no price" in result.stdout
    assert "Screenshot" not in result.stdout
