"""Error statuses in simplified rows, column names, XLSX's number range and XML's special keys."""

import sys
from itertools import permutations
from xml.etree import ElementTree

import pytest

from legacy_crawler.feeds import View, stream_view
from legacy_crawler.feeds.rows import apply_view
from tests.support.stored_runs import build_page_record
from tests.unit.feeds.readers import export_rows, read_csv, read_xlsx

STATUS_RECORDS = [
    build_page_record([{"a": "x"}, "y"], responseStatus=404),
    build_page_record({"b": "z"}, responseStatus=399),
    build_page_record(None, responseStatus=503, errorInfo="failed"),
    build_page_record([], responseStatus=None, errorInfo="refused"),
]


def test_simplified_rows_have_status_only_from_400():
    assert list(apply_view(View(simplified=True, hide_url=True), STATUS_RECORDS)) == [
        {"a": "x", "responseStatus": 404},
        {"pageFunctionResult": "y", "responseStatus": 404},
        {"b": "z"},
        {"responseStatus": 503, "errorInfo": "failed"},
        {"errorInfo": "refused"},
    ]


def test_resource_rows_of_error_page_have_its_status():
    record = build_page_record(None, responseStatus=404, resources=[{"status": 200}])
    view = View(simplified=True, hide_url=True, unwind=("resources",))
    assert list(apply_view(view, [record])) == [{"status": 200, "responseStatus": 404}]


def test_error_status_appears_in_every_format(make_run):
    run, view = make_run(STATUS_RECORDS), View(simplified=True)
    for format_name in ("json", "jsonl", "html", "xml", "rss"):
        assert b"404" in b"".join(stream_view(run, format_name, view)), format_name
    for format_name, read_table in (("csv", read_csv), ("xlsx", read_xlsx)):
        header, first_row, *_ = read_table(b"".join(stream_view(run, format_name, view)))
        assert (header[-2:], str(first_row[-2])) == (["responseStatus", "errorInfo"], "404")


def test_colliding_column_names_do_not_depend_on_row_order():
    rows = [{"a/b": "key"}, {"a": {"b": "nested"}}, {"a/b (2)": "suffixed"}]
    for ordered_rows in permutations(rows):
        header, *cells = read_csv(export_rows("csv", ordered_rows))
        columns = dict(zip(header, map("".join, zip(*cells, strict=True)), strict=True))
        assert columns == {"a/b": "key", "a/b (2)": "suffixed", "a/b (3)": "nested"}


def test_numbers_outside_range_of_excel_are_text():
    outside, inside = [sys.float_info.max, -sys.float_info.max, 5e-324], [0, -1.5, 9e307, 1e-307]
    _, row = read_xlsx(export_rows("xlsx", [{"n": outside + inside}]))
    assert row == [*map(str, outside), *inside]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ({"@": {"id": 1}, "b": "x"}, '<a id="1"><b>x</b></a>'),
        ([{"@": {"id": '"<'}, "#": "x<"}, {"#": 2}], '<a id="&quot;&lt;">x&lt;</a><a>2</a>'),
        ({"#": "x", "b": "y"}, '<a><field name="#">x</field><b>y</b></a>'),
        ({"@": "x"}, '<a><field name="@">x</field></a>'),
        (
            {"@": {"id": True, "b c": 1, "d": [2], "xmlns": "e"}},
            (
                '<a id="true"><field name="@"><field name="b c">1</field><d>2</d>'
                "<xmlns>e</xmlns></field></a>"
            ),
        ),
        (
            {"b c": {"@": {"name": "x"}}},
            '<a><field name="b c"><field name="@"><name>x</name></field></field></a>',
        ),
    ],
)
@pytest.mark.parametrize("format_name", ["xml", "rss"])
def test_at_key_gives_attributes_and_hash_key_gives_text(format_name, value, expected):
    document = export_rows(format_name, [{"a": value}])
    assert f"<item>{expected}" in document.decode()
    assert ElementTree.fromstring(document).find(".//item/a") is not None


def test_rss_description_with_attributes_is_escaped_twice():
    document = export_rows("rss", [{"description": {"@": {"lang": "cs"}, "#": "<b>"}}])
    assert b'<description lang="cs">&amp;lt;b&amp;gt;</description>' in document
