"""XML and RSS."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

from legacy_crawler.feeds.formats.base import RowExporter, format_scalar
from legacy_crawler.feeds.markup import escape_text, is_xml_name, quote_attribute
from legacy_crawler.feeds.rows import wrap_in_object
from legacy_crawler.model.errors import UserError

ATTRIBUTES_KEY = "@"
TEXT_KEY = "#"
RSS_CHANNEL = {
    "title": "Crawling results",
    "link": "about:blank",
    "description": "The results of a run of legacy-crawler",
}


class XmlExporter(RowExporter):
    media_type = "application/xml; charset=utf-8"
    encoding_errors = "xmlcharrefreplace"

    def apply_options(self, root_element: str = "", item_element: str = "") -> None:
        self._root_name = root_element or self.view.xml_root
        self._row_name = item_element or self.view.xml_row

    def start_exporting(self) -> None:
        self._write_prologue(f"<{self._root_name}>")

    def export_row(self, row: Any) -> None:
        self.write(self._format_element(self._row_name, row, depth=1))

    def finish_exporting(self) -> None:
        self.write(f"{self.row_separator}</{self._root_name}>\n")

    def _write_prologue(self, start_tags: str) -> None:
        self.write(f'<?xml version="1.0" encoding={quote_attribute(self.charset)}?>\n{start_tags}')

    def _format_element(self, name: str, value: Any, depth: int) -> str:
        end, attributes = (name, {}) if self._is_valid_name(name) else ("field", {"name": name})
        if isinstance(value, dict):
            value = _unwrap_text(self._move_attributes(value, attributes))
        start = end
        for key, text in attributes.items():
            start += f" {key}={quote_attribute(text)}"
        indentation = self.row_separator + " " * (self.indent or 0) * depth
        if isinstance(value, dict | list):
            content = self._format_children(value, depth + 1)
            content += indentation if content and self.indent else ""
        else:
            content = escape_text(format_scalar(value))
        return f"{indentation if self.indent or depth == 1 else ''}<{start}>{content}</{end}>"

    def _is_valid_name(self, name: str) -> bool:
        # Unlike text, a name cannot use character references for what the encoding lacks.
        return is_xml_name(name) and (self.is_utf8 or name.isascii())

    def _move_attributes(self, value: dict[str, Any], attributes: dict[str, str]) -> dict[str, Any]:
        """Return `value` without the members of its `@` that can be added to `attributes`."""
        members = value.get(ATTRIBUTES_KEY)
        if not isinstance(members, dict):
            return value
        rejected = {}
        for name, member in members.items():
            is_available = self._is_valid_name(name) and name not in (*attributes, "xmlns")
            if is_available and not isinstance(member, dict | list):
                attributes[name] = format_scalar(member)
            else:
                rejected[name] = member
        remainder = value | {ATTRIBUTES_KEY: rejected}
        if not rejected:
            del remainder[ATTRIBUTES_KEY]
        return remainder

    def _format_children(self, value: dict[str, Any] | list[Any], depth: int) -> str:
        """An array repeats its field's element. One that has no name holds `item` elements."""
        if isinstance(value, list):
            return "".join(self._format_element("item", element, depth) for element in value)
        return "".join(
            self._format_element(name, element, depth)
            for name, inner in value.items()
            for element in (inner if inner and isinstance(inner, list) else [inner])
        )


def _unwrap_text(value: dict[str, Any]) -> Any:
    """Return the scalar under `#` if `value` has no other key."""
    is_text = value.keys() == {TEXT_KEY} and not isinstance(value[TEXT_KEY], dict | list)
    return value[TEXT_KEY] if is_text else value


def _convert_text(value: Any, convert: Callable[[str], str]) -> Any:
    """Return `value` as converted text, with its attributes if it has any."""
    if isinstance(value, dict) and value.keys() - {ATTRIBUTES_KEY} == {TEXT_KEY}:
        return value | {TEXT_KEY: convert(format_scalar(value[TEXT_KEY]))}
    return convert(format_scalar(value))


class RssExporter(XmlExporter):
    media_type = "application/rss+xml; charset=utf-8"

    def apply_options(self, **options: Any) -> None:  # type: ignore[override]
        if options:
            raise UserError(f"rss does not take the item_export_kwargs {', '.join(options)}")

    def start_exporting(self) -> None:
        self._write_prologue(
            '<rss version="2.0"><channel>' + self._format_children(RSS_CHANNEL, depth=1)
        )

    def export_row(self, row: Any) -> None:
        item = dict(wrap_in_object(row))
        url = item.get("url")
        item["title"] = _convert_text(item.get("title"), lambda text: text or format_scalar(url))
        if isinstance(url, str) and url.startswith(("http://", "https://")):
            item.setdefault("link", url)
        if "description" in item:
            # Feed readers parse this element as HTML, so it is escaped twice.
            item["description"] = _convert_text(
                item["description"], partial(html.escape, quote=False)
            )
        self.write(self._format_element("item", item, depth=1))

    def finish_exporting(self) -> None:
        self.write(f"{self.row_separator}</channel></rss>\n")
