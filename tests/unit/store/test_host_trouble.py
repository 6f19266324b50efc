"""Outages and rate limiters, on a simulated clock."""

import random
import time
from itertools import pairwise

import pytest

from legacy_crawler.model.host_report import HostReport, ProbeResult
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.store.hosts import list_outages
from tests.unit.store.factories import acquire_leases, create_seeded_node, make_link
from tests.unit.store.simulation import Simulation, make_fixed_window, make_token_bucket

OK, UNAVAILABLE = (200, 0.05), (503, 0.01)


@pytest.fixture(autouse=True)
def seed_jitter():
    random.seed(1)


def make_links(count, host="a"):
    return [make_link(str(index), host) for index in range(count)]


def count_refusals(simulation):
    return sum(status != 200 for _, _, status in simulation.requests)


@pytest.mark.parametrize(("start_seconds", "node_count"), [(0, 1), (0.1, 1), (0.1, 2)])
def test_passing_outage_costs_no_page_and_few_requests(run, start_seconds, node_count):
    def respond(_, seconds, __):
        return UNAVAILABLE if start_seconds <= seconds < 20 else OK

    simulation = Simulation(run, respond, make_links(50), node_count=node_count)
    assert simulation.crawl().is_finished
    assert len(set(simulation.loaded_urls)) == run.get_info().crawled == 50
    assert count_refusals(simulation) <= 10 * node_count + 8
    assert sum("is down" in line for line in simulation.notices) == 1
    assert sum("is up again" in line for line in simulation.notices) == 1


def test_lasting_outage_times_out_after_the_other_hosts_and_can_be_resumed(run):
    def respond(url, seconds, _):
        return UNAVAILABLE if "//a/" in url and seconds > 0.04 else OK

    links = make_links(30) + make_links(30, "b")
    simulation = Simulation(run, respond, links, maxOutageSecs=300)
    result = simulation.crawl()
    assert result.is_outage_timed_out
    assert 300 < simulation.seconds < 305
    assert not simulation.failed_urls
    assert sum("//b/" in url for url in simulation.loaded_urls) == 30
    assert result.counters.queued == 60 - len(simulation.loaded_urls)
    assert [(one.host, "503" in one.cause) for one in list_outages(run)] == [("a", True)]
    probe_times = [seconds for seconds, url, _ in simulation.requests if "//a/" in url]
    assert 59 < max(later - earlier for earlier, later in pairwise(probe_times)) < 61

    simulation.seconds += 2e6  # The node's lease expires.
    leases = acquire_leases(create_seeded_node(run), 50)
    assert [lease.request.retry_count for lease in leases] == [0] * result.counters.queued


@pytest.mark.parametrize("broken_names", [("0", "1", "2", "3", "4"), ("7", "8", "20", "38", "39")])
def test_broken_pages_use_up_their_retries_and_the_others_load(run, broken_names):
    broken_urls = {f"http://a/{name}" for name in broken_names}
    simulation = Simulation(
        run, lambda url, *_: UNAVAILABLE if url in broken_urls else OK, make_links(40)
    )
    assert simulation.crawl().is_finished
    assert (set(simulation.failed_urls), len(simulation.loaded_urls)) == (broken_urls, 35)


def test_broken_pages_behind_a_rate_limiter_fail_within_minutes(run):
    limit_rate = make_token_bucket(5, 5)

    def respond(url, seconds, open_count):
        response = limit_rate(url, seconds, open_count)
        return UNAVAILABLE if int(url.rpartition("/")[2]) >= 55 else response

    simulation = Simulation(run, respond, make_links(60))
    assert simulation.crawl().is_finished
    assert (len(simulation.loaded_urls), len(simulation.failed_urls)) == (55, 5)
    assert simulation.seconds < 120


def test_outage_during_a_login_sequence_times_out_although_other_hosts_wait(run):
    links = [make_link("login", continues_login=True), make_link("page", "b")]
    fields = {"cookiesPersistence": "PER_CRAWLER_RUN", "maxOutageSecs": 5}
    node = create_seeded_node(run, *links, **fields)
    report = HostReport(error=LoadError("refused"), probe_result=ProbeResult.FAILED)
    for seconds in (0, 10):
        run.database.get_time = lambda seconds=seconds: time.time() + seconds
        [lease] = acquire_leases(node)
        node.commit_and_lease([(lease, Outcome(Disposition.REQUEUED, host_report=report))], 0)
    assert node.commit_and_lease([], 9).is_outage_timed_out


def test_max_outage_secs_of_zero_lets_the_pages_of_a_down_host_fail(run):
    simulation = Simulation(run, lambda *_: (502, 0.01), make_links(6), maxOutageSecs=0)
    assert simulation.crawl().is_finished
    assert (len(simulation.failed_urls), len(simulation.requests)) == (6, 24)


@pytest.mark.parametrize(
    ("make_limiter", "arguments", "page_count", "max_seconds", "max_refusals"),
    [
        (make_token_bucket, (5, 5), 120, 30, 20),
        (make_fixed_window, (5, 1), 120, 40, 20),
        (make_token_bucket, (0.2, 1), 15, 200, 50),
    ],
)
def test_rate_limiter_gives_every_page_near_its_rate(
    run, make_limiter, arguments, page_count, max_seconds, max_refusals
):
    simulation = Simulation(run, make_limiter(*arguments), make_links(page_count))
    assert simulation.crawl().is_finished
    assert len(simulation.loaded_urls) == page_count
    assert simulation.seconds < max_seconds
    assert count_refusals(simulation) < max_refusals


def test_rising_response_times_lower_the_concurrency(run):
    open_counts = []

    def respond(_, seconds, open_count):
        open_counts.append(open_count)
        return 200, 0.05 if seconds < 0.04 else 0.1 * open_count

    Simulation(run, respond, make_links(250), slot_count=40).crawl()
    assert max(open_counts[:80]) == 40
    assert max(open_counts[-60:]) <= 16


def test_quick_home_page_does_not_make_other_pages_count_as_slow(run):
    simulation = Simulation(
        run, lambda url, *_: (200, 0.01 if url.endswith("/0") else 1), make_links(60)
    )
    simulation.crawl()
    assert not simulation.notices


def test_healthy_host_keeps_every_slot(run):
    simulation = Simulation(run, lambda *_: OK, make_links(160))
    simulation.crawl()
    assert simulation.seconds == pytest.approx(160 / 8 * 0.05)
    assert not simulation.notices


def test_host_that_has_not_answered_holds_half_of_the_slots(run):
    def respond(url, *_):
        return (200, 60) if "//a/" in url else OK

    simulation = Simulation(run, respond, make_links(20) + make_links(20, "b"))
    simulation.crawl()
    early_hosts = [url[7] for seconds, url, _ in simulation.requests if seconds < 0.24]
    assert (early_hosts.count("a"), early_hosts.count("b")) == (4, 20)


def test_sequential_run_lets_nothing_overtake_a_retry(run):
    def respond(url, seconds, _):
        return (502, 0.01) if url.endswith("a/0") and seconds < 2.5 else OK

    links = [*make_links(2), make_link("0", "b")]
    simulation = Simulation(run, respond, links, slot_count=1, maxParallelRequests=1)
    simulation.crawl()
    assert [url[7:] for _, url, _ in simulation.requests] == ["a/0"] * 3 + ["a/1", "b/0"]


def test_host_bounds_hold_across_nodes(run):
    fields = {"maxParallelRequestsPerHost": 2, "maxRequestsPerMinute": 120}
    open_counts = []

    def respond(_, __, open_count):
        open_counts.append(open_count)
        return 200, 3

    simulation = Simulation(run, respond, make_links(10), node_count=2, **fields)
    simulation.crawl()
    start_times = [seconds for seconds, _, _ in simulation.requests]
    assert min(later - earlier for earlier, later in pairwise(start_times)) > 0.499
    assert max(open_counts) == 2
