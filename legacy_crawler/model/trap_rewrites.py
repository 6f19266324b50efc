"""Finds what varies between URLs that give the same result, and the rewrite that removes it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from legacy_crawler.model.pseudo_url import escape
from legacy_crawler.model.rewrites import Rewrite, Rewriter

SEGMENT_PATTERN = "[^/?#]+"
PATH_PARAMETER_NAME = re.compile(r";([\w.-]+)=")
# A difference in one pair of URLs may be a coincidence.
MIN_OCCURRENCES = 2

type UrlPair = tuple[str, str]
"""A URL, and the previous URL that gave the same result. Both are normalized."""


@dataclass(frozen=True)
class Variation:
    description: str
    rewrite: dict[str, Any]
    """An entry of `urlRewrites`."""


class _Candidate(NamedTuple):
    description: str
    rewrite_fields: dict[str, Any]


def find_variation(pairs: Sequence[UrlPair], hostname: str) -> Variation | None:
    """Return a variation whose rewrite gives both URLs the same form, for most of `pairs`."""
    for description, fields in _list_candidates(pairs):
        rewrite = fields if "match" in fields else fields | {"host": hostname}
        rewrite = rewrite | {"scope": "PAGES"}
        rewriter = Rewriter([Rewrite.model_validate(rewrite)], "PAGES")
        merged_count = sum(
            rewriter.rewrite_url(url) == rewriter.rewrite_url(previous) for url, previous in pairs
        )
        if merged_count > len(pairs) / 2:
            return Variation(description, rewrite)
    return None


def _list_candidates(pairs: Sequence[UrlPair]) -> Iterator[_Candidate]:
    """From the narrowest rewrite to the broadest."""
    yield from _find_query_parameters(pairs)
    yield from _find_path_parameters(pairs)
    yield from _find_repeated_segments(pairs)
    yield from _find_varying_segments(pairs)


def _find_query_parameters(pairs: Sequence[UrlPair]) -> Iterator[_Candidate]:
    names_by_url = {
        url: {name for name, _ in _parse_query(url) ^ _parse_query(previous) if name}
        for url, previous in pairs
        if urlsplit(url).path == urlsplit(previous).path
    }
    if names := _select_recurring(name for names in names_by_url.values() for name in names):
        fields: dict[str, Any] = {"action": "DROP_PARAMETERS", "parameters": names}
        addresses = {url.partition("?")[0] for url in names_by_url}
        if len(addresses) == 1:
            # Other paths may need a parameter of the same name, such as `page`.
            fields["match"] = addresses.pop().replace("[", r"[\x5B]") + "?[.*]"
        noun = "parameters" if len(names) > 1 else "parameter"
        yield _Candidate(f"the {noun} {', '.join(names)}", fields)


def _find_path_parameters(pairs: Sequence[UrlPair]) -> Iterator[_Candidate]:
    """Such as `;jsessionid=`."""
    paths = (urlsplit(url).path for url, _ in pairs)
    for name in _select_recurring(
        name for path in paths for name in PATH_PARAMETER_NAME.findall(path)
    ):
        fields = _build_replacement(f";{escape(name)}=[^/?#;]*", "")
        yield _Candidate(f"the path parameter {name}", fields)


def _find_repeated_segments(pairs: Sequence[UrlPair]) -> Iterator[_Candidate]:
    """A relative link on a page that every path serves makes the path grow without end."""
    if names := _select_recurring(
        segment
        for url, _ in pairs
        for segment, count in Counter(_split_path(url)).items()
        if segment and count > 1 and not segment.isdecimal()
    ):
        alternation = "|".join(map(escape, names))
        pattern = f"(?<!/)/({alternation})(?:/[^?#]*)?/(?:{alternation})(?=[/?#]|$)"
        description = f"how often the path repeats {', '.join(names)}"
        yield _Candidate(description, _build_replacement(pattern, "/$1"))


def _find_varying_segments(pairs: Sequence[UrlPair]) -> Iterator[_Candidate]:
    """The rewrite gives the segments one of their values, since the site may require them."""
    differences = [
        (segments, index)
        for segments, previous in (map(_split_path, pair) for pair in pairs)
        if len(segments) == len(previous)
        for index in range(len(segments))
        if segments[index] != previous[index]
    ]
    if not (indexes := _select_recurring(index for _, index in differences)):
        return
    paths = [segments for segments, index in differences if index == indexes[-1]]
    example, start, stop = paths[0], indexes[0], indexes[-1] + 1
    # The year of /2031/05 varies too, though perhaps not within these pairs.
    while start and example[start].isdecimal() and _is_constant_number(paths, start - 1):
        start -= 1
    prefix = [
        segment if all(path[index] == segment for path in paths) else None
        for index, segment in enumerate(example[:start])
    ]
    prefix_pattern = "".join(f"{escape(name) if name else SEGMENT_PATTERN}/" for name in prefix)
    pattern = f"(?<=://[^/]+/{prefix_pattern})" + "/".join([SEGMENT_PATTERN] * (stop - start))
    fields = _build_replacement(pattern, "/".join(example[start:stop]).replace("$", "$$"))
    shown_path = "/".join([*example[:start], *(f"<{name}>" for name in example[start:stop])])
    yield _Candidate(f"the marked part of the path /{shown_path}", fields)


def _is_constant_number(paths: Sequence[list[str]], index: int) -> bool:
    return paths[0][index].isdecimal() and len({path[index] for path in paths}) <= MIN_OCCURRENCES


def _build_replacement(pattern: str, replacement: str) -> dict[str, Any]:
    return {"action": "REPLACE", "pattern": pattern, "replacement": replacement}


def _select_recurring[T: (str, int)](values: Iterable[T]) -> list[T]:
    return sorted(value for value, count in Counter(values).items() if count >= MIN_OCCURRENCES)


def _parse_query(url: str) -> set[tuple[str, str]]:
    return set(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def _split_path(url: str) -> list[str]:
    return urlsplit(url).path.split("/")[1:]
