import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from tests.unit.feeds.readers import export_rows, read_csv, read_html, read_xlsx

bounded_examples = settings(max_examples=60, derandomize=True, database=None, deadline=None)

texts = st.text(max_size=8) | st.text("=+-@<>&\"',;/ \t\r\n\0\x1f\ufffe1aя", max_size=8)
scalars = st.none() | st.booleans() | st.integers(-(2**53), 2**53) | texts
values = st.recursive(
    scalars | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
tables = st.lists(st.dictionaries(texts, values, min_size=1, max_size=4), min_size=1, max_size=4)


def list_leaves(value):
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [leaf for element in inner for leaf in list_leaves(element)]
    return [] if value in (None, "") else [value]


def replace_control_characters(text):
    text = re.sub("[\0-\x08\x0b\x0c\x0e-\x1f]", lambda match: chr(0x2400 + ord(match[0])), text)
    return re.sub("[\ufffe\uffff]", "\ufffd", text)


def assert_cells_match_row(cells, row, format_text=str):
    """The cells that are not blank are the row's values, in any order."""
    remaining = [cell for cell in cells if cell]
    for leaf in sorted(list_leaves(row), key=lambda leaf: not isinstance(leaf, str)):
        expected = format_text(leaf) if isinstance(leaf, str) else None
        remaining.remove(expected or next(cell for cell in remaining if json.loads(cell) == leaf))
    assert remaining == []


@bounded_examples
@given(tables)
def test_json_round_trips(rows):
    assert json.loads(export_rows("json", rows)) == rows
    assert json.loads(export_rows("json", rows, indent=2)) == rows


@bounded_examples
@given(tables)
def test_csv_is_rectangular_and_lossless(rows):
    header, *lines = read_csv(export_rows("csv", rows, {"escapeFormulas": 0}))
    assert len(set(header)) == len(header)
    for line, row in zip(lines, rows, strict=True):
        assert len(line) == len(header)
        assert_cells_match_row(line, row)


@bounded_examples
@given(texts)
def test_csv_cell_never_starts_a_formula(text):
    [cell] = read_csv(export_rows("csv", [{"a": text}]))[1]
    assert cell in (text, f"'{text}")
    assert not cell.lstrip().startswith(tuple("=+-@")) or set(cell) <= set("+-0123456789., ")


@bounded_examples
@given(tables)
def test_html_is_lossless(rows):
    for line, row in zip(read_html(export_rows("html", rows))[1:], rows, strict=True):
        assert_cells_match_row(line, row, replace_control_characters)


@bounded_examples
@given(tables)
def test_xml_and_rss_are_well_formed_and_xml_is_lossless(rows):
    for item, row in zip(etree.fromstring(export_rows("xml", rows)), rows, strict=True):
        assert_cells_match_row(item.itertext(), row, replace_control_characters)
    assert len(etree.fromstring(export_rows("rss", rows)).findall("channel/item")) == len(rows)


@settings(bounded_examples, max_examples=20)
@given(st.lists(texts.filter(bool), min_size=1, max_size=5))
def test_xlsx_text_round_trips(cells):
    assert read_xlsx(export_rows("xlsx", [{"a": cells}]))[1] == cells
