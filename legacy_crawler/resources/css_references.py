"""Finds the URLs that a stylesheet refers to."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

lazy import tinycss2

# Tokenizing is slow, and most inline styles refer to nothing.
MAY_HAVE_URL = re.compile(r"url\(|@import", re.IGNORECASE)
RESOURCE_TYPE_BY_AT_RULE = {"import": "Stylesheet", "font-face": "Font", "namespace": None}


def find_css_urls(css: str) -> list[tuple[str, str]]:
    """Return each URL as written, with its resource type."""
    return _parse_css_urls(css) if MAY_HAVE_URL.search(css) else []


@lru_cache(maxsize=32)
def _parse_css_urls(css: str) -> list[tuple[str, str]]:
    urls = []
    # An explicit stack, since blocks may be nested deeper than the recursion limit.
    stack = [_iterate_typed_tokens(tinycss2.parse_component_value_list(css), "Image")]
    while stack:
        token, resource_type = next(stack[-1], (None, ""))
        if token is None:
            stack.pop()
        elif url := _get_token_url(token, is_import=resource_type == "Stylesheet"):
            urls.append((url, resource_type))
        elif resource_type != "Stylesheet":
            children = getattr(token, "content", None) or getattr(token, "arguments", ())
            stack.append(_iterate_typed_tokens(children, resource_type))
    return urls


def _iterate_typed_tokens(tokens: Any, default_type: str) -> Iterator[tuple[Any, str]]:
    """Yield the tokens that may hold a URL, each with the resource type of its at-rule."""
    resource_type: str | None = default_type
    for token in tokens:
        if token.type == "at-keyword":
            resource_type = RESOURCE_TYPE_BY_AT_RULE.get(token.lower_value, default_type)
        elif resource_type and token.type in ("url", "string", "function", "{} block"):
            yield token, resource_type
        if token.type == "{} block" or token == ";":
            resource_type = default_type


def _get_token_url(token: Any, *, is_import: bool) -> str | None:
    if token.type == "url" or (is_import and token.type == "string"):
        return str(token.value)
    if token.type == "function" and token.lower_name == "url":
        return next((str(part.value) for part in token.arguments if part.type == "string"), None)
    return None
