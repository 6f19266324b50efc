"""Jobs on real Scrapyd nodes, deployed with scrapyd-deploy."""

import json
import shlex
import threading
from urllib.parse import urlsplit

from tests.integration.deployment.scrapyd_node import ScrapydNode
from tests.support.commands import build_clean_environment
from tests.support.crawling import get_path, read_records
from tests.support.waiting import wait_until

GET_TITLE = "function (context) { return context.jQuery('h1').text() }"


def build_task_json(server, page_count, **fields):
    return json.dumps(
        {
            "startUrls": [server.build_url(f"/page?{number}") for number in range(page_count)],
            "pageFunction": GET_TITLE,
            "randomWaitBetweenRequests": 0,
            "finishWebhookUrl": server.build_url("/hook"),
        }
        | fields
    )


def get_webhook_statuses(server):
    return [json.loads(request.body)["status"] for request in server.get_requests("/hook")]


def test_jobs_on_one_node_run_cancel_and_resume(checkout, site, s3, tmp_path):
    server = site({"/page": "<h1>Lamp</h1>", "/hook": "ok"})
    server.pages["/task.json"] = build_task_json(server, 1)
    s3.write("task.json", build_task_json(server, 2))
    (checkout / "settings_profiles/custom.py").write_text("LEGACY_KEEP_RUNS = 5")

    with ScrapydNode(tmp_path / "node", build_clean_environment() | s3.env) as node:
        node.deploy_project(checkout)
        url_job = node.schedule_job(
            input=server.build_url("/task.json"),
            profile="scrapyd,custom",
            pageFunction="function () { return window.builtFrom }",
        )
        s3_job = node.schedule_job(input=s3.build_url("task.json"), output=s3.build_url("out.csv"))
        node.wait_for_job(url_job)
        node.wait_for_job(s3_job)
        [record] = read_records(node.get_items_path(url_job))
        assert record["pageFunctionResult"] == "the copy"
        assert s3.read("out.csv").count(b"Lamp") == 2
        assert get_webhook_statuses(server) == ["SUCCEEDED"] * 2

        server.requests.clear()
        feed = tmp_path / "out.jsonl"
        slow_task = build_task_json(
            server, 3, maxParallelRequests=1, randomWaitBetweenRequests=2500
        )
        inline_job = node.schedule_job(input=slow_task, output=feed)
        wait_until(lambda: server.get_requests("/page"))
        node.cancel_job(inline_job)
        resume_args = shlex.split(
            node.wait_for_job(inline_job).partition("scheduling the spider with:\n")[2]
        )
        assert (
            len(read_records(tmp_path / "out.partial.jsonl"))
            == len(server.get_requests("/page"))
            < 3
        )

        arguments = dict(argument.split("=", 1) for argument in resume_args[1::2])
        node.wait_for_job(node.schedule_job(**arguments, randomWaitBetweenRequests=0))
    assert [get_path(record["url"]) for record in read_records(feed)] == [
        "/page?0",
        "/page?1",
        "/page?2",
    ]
    assert len(server.get_requests("/page")) == 3
    assert get_webhook_statuses(server) == ["ABORTED", "SUCCEEDED"]


def test_two_nodes_share_one_run_without_duplicate_visits(checkout, site, postgres_url, tmp_path):
    both_started = threading.Event()

    def serve_page(_):
        both_started.wait(40)
        return "<h1>Lamp</h1>"

    server = site({"/page": serve_page, "/hook": "ok"})
    task = build_task_json(server, 30, pageFunction="function () { console.log('visited') }")
    url = urlsplit(postgres_url)
    parts = {"HOST": url.hostname, "PORT": url.port, "USER": url.username, "DATABASE": url.path[1:]}
    url_env = build_clean_environment() | {"LEGACY_STORE": postgres_url}
    libpq_env = build_clean_environment() | {f"PG{name}": str(part) for name, part in parts.items()}
    with (
        ScrapydNode(tmp_path / "a", url_env) as first,
        ScrapydNode(tmp_path / "b", libpq_env) as second,
    ):
        nodes = first, second
        for node in nodes:
            node.deploy_project(checkout)
        jobs = {
            node: node.schedule_job(input=task, run="shared", profile="cluster") for node in nodes
        }
        wait_until(lambda: all("started." in node.read_log(job) for node, job in jobs.items()))
        both_started.set()
        visit_counts = [node.wait_for_job(job).count(": visited") for node, job in jobs.items()]

    assert all(visit_counts)
    assert sum(visit_counts) == len(server.get_requests("/page")) == 30
    for node, job in jobs.items():
        paths = [get_path(record["url"]) for record in read_records(node.get_items_path(job))]
        assert sorted(paths) == sorted(f"/page?{number}" for number in range(30))
    assert get_webhook_statuses(server) == ["SUCCEEDED"]
