"""Writes rows in a format, and reads them back with parsers that share no code with ours."""

import csv
import io
from contextlib import closing

import html5lib
import openpyxl
from openpyxl.utils.escape import unescape

from legacy_crawler.feeds import View
from legacy_crawler.feeds.formats import load_exporter_class


def export_rows(format_name, rows, view=None, **options) -> bytes:
    file = io.BytesIO()
    exporter = load_exporter_class(format_name)(file, view=View.parse(view or {}), **options)
    with closing(exporter):
        exporter.start_exporting()
        for row in rows:
            exporter.export_item(row)
        exporter.finish_exporting()
    return file.getvalue()


def read_csv(data: bytes, **dialect) -> list[list[str]]:
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), **dialect))


def read_xlsx(data: bytes) -> list[list[object]]:
    rows = list(openpyxl.load_workbook(io.BytesIO(data)).active.iter_rows())
    assert all(cell.data_type != "f" and not cell.hyperlink for row in rows for cell in row)
    return [[unescape(c.value) if c.data_type == "s" else c.value for c in row] for row in rows]


def read_html(data: bytes) -> list[list[str]]:
    document = html5lib.parse(data, namespaceHTMLElements=False)
    tags = {element.tag for element in document.find("body").iter()}
    assert tags <= {"body", "table", "thead", "tbody", "tr", "th", "td"}
    return [[cell.text or "" for cell in row] for row in document.iter("tr")]
