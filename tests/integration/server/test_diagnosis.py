"""The console gives the true cause of an empty run, and offers to resume only if that can work."""

import json
from contextlib import closing

from playwright.sync_api import expect

from legacy_crawler.store import Status
from tests.support.waiting import wait_until


def test_forbidden_start_page_is_diagnosed_and_listed_as_an_error(console, server, site):
    website = site({"/": {"status": 403, "body": "<h1>Denied</h1>"}})
    task = {"startUrls": [website.build_url()], "clickableElementsSelector": "a"}
    run = server.client.actor("any").start(run_input=task)

    console.goto(f"/#/runs/{run.id}/errors")
    expect(console.locator(".findings p")).to_contain_text(["1 page answered 403 (Forbidden)"])
    expect(console.locator("summary")).to_have_text("1 page The server answered 403 (Forbidden)")
    expect(console.get_by_role("cell", name=website.build_url())).to_be_visible()
    expect(console.get_by_role("button", name="Resume")).to_be_visible()

    [finding] = server.post("/console/try", {"input": task}).data["findings"]
    assert finding.startswith("This page answered 403 (Forbidden)")


def test_run_with_a_refused_task_cannot_be_resumed(server):
    with server.open_store() as store, closing(store.create_run({})) as run:
        run.set_status(Status.FAILED, "The task was refused")
    diagnosis = server.get(f"/console/runs/{run.id}/diagnosis").data
    assert diagnosis == {"findings": [], "errorPageCount": 0, "canResume": False}


def test_run_screen_and_progress_line_name_a_host_that_is_down(console, server, site):
    website = site({"/": {"status": 503, "body": "Busy"}})
    task = {
        "startUrls": [website.build_url(f"/?{index}") for index in range(8)],
        "rendering": "HTML",
        "randomWaitBetweenRequests": 0,
    }
    arguments = ["-a", f"input={json.dumps(task)}", "-a", "run=down", "-s", "LOGSTATS_INTERVAL=0.5"]
    process = server.scrapy.start("crawl", "legacy", *arguments)
    host = website.origin.removeprefix("http://")
    try:
        wait_until(lambda: f"{host} is down; 0 crawled, 8 queued" in process.log)
        console.goto("/#/runs/down")
        expect(console.locator(".notice")).to_contain_text(f"{host} is down. The server answered")
    finally:
        process.kill()
