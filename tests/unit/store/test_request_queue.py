import time

import pytest

from legacy_crawler.model.host_report import HostReport
from legacy_crawler.model.load_errors import build_status_error
from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.model.request import RequestKind
from legacy_crawler.store import Status, StoreError, schema
from legacy_crawler.store.leasing import SCAN_ROW_COUNT, SlotUsage
from legacy_crawler.store.serialization import deserialize_request
from tests.unit.store.factories import (
    acquire_leases,
    create_seeded_node,
    get_lease_names,
    make_completed_lease,
    make_link,
    read_table,
)


def test_retries_and_forefront_requests_go_first_and_duplicates_are_counted(run):
    node = create_seeded_node(run, "one", "two")
    [one] = acquire_leases(node, 1)
    links = [make_link(name) for name in ("last", "two", "one")]
    links += [make_link(name, queue_position="FIRST") for name in "ab"]
    [b] = acquire_leases(node, 1, [make_completed_lease(one, *links)])
    leases = acquire_leases(node, 9, [(b, Outcome(Disposition.REQUEUED))])
    assert get_lease_names(leases) == ["b", "a", "two", "last"]
    assert run.get_stats() == {"link:duplicate": 2}


@pytest.mark.parametrize(
    ("order", "expected"), [("BREADTH_FIRST", "1 2 2b 3"), ("DEPTH_FIRST", "3 2 2b 1")]
)
def test_crawling_order_sorts_requests_by_depth(run, order, expected):
    links = [make_link(name, depth=int(name[0])) for name in ("2", "3", "1", "2b")]
    node = create_seeded_node(run, *links, crawlingRules={"order": order})
    assert get_lease_names(acquire_leases(node)) == expected.split()


def test_max_output_pages_counts_pages_with_records_across_nodes(run):
    first = create_seeded_node(run, *"abcde", maxOutputPages=2)
    second = create_seeded_node(run, maxOutputPages=2)
    [a], [b] = acquire_leases(first, 1), acquire_leases(second)
    [c] = acquire_leases(first, 9, [make_completed_lease(a, record_count=0)])
    assert not second.commit_and_lease([make_completed_lease(b, record_count=3)], 9).is_finished
    assert first.commit_and_lease([make_completed_lease(c)], 9).is_finished
    assert list(run.iterate_records()) == [b"b0", b"b1", b"b2", b"c0"]


def test_each_record_of_a_page_is_stored_with_its_request_id(run):
    node = create_seeded_node(run, *"ab")
    a, b = acquire_leases(node)
    node.commit_and_lease([make_completed_lease(a, record_count=2), make_completed_lease(b)], 0)
    assert [(row.record, row.request_id) for row in read_table(run, schema.records)] == [
        (b"a0", a.request.id),
        (b"a1", a.request.id),
        (b"b0", b.request.id),
    ]
    assert (run.get_info().crawled, run.get_info().records) == (2, 3)


def test_only_failed_and_error_status_requests_are_kept_for_a_retry(run):
    failing = make_link("failed", "user:secret@a", method="POST", post_data="x=1", click_path=[2])
    node = create_seeded_node(run, failing, "missing", "ok", "skipped", "requeued", "released")
    outcomes = [
        Outcome(failed=True, error_info="no\0 price"),
        Outcome(response_status=404),
        Outcome(response_status=200, loaded_url="http://a/final"),
        Outcome(Disposition.SKIPPED),
        Outcome(Disposition.REQUEUED),
        Outcome(Disposition.RELEASED),
    ]
    node.commit_and_lease(list(zip(acquire_leases(node), outcomes, strict=True)), 0)
    rows = {row.url: row for row in read_table(run, schema.completed_requests)}
    failed = rows.pop("http://<REDACTED>@a/failed")
    assert (failed.id, failed.is_failed, failed.error_info) == (
        failing.request.id,
        True,
        "no price",
    )
    assert deserialize_request(failed.request) == failing.request
    assert {
        url: (row.response_status, row.loaded_url, row.is_skipped, row.request is not None)
        for url, row in rows.items()
    } == {
        "http://a/missing": (404, None, False, True),
        "http://a/ok": (200, "http://a/final", False, False),
        "http://a/skipped": (None, None, True, False),
    }


def test_remaining_clicks_do_not_overwrite_the_completed_request_of_their_page(run):
    node = create_seeded_node(run, "a")
    [page] = acquire_leases(node)
    finished = make_completed_lease(page, make_link("a", next_click_index=2), response_status=200)
    [clicks] = acquire_leases(node, 9, [finished])
    assert node.commit_and_lease([(clicks, Outcome(Disposition.SKIPPED))], 9).is_finished
    [row] = read_table(run, schema.completed_requests)
    assert (row.response_status, row.is_skipped) == (200, False)


def test_request_kind_is_stored_while_queued_and_after_completion(run):
    node = create_seeded_node(run, "page", make_link("sitemap", kind=RequestKind.SITEMAP))
    assert [row.kind for row in read_table(run, schema.queue)] == ["PAGE", "SITEMAP"]
    _, sitemap = acquire_leases(node)
    node.commit_and_lease([(sitemap, Outcome())], 0)
    assert [row.kind for row in read_table(run, schema.completed_requests)] == ["SITEMAP"]


def test_rate_limit_is_shared_between_nodes(run):
    rate_limit = {"randomWaitBetweenRequests": 100_000, "maxParallelRequests": 2}
    assert get_lease_names(acquire_leases(create_seeded_node(run, *"abc", **rate_limit))) == ["a"]
    result = create_seeded_node(run, **rate_limit).commit_and_lease([], 2)
    assert result.leases == []
    assert 10 < result.next_lease_delay_seconds <= 75


def test_download_delay_applies_to_each_host_across_nodes(run, monkeypatch):
    options = {"download_delay_seconds": 100}
    first = create_seeded_node(
        run, "1", "2", "3", make_link("other", "b"), throttle_options=options
    )
    second = create_seeded_node(run, throttle_options=options)
    leases = acquire_leases(first)
    assert get_lease_names(leases) == ["1", "other"]
    assert {(lease.crawl_delay_seconds, lease.host.interval_seconds) for lease in leases} == {
        (0, 100)
    }
    result = second.commit_and_lease([], 9)
    assert result.leases == []
    assert 90 < result.next_lease_delay_seconds <= 100
    for node in (first, second):
        node.lease_seconds = 1000
        node.renew_leases()
    monkeypatch.setattr(run.database, "get_time", lambda: time.time() + 101)
    assert get_lease_names(acquire_leases(second)) == ["2"]


def test_per_host_concurrency_applies_across_nodes(run):
    options = {"max_concurrency_per_host": 2}
    first = create_seeded_node(run, *"123", make_link("other", "b"), throttle_options=options)
    second = create_seeded_node(run, throttle_options=options)
    [one] = acquire_leases(first, 1)
    assert get_lease_names(acquire_leases(second)) == ["2", "other"]
    assert get_lease_names(acquire_leases(first, 9, [make_completed_lease(one)])) == ["3"]


def test_reached_limit_finishes_the_run_after_the_leased_pages(run):
    node = create_seeded_node(run, *"abcd")
    [a, b] = acquire_leases(node, 2)
    node.is_limit_reached = True
    assert acquire_leases(node, 9, [(a, Outcome(Disposition.REQUEUED))]) == []
    assert node.commit_and_lease([make_completed_lease(b)], 9).is_finished


def test_added_links_are_leased_once(run):
    node = create_seeded_node(run, "a")
    node.add_links([make_link("a"), make_link("b")])
    assert get_lease_names(acquire_leases(node)) == ["a", "b"]


def test_lease_reports_the_crawl_delay_that_a_visit_found(run):
    node = create_seeded_node(run, *"ab")
    [a] = acquire_leases(node, 1)
    result = node.commit_and_lease([(a, Outcome(Disposition.RELEASED, crawl_delay_seconds=50))], 9)
    assert [(lease.rank, lease.crawl_delay_seconds) for lease in result.leases] == [(a.rank, 50)]
    assert result.next_lease_delay_seconds == pytest.approx(50)


def test_node_with_an_expired_lease_commits_nothing(run):
    expired = create_seeded_node(run, "a", lease_seconds=0.05)
    [lost_lease] = acquire_leases(expired)
    time.sleep(0.1)
    other = create_seeded_node(run)
    [lease] = acquire_leases(other)
    expired.renew_leases()
    expired.commit_and_lease([make_completed_lease(lost_lease, make_link("found"))], 0)
    assert list(run.iterate_records()) == []
    leases = acquire_leases(other, 9, [make_completed_lease(lease, make_link("found"))])
    assert get_lease_names(leases) == ["found"]
    expired.commit_and_lease([make_completed_lease(lost_lease)], 0)
    assert list(run.iterate_records()) == [b"a0"]


def test_failed_commit_writes_nothing_and_can_be_retried(run):
    node = create_seeded_node(run, "a")
    [lease] = acquire_leases(node)
    with run.database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE stats RENAME TO hidden")
    finished = [make_completed_lease(lease, make_link("b"), make_link("a"), record_count=2)]
    with pytest.raises(StoreError):
        node.commit_and_lease(finished, 1)
    assert (run.get_info().crawled, run.get_info().queued) == (0, 1)
    assert read_table(run, schema.records) == read_table(run, schema.completed_requests) == []
    with run.database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE hidden RENAME TO stats")
    node.release_leases(keep=[lease])
    assert get_lease_names(acquire_leases(node, 1, finished)) == ["b"]


def test_host_cooldown_does_not_block_hosts_beyond_the_scanned_rows(run):
    node = create_seeded_node(run, *map(str, range(SCAN_ROW_COUNT + 50)), make_link("other", "b"))
    [first] = acquire_leases(node, 1)
    report = HostReport(429, error=build_status_error(429, "60"))
    finished = [(first, Outcome(Disposition.REQUEUED, host_report=report))]
    assert get_lease_names(acquire_leases(node, 9, finished)) == ["other"]


def test_slow_host_is_leased_after_other_hosts(run):
    node = create_seeded_node(run, "1", "2", make_link("other", "b"))
    [first] = acquire_leases(node, 1)
    finished = [make_completed_lease(first, make_link("3"), host_report=HostReport(200))]
    leases = node.commit_and_lease(finished, 2, SlotUsage(4, {"a": 2})).leases
    assert get_lease_names(leases) == ["other", "2"]


def test_login_sequence_runs_alone_and_its_cookies_reach_every_node(run):
    fields = {"cookiesPersistence": "PER_CRAWLER_RUN"}
    first = create_seeded_node(run, make_link("form", continues_login=True), "page", **fields)
    second = create_seeded_node(run, **fields)
    [form] = acquire_leases(first)
    assert acquire_leases(second) == []
    links = make_link("plain"), make_link("post", continues_login=True)
    [post] = acquire_leases(first, 9, [make_completed_lease(form, *links)])
    first.commit_and_lease([(post, Outcome(cookies=[{"name": "user"}]))], 0)
    result = second.commit_and_lease([], 9)
    assert get_lease_names([post, *result.leases]) == ["post", "page", "plain"]
    assert result.cookies == [{"name": "user"}]


def test_exactly_one_node_ends_the_run(run):
    first, second, third = (create_seeded_node(run, "a") for _ in range(3))
    acquire_leases(first)
    assert not first.leave_run(Status.ABORTED, "Interrupted")
    assert run.get_info().status is Status.RUNNING
    assert get_lease_names(acquire_leases(second)) == ["a"]
    assert [node.leave_run(Status.SUCCEEDED, None) for node in (second, third)] == [True, False]
    assert run.get_info().status is Status.SUCCEEDED


def test_records_are_paged_in_both_directions(run):
    node = create_seeded_node(run, *"abcde")
    node.commit_and_lease([make_completed_lease(lease) for lease in acquire_leases(node)], 0)
    assert list(run.iterate_records(offset=1, limit=2)) == [b"b0", b"c0"]
    assert list(run.iterate_records(offset=3, desc=True)) == [b"b0", b"a0"]
