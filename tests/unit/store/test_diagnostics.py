"""What the summary and the console read from a run: error statuses, and whether it can resume."""

from collections import Counter

import pytest

from legacy_crawler.model.outcome import Failure
from legacy_crawler.store import Status
from legacy_crawler.store.error_statuses import count_error_statuses, list_status_urls
from legacy_crawler.store.resumability import can_resume
from tests.unit.store.factories import acquire_leases, create_seeded_node, make_completed_lease

LOADED = {"response_status": 200, "stats": Counter(["page:loaded"])}
NOT_FOUND = {"response_status": 404, "record_count": 0}
THROWN = LOADED | {"failed": True, "failure": Failure.PAGE_FUNCTION}
DISALLOWED = {"failed": True, "failure": Failure.EXEMPT}


def complete_pages(run, *outcome_fields, queued_count=0):
    """Complete one page, named by its index, for each dict of `outcome_fields`."""
    node = create_seeded_node(run, *map(str, range(len(outcome_fields) + queued_count)))
    leases = acquire_leases(node, len(outcome_fields))
    pairs = zip(leases, outcome_fields, strict=True)
    node.commit_and_lease([make_completed_lease(lease, **fields) for lease, fields in pairs], 0)
    return node


def test_error_statuses_are_counted_with_example_urls(run):
    statuses = (200, 403, 404, 404, 404, 399, None)
    pages = [{"response_status": status} for status in statuses]
    complete_pages(run, *pages, {"response_status": 503, "failed": True})

    assert list(count_error_statuses(run).items()) == [(404, 3), (403, 1), (503, 1)]
    assert count_error_statuses(run, includes_failed=False) == {404: 3, 403: 1}
    assert list_status_urls(run, 403, 2) == ["http://a/1"]
    assert len(list_status_urls(run, 404, 2)) == 2
    assert list_status_urls(run, 503, 2, includes_failed=False) == []


@pytest.mark.parametrize(
    ("status", "pages", "queued_count", "expected"),
    [
        pytest.param(Status.SUCCEEDED, [{}], 1, False, id="succeeded at a limit"),
        pytest.param(Status.ABORTED, [], 0, True, id="aborted before its first page"),
        pytest.param(Status.TIMED_OUT, [{}], 1, True, id="timed out"),
        pytest.param(Status.FAILED, [], 1, True, id="outage"),
        pytest.param(Status.FAILED, [NOT_FOUND], 0, True, id="no page below 400"),
        pytest.param(Status.FAILED, [THROWN], 0, True, id="page function threw"),
        pytest.param(Status.FAILED, [DISALLOWED], 0, False, id="disallowed by robots.txt"),
        pytest.param(Status.FAILED, [LOADED], 0, True, id="feed not written"),
        pytest.param(Status.FAILED, [], 0, False, id="no start URL queued"),
        pytest.param(Status.FAILED, [LOADED | {"record_count": 0}], 0, False, id="no record"),
    ],
)
def test_run_can_be_resumed_only_if_work_remains(run, status, pages, queued_count, expected):
    complete_pages(run, *pages, queued_count=queued_count).leave_run(status, None)
    assert can_resume(run, run.get_info()) is expected
