import orjson

from legacy_crawler.model.outcome import Failure, Outcome
from legacy_crawler.store import Status
from tests.unit.store.factories import (
    acquire_leases,
    create_seeded_node,
    get_lease_names,
    make_link,
)


def test_resumed_run_tries_its_failed_pages_again_in_their_order(run):
    names = [str(index) for index in range(30)]
    node = create_seeded_node(run, *names, maxCrawledPages=20)
    finished = []
    for index, lease in enumerate(acquire_leases(node, 30)):
        outcome = Outcome(
            records=[b"%d" % index], failure=Failure.ERROR_STATUS if index % 5 else None
        )
        outcome.stats["page:loaded"] += 1
        finished.append((lease, outcome))
    assert node.commit_and_lease(finished, 0).is_finished
    node.leave_run(Status.FAILED, "Too many pages failed")

    leases = acquire_leases(create_seeded_node(run, maxCrawledPages=20), 30)
    assert get_lease_names(leases) == [name for name in names[:20] if int(name) % 5]
    assert list(run.iterate_records()) == [b"0", b"5", b"10", b"15"]
    assert run.get_stats()["page:loaded"] == run.get_info().crawled == 4


def test_sign_in_form_is_recognised_by_the_third_distinct_url(run):
    links = [make_link(name) for name in ("a#1", "a#2", "a#3", "b", "c")]
    node, marked_counts = create_seeded_node(run, *links), []
    for lease in acquire_leases(node):
        node.commit_and_lease(
            [(lease, Outcome(records=[b"{}"], password_page="http://a/login"))], 0
        )
        marked_counts.append(sum("errorInfo" in orjson.loads(one) for one in run.iterate_records()))
    assert marked_counts == [0, 0, 0, 0, 5]
