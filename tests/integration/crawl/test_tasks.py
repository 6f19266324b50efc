"""Reading tasks, and starting the browser."""

import json

from tests.support.remote_browser import run_remote_browser


def test_all_validation_errors_are_reported_before_first_request(site, crawl):
    server = site({"/": "Home"})
    result = crawl(
        {
            "startUrls": [server.build_url(), "example.com"],
            "crawlPurls": {"BAD": "http://a/[("},
            "clickableElementsSelector": "a[",
            "pageFunction": "function pageFunction(context) {\n  return {\n    a: 1 b: 2 };\n}",
            "interceptRequest": {"file": "missing.js"},
            "maxCrawledPages": "ten",
            "maxCrawlDeph": 2,
            "proxyConfiguration": {"proxyUrls": ["ftp://user:canary@host:1"]},
        }
    )
    assert result.status != 0
    assert server.requests == []
    for expected in (
        *("startUrls[1]", "crawlPurls[0]", "clickableElementsSelector", "missing.js"),
        *("pageFunction: has a syntax error at line 3", "maxCrawledPages", "proxyUrls[0]"),
        "did you mean maxCrawlDepth?",
    ):
        assert expected in result.log
    assert "Traceback" not in result.log
    assert "canary" not in result.log


def test_json5_task_reads_files_url_lists_and_command_line_overrides(site, crawl, tmp_path):
    server = site({f"/{n}": f"<title>{n}</title>" for n in "abcd"})
    server.pages["/list"] = f"{server.build_url('/c')}\r\n\r\n{server.build_url('/d')}\r\n"
    (tmp_path / "urls.txt").write_text(
        f"\ufeff# Comment\n {server.build_url('/a')} \n{server.build_url('/b')}"
    )
    page_function = "function (context) { return getLabel(context); }\nfunction getLabel(context) { return context.request.label; }"
    (tmp_path / "page.js").write_text(page_function)
    text = f"""\ufeff// A comment.
        {{ startUrls: [{{ key: 'FILE', file: 'urls.txt' }}, {{ requestsFromUrl: '{server.build_url("/list")}' }},],
           pageFunction: {{ file: 'page.js' }}, maxParallelRequests: "1", loadCss: "false",
           randomWaitBetweenRequests: 0, /* none */ }}"""
    (tmp_path / "json5.json").write_bytes(text.replace("\n", "\r\n").encode())
    result = crawl(tmp_path / "json5.json", "-a", "maxCrawledPages=3")
    assert result.results == {"/a": "FILE", "/b": "FILE", "/c": None}


def test_inline_task_cannot_reference_files(crawl):
    result = crawl(json.dumps({"startUrls": [{"file": "README.md"}]}))
    assert result.status != 0
    assert "only a task in a local file" in result.log


def test_page_function_error_includes_line_number(site, crawl):
    server = site({"/": "Home"})
    result = crawl(
        {"startUrls": [server.build_url()], "pageFunction": "function () {\n\n  missing();\n}"}
    )
    assert result.errors["/"].endswith("missing is not defined (at pageFunction:3)")


def test_missing_browser_logs_one_installation_hint(crawl, tmp_path):
    env = {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path), "LEGACY_BROWSER": ""}
    result = crawl({"startUrls": ["http://127.0.0.1:1/"]}, env=env)
    assert result.status != 0
    assert result.log.count("playwright install") == 1
    assert "Traceback" not in result.log


def test_browser_that_exits_at_launch_is_launched_three_times(crawl, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f"#!/bin/sh\necho $0 >> {tmp_path}/launches; echo Launch failed >&2; exit 1")
    browser.chmod(0o755)
    (link := tmp_path / "link").symlink_to(browser)
    result = crawl({"startUrls": ["http://127.0.0.1:1/"]}, env={"LEGACY_BROWSER": str(link)})
    assert "Launch failed" in result.log
    assert (tmp_path / "launches").read_text().split() == [str(browser)] * 3


def test_playwright_connect_url_selects_remote_browser(site, crawl):
    server = site(
        {"/": '<title>Home</title><a href="/next">next</a>', "/next": "<title>Next</title>"}
    )
    task = {"startUrls": [server.build_url()], "pageFunction": "() => document.title"}
    task |= {"crawlPurls": [server.build_url("/next")], "clickableElementsSelector": "a"}
    with run_remote_browser() as setting:
        result = crawl(task, "-s", setting, env={"LEGACY_BROWSER": "/not/used"})
    assert result.results == {"/": "Home", "/next": "Next"}


def test_redirected_webhook_keeps_its_body(site, crawl):
    redirect_response = {"status": 301, "headers": {"Location": "/hook/"}}
    server = site({"/": "Page", "/hook": redirect_response, "/hook/": "Thanks"})

    crawl({"startUrls": server.build_url(), "finishWebhookUrl": server.build_url("/hook")})

    [delivery] = server.get_requests("/hook/")
    assert '"status":"SUCCEEDED"' in delivery.body
