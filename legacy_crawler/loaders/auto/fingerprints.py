"""A page's fingerprint: its status, its scripts, and the empty parts of its result."""

import re
from collections.abc import Hashable, Iterator
from contextlib import suppress

from legacy_crawler.injected.events import Result, parse_value
from legacy_crawler.net.messages import HttpResponse

SCRIPT_TAG = re.compile(rb"<script\b([^>]{0,2000})>([^<]{0,40})", re.IGNORECASE)
SCRIPT_SOURCE = re.compile(rb"\bsrc\s*=\s*['\"]?([^'\"\s?#]*)", re.IGNORECASE)
# Numbers and string literals differ from page to page in the same script.
VARIABLE_PARTS = re.compile(rb"\d+|['\"].*", re.DOTALL)
MAX_PATH_LENGTH = 3

type Fingerprint = set[Hashable]


def build_fingerprint(response: HttpResponse, result: Result) -> Fingerprint:
    fingerprint = {*_find_scripts(response.body), ("status", response.status)}
    with suppress(ValueError):  # The visit reports a result that is nested too deeply.
        fingerprint.update(_find_empty_paths(parse_value(result.text), ()))
    return fingerprint


def _find_scripts(html: bytes) -> Iterator[Hashable]:
    """Yield the URL of each external script, and the start of each inline one."""
    for attributes, start in SCRIPT_TAG.findall(html):
        source = SCRIPT_SOURCE.search(attributes)
        yield "script", VARIABLE_PARTS.sub(b"", source[1] if source else start.strip())


def _find_empty_paths(value: object, path: tuple[str, ...]) -> Iterator[Hashable]:
    """An empty value may be one that the page's scripts would have filled in."""
    if value in (None, "", 0, [], {}):
        yield "empty", path
    elif isinstance(value, dict) and len(path) < MAX_PATH_LENGTH:
        for key, item in value.items():
            yield from _find_empty_paths(item, (*path, key))
    elif isinstance(value, list) and len(path) < MAX_PATH_LENGTH:
        yield from _find_empty_paths(value[0], (*path, "[]"))
