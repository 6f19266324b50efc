"""Compares wildcard patterns with a recursive reference matcher."""

import random
import re
from functools import cache

from legacy_crawler.model.rules import Level, wildcard_to_regex

ALPHABET = "aab1.?(\\[$|*"


@cache
def match_wildcards(pattern: str, text: str) -> bool:
    if pattern.startswith("*"):
        return any(match_wildcards(pattern[1:], text[start:]) for start in range(len(text) + 1))
    return pattern[:1] == text[:1] and (not pattern or match_wildcards(pattern[1:], text[1:]))


def test_random_patterns_agree_with_reference_matcher():
    rng = random.Random(5)

    def generate_text(max_length: int) -> str:
        return "".join(rng.choices(ALPHABET, k=rng.randint(0, max_length)))

    outcomes = set()
    for _ in range(3000):
        pattern = "*".join(generate_text(2) for _ in range(rng.randint(1, 4)))
        text = rng.choice(
            [
                generate_text(8),
                generate_text(1) + re.sub(r"\*", lambda _: generate_text(3), pattern),
            ]
        )
        for whole, anchored_pattern in ((True, pattern), (False, f"*{pattern}*")):
            is_match = bool(re.search(wildcard_to_regex(pattern, whole=whole), text))
            assert is_match == match_wildcards(anchored_pattern, text), (pattern, text, whole)
            outcomes.add((whole, is_match))
    assert len(outcomes) == 4


def test_many_wildcards_do_not_cause_catastrophic_backtracking():
    assert not re.search(wildcard_to_regex("*a" * 30 + "*b", whole=True), "a" * 5000)


def test_string_is_split_at_semicolons_and_list_items_are_not():
    level = Level.model_validate({"followText": " Next  page;;More; ", "skipText": ["a;b"]})

    assert (level.follow_text, level.skip_text) == (["Next page", "More"], ["a;b"])
