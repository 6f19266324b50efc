"""An Excel workbook of one sheet."""

import shutil
from collections.abc import Iterator
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from xlsxwriter import Workbook

from legacy_crawler.feeds.formats.table import TableExporter
from legacy_crawler.model.errors import UserError

MAX_ROWS = 1_048_575
"""Below the header."""
MAX_CELL_LENGTH = 32_767
MAX_EXACT_INTEGER = 10**15 - 1
MIN_MAGNITUDE, MAX_MAGNITUDE = 2.2251e-308, 9.99999999999999e307
"""Excel's range of numbers, which is narrower than that of a double."""


class XlsxExporter(TableExporter):
    media_type = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

    def export_row(self, row: Any) -> None:
        if self.table.row_count == MAX_ROWS:
            raise UserError(
                f"Excel holds at most {MAX_ROWS:,} rows. Split the export with offset and limit "
                "or with batch_item_count, or use csv."
            )
        super().export_row(row)

    def write_table(self, header: list[str], rows: Iterator[list[Any]]) -> None:
        # A ZIP file is written with seeks, which the feed's file may not support.
        with (
            TemporaryDirectory(dir=self.tempdir) as temporary_directory,
            TemporaryFile(dir=temporary_directory) as archive,
        ):
            options = {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
            with Workbook(archive, options) as workbook:
                sheet = workbook.add_worksheet("Results")
                sheet.freeze_panes(1, 0)
                sheet.set_row(0, None, workbook.add_format({"bold": True}))
                _write_row(sheet, 0, header, header)
                for row_index, row in enumerate(rows, 1):
                    _write_row(sheet, row_index, row, header)
            archive.seek(0)
            shutil.copyfileobj(archive, self.file)


def _write_row(sheet: Any, row: int, values: list[Any], header: list[str]) -> None:
    for column, value in enumerate(values):
        if isinstance(value, str):
            # Excel counts UTF-16 code units, so an emoji has length 2.
            if (length := len(value.encode("utf-16-le")) // 2) > MAX_CELL_LENGTH:
                raise UserError(
                    f"Row {row} has {length:,} characters in {header[column][:100]!r}, and an "
                    f"Excel cell holds {MAX_CELL_LENGTH:,}. Drop the field with omit, or use csv."
                )
            _write_text(sheet, row, column, value)
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif value and not _is_excel_number(value):
            sheet.write_string(row, column, str(value))
        elif value is not None:
            sheet.write_number(row, column, value)


def _is_excel_number(number: float) -> bool:
    maximum = MAX_EXACT_INTEGER if isinstance(number, int) else MAX_MAGNITUDE
    return MIN_MAGNITUDE <= abs(number) <= maximum


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup. Rich-string fragments are escaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)
