import random
import re

import pytest
from pydantic import TypeAdapter, ValidationError

from legacy_crawler.model.click_policy import ClickPolicy
from legacy_crawler.model.pseudo_url import PseudoUrl, compile_pseudo_url
from legacy_crawler.model.regex import compile_pattern
from legacy_crawler.model.regex.characters import ANY_CHARACTER, NON_ASCII, build_character_class
from legacy_crawler.model.rewrites import Rewrite, Rewriter

SLUG_URL = f"http://a.test/p/{'-'.join(['comfortable'] * 5)}"
PRODUCT_URL = f"http://a.test/shop/home-and-garden/kitchen/{'long-name-' * 8}12?ref=listing-page"
SLUG_PATTERN = r"http://a.test/p/[(\w+-?)+].html"


@pytest.mark.parametrize(
    "pseudo_url",
    [
        "http://a.test/[.*]",
        r"http[s?]://[\w+].a.test/[\d+]/[[^/]+]/[(en|de)]/[.*]",
        r"http://a.test[(/[\w-]+)*]",
        "http://a.test/[.*]/p/[.+].html",
        "http://a.test/[((?!logout).)*]",
        "http://a.test/[.*]/[.*]-[.*]-p-[.*].html",
        "http://a.test/[.+]/[.+]/[.+]/[.+].html",
        "http://a.test/[.+]/[.+]/[.+]/[.+]/[.+]/[.+].html",
        r"http://a.test/[(?!.*logout).*]/[.*]-[\d+]",
        "http://a.test/[(.*one|.*two|.*six|.*nine|.*eight)]/[.*]",
    ],
)
def test_ordinary_pseudo_url_uses_the_native_engine_for_ordinary_urls(pseudo_url):
    assert compile_pseudo_url(pseudo_url).native_limit.allows_text(PRODUCT_URL)


@pytest.mark.parametrize(
    ("pseudo_url", "path"),
    [
        ("http://a.test/[.+]/[.+]/[.+]/[.+].html", "/" * 100),
        ("http://a.test/[.*][.*][.*][.*].html", "a" * 100),
        ("http://a.test/[.*]é[.*]é[.*]é[.*]é!", "é" * 100),
        ("http://a.test/[(x|.*-.*-.*-.*-!)]", "-" * 100),
        ("http://a.test/[(?=.*-.*-.*-.*-!).*]", "-" * 100),
        (r"http://a.test/[(\w+-?){1,9}].html", "a" * 40),
        (SLUG_PATTERN, ""),
    ],
)
def test_url_with_many_delimiters_exceeds_the_native_limit(pseudo_url, path):
    assert not compile_pseudo_url(pseudo_url).native_limit.allows_text(f"http://a.test/{path}")


def test_character_class_of_a_random_mask_matches_exactly_its_members():
    generator = random.Random(1)
    for mask in [ANY_CHARACTER, NON_ASCII, 1, *(generator.getrandbits(129) for _ in range(50))]:
        regex = re.compile(build_character_class(mask))
        assert sum(1 << code for code in range(129) if regex.match(chr(code))) == mask


@pytest.mark.parametrize(
    "source",
    ["^(a+)+$", "^(a|aa)*$", "^(a?){40}a{40}$", "^(?=(a*)*b)", "(?<=b(a+)+)!", "a*" * 12 + "b"],
)
def test_backtracking_pattern_is_answered_without_reaching_the_limit(source, caplog):
    assert not compile_pattern(source, source).matches_text("a" * 60 + "!")
    assert not caplog.records


def test_backtracking_pattern_gives_the_right_answer_in_rewrites_and_the_click_policy():
    rewriter = Rewriter([Rewrite(action="IGNORE", match=SLUG_PATTERN)], "RESOURCES")
    policy = ClickPolicy([SLUG_PATTERN], "http://a.test/")
    for suffix, expected_block in {".html": "IGNORE", ".pdf": None}.items():
        assert rewriter.rewrite_url(SLUG_URL + suffix)[1] == expected_block
        assert (policy.check_request("POST", SLUG_URL + suffix) is None) == bool(expected_block)


def test_pattern_that_reaches_the_step_limit_is_logged_once_with_the_url(caplog):
    pseudo_url = r"http://a.test/p/[(\w+-?)+(\w*)(\w*)\1?\2?\3?].html"
    for _ in range(2):
        assert not compile_pseudo_url(pseudo_url).matches_text(SLUG_URL)
    [message] = caplog.messages
    assert message.startswith(f"The pattern {pseudo_url} backtracks too much on {SLUG_URL},")


def test_pattern_with_too_many_counted_repetitions_is_a_validation_error():
    with pytest.raises(ValidationError, match="repetition counts that are too large"):
        TypeAdapter(PseudoUrl).validate_python(r"http://a.test/[(\w{1,999}-?){1,999}]")
