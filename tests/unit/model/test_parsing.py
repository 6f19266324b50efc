import json

import pytest
import regress
from hypothesis import given, settings
from hypothesis import strategies as st

from legacy_crawler.model import pseudo_url
from legacy_crawler.model.cookies import parse_user_cookies
from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.model.parsing import build_task, parse_fields
from legacy_crawler.model.request import Request
from legacy_crawler.model.task import FIELD_NAMES

deterministic = settings(max_examples=150, derandomize=True, deadline=None, database=None)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(max_size=12),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["key", "value", "levels", "domain", "expires", "x"]), inner
        )
    ),
    max_leaves=6,
)
MINIMAL_TASK = {"startUrls": ["http://example.com/"]}


@deterministic
@given(st.dictionaries(st.sampled_from(FIELD_NAMES), json_values, max_size=4))
def test_arbitrary_json_builds_task_or_raises_error_that_names_field(fields):
    try:
        task = build_task(parse_fields(json.dumps(MINIMAL_TASK | fields)))
    except InvalidTaskError as error:
        field_names = {
            field_error.field.partition("[")[0].partition(".")[0]
            for field_error in error.field_errors
        }
        assert field_names <= set(FIELD_NAMES)
    else:
        assert task.start_urls


@deterministic
@given(json_values)
def test_custom_data_is_passed_through_unchanged(value):
    assert (
        build_task(parse_fields(json.dumps(MINIMAL_TASK | {"customData": value}))).custom_data
        == value
    )


@deterministic
@given(st.text(max_size=30))
def test_arbitrary_text_is_parsed_or_raises_invalid_task_error(text):
    try:
        result = parse_fields(text)
    except InvalidTaskError as error:
        result = str(error)
    assert isinstance(result, dict) or "the task " in result


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', "line 3, column 3"),
        ('{"customData": ' + "[" * 200 + "]" * 200 + "}", "nested more than 100 levels"),
        ("[]", "should be a JSON object"),
    ],
)
def test_invalid_json_raises_descriptive_error(text, message):
    with pytest.raises(InvalidTaskError, match=message):
        parse_fields(text)


@deterministic
@given(
    st.text(st.characters(min_codepoint=33, max_codepoint=126, exclude_characters="["), max_size=20)
)
def test_pseudo_url_without_brackets_matches_only_itself(path):
    url = f"http://example.com/{path}"
    pattern = regress.Regex(pseudo_url.to_regex(url))
    assert pattern.find(url)
    assert url.startswith(pseudo_url.get_literal_prefix(url))
    assert not pattern.find(f"{url}x")
    assert not pattern.find(f"x{url}")


@pytest.mark.parametrize(
    ("pattern", "url"),
    [
        ("HTTP://Example.com/[.*]", "http://example.com/a"),
        ("http://example.com", "http://example.com/"),
        ("http://example.com:80/café/[\\d+]", "http://example.com/caf%C3%A9/1"),
        ("http://bücher.example/a b", "http://xn--bcher-kva.example/a%20b"),
        ("http://example.com/[[^\\]]+]", "http://example.com/a"),
    ],
)
def test_pseudo_url_matches_browser_normalized_url(pattern, url):
    assert regress.Regex(pseudo_url.to_regex(pattern)).find(url)
    assert url.startswith(pseudo_url.get_literal_prefix(pattern))


@pytest.mark.parametrize(
    ("pattern", "expected_host"),
    [
        ("https://Shop.example/[.*]", "shop.example"),
        ("http[s?]://shop.example:8080/p/[\\d+]", "shop.example"),
        ("https://[\\w+].example/", None),
        ("https://shop.[com|org]/", None),
        ("[.*]", None),
    ],
)
def test_literal_host_is_none_when_host_contains_pattern(pattern, expected_host):
    assert pseudo_url.get_literal_host(pattern) == expected_host


@pytest.mark.parametrize(
    ("cookie_fields", "expected"),
    [
        ({"expires": "Thu, 01 Jun 2017 16:14:38 GMT"}, {"expires": 1496333678}),
        ({"expires": "2017-06-01T16:14:38Z"}, {"expires": 1496333678}),
        ({"expirationDate": 1496333678000}, {"expires": 1496333678}),
        ({"expires": -1}, {"expires": None}),
        (
            {"sameSite": "no_restriction", "httponly": "true"},
            {"same_site": None, "http_only": True},
        ),
        ({"sameSite": "no_restriction", "secure": True}, {"same_site": "None"}),
        ({}, {"domain": ".example.com"}),
        ({"hostOnly": False}, {"domain": ".example.com"}),
        ({"hostOnly": True, "domain": ".example.com"}, {"domain": "example.com"}),
    ],
)
def test_cookie_field_variants_are_normalized(cookie_fields, expected):
    [cookie] = parse_user_cookies(
        [{"name": "a", "value": 1, "domain": "example.com"} | cookie_fields]
    )
    assert {name: getattr(cookie, name) for name in expected} == expected


@pytest.mark.parametrize(
    ("fields", "apify", "groups", "urls"),
    [
        ({"proxyType": "NONE", "customProxies": "left over", "proxyGroups": ["A"]}, False, [], []),
        ({"proxyType": "auto", "proxyGroups": ["A"]}, True, [], []),
        ({"proxyType": "SELECTED_PROXY_GROUPS", "proxyGroups": ["A"]}, True, ["A"], []),
        ({"proxyGroups": ["DEFAULT"]}, False, [], []),
        ({"customProxies": "a:1\nsocks5://b"}, False, [], ["http://a:1", "socks5://b:1080"]),
    ],
)
def test_legacy_proxy_fields_map_to_proxy_configuration(fields, apify, groups, urls):
    proxies = build_task(MINIMAL_TASK | fields).proxies
    assert (proxies.use_apify_proxy, proxies.apify_proxy_groups, proxies.proxy_urls) == (
        apify,
        groups,
        urls,
    )


def test_invalid_headers_are_skipped():
    headers = {"X-Good": " yes ", "Bad Name": "1", "X-Split": "a\r\nInjected: 1", "Host": "x"}
    assert build_task(MINIMAL_TASK | {"customHttpHeaders": headers}).headers == {"x-good": "yes"}


def test_only_password_fields_are_redacted():
    request = Request("", "", "", "", post_data="pw=a%26b&xpw=1&pw=&z=2", passwords=[("&pw=", "&")])
    assert request.get_redacted_post_data() == "pw=<REDACTED>&xpw=1&pw=<REDACTED>&z=2"


@pytest.mark.parametrize(
    ("body", "expected_body"),
    [
        (
            "user=a&Password=x&passengers=2&bypass=1",
            "user=a&Password=<REDACTED>&passengers=2&bypass=1",
        ),
        *(
            (f"a=1&{name}=x&z=2", f"a=1&{name}=<REDACTED>&z=2")
            for name in ("user[password]", "ctl00$Main$Password", "password_confirmation", "pwd1")
        ),
        ("login%5Bpassword%5D=x", "login%5Bpassword%5D=<REDACTED>"),
        ('{"user_pass": "a\\"b", "n": "1"}', '{"user_pass": "<REDACTED>", "n": "1"}'),
    ],
)
def test_password_is_redacted_by_field_name_without_form_metadata(body, expected_body):
    assert Request("", "", "", "", post_data=body).get_redacted_post_data() == expected_body
