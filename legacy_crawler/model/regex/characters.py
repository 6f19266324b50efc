"""Tests the source of a `Character` node, with the native engine."""

import re
from functools import cache, lru_cache

import regress

NON_ASCII = 1 << 128
END_OF_TEXT = 1 << 129
ANY_CHARACTER = END_OF_TEXT - 1

compile_native_regex = cache(regress.Regex)


@lru_cache(maxsize=10_000)
def matches_character(source: str, character: str) -> bool:
    return compile_native_regex(source).find(character) is not None


@cache
def build_character_mask(source: str) -> int:
    """Return a bit for each ASCII character that `source` matches, and `NON_ASCII` if it may."""
    mask = sum(1 << code for code in range(128) if matches_character(source, chr(code)))
    has_code_escape = any(f"\\{prefix}" in source for prefix in "ux23")
    # Each class escape that has non-ASCII members matches one of these two.
    has_non_ascii_class = any(matches_character(source, character) for character in "é\xa0")
    return mask | NON_ASCII * (has_code_escape or has_non_ascii_class or not source.isascii())


def build_character_class(mask: int) -> str:
    """Return an expression for the characters of `mask`, valid in both Python and JavaScript."""
    if mask & NON_ASCII:
        return f"[^{_escape_ascii_members(~mask)}]" if ~mask % NON_ASCII else r"[\s\S]"
    return f"[{_escape_ascii_members(mask)}]"


def _escape_ascii_members(mask: int) -> str:
    ranges = re.finditer("1+", f"{mask % NON_ASCII:b}"[::-1])
    return "".join(rf"\x{bits.start():02x}-\x{bits.end() - 1:02x}" for bits in ranges)
