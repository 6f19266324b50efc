"""The scope and attributes of cookies from exports and from a Cookie header."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legacy_crawler.model.cookies import (
    dump_cookies,
    parse_cookie_header,
    parse_cookies,
    parse_user_cookies,
)

BASE = {"name": "sid", "value": "1", "domain": "example.com", "path": "/"}
PLAYWRIGHT = BASE | {"expires": -1, "httpOnly": True, "secure": False, "sameSite": "Lax"}
PUPPETEER = BASE | {"expires": -1, "size": 4, "httpOnly": False, "secure": False, "session": True}
SELENIUM = BASE | {"expiry": 2082758400, "httpOnly": False, "secure": False, "sameSite": "Lax"}
PHANTOMJS = BASE | {"expires": "Tue, 01 Jan 2036 00:00:00 GMT", "httponly": True, "secure": False}
SITE = "https://example.com"


@pytest.mark.parametrize(
    ("cookie", "expected_domain"),
    [
        (PLAYWRIGHT, "example.com"),
        (PLAYWRIGHT | {"domain": ".example.com"}, ".example.com"),
        (PUPPETEER, "example.com"),
        (SELENIUM, "example.com"),
        (PHANTOMJS, ".example.com"),
        (BASE | {"httpOnly": True, "secure": True}, ".example.com"),
        (PLAYWRIGHT | {"hostOnly": False}, ".example.com"),
        (PLAYWRIGHT | {"domain": ".example.com", "hostOnly": True}, "example.com"),
        (BASE | {"name": "__Host-sid", "domain": ".example.com"}, "example.com"),
    ],
)
def test_user_cookie_domain_follows_its_export_format(cookie, expected_domain):
    assert parse_user_cookies([cookie])[0].domain == expected_domain


def test_header_cookies_with_name_prefix_are_secure():
    header = "__Secure-a=1; __Host-b=2; __host-c=3; __Http-d=4; __e=5"
    cookies = parse_cookie_header(header, ["example.com"])
    assert [cookie.secure for cookie in cookies] == [True, True, True, True, False]


@pytest.mark.parametrize(
    ("fields", "expected_ancestor_flag"),
    [
        ({"partitionKey": {"topLevelSite": SITE, "hasCrossSiteAncestor": True}}, True),
        ({"partitionKey": {"topLevelSite": SITE}}, False),
        ({"partitionKey": {"sourceOrigin": SITE, "hasCrossSiteAncestor": True}}, True),
        ({"partitionKey": SITE, "_crHasCrossSiteAncestor": True}, True),
        ({"partitionKey": SITE}, False),
    ],
)
def test_partition_key_variants_are_dumped_in_cdp_format(fields, expected_ancestor_flag):
    [dumped] = dump_cookies(parse_user_cookies([PLAYWRIGHT | fields]))
    expected = {"topLevelSite": SITE, "hasCrossSiteAncestor": expected_ancestor_flag}
    assert dumped["partitionKey"] == expected


@pytest.mark.parametrize("key", [None, "", {}, {"topLevelSite": ""}])
def test_empty_partition_key_gives_unpartitioned_cookie(key):
    assert parse_user_cookies([BASE | {"partitionKey": key}])[0].partition_key is None


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.sampled_from([BASE, PLAYWRIGHT, PUPPETEER, SELENIUM, PHANTOMJS]),
    st.fixed_dictionaries(
        {},
        optional={
            "name": st.sampled_from(["a", "__Host-a", "__secure-a"]),
            "hostOnly": st.booleans(),
            "sameSite": st.sampled_from(["None", "strict", "unspecified"]),
            "partitionKey": st.sampled_from([None, SITE, {"topLevelSite": SITE}]),
        },
    ),
)
def test_dumped_cookie_is_unchanged_by_parsing(export, fields):
    dumped = dump_cookies(parse_user_cookies([export | fields]))
    assert dump_cookies(parse_cookies(dumped)) == dumped
