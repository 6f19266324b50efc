"""The closing summary for each way that a run ends, and the command that resumes a run."""

import shlex
from collections import Counter
from contextlib import closing
from types import SimpleNamespace

import pytest
from scrapy.settings import Settings

from legacy_crawler.model.parsing import build_task
from legacy_crawler.reporting.resume_command import describe_resume_command
from legacy_crawler.reporting.summary import Summary
from legacy_crawler.store import Status, Store
from tests.unit.store.factories import acquire_leases, create_seeded_node, make_completed_lease

TOTALS = "after 2.0 s: 3 pages crawled, 3 records, 7 still queued."


@pytest.fixture
def format_summary(tmp_path):
    """Returns the summary lines of a run that crawled 3 of its 10 start URLs into one feed."""
    with Store(str(tmp_path)) as store, closing(store.create_run({})) as run:
        node = create_seeded_node(run, *"abcdefghij")
        finished = [
            make_completed_lease(lease, stats=Counter(["page:loaded"]))
            for lease in acquire_leases(node, 3)
        ]
        node.commit_and_lease(finished, 0)

        def format_lines(status, message, stored_status=None, **task_fields):
            node.leave_run(stored_status or status, message)
            job = SimpleNamespace(
                status=status,
                message=message,
                task=build_task({"startUrls": "http://shop.test/"} | task_fields),
                feeds=[object()],
                stored_feeds=["a.csv (3 rows)"],
            )
            text = Summary(job, run, {}, Settings(), 2.0, []).format_text()
            return text.replace(run.id, "ID").splitlines()

        yield format_lines


def test_closespider_limit_is_reported_without_diagnosis_or_resume_command(format_summary):
    message = "It stopped at CLOSESPIDER_PAGECOUNT."
    assert format_summary(Status.SUCCEEDED, message, maxCrawledPages=3) == [
        f"Run ID succeeded {TOTALS}",
        message,
        "Stored a.csv (3 rows)",
    ]


def test_closespider_limit_leaves_unmatched_rules_undecided(format_summary):
    rules = {"levels": [{"followUrl": "/a"}]}
    lines = format_summary(Status.SUCCEEDED, "It stopped.", crawlingRules=rules)
    assert "Crawling rules that have not matched so far:" in lines


def test_task_limit_is_named_when_requests_remain(format_summary):
    lines = format_summary(Status.SUCCEEDED, None, maxCrawledPages=3)
    assert "It stopped at its maxCrawledPages of 3." in lines


def test_aborted_run_ends_with_resume_command(format_summary):
    *lines, command = format_summary(Status.ABORTED, "It was asked to stop.")
    assert lines == [
        f"Run ID was aborted {TOTALS}",
        "It was asked to stop.",
        "Stored a.csv (3 rows)",
        "Resume it with:",
    ]
    assert command.endswith("crawl legacy -a input=run:ID -a run=ID")


def test_aborted_node_offers_no_resume_if_another_node_has_finished_the_run(format_summary):
    lines = format_summary(Status.ABORTED, "It was interrupted.", Status.SUCCEEDED)
    assert lines[-1] == "Stored a.csv (3 rows)"


def test_resume_command_keeps_options_and_omits_credentials():
    run = SimpleNamespace(id="ID", name="nightly")
    settings = Settings()
    feeds = {"ftp://me:a/b@host/out.csv": {"format": "csv"}, "stdout:": {"format": "jsonl"}}
    command_line_settings = {
        "FEEDS": feeds,
        "AWS_SECRET_ACCESS_KEY": "abc",
        "LEGACY_STORE": "postgresql://me:pw@db/runs",
        "LEGACY_KEEP_RUNS": "3",
    }
    settings.setdict(command_line_settings, "cmdline")
    arguments = {"input": "{...}", "cookies": "[...]", "runTimeout": "60", "profile": "polite"}
    _, command, hint = describe_resume_command(run, arguments, settings)
    assert shlex.split(command)[1:] == shlex.split(
        "crawl legacy -a input=run:ID -a run=nightly -a runTimeout=60 -a profile=polite "
        "-o -:jsonl -s LEGACY_KEEP_RUNS=3"
    )
    assert hint.endswith("-s AWS_SECRET_ACCESS_KEY, -o ftp://host/out.csv, -s LEGACY_STORE")
