"""The progress line's text for hosts that are down."""

import pytest

from legacy_crawler.reporting.throughput import format_outages
from legacy_crawler.store.hosts import Outage


@pytest.mark.parametrize(
    ("hosts", "expected"),
    [(["a.test"], "a.test is down"), (["a.test", "b", "c"], "a.test and 2 more are down")],
)
def test_longest_outage_is_named_and_the_others_are_counted(hosts, expected):
    assert format_outages([Outage(host, 0, 0, "No response") for host in hosts]) == expected
