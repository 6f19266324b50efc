"""The names that "did you mean" offers, and the warning about unusable pseudo-URLs."""

import random

import pytest

from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.model.near_misses import find_near_miss
from legacy_crawler.model.parsing import build_task, find_warnings
from legacy_crawler.model.task import FIELD_NAMES


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("startUrl", "startUrls"),
        ("start_urls", "startUrls"),
        ("INJECTJQUERY", "injectJQuery"),
        ("maxDepth", "maxCrawlDepth"),
        ("maxCrawlingDepth", "maxCrawlDepth"),
        ("clickableSelector", "clickableElementsSelector"),
        ("pageLoadTimeoutSecs", "pageLoadTimeout"),
        ("wrokers", "workers"),
    ],
)
def test_misspelled_field_has_a_near_miss(name, expected):
    assert find_near_miss(name, FIELD_NAMES) == expected


@pytest.mark.parametrize(
    "name",
    [
        *("globs", "excludes", "linkSelector", "maxRequestsPerCrawl", "maxConcurrency"),
        *("proxyRotation", "downloadMedia", "waitUntil", "headless", "debugLog", "maxPages", ""),
    ],
)
def test_unrelated_or_ambiguous_name_has_no_near_miss(name):
    assert find_near_miss(name, FIELD_NAMES) is None


def test_swapping_two_adjacent_letters_leaves_a_near_miss():
    generator, names = random.Random(15), (*FIELD_NAMES, "omit", "desc")
    for name in names:
        index = generator.randrange(len(name) - 1)
        typo = name[:index] + name[index + 1] + name[index] + name[index + 2 :]
        assert find_near_miss(typo, names) == name


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"urlRewrites": [{"action": "IGNORE", "hots": "a"}]}, "; did you mean host?"),
        ({"crawlingRules": {"levels": [{"skipUrls": "a"}]}}, "; did you mean skipUrl?"),
        ({"managedResources": {"allowNonGets": True}}, "; did you mean allowNonGet?"),
        ({"crawlingRules": {"levels": [{"host": "a"}]}}, ""),
    ],
)
def test_nested_key_is_compared_only_with_the_keys_of_its_object(fields, expected):
    with pytest.raises(InvalidTaskError) as error:
        build_task({"startUrls": "http://a/"} | fields)
    assert error.value.field_errors[0].message == f"is not a known key{expected}"


@pytest.mark.parametrize(
    ("fields", "expected_fields"),
    [
        ({}, ["crawlPurls"]),
        ({"pageFunction": "function () { return location.href }"}, ["crawlPurls"]),
        ({"pageFunction": "function (context) { context.enqueuePage('/a') }"}, []),
        ({"pageFunction": "function () { document.forms[0].submit() }"}, []),
        ({"clickableElementsSelector": "a"}, []),
        ({"crawlingRules": {"levels": [{"followInternal": True}]}}, []),
        ({"workers": []}, []),
        ({"maxCrawlDepth": 0}, []),
    ],
)
def test_pseudo_urls_without_a_source_of_links_cause_a_warning(fields, expected_fields):
    task = build_task({"startUrls": "http://a/", "crawlPurls": "http://a/[.*]"} | fields)
    assert [warning.field for warning in find_warnings(task)] == expected_fields
