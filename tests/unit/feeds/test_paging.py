"""The pages of one CSV have the same columns."""

import random
from dataclasses import replace

import pytest

from legacy_crawler.feeds import View, paging, stream_view
from legacy_crawler.model.errors import UserError
from legacy_crawler.store import Status, schema
from tests.support.stored_runs import build_page_record
from tests.unit.feeds.readers import read_csv

VIEW = View(simplified=True, hide_url=True)


def read_page(run, **options):
    view = replace(VIEW, **options)
    return read_csv(b"".join(stream_view(run, "csv", view, paging.list_page_columns(run, view))))


def set_record_count(run, record_count):
    with run.database.write() as connection:
        connection.execute(schema.progress.update().values(records=record_count))


def generate_records(generator):
    values = [1, "x", None, [], [1], [1, 2], {"c": 1}, {"d": [1]}]
    return [
        build_page_record({"n": n, generator.choice("abc"): generator.choice(values)})
        for n in range(12)
    ]


def test_pages_of_finished_run_add_up_to_whole_table(make_run):
    run = make_run(generate_records(random.Random(1)))
    rows = read_page(run, limit=5)
    for offset in (5, 10):
        rows += read_page(run, offset=offset, limit=5, skip_header_row=True)
    assert rows == read_csv(b"".join(stream_view(run, "csv", VIEW)))


def test_page_of_run_with_too_many_columns_requires_fields(make_run):
    run = make_run([build_page_record({"a": 1}), build_page_record({"b": [0] * 2001})])
    with pytest.raises(UserError, match=r"columns of the whole run.*2,000 columns.*fields"):
        read_page(run, limit=1)
    assert read_page(run, limit=1, fields=("a",)) == [["a"], ["1"]]


def test_no_column_moves_while_run_grows_or_cache_is_lost(make_run):
    generator = random.Random(2)
    for _ in range(5):
        run, rows = make_run(generate_records(generator), status=Status.READY), []
        for offset in range(0, 12, 3):
            set_record_count(run, offset + 3)
            rows += read_page(run, offset=offset, limit=3, skip_header_row=True)
            if generator.random() < 0.5:
                paging._get_layout.cache_clear()
        run.set_status(Status.SUCCEEDED)
        header, *expected = read_page(run, limit=12)
        assert [row + [""] * (len(header) - len(row)) for row in rows] == expected


def test_columns_are_listed_again_after_records_were_replaced(make_run):
    run = make_run([build_page_record({"a": 1}), build_page_record({"b": 1})])
    assert read_page(run, limit=1)[0] == ["a", "b"]
    with run.database.write() as connection:
        connection.execute(schema.records.update().filter_by(position=1).values(record=b'{"c":1}'))
    assert read_page(run, limit=1)[0] == ["a", "c"]


def test_exported_page_has_columns_of_whole_run(create_feeds, write_records, output_directory):
    feeds = create_feeds({"a.csv": {}}, {"offset": "1", "hideUrl": "1", "skipHeaderRow": "1"})
    write_records(feeds, [build_page_record({"a": 1}), build_page_record({"b": 2})])
    assert read_csv((output_directory / "a.csv").read_bytes()) == [["", "2"]]
