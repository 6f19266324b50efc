"""CSV, with formulas escaped for spreadsheets."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from legacy_crawler.feeds.formats.table import TableExporter
from legacy_crawler.feeds.rows import wrap_in_object

BYTE_ORDER_MARK = "\ufeff"
# Signed numbers and telephone numbers start like formulas, but cannot call a function.
FORMULA = re.compile(r"(?![-+0-9., ]*\Z)(?:[\t\r]|\s*[-+=@])")


class CsvExporter(TableExporter):
    media_type = "text/csv; charset=utf-8"

    def apply_options(
        self,
        include_headers_line: bool = True,
        join_multivalued: str | None = None,
        errors: str | None = None,
        **dialect: Any,
    ) -> None:
        """The parameters are those of Scrapy's `CsvItemExporter`."""
        self._list_separator = join_multivalued
        self.text_encoder.errors = errors or self.encoding_errors
        self._has_header = include_headers_line and not self.view.skip_header_row
        if self.view.delimiter != ",":  # The default must not override that of a named dialect.
            dialect.setdefault("delimiter", self.view.delimiter)
        self._writer = csv.writer(self, **dialect)

    def export_row(self, row: Any) -> None:
        if (separator := self._list_separator) is not None:
            row = {
                name: separator.join(value) if _is_string_list(value) else value
                for name, value in wrap_in_object(row).items()
            }
        super().export_row(row)

    def write_table(self, header: list[str], rows: Iterator[list[Any]]) -> None:
        if self.view.bom and self.is_utf8:
            self.write(BYTE_ORDER_MARK)
        if header and self._has_header:
            self._writer.writerow(map(self._format_cell, header))
        self._writer.writerows(map(self._format_cell, row) for row in rows)

    def _format_cell(self, value: Any) -> Any:
        if type(value) is str:
            return f"'{value}" if self.view.escape_formulas and FORMULA.match(value) else value
        if type(value) is bool:
            return "true" if value else "false"
        return value


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(element, str) for element in value)
