"""The summary's text for each kind of stats key."""

from collections import Counter

import pytest

from legacy_crawler.model.parsing import build_task
from legacy_crawler.reporting.evidence import Evidence
from legacy_crawler.reporting.stats import describe_stats

RULES = {"levels": [{"followUrl": "/a; /b", "followInternal": True}]}


def format_stats(fields, stats, status_counts=None, urls_by_status=None):
    task = build_task({"startUrls": "http://shop.test/"} | fields)
    stats = Counter({"page:loaded": 1} | stats)
    evidence = Evidence(task, stats, 1, status_counts or {}, lacks_links=False)
    return "\n".join(describe_stats(evidence, urls_by_status or {}, is_complete=True))


@pytest.mark.parametrize(
    ("fields", "stats", "expected"),
    [
        ({}, {"retry:The server answered 503": 1240}, "Retries:\n  1,240  The server answered 503"),
        ({}, {"link:duplicate POST": 2}, "2  duplicate POST: a POST has its URL's uniqueKey; give"),
        ({}, {"start URL:URL too long": 1}, "Start URLs not visited:\n  1  URL too long"),
        ({}, {f"error:cause {n}": n for n in range(1, 8)}, "3  cause 3\n  ... and 2 more"),
        (
            {"crawlingRules": RULES},
            {'rule:level 1 followUrl "/a"': 1},
            'never matched:\n  level 1 followUrl "/b"\n  level 1 followInternal',
        ),
        ({}, {"rendering:HTML:A": 90, "rendering:BROWSER:A": 4}, "A: HTML for 90, BROWSER for 4"),
        ({}, {"rendering:BROWSER:B": 4, "mismatch:B": 1}, "B: BROWSER, since results or links"),
    ],
)
def test_each_stats_key_has_a_description(fields, stats, expected):
    assert expected in format_stats(fields, stats)


def test_error_statuses_are_listed_with_examples_and_without_unmatched_rules():
    text = format_stats({"crawlingRules": RULES}, {}, {403: 12, 999: 1}, {403: ["http://a/1"]})
    assert text.splitlines() == [
        "Pages that answered 400 or above:",
        "  12  403 (Forbidden)",
        "        http://a/1",
        "   1  999",
    ]


def test_accepted_links_and_zero_counts_are_not_listed():
    stats = {"link:offered to the queue": 5, "link:matches no pseudo-URL": 3, "error:retried": 0}
    assert format_stats({}, stats) == "Links not followed:\n  3  matches no pseudo-URL"
