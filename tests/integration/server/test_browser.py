"""The console in a real browser."""

import csv
import json
from pathlib import Path

from playwright.sync_api import expect

from examples.shop import PRODUCTS
from legacy_crawler.model.task import FIELD_NAMES
from tests.support.stored_runs import build_page_record

EXAMPLES = Path(__file__).parents[3] / "examples"
MARKUP = "<img src=x onerror=document.title='ran'>"


def click_button(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def click_link(scope, name):
    scope.get_by_role("link", name=name).click()


def click_sample_elements(console, *texts):
    for text in texts:
        click_button(console.get_by_role("group", name="Sample page"), text)


def expect_followed_count(console, count):
    expect(console.locator(".element-overlay.followed")).to_have_count(count)


def open_task(console, server, name, fields, tab):
    task = server.post("/v2/actor-tasks", {"name": name, "input": fields}).data
    console.goto(f"/#/tasks/{task['id']}/{tab}")
    return server.client.task(task["id"])


def download_text(console, trigger):
    with console.expect_download() as download_info:
        trigger.click()
    return download_info.value.path().read_text("utf-8-sig")


def test_task_built_in_wizard_produces_expected_csv(console, shop):
    click_button(console, "New task")
    console.get_by_label("Start URL").fill(f"{shop}/")
    click_button(console, "Create task")

    click_sample_elements(console, "Kitchen", "Garden")
    expect(console.get_by_label("Selector of position 1")).to_have_value("nav.categories > a")
    expect_followed_count(console, 3)
    click_button(console, "Follow a link")
    click_sample_elements(console, "Kitchen")

    click_sample_elements(console, "Copper Kettle", "Linen Apron", "Next")
    expect_followed_count(console, 5)
    console.get_by_label("Use these rules for the next levels").check()
    click_button(console, "Follow a link")
    click_sample_elements(console, "Copper Kettle")

    click_button(console, "Pick data")
    click_sample_elements(console, "Copper Kettle", "In stock")
    console.get_by_label("Skip pages that lack a column").check()
    expect(console.get_by_label("Name of column 2")).to_have_value("stock")
    click_button(console, "Run")

    expect(console.get_by_role("heading", level=1)).to_contain_text("Succeeded")
    expect(console.locator(".results tbody tr")).to_have_count(len(PRODUCTS))
    expect(console.get_by_role("img", name="A chart of pages per second")).to_be_visible()
    text = download_text(console, console.get_by_role("link", name="CSV"))
    header, *rows = csv.reader(text.splitlines())
    assert header == ["url", "title", "stock"]
    assert sorted(rows) == sorted(
        [f"{shop}/product/{number}", product.name, "In stock" if product.in_stock else "Sold out"]
        for number, product in PRODUCTS.items()
    )


def test_wizard_saves_edited_positions_patterns_and_levels(console, server, shop):
    task = open_task(console, server, "edited", {"startUrls": [f"{shop}/"]}, "rules")
    click_sample_elements(console, "Reviews", "Study", "Delivery", "Study")
    expect(console.get_by_label("Selector of position 2")).to_have_value(
        "nav.articles > a:nth-of-type(2)"
    )
    click_button(console, "Move position 2 up")
    click_button(console, "Delete position 2")
    expect_followed_count(console, 1)

    click_button(console, "Suggest patterns")
    click_sample_elements(console, "Oak Board")
    click_button(console, "Follow URL /product/")
    expect_followed_count(console, 5)
    click_button(console, "Skip text Oak*")
    expect_followed_count(console, 4)
    expect(console.locator(".element-overlay.skipped")).to_have_accessible_name("Oak Board")

    for button in ("Duplicate level", "Add level", "Delete level"):
        click_button(console, button)
    console.keyboard.press("Control+s")
    expect(console.get_by_text("Saved", exact=True)).to_be_visible()
    level = {
        "positions": ["nav.articles > a:nth-of-type(2)"],
        "followUrl": ["/product/"],
        "skipText": ["Oak*"],
    }
    assert task.get_input()["crawlingRules"] == {"levels": [level, level]}


def test_imported_task_is_validated_saved_and_exported(console):
    files = [EXAMPLES / "products.json", EXAMPLES / "products.js"]
    console.locator("input[type=file]").set_input_files(files)
    expect(console.get_by_label("Task name")).to_have_value("products")
    help_texts = console.locator("section > .field > div > p[id$=-help]").all_inner_texts()
    assert len([text for text in help_texts if text]) == len(FIELD_NAMES)

    limit_field = console.get_by_role("group", name="maxCrawledPages", exact=True)
    limit_field.get_by_role("textbox").fill("many")
    expect(limit_field.get_by_role("alert")).to_contain_text("valid integer")
    limit_field.get_by_role("textbox").fill("7")
    click_button(console, "Save")
    expect(console).not_to_have_url("/#/tasks/new")
    expect(console.get_by_text("Saved", exact=True)).to_be_visible()
    exported = json.loads(download_text(console, console.get_by_role("button", name="Export")))
    assert (exported["maxCrawledPages"], exported["pageFunction"]) == (7, files[1].read_text())

    function = console.get_by_role("group", name="pageFunction", exact=True)
    function.get_by_role("textbox").fill("function (context) {\n  return (;\n}")
    click_button(console, "Run")
    expect(function.get_by_role("alert")).to_contain_text("syntax error at line 2")


def test_trial_shows_screenshot_result_log_and_link_decisions(console, server, site):
    website = site({"/": '<title>Home</title><a href="/in">In</a> <a href="/out">Out</a>'})
    fields = {
        "startUrls": [website.build_url()],
        "crawlingRules": {"levels": [{"followText": "In"}]},
        "pageFunction": f"function () {{ console.log({MARKUP!r}); return document.title; }}",
    }
    open_task(console, server, "tried", fields, "try")
    click_button(console, "Try it")
    expect(console.get_by_alt_text("The page as the crawler saw it")).to_be_visible()
    expect(console.get_by_text('"Home"', exact=True)).to_be_visible()
    expect(console.get_by_text(MARKUP)).to_be_visible()
    expect(console.get_by_role("row", name="/in")).to_contain_text("level 1 followText")
    expect(console.get_by_role("row", name="/out")).to_contain_text("picked by no rule")


def test_trial_lists_blocked_requests(console, server, site):
    website = site({"/": """<a href=# onclick="fetch('/vote', { method: 'POST' })">Vote</a>"""})
    fields = {"startUrls": [website.build_url()], "clickableElementsSelector": "a"}
    open_task(console, server, "read-only", fields, "try")
    click_button(console, "Try it")
    expect(console.get_by_role("row", name="/vote")).to_contain_text("It could change the site")
    expect(console.get_by_text("allowedClickRequests")).to_be_visible()
    assert website.get_requests("/vote") == []


def test_command_line_run_shows_errors_log_snapshots_and_resources(console, server, site):
    body = f'<title>Home</title><img src="/a.png"><img src="/private.png">{MARKUP}'
    robots = "User-agent: *\nDisallow: /private"
    website = site({"/": body, "/bad": "<title>Bad</title>", "/robots.txt": robots})
    function = """function (context) {
        if (location.pathname === "/bad") throw new Error("no price");
        console.log("saving");
        context.saveSnapshot("Front page");
    }"""
    start_urls = [website.build_url(path) for path in ("/", "/bad?1", "/bad?2")]
    task = {"startUrls": start_urls, "pageFunction": function, "managedResources": {}}
    server.scrapy.start("crawl", "legacy", "-a", f"input={json.dumps(task)}", "-a", "run=nightly")
    click_link(console, "Runs")
    click_link(console, "nightly")
    expect(console.get_by_role("heading", level=1)).to_contain_text("Succeeded")

    click_link(console, "Errors")
    expect(console.locator("summary")).to_contain_text("2 pages The page function failed")
    expect(console.get_by_text(website.build_url("/bad?2"))).to_be_visible()
    click_link(console, "Log")
    expect(console.get_by_label("Log", exact=True)).to_contain_text("saving")
    click_link(console, "Resources")
    blocked = console.locator("tr", has_text="/private.png")
    expect(blocked).to_contain_text("Prefetching")
    expect(blocked).to_contain_text("Blocked by robots.txt")
    click_link(console, "Snapshots")
    console.get_by_role("button", name="Front page").click()
    expect(console.locator("dialog img")).to_have_js_property("naturalWidth", 1280)
    click_button(console, "HTML source")
    expect(console.locator("dialog pre")).to_contain_text("onerror=")
    assert console.title().startswith("Run nightly")
    saved = server.get("/console/runs/nightly/snapshots").data[0]["position"]
    html = server.get(f"/console/runs/nightly/snapshots/{saved}.html")
    assert html.headers["Content-Type"].startswith("text/plain")


def test_aborted_run_can_be_resumed(console, server, site):
    website = site({"/": {"status": 429, "headers": {"Retry-After": "60"}}})
    run = server.client.actor("any").start(run_input={"startUrls": [website.build_url()]})
    console.goto(f"/#/runs/{run.id}")
    click_button(console, "Abort")
    click_button(console, "Resume")
    expect(console.get_by_role("button", name="Abort")).to_be_enabled()
    assert server.client.run(run.id).abort().status in ("ABORTING", "ABORTED")


def test_results_are_paginated_and_markup_is_escaped(console, server):
    run_id = server.create_stored_run(
        [build_page_record({"n": n, MARKUP: MARKUP}) for n in range(120)]
    )
    console.goto(f"/#/runs/{run_id}")
    click_button(console, "Last")
    expect(console.locator(".results tbody tr")).to_have_count(20)
    expect(console.locator(".results tbody tr").last).to_contain_text(f"119{MARKUP}")
    click_button(console, "Full records")
    expect(console.get_by_role("columnheader", name="pageFunctionResult")).to_be_visible()
    expect(console.locator("main img")).to_have_count(0)


def test_sign_in_after_sign_out_requires_valid_token(console, server):
    assert server.token not in console.url
    click_button(console, "Sign out")
    for token in ("wrong", server.token):
        console.get_by_label("Token").fill(token)
        click_button(console, "Sign in")
        expect(console.get_by_role("alert")).to_have_count(int(token == "wrong"))
    expect(console.get_by_role("heading", name="Tasks")).to_be_visible()
