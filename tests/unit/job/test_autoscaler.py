"""The number of concurrency slots, on a simulated machine with two cores."""

import random
from types import SimpleNamespace

import pytest

from legacy_crawler.job import autoscaler, start_stagger, system_resources
from legacy_crawler.net import descriptors


@pytest.fixture
def simulate_scaling(monkeypatch):
    """Returns the slot count after a minute, where `get_load(slot_count)` is the CPU load."""
    monkeypatch.setattr(descriptors, "get_limit", lambda: descriptors.TARGET_LIMIT)

    def run_simulation(get_load, process_load=0.2):
        now, noise = [0.0], random.Random(1)
        clock = SimpleNamespace(
            monotonic=lambda: now[0], process_time=lambda: process_load * now[0]
        )
        monkeypatch.setattr(system_resources, "time", clock)
        monkeypatch.setattr(system_resources, "count_usable_cores", lambda: 2)
        monkeypatch.setattr(system_resources, "get_free_memory_bytes", lambda: 2**35)
        monkeypatch.setattr(system_resources.os, "cpu_count", lambda: 2)
        scaler = autoscaler.Autoscaler(50, is_rendering=True)
        monkeypatch.setattr(
            system_resources.psutil,
            "cpu_percent",
            lambda: 100 * min(get_load(scaler.slot_count) + noise.uniform(-0.08, 0.08), 1),
        )
        for _ in range(120):
            now[0] += 0.5
            scaler.adjust_slot_count(is_full=True)
        return scaler.slot_count

    return run_simulation


def test_slot_count_grows_until_cores_are_saturated(simulate_scaling):
    assert 16 <= simulate_scaling(lambda slot_count: min(slot_count / 20, 1)) <= 26


def test_slot_count_stays_low_when_load_is_constant(simulate_scaling):
    assert simulate_scaling(lambda _: 0.8) <= 5


def test_slot_count_does_not_grow_when_process_is_cpu_bound(simulate_scaling):
    assert simulate_scaling(lambda _: 0.3, process_load=0.95) == 2


def test_slot_count_is_higher_when_pages_are_not_rendered(monkeypatch):
    monkeypatch.setattr(descriptors, "get_limit", lambda: descriptors.TARGET_LIMIT)
    monkeypatch.setattr(system_resources, "count_usable_cores", lambda: 2)
    scaler = autoscaler.Autoscaler(50, is_rendering=True)
    for is_rendered, expected in ((False, 8), (True, 2)):
        for _ in range(20):
            scaler.record_page(is_rendered=is_rendered)
        assert scaler.slot_count == expected


def test_slot_count_exceeds_eight_per_core_only_when_cores_are_idle(simulate_scaling):
    assert simulate_scaling(lambda slot_count: min(slot_count / 22, 1)) == 16
    assert simulate_scaling(lambda slot_count: min(slot_count / 45, 1)) > 25


@pytest.mark.parametrize(("duration_seconds", "interval_seconds"), [(0.2, 0.017), (30, 0.05)])
def test_stagger_interval_follows_page_duration_up_to_maximum(
    monkeypatch, duration_seconds, interval_seconds
):
    now = [100.0]
    monkeypatch.setattr(start_stagger, "time", SimpleNamespace(monotonic=lambda: now[0]))
    stagger = start_stagger.StartStagger()
    for seconds in (duration_seconds, 60, duration_seconds):
        stagger.record_duration(seconds)
    assert stagger.delay_seconds == 0
    stagger.record_start(tab_count=10)
    assert stagger.delay_seconds == pytest.approx(interval_seconds)
    now[0] += 1
    assert stagger.delay_seconds == 0


@pytest.mark.parametrize(("limit", "expected_slot_count"), [(64, 1), (256, 1), (1024, 9)])
def test_slot_count_fits_descriptor_limit(
    limit, expected_slot_count, simulate_scaling, monkeypatch
):
    monkeypatch.setattr(descriptors, "get_limit", lambda: limit)
    assert simulate_scaling(lambda _: 0.1) == expected_slot_count


def test_slot_count_is_halved_when_descriptors_run_out(simulate_scaling, monkeypatch):
    monkeypatch.setattr(descriptors, "get_limit", lambda: 1024)
    exhaustions = iter([False] * 60 + [True])
    monkeypatch.setattr(descriptors, "was_exhausted_since", lambda _: next(exhaustions, False))
    assert simulate_scaling(lambda _: 0.1) == 4
