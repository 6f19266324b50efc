"""The findings for an empty or thin result, from the facts that a page reports."""

from collections import Counter

import pytest

from legacy_crawler.injected.events import LinkSurvey
from legacy_crawler.job.trial import Trial
from legacy_crawler.model.load_errors import RobotsUnavailableError, build_status_error
from legacy_crawler.model.parsing import build_task
from legacy_crawler.model.request import Page, Request
from legacy_crawler.reporting.diagnosis import list_findings, list_trial_findings
from legacy_crawler.reporting.evidence import Evidence
from legacy_crawler.visit.page_facts import count_page_facts

URL = "http://shop.test/"
TASK_FIELDS = {"startUrls": URL, "crawlPurls": f"{URL}p/[.+]", "clickableElementsSelector": ".next"}
NO_SELECTOR = {"clickableElementsSelector": None}
UNMATCHED_LINKS = {"link:matches no pseudo-URL": 3}


def diagnose_start_page(fields=None, survey=None, stats=None, status=200, resources=()):
    """Return the findings of a run whose only page led to no other."""
    page = Page(Request(URL, URL, "StartUrl", ""), response_status=status)
    page.extras["resources"] = resources
    facts = count_page_facts(page, LinkSurvey.model_validate(survey or {}))
    evidence = Evidence(
        build_task(TASK_FIELDS | (fields or {})),
        facts + Counter(stats or {}),
        page_count=1,
        status_counts={status: 1} if status >= 400 else {},
        lacks_links=True,
    )
    return list_findings(evidence)


@pytest.mark.parametrize(
    ("fields", "survey", "stats", "expected"),
    [
        ({}, {}, {}, "the start page had no links."),
        ({}, {"hasScripts": True}, {}, "If its scripts add them, wait for the content"),
        ({"rendering": "HTML"}, {"hasScripts": True}, {}, 'set "rendering" to BROWSER'),
        ({}, {"anchorCount": 3}, {}, 'has links, but clickableElementsSelector ".next" matched no'),
        ({}, {"anchorCount": 3, "hasScripts": True}, {}, "If scripts add those elements later"),
        ({}, {"anchorCount": 3, "pendingRequestCount": 1}, {}, "content may not have arrived"),
        ({}, {"clickableCount": 2}, {}, "matched elements, but none led to a URL."),
        ({}, {"skipsLinks": True}, {}, "the page function called skipLinks()."),
        ({"maxCrawlDepth": 0}, {}, {}, "maxCrawlDepth is 0."),
        (NO_SELECTOR, {"anchorCount": 3}, {}, "the task has no clickableElementsSelector."),
        (NO_SELECTOR | {"crawlPurls": []}, {}, {}, "and no pseudo-URL (crawlPurls)."),
        ({}, {"anchorCount": 3}, UNMATCHED_LINKS, "3 links found, none matched a pseudo-URL."),
        ({"crawlPurls": []}, {}, UNMATCHED_LINKS, "3 links found, but the task has no pseudo-URL"),
        ({}, {}, {"link:duplicate but for its fragment": 4}, "set considerUrlFragment to true."),
        ({}, {}, {"page:nofollow": 1}, "No links were taken from 1 page with nofollow"),
        ({}, {}, {"page:sign_in": 1}, "1 page redirected to a sign-in form."),
        ({}, {}, {"page:resource_timeout": 1}, "1 page ran without a script or XHR"),
    ],
)
def test_start_page_without_links_has_one_finding_with_the_cause(fields, survey, stats, expected):
    [finding] = diagnose_start_page(fields, survey, stats)
    assert expected in finding


@pytest.mark.parametrize("status", [400, 403, 404, 500, 999])
def test_error_status_is_the_only_cause_given(status):
    [finding] = diagnose_start_page(survey={"anchorCount": 3}, stats=UNMATCHED_LINKS, status=status)
    assert finding.startswith(f"1 page answered {status}")


def test_workers_page_with_anchors_is_never_said_to_have_no_links():
    assert diagnose_start_page(NO_SELECTOR | {"workers": []}, {"anchorCount": 3}) == []


@pytest.mark.parametrize(
    ("pattern", "expected_count"), [(f"{URL}#/[.*]", 2), (f"{URL}p/[[^#]+]", 1)]
)
def test_fragment_option_is_named_only_for_a_literal_fragment(pattern, expected_count):
    findings = diagnose_start_page({"crawlPurls": pattern}, stats=UNMATCHED_LINKS)
    assert len(findings) == expected_count
    assert ("considerUrlFragment" in findings[-1]) == (expected_count == 2)


@pytest.mark.parametrize(("resource_type", "expected"), [("xhr", "allowNonGet"), ("ping", "links")])
def test_blocked_write_is_the_cause_unless_it_is_a_beacon(resource_type, expected):
    resource = {"url": f"{URL}api", "type": resource_type, "blockedBy": "method"}
    [finding] = diagnose_start_page(resources=[resource])
    assert expected in finding


def test_few_error_pages_are_no_finding_and_each_trap_host_has_one():
    stats = Counter(["trap:a.test varies in x", "trap:a.test varies in y", "trap:b.test varies"])
    evidence = Evidence(build_task(TASK_FIELDS), stats, 100, {404: 5}, lacks_links=False)
    assert list_findings(evidence) == ["a.test varies in y", "b.test varies"]


@pytest.mark.parametrize(
    ("error", "record", "expected"),
    [
        (build_status_error(503), {"loadErrorCode": 403}, "3 more times, with growing delays"),
        (build_status_error(429, "30"), {"loadErrorCode": 299}, "after 30 s as Retry-After asks"),
        (build_status_error(500), {"responseStatus": 500}, "The last try is an ordinary page"),
        (RobotsUnavailableError("503"), {"loadErrorCode": 999}, "ignoreRobotsTxt overrides it"),
    ],
)
def test_trial_says_what_a_crawl_would_do_after_a_retried_error(error, record, expected):
    trial = Trial(build_task(TASK_FIELDS), [], record, retried_error=error)
    assert expected in list_trial_findings(trial)[-1]
