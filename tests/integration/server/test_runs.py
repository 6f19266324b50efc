"""Runs through the API, with real crawls."""

import json
import logging
import threading
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from apify_client.errors import ApifyApiError

from legacy_crawler.store import Status
from tests.integration.server.serving import Server
from tests.support.waiting import wait_until

TITLE_FUNCTION = (
    "function (context) { console.log('on ' + document.title); return document.title; }"
)


def build_task(*urls, **fields):
    return {
        "startUrls": urls,
        "pageFunction": TITLE_FUNCTION,
        "randomWaitBetweenRequests": 0,
    } | fields


def get_titles(dataset):
    return sorted(item["pageFunctionResult"] for item in dataset.iterate_items())


def build_blocking_page(release):
    def serve_page(_):
        release.wait(60)
        return "<title>blocked</title>"

    return serve_page


def test_actor_run_succeeds_and_webhook_ids_resolve_to_results(server, client, site, caplog):
    served_site = site({"/": "<title>home</title>", "/hook": "ok"})
    actor = client.actor("apify/legacy-phantomjs-crawler")
    task = build_task(served_site.build_url(), finishWebhookUrl=served_site.build_url("/hook"))
    started = actor.start(run_input=task, run_timeout=timedelta(minutes=5))
    assert (started.status, started.options.timeout_secs) == ("READY", 300)

    run = client.run(started.id)
    with caplog.at_level(logging.INFO), run.get_streamed_log(logging.getLogger("redirected")):
        finished = run.wait_for_finish()
        wait_until(lambda: "on home" in caplog.text)
    assert (finished.status, finished.stats.model_extra["pagesCrawled"]) == ("SUCCEEDED", 1)
    assert "on home" in run.log().get()
    assert "on home" in client.log(started.id).get()
    assert "on home" in server.get(f"/console/runs/{started.id}/log").data["text"]

    webhook_payload = json.loads(wait_until(lambda: served_site.get_requests("/hook"))[0].body)
    assert get_titles(client.dataset(webhook_payload["datasetId"])) == ["home"]
    assert client.actor(webhook_payload["actorId"]).get().id == finished.act_id
    for prefix in ("acts", "actors"):
        path = f"/v2/{prefix}/{webhook_payload['actorId']}"
        assert server.get(path).data["name"] == "legacy-crawler"
        assert server.get(f"{path}/runs/{webhook_payload['runId']}").data["status"] == "SUCCEEDED"
    assert actor.last_run().get().id == actor.runs().list(desc=True).items[0].id == started.id

    assert run.abort().status == "SUCCEEDED"
    with pytest.raises(ApifyApiError, match="nothing left to crawl"):
        run.resurrect()
    run.delete()
    assert run.get() is None


def test_saved_task_run_with_overrides_resumes_after_abort(server, client, site):
    served_site = site({f"/{name}": f"<title>{name}</title>" for name in "ab"})
    # The first response for /b starts a cooldown that outlasts the abort.
    responses = [{"status": 429, "headers": {"Retry-After": "4"}}]
    served_site.pages["/b"] = lambda _: responses.pop() if responses else "<title>b</title>"
    saved = client.tasks().create(
        actor_id="any", name="resumed", task_input={"pageFunction": TITLE_FUNCTION}
    )
    task = client.task(saved.id)
    assert server.post(f"/v2/actor-tasks/{saved.id}/runs").status_and_error_type == (
        400,
        "invalid-input",
    )

    run = client.run(
        task.start(
            task_input={"startUrls": [served_site.build_url("/a"), served_site.build_url("/b")]}
        ).id
    )
    wait_until(lambda: served_site.get_requests("/b"))
    with pytest.raises(ApifyApiError, match="Abort the run"):
        run.delete()
    assert run.abort().status == "ABORTING"
    assert run.wait_for_finish().status == "ABORTED"
    assert task.last_run(status="SUCCEEDED").get() is None

    assert run.resurrect().status == "READY"
    assert run.wait_for_finish().status == "SUCCEEDED"
    last = task.last_run(status="SUCCEEDED")
    assert last.get().actor_task_id == saved.id
    assert get_titles(last.dataset()) == ["a", "b"]
    assert (task.runs().list().total, task.get_input()) == (1, {"pageFunction": TITLE_FUNCTION})
    assert server.get(f"/console/runs/{run.resource_id}").data["pace"][-1][1] == 2


def test_run_with_syntax_error_fails_with_validation_message(server):
    task = build_task("https://shop.test/", pageFunction="function (context) {\n return (; }")
    response = server.post("/v2/acts/any/runs?waitForFinish=60", task)
    assert (response.status, response.data["status"]) == (201, "FAILED")
    assert response.data["statusMessage"].startswith("The task was refused")
    assert "syntax error at line 2" in response.data["statusMessage"]


def test_run_list_honors_pagination_and_filters(server, client):
    ids = [server.create_stored_run([]) for _ in range(3)]
    newest = client.runs().list(desc=True, limit=2, offset=1, status="SUCCEEDED")
    assert [run.id for run in newest.items] == [ids[1], ids[0]]
    assert [run.id for run in client.runs().iterate(chunk_size=2)][-3:] == ids
    assert client.runs().list(status="TIMED-OUT").total == 0
    assert client.runs().list(started_after=datetime.now(UTC) + timedelta(hours=1)).total == 0
    assert server.get("/v2/actor-runs?limit=many").status_and_error_type == (
        400,
        "invalid-parameter",
    )
    assert server.get("/v2/actor-runs/missing").status_and_error_type == (404, "record-not-found")


@pytest.mark.parametrize("prefix", ["actor-", "acts/any/", "actors/any/", "actor-tasks/{}/"])
def test_run_routes_work_under_each_path_prefix(server, prefix):
    task_id, other_id = (server.post("/v2/actor-tasks").data["id"] for _ in range(2))
    with server.open_store() as store, closing(store.create_run({}, task_id=task_id)) as run:
        run.append_log("Done.")
        run.set_status(Status.SUCCEEDED)
    runs = f"/v2/{prefix.format(task_id)}runs"
    assert server.get(f"{runs}?desc=1").data["items"][0]["id"] == run.id
    assert server.get(f"{runs}/last").data["id"] == run.id
    assert server.get(f"{runs}/last/dataset").data["id"] == run.id
    assert server.get(f"{runs}/last/dataset/items").json == []
    assert server.get(f"{runs}/{run.id}/log").body == b"Done."
    assert server.post(f"{runs}/{run.id}/abort").data["status"] == "SUCCEEDED"
    assert server.post(f"{runs}/{run.id}/resurrect").status == 400
    assert server.get(f"/v2/actor-tasks/{other_id}/runs/{run.id}").status == 404
    assert server.request("DELETE", f"{runs}/{run.id}").status == 204


def test_running_and_queued_runs_finish_after_server_restart(scrapy, site):
    release = threading.Event()
    served_site = site({"/blocked": build_blocking_page(release), "/next": "<title>next</title>"})
    first = Server(scrapy, "--max-runs=1", token="")
    assert first.origin.startswith("http://127.0.0.1:")
    running_id, queued_id, aborted_id = (
        first.client.actor("any").start(run_input=build_task(served_site.build_url(path))).id
        for path in ("/blocked", "/next", "/aborted")
    )
    wait_until(lambda: served_site.get_requests("/blocked"))
    assert first.client.run(aborted_id).abort().status == "ABORTED"
    first.process.kill()

    with Server(scrapy, "--max-runs=1") as second:
        client = second.client
        assert client.run(queued_id).wait_for_finish(wait_duration=timedelta(seconds=3)).status == (
            "READY"
        )
        assert client.run(running_id).get().status == "RUNNING"
        release.set()
        finished_runs = [client.run(run_id).wait_for_finish() for run_id in (running_id, queued_id)]
        assert [run.status for run in finished_runs] == ["SUCCEEDED", "SUCCEEDED"]
        assert get_titles(client.dataset(queued_id)) == ["next"]
    assert (len(served_site.get_requests("/blocked")), served_site.get_requests("/aborted")) == (
        1,
        [],
    )


def test_profile_task_defaults_apply_to_api_runs(scrapy, site):
    served_site = site({"/": '<title>Page</title><img src="/picture">'})
    scrapy.env["SCRAPY_SETTINGS_MODULE"] = "settings_profiles.polite"
    with Server(scrapy) as server:
        run = server.client.actor("legacy").call(
            run_input=build_task(served_site.build_url()), logger=None
        )
        assert get_titles(server.client.dataset(run.default_dataset_id)) == ["Page"]
    assert not served_site.get_requests("/picture")
