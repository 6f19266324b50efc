"""Feeds of a run whose records mix Request objects with items from a spider middleware."""

import json

import feedparser
import pytest
from lxml import etree

from tests.support.stored_runs import build_page_record
from tests.unit.feeds.readers import read_csv, read_html, read_xlsx

URL = "https://shop.test/"
RECORDS = [
    {"name": "x"},
    {"name": "y", "tags": ["a"], "title": 0},
    build_page_record({"name": "z"}),
]


@pytest.fixture
def export(create_feeds, write_records, output_directory):
    def export_records(file_name, **view):
        write_records(create_feeds({file_name: {"view": view}}), RECORDS)
        return (output_directory / file_name).read_bytes()

    return export_records


@pytest.mark.parametrize(
    ("extension", "read_table"), [("csv", read_csv), ("html", read_html), ("xlsx", read_xlsx)]
)
def test_table_has_the_fields_of_items_and_results(export, extension, read_table):
    rows = read_table(export(f"a.{extension}"))
    assert [["" if cell is None else str(cell) for cell in row] for row in rows] == [
        ["name", "tags/0", "title", "url"],
        ["x", "", "", ""],
        ["y", "a", "0", ""],
        ["z", "", "", URL],
    ]


def test_json_keeps_items_unchanged(export):
    assert json.loads(export("a.json")) == RECORDS
    lines = export("a.jsonl", simplified=True).splitlines()
    assert list(map(json.loads, lines)) == [*RECORDS[:2], {"url": URL, "name": "z"}]


def test_xml_has_the_fields_of_items(export):
    root = etree.fromstring(export("a.xml", simplified=True))
    assert [list(item.itertext()) for item in root] == [["x"], ["y", "a", "0"], [URL, "z"]]


def test_rss_has_the_fields_of_items(export):
    document = export("a.rss", simplified=True)
    assert not feedparser.parse(document).bozo
    items = etree.fromstring(document).iter("item")
    assert [(item.findtext("name"), item.findtext("title")) for item in items] == [
        ("x", ""),
        ("y", "0"),
        ("z", URL),
    ]
