import pytest

from legacy_crawler.model.outcome import Comparison
from legacy_crawler.store import provisional, schema
from tests.unit.store.factories import (
    acquire_leases,
    create_seeded_node,
    get_lease_names,
    make_completed_lease,
    read_table,
)


@pytest.fixture
def node(run, monkeypatch):
    """A node with provisional pages in two groups, and the page `compared` still queued."""
    monkeypatch.setattr(provisional, "BATCH_PAGE_COUNT", 2)
    seeded = create_seeded_node(run, *"abcd", "compared")
    a, b, c, d = acquire_leases(seeded, 4)
    finished = [
        make_completed_lease(a, record_count=2, provisional_group="items"),
        make_completed_lease(b, provisional_group="lists"),
        make_completed_lease(c, record_count=0, provisional_group="items"),
        make_completed_lease(d, record_count=3, provisional_group="items"),
    ]
    assert seeded.commit_and_lease(finished, 0).counters.outputted == 3
    assert list(run.iterate_records()) == []
    return seeded


def commit_comparison(node, *, is_match):
    [lease] = acquire_leases(node)
    finished = make_completed_lease(lease, comparison=Comparison("items", is_match))
    return node.commit_and_lease([finished], 9)


def test_match_confirms_every_record_of_the_group_with_its_request_id(run, node):
    commit_comparison(node, is_match=True)
    urls = {row.id: row.url for row in read_table(run, schema.completed_requests)}
    assert [(row.record, urls[row.request_id]) for row in read_table(run, schema.records)] == [
        *((record, "http://a/a") for record in (b"a0", b"a1")),
        *((record, "http://a/d") for record in (b"d0", b"d1", b"d2")),
        (b"compared0", "http://a/compared"),
    ]
    assert run.get_stats() == {"rendering:HTML:items": 3}


def test_last_page_of_an_unconfirmed_group_is_queued_for_a_final_comparison(run, node):
    result = commit_comparison(node, is_match=True)
    assert get_lease_names(result.leases) == ["b"]
    assert result.leases[0].request.needs_browser
    assert read_table(run, schema.provisional_records) == []


def test_mismatch_rolls_back_the_pages_of_its_group_only(run, node):
    result = commit_comparison(node, is_match=False)
    assert sorted(get_lease_names(result.leases)) == ["a", "c", "d"]
    assert all(lease.request.needs_browser for lease in result.leases)
    assert (result.counters.crawled, result.counters.outputted) == (2, 2)
    assert list(run.iterate_records()) == [b"compared0"]
    assert [row.record for row in read_table(run, schema.provisional_records)] == [b"b0"]
    completed_urls = {row.url for row in read_table(run, schema.completed_requests)}
    assert completed_urls == {"http://a/b", "http://a/compared"}


def test_provisional_page_committed_after_a_mismatch_is_requeued(run, node):
    lease, *_ = commit_comparison(node, is_match=False).leases
    [requeued] = acquire_leases(node, 9, [make_completed_lease(lease, provisional_group="items")])
    assert requeued.request == lease.request
    assert list(run.iterate_records()) == [b"compared0"]
