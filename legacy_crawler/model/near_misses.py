"""Finds the known name that a misspelled one stands for."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

MIN_SIMILARITY = 0.82
WORD = re.compile(r"[A-Z]?[a-z\d]+|[A-Z]+(?![a-z])")


def find_near_miss(name: str, known_names: Iterable[str]) -> str | None:
    """Return the known name that differs from `name` by a typo or by one omitted word."""
    by_spelling = {_normalize_name(known_name): known_name for known_name in known_names}
    spelling = _normalize_name(name)
    if nearest := get_close_matches(spelling, by_spelling, n=1, cutoff=MIN_SIMILARITY):
        return by_spelling[nearest[0]]
    # In a short name, one typo already exceeds the cutoff.
    candidates = [
        known_name
        for known_spelling, known_name in by_spelling.items()
        if _has_one_typo(spelling, known_spelling) or _omits_one_word(name, known_name)
    ]
    return candidates[0] if len(candidates) == 1 else None


def _normalize_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _has_one_typo(spelling: str, known_spelling: str) -> bool:
    """Whether one letter is wrong, or two letters are swapped."""
    if len(spelling) != len(known_spelling):
        return False
    pairs = [pair for pair in zip(spelling, known_spelling, strict=True) if pair[0] != pair[1]]
    return len(pairs) == 1 or (len(pairs) == 2 and pairs[0] == pairs[1][::-1])


def _omits_one_word(name: str, known_name: str) -> bool:
    words, known_words = (
        [word.lower() for word in WORD.findall(text)] for text in (name, known_name)
    )
    return len(words) > 1 and any(
        words == known_words[:index] + known_words[index + 1 :] for index in range(len(known_words))
    )
