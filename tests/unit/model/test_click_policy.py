"""Which requests the policy blocks, and how the summary groups them."""

import ada_url
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from legacy_crawler.model.click_policy import BlockedRequest, ClickPolicy
from legacy_crawler.model.errors import InvalidTaskError
from legacy_crawler.model.parsing import build_task
from legacy_crawler.visit.blocked_stats import MAX_GROUPS, BlockedRequestStats, build_pseudo_url

ORIGIN = "https://shop.test"
LINK_PATHS = ["/", "/list#", "/logout", "/item?id=1", "/item?id=1&do=trash#top", "/find?q=a+b"]


@pytest.mark.parametrize(
    ("path", "expected_link_path"),
    [
        ("/logout", "/logout"),
        ("/logout/?ajax=1", "/logout"),
        ("/logout/help", None),
        ("/item?do=trash&_pjax=%23main&id=1", "/item?id=1&do=trash#top"),
        ("/item?id=1", "/item?id=1"),
        ("/item?id=2", None),
        ("/find?q=a%20b", "/find?q=a+b"),
        ("/?_rsc=1", "/"),
        ("/?rest_route=posts", None),
        ("/list", "/list#"),
        ("/list?page=2", None),
    ],
)
def test_get_is_blocked_only_for_own_url_of_a_link(path, expected_link_path):
    link_urls = ["http://[invalid", *(ORIGIN + link_path for link_path in LINK_PATHS)]
    policy = ClickPolicy([], f"{ORIGIN}/list")
    policy.add_links(link_urls)
    blocked = policy.check_request("GET", ORIGIN + path)
    assert (blocked and blocked.link_url.removeprefix(ORIGIN)) == expected_link_path


def test_only_safe_methods_are_allowed_by_default():
    policy = ClickPolicy([], ORIGIN)
    methods = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE", "PURGE"]
    allowed = [method for method in methods if not policy.check_request(method, f"{ORIGIN}/a")]
    assert allowed == methods[:3]


def test_allowed_pattern_overrides_method_and_link():
    policy = ClickPolicy([f"{ORIGIN}/api/[.*]"], ORIGIN)
    policy.add_links([f"{ORIGIN}/api/link"])
    assert policy.check_request("POST", f"{ORIGIN}/api/query") is None
    assert policy.check_request("GET", f"{ORIGIN}/api/link") is None
    assert policy.check_request("POST", f"{ORIGIN}/delete?next={ORIGIN}/api/query")


@pytest.mark.parametrize(
    "value", ["a[.*]\r\n\r\n b ", ["a[.*]", "", "b"], [{"key": "K", "value": "a[.*]"}, "b"]]
)
def test_allowed_click_requests_accepts_every_pseudo_url_list_format(value):
    task = build_task({"startUrls": ORIGIN, "allowedClickRequests": value})
    assert task.allowed_click_requests == ["a[.*]", "b"]


def test_invalid_allowed_pattern_is_rejected_with_its_index():
    with pytest.raises(
        InvalidTaskError, match=r"allowedClickRequests\[1\]: has a \[ that is never"
    ):
        build_task({"startUrls": ORIGIN, "allowedClickRequests": ["a", "b[.*"]})


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(
    st.sampled_from([ORIGIN, "http://me:pw@127.0.0.1:81", "http://[::1]:81", "ws://1"]),
    st.lists(st.sampled_from([*"/?&=[]().*\\aé ", "17", "0123456789abcdef"])).map("".join),
)
def test_pseudo_url_in_summary_allows_its_request(origin, path):
    url = ada_url.normalize_url(f"{origin}/{path}")
    assert ClickPolicy([build_pseudo_url(url)], ORIGIN).check_request("POST", url) is None


def test_pseudo_url_in_summary_has_no_credentials_ids_or_query():
    url = "https://me:pw@shop.test/v1/17/0123456789abcdef/close?token=secret"
    assert build_pseudo_url(url) == r"https://[.+]@shop.test/v1/[\d+]/[.+]/close?[.*]"


def test_summary_names_link_request_only_if_it_has_added_parameters():
    policy = ClickPolicy([], ORIGIN)
    policy.add_links([f"{ORIGIN}/a", f"{ORIGIN}/b"])
    requests = [policy.check_request("GET", ORIGIN + path) for path in ("/a?_rsc=1", "/b?id=5")]
    assert BlockedRequestStats().count_groups(requests) == {
        "blocked:GET of a clicked link's own URL": 1,
        f"blocked:GET {ORIGIN}/b?[.*]": 1,
    }


def test_groups_beyond_max_groups_are_merged():
    requests = [BlockedRequest("POST", f"{ORIGIN}/post-{n}") for n in range(2 * MAX_GROUPS)]
    groups = BlockedRequestStats().count_groups(requests)
    assert len(groups) == MAX_GROUPS + 1
    assert groups["blocked:requests to other URLs"] == 1
