import re

import pytest

from legacy_crawler.injected.events import ElementDecision, Links
from legacy_crawler.injected.scripts import read_source
from legacy_crawler.model.skip_reason import Skip, SkipReason

RULE = 'level 2 skipUrl "{print}"'
RELEASED_STATS_NAMES = {
    "URL_TOO_LONG": "URL too long",
    "NOT_HTTP": "not an HTTP URL",
    "WRITING_FORM": "a form that writes; allowedClickRequests lets it through",
    "BLOCKED_BY_REWRITE": "blocked by a URL rewrite",
    "SKIP_RULE": f"vetoed by {RULE}",
    "NO_MATCHING_PSEUDO_URL": "matches no pseudo-URL",
    "NO_MATCHING_RULE": "picked by no rule",
    "DROPPED_BY_INTERCEPT_REQUEST": "dropped by interceptRequest",
    "DROPPED_BY_URL_TRANSFORMATION": "dropped by urlTransformation",
    "DUPLICATE": "duplicate",
    "DUPLICATE_POST": "duplicate POST",
    "ROBOTS_TXT": "disallowed by robots.txt",
}


@pytest.mark.parametrize("name", RELEASED_STATS_NAMES)
def test_skip_is_written_and_read_under_its_released_stats_name(name):
    reason = SkipReason[name]
    rule = RULE if reason is SkipReason.SKIP_RULE else None
    links = Links.model_validate({"skips": [{"reason": reason.name, "rule": rule, "count": 3}]})

    assert links.skip_counts == {RELEASED_STATS_NAMES[reason.name]: 3}
    skip = Skip.parse_stats_name(RELEASED_STATS_NAMES[reason.name])
    assert skip == Skip(reason, rule)


def test_every_skip_reason_has_distinct_messages():
    skips = [Skip(reason) for reason in SkipReason]

    assert len({skip.link_message for skip in skips}) == len(skips)
    assert len({skip.summary_message for skip in skips}) == len(skips)


def test_injected_script_reports_only_members_of_the_enum():
    names = set(re.findall(r'"([A-Z_]+)"', read_source("js/links/skip_reason.js")))

    assert "SKIP_RULE" in names
    assert names <= set(SkipReason.__members__)


@pytest.mark.parametrize(
    ("fields", "skip_reason", "message"),
    [
        ({}, None, "matches a pseudo-URL"),
        ({"selectedBy": RULE}, None, RULE),
        ({"selectedBy": RULE, "isClicked": True}, None, f"clicked for {RULE}"),
        ({"skip": {"reason": "SKIP_RULE", "rule": RULE}}, "SKIP_RULE", f"vetoed by {RULE}"),
    ],
)
def test_decision_serializes_with_its_message_and_skip_reason(fields, skip_reason, message):
    link = {"element": 0, "url": "http://a.test/"}

    serialized = ElementDecision.model_validate(link | fields).model_dump(by_alias=True)

    assert serialized == link | {
        "followed": skip_reason is None,
        "skipReason": skip_reason,
        "reason": message,
    }
