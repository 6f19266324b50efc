"""The view options, read from command lines, query strings and settings alike."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.parser import ParsedResult

from legacy_crawler.feeds.markup import is_xml_name
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.near_misses import find_near_miss


@dataclass(frozen=True)
class View:
    simplified: bool = False
    skip_failed_pages: bool = False
    hide_url: bool = False
    fields: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    unwind: tuple[str, ...] = ()
    flatten: tuple[str, ...] = ()
    skip_hidden: bool = False
    skip_empty: bool = False
    offset: int = 0
    limit: int | None = None
    desc: bool = False
    query: ParsedResult | None = None
    bom: bool = True
    delimiter: str = ","
    skip_header_row: bool = False
    escape_formulas: bool = True
    xml_root: str = "items"
    xml_row: str = "item"

    @classmethod
    def parse(cls, options: Mapping[str, object], **defaults: Any) -> Self:
        """`options` are named as in VIEW_OPTIONS, and `defaults` as this class's attributes."""
        values, errors = dict(defaults), []
        for name, value in options.items():
            if name not in _PARSERS:
                suggestion = find_near_miss(name, VIEW_OPTIONS) or ", ".join(VIEW_OPTIONS)
                errors.append(f"{name} is not a view option; try {suggestion}")
            elif value not in (None, ""):
                try:
                    values[re.sub("(?=[A-Z])", "_", name).lower()] = _PARSERS[name](value)
                except ValueError as error:
                    errors.append(f"{name}={value} {error}")
        if errors:
            raise UserError("; ".join(errors))
        if values.pop("clean", False):
            values |= {"skip_hidden": True, "skip_empty": True}
        return cls(**values)

    @property
    def is_identity(self) -> bool:
        """Whether each row is an unchanged record."""
        has_transformations = self.simplified or self.unwind or self.flatten or self.query
        has_filters = self.fields or self.omit or self.skip_hidden or self.skip_failed_pages
        return not (has_transformations or has_filters or self.skip_empty)

    @property
    def is_paged(self) -> bool:
        return bool(self.offset) or self.limit is not None

    @property
    def columns(self) -> list[str]:
        """The fields of every row, or an empty list if they depend on the data."""
        if self.query or set(self.fields) & {*self.unwind, *self.flatten}:
            return []
        return [name for name in self.fields if not self.is_omitted(name)]

    def is_omitted(self, name: str) -> bool:
        return name in self.omit or (self.skip_hidden and name.startswith("#"))


def parse_boolean(value: object) -> bool:
    text = str(value).lower()
    if text not in ("1", "true", "yes", "0", "false", "no"):
        raise ValueError("should be 1 or 0")
    return text in ("1", "true", "yes")


def _parse_count(value: object) -> int:
    if not str(value).isdecimal():
        raise ValueError("should be a whole number, 0 or more")
    return int(str(value))


def _parse_names(value: object) -> tuple[str, ...]:
    if isinstance(value, str):
        return tuple(name.strip() for name in value.split(",") if name.strip())
    if isinstance(value, list | tuple) and all(isinstance(name, str) for name in value):
        return tuple(value)
    raise ValueError("should be field names with commas between them")


def _parse_delimiter(value: object) -> str:
    character = "\t" if value in (r"\t", "tab") else str(value)
    if len(character) != 1 or character in '"\r\n':
        raise ValueError("should be `tab`, or one character that is not a quote or a line break")
    return character


def _parse_xml_name(value: object) -> str:
    if not is_xml_name(str(value)):
        raise ValueError("should be an XML name, such as products")
    return str(value)


def _parse_query(value: object) -> ParsedResult:
    try:
        query = jmespath.compile(str(value))
    except JMESPathError as error:
        reason = str(error).partition("\n")[0].removesuffix(", for expression:").rstrip(":")
        raise ValueError(f"is not JMESPath: {reason}") from None
    # JMESPath detects these errors only at the first row, after the crawl.
    for name, argument_count in _iterate_function_calls(query.parsed):
        if name not in Functions.FUNCTION_TABLE:
            raise ValueError(f"calls {name}(), which JMESPath does not have")
        signature = Functions.FUNCTION_TABLE[name]["signature"]
        if argument_count < len(signature) or (
            argument_count > len(signature) and not signature[-1].get("variadic")
        ):
            raise ValueError(
                f"calls {name}() with {argument_count} arguments instead of {len(signature)}"
            )
    return query


def _iterate_function_calls(node: Any) -> Iterator[tuple[str, int]]:
    """Yield the name and argument count of each call in a JMESPath syntax tree."""
    if isinstance(node, dict):
        if node["type"] == "function_expression":
            yield node["value"], len(node["children"])
        for child in node["children"]:
            yield from _iterate_function_calls(child)


_PARSERS: dict[str, Callable[[object], object]] = {
    "simplified": parse_boolean,
    "skipFailedPages": parse_boolean,
    "hideUrl": parse_boolean,
    "fields": _parse_names,
    "omit": _parse_names,
    "unwind": _parse_names,
    "flatten": _parse_names,
    "skipHidden": parse_boolean,
    "skipEmpty": parse_boolean,
    "clean": parse_boolean,
    "offset": _parse_count,
    "limit": _parse_count,
    "desc": parse_boolean,
    "query": _parse_query,
    "bom": parse_boolean,
    "delimiter": _parse_delimiter,
    "skipHeaderRow": parse_boolean,
    "escapeFormulas": parse_boolean,
    "xmlRoot": _parse_xml_name,
    "xmlRow": _parse_xml_name,
}
VIEW_OPTIONS = tuple(_PARSERS)
