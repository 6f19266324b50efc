import json
import tracemalloc

import feedparser
import pytest
from lxml import etree

from legacy_crawler.feeds import EXPORTERS, View, get_media_type, stream_view
from legacy_crawler.feeds.formats import xlsx
from legacy_crawler.model.errors import UserError
from tests.support.stored_runs import build_page_record
from tests.unit.feeds.readers import export_rows, read_csv, read_html, read_xlsx

MARKUP = '</td><script>alert("&amp;")</script>]]>'
ROWS = [
    {"text": "=1+1", "list": [-1.5], "цена": "日本語 😀"},
    {"text": MARKUP, "list": [2, {"deep": True}], "1 <odd> key": "a\0b\x1bc\r\nd"},
    {"text": None, "list": [], "late": "https://shop.test/"},
]
HEADER = ["text", "list/0", "list/1/deep", "цена", "1 <odd> key", "late"]


def test_json_and_jsonl_round_trip():
    assert json.loads(export_rows("json", ROWS)) == ROWS
    assert list(map(json.loads, export_rows("jsonl", ROWS).splitlines())) == ROWS


def test_csv_has_bom_and_a_column_per_path():
    data = export_rows("csv", ROWS)
    assert data.startswith(b"\xef\xbb\xbf")
    assert read_csv(data) == [
        HEADER,
        ["'=1+1", "-1.5", "", "日本語 😀", "", ""],
        [MARKUP, "2", "true", "", "a\0b\x1bc\r\nd", ""],
        ["", "", "", "", "", "https://shop.test/"],
    ]


def test_xlsx_keeps_value_types():
    assert read_xlsx(export_rows("xlsx", ROWS)) == [
        HEADER,
        ["=1+1", -1.5, None, "日本語 😀", None, None],
        [MARKUP, 2, True, None, "a\0b\x1bc\r\nd", None],
        [None, None, None, None, None, "https://shop.test/"],
    ]


def test_html_escapes_markup_and_control_characters():
    assert read_html(export_rows("html", ROWS)) == [
        HEADER,
        ["=1+1", "-1.5", "", "日本語 😀", "", ""],
        [MARKUP, "2", "true", "", "a␀b␛c\r\nd", ""],
        ["", "", "", "", "", "https://shop.test/"],
    ]


@pytest.mark.parametrize("indent", [0, 2])
def test_xml_keeps_nested_values_and_invalid_names(indent):
    root = etree.fromstring(
        export_rows("xml", ROWS, {"xmlRoot": "all", "xmlRow": "p"}, indent=indent)
    )
    assert [root.tag, *(row.tag for row in root)] == ["all", "p", "p", "p"]
    assert root.findtext("p/цена") == "日本語 😀"
    assert root[1].findtext("text") == MARKUP
    assert root[1].xpath("list[1]/text() | list[2]/deep/text()") == ["2", "true"]
    assert root[1].findtext("field[@name='1 <odd> key']") == "a␀b␛c\r\nd"
    assert root[2].findtext("late") == "https://shop.test/"


def test_rss_defaults_title_and_link_to_url():
    rows = [{"url": "https://shop.test/?a&b", "description": "<b>1 & 2</b>"}, *ROWS]
    feed = feedparser.parse(export_rows("rss", rows))
    assert (feed.bozo, feed.version, len(feed.entries)) == (False, "rss20", 4)
    first = feed.entries[0]
    assert first.link == first.title == "https://shop.test/?a&b"
    assert first.description == "&lt;b&gt;1 &amp; 2&lt;/b&gt;"
    assert feed.entries[3].late == "https://shop.test/"


def test_empty_export_is_valid_in_every_format():
    assert json.loads(export_rows("json", [])) == []
    assert read_csv(export_rows("csv", [], {"fields": "a,b"})) == [["a", "b"]]
    assert read_xlsx(export_rows("xlsx", [])) == []
    assert read_html(export_rows("html", [])) == [[]]
    assert len(etree.fromstring(export_rows("xml", []))) == 0
    assert not feedparser.parse(export_rows("rss", [])).bozo


@pytest.mark.parametrize("text", ["=A1", "+A1", "-A1", "@SUM(1)", "\tx", "\rx", " =A1", "-1+A1"])
def test_csv_escapes_formulas_in_cells_and_headers(text):
    assert read_csv(export_rows("csv", [{text: text}])) == [[f"'{text}"]] * 2
    assert read_csv(export_rows("csv", [{text: text}], {"escapeFormulas": 0})) == [[text]] * 2


@pytest.mark.parametrize("text", ["-5", "-12.50", "+420 123-456", "-", "a=b"])
def test_csv_does_not_escape_non_formulas(text):
    assert read_csv(export_rows("csv", [{"a": text}]))[1] == [text]


def test_csv_applies_bom_delimiter_and_header_options():
    view = {"bom": 0, "delimiter": "tab", "skipHeaderRow": 1}
    assert export_rows("csv", [{"a": 1, "b": 2}], view) == b"1\t2\r\n"


@pytest.mark.parametrize("text", ["{=A1}", "<r><t>x</t></r>", "<r>&</r>", "007", " a "])
def test_xlsx_keeps_text_unchanged(text):
    assert read_xlsx(export_rows("xlsx", [{"a": text}]))[1] == [text]


def test_xlsx_writes_large_integer_as_text():
    assert read_xlsx(export_rows("xlsx", [{"a": 2**53 - 1}]))[1] == ["9007199254740991"]


def test_xlsx_over_cell_or_row_limit_raises(monkeypatch):
    assert read_xlsx(export_rows("xlsx", [{"a": "x" * 32_767}]))[1] == ["x" * 32_767]
    with pytest.raises(UserError, match=r"Row 2 has 32,768 characters in 'a'.*omit"):
        export_rows("xlsx", [{"a": 1}, {"a": "😀" * 16_384}])
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    with pytest.raises(UserError, match=r"at most 2 rows.*offset"):
        export_rows("xlsx", [{"a": 1}] * 3)


def test_table_raises_only_above_max_columns():
    assert len(read_csv(export_rows("csv", [{"a": None}, {"a": [0] * 2000}]))[0]) == 2000
    with pytest.raises(UserError, match=r"more than 2,000 columns.*unwind"):
        export_rows("csv", [{"a": [0] * 2000}, {"a": 1}])


def test_column_names_are_unique_and_error_info_is_last():
    rows = [{"errorInfo": "x"}, {"a": {"b": 1}, "a/b": 2}, "bare"]
    assert read_csv(export_rows("csv", rows))[0] == ["a/b (2)", "a/b", "value", "errorInfo"]


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_keep_every_character(encoding):
    rows = [{"цена": "é日😀"}] * 2
    assert json.loads(export_rows("json", rows, encoding=encoding).decode(encoding)) == rows
    assert read_html(export_rows("html", rows, encoding=encoding))[1] == ["é日😀"]
    xml = export_rows("xml", rows, encoding="iso-8859-1" if encoding == "latin-1" else encoding)
    assert etree.fromstring(xml).findtext("item/field[@name='цена']") == "é日😀"


def test_csv_error_names_unencodable_character():
    with pytest.raises(UserError, match="latin-1 cannot encode '日'"):
        export_rows("csv", [{"a": "日"}], encoding="latin-1")


@pytest.mark.parametrize("format_name", sorted(set(EXPORTERS) - {"xlsx"}))
def test_streamed_output_equals_file_output(make_run, format_name):
    records = [build_page_record(f"{number} é" * 200) for number in range(700)]
    chunks = list(stream_view(make_run(records), format_name, View()))
    assert len(chunks) > 1
    assert b"".join(chunks) == export_rows(format_name, records)
    assert get_media_type(format_name).endswith("charset=utf-8")


def test_xlsx_is_streamed(make_run):
    body = b"".join(
        stream_view(make_run([build_page_record({"a": 1})]), "xlsx", View(simplified=True))
    )
    assert read_xlsx(body) == [["url", "a"], ["https://shop.test/", 1]]


@pytest.mark.parametrize("format_name", ["json", "csv"])
def test_stream_peak_memory_is_below_output_size(make_run, format_name):
    run = make_run(build_page_record("x" * 20_000) for _ in range(2000))
    tracemalloc.start()
    size = sum(map(len, stream_view(run, format_name, View())))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < size / 3
