import asyncio
import gzip
import io
import json
import os
import pickle
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import ClassVar

import pytest
from scrapy.exporters import BaseItemExporter

from legacy_crawler.feeds import EXPORTERS, build_export_command, write_feeds
from legacy_crawler.model.errors import UserError
from tests.support.stored_runs import build_page_record
from tests.unit.feeds.readers import read_csv, read_xlsx

RECORDS = [build_page_record({"n": number}) for number in range(5)]
OVERSIZED_RECORDS = [build_page_record({"n": [0] * 3000})]
OVERWRITE = {"mode": "overwrite"}
GZIP = {"postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}


def list_file_names(directory):
    return sorted(path.name for path in directory.iterdir())


def read_json_lines(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def test_each_feed_has_its_own_view(create_feeds, write_records, output_directory):
    feeds = {"new/all.jsonl": {"view": {"limit": 2}}, (output_directory / "a b.csv").as_uri(): {}}
    stored = write_records(create_feeds(feeds, {"limit": "1"}, ["extra.txt:json"]), RECORDS)
    assert stored[:2] == ["extra.txt (1 row)", "new/all.jsonl (2 rows)"]
    assert read_json_lines(output_directory / "new/all.jsonl") == RECORDS[:2]
    assert read_csv((output_directory / "a b.csv").read_bytes()) == [
        ["url", "n"],
        ["https://shop.test/", "0"],
    ]
    assert json.loads((output_directory / "extra.txt").read_text()) == RECORDS[:1]


def test_planning_creates_no_files(create_feeds, output_directory):
    assert len(create_feeds({"a/b/%(run_id)s.csv": {}})) == 1
    assert list_file_names(output_directory) == []


def test_uri_parameters_are_expanded(create_feeds, write_records, output_directory):
    options = {"uri_params": lambda parameters, spider: parameters | {"shop": "oak"}}
    write_records(create_feeds({"%(name)s %(shop)s %(run_id)s %(time)s.json": options}), RECORDS)
    assert re.fullmatch(
        r"legacy oak \w{17} \d{4}-\d\d-\d\dT[\d+-]+\.json", *list_file_names(output_directory)
    )


def test_fields_indent_and_postprocessing_options_apply(
    create_feeds, write_records, output_directory
):
    feeds = {
        "a.json": {"fields": ["type"], "indent": 2},
        "a.csv.gz": {"format": "csv", "fields": {"n": "Number", "x": "Missing"}, **GZIP},
        "a.xlsx.gz": {"format": "xlsx", "fields": ["n"], **GZIP},
    }
    write_records(create_feeds(feeds), RECORDS[:1])
    assert (output_directory / "a.json").read_text() == '[\n{\n  "type": "StartUrl"\n}\n]\n'
    decompressed = {
        name: gzip.decompress((output_directory / name).read_bytes()) for name in list(feeds)[1:]
    }
    assert read_csv(decompressed["a.csv.gz"]) == [["Number", "Missing"], ["0", ""]]
    assert read_xlsx(decompressed["a.xlsx.gz"]) == [["n"], [0]]


def test_store_empty_false_writes_no_empty_file(create_feeds, write_records, output_directory):
    write_records(create_feeds({"kept.json": {}, "skipped.json": {"store_empty": False}}), [])
    assert list_file_names(output_directory) == ["kept.json"]


def test_partial_run_keeps_previous_file_until_a_complete_run(
    create_feeds, write_records, output_directory
):
    (output_directory / "a.jsonl").write_text("previous\n")
    (output_directory / "a.jsonl").chmod(0o640)
    feeds = create_feeds({"a.jsonl": OVERWRITE, "b.csv.gz": {"format": "csv", **GZIP}})
    for _ in range(2):
        write_records(feeds, RECORDS[:2], partial=True)
    assert list_file_names(output_directory) == ["a.jsonl", "a.partial.jsonl", "b.partial.csv.gz"]
    assert (output_directory / "a.jsonl").read_text() == "previous\n"
    assert read_json_lines(output_directory / "a.partial.jsonl") == RECORDS[:2]
    write_records(feeds, RECORDS)
    assert list_file_names(output_directory) == ["a.jsonl", "b.csv.gz"]
    assert read_json_lines(output_directory / "a.jsonl") == RECORDS
    assert (output_directory / "a.jsonl").stat().st_mode & 0o777 == 0o640


def test_complete_run_removes_all_partial_batches(create_feeds, write_records, output_directory):
    feeds = create_feeds({"%(batch_id)02d.jsonl": {"batch_item_count": 2}})
    write_records(feeds, RECORDS * 2, partial=True)
    write_records(feeds, RECORDS[:4])
    assert list_file_names(output_directory) == ["01.jsonl", "02.jsonl"]
    assert read_json_lines(output_directory / "02.jsonl") == RECORDS[2:4]


def test_resumed_run_is_not_appended_again(create_feeds, make_run, output_directory):
    feeds, run = create_feeds({"a.jsonl": {}}), make_run(RECORDS)
    for _ in range(2):
        asyncio.run(write_feeds(feeds, run, partial=False, once=True))
    assert read_json_lines(output_directory / "a.jsonl") == RECORDS


def test_concurrent_appends_keep_every_row(create_feeds, make_run, output_directory):
    feeds, run = create_feeds({"a.jsonl": {}}), make_run(RECORDS)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: asyncio.run(write_feeds(feeds, run, partial=False)), range(6)))
    assert read_json_lines(output_directory / "a.jsonl") == RECORDS * 6


@pytest.mark.parametrize("extension", ["json", "csv", "xlsx", "html", "xml", "rss", "jsonl"])
def test_append_is_rejected_if_file_would_become_invalid(
    create_feeds, write_records, output_directory, extension
):
    target = output_directory / f"a.{extension}"
    feeds = create_feeds({target: {}})
    target.write_text("previous")
    with pytest.raises(UserError, match="cannot be appended to"):
        create_feeds({target: {}})
    with pytest.raises(UserError, match="cannot be appended to"):
        write_records(feeds, RECORDS)
    assert target.read_text() == "previous"


def test_symlinks_and_pipes_are_written_without_replacement(
    create_feeds, write_records, output_directory
):
    (output_directory / "link.jsonl").symlink_to("real.jsonl")
    write_records(create_feeds({"link.jsonl": OVERWRITE}), RECORDS)
    assert read_json_lines(output_directory / "real.jsonl") == RECORDS
    os.mkfifo(output_directory / "pipe.jsonl")
    with os.fdopen(
        os.open(output_directory / "pipe.jsonl", os.O_RDONLY | os.O_NONBLOCK), "rb"
    ) as pipe:
        write_records(create_feeds({"pipe.jsonl": OVERWRITE}), RECORDS, partial=True)
        assert len(pipe.readlines()) == len(RECORDS)


@pytest.mark.parametrize("supports_tmpfile", [True, False])
def test_failed_feed_keeps_previous_file_and_other_feeds(
    create_feeds, write_records, output_directory, monkeypatch, supports_tmpfile
):
    if not supports_tmpfile:
        # A kernel without O_TMPFILE sees only this bit of the flag.
        monkeypatch.setattr(os, "O_TMPFILE", os.O_DIRECTORY, raising=False)
    (output_directory / "a.csv").write_text("previous")
    with pytest.raises(UserError, match=r"(?s)Stored b\.json.*a\.csv: The table has more than"):
        write_records(create_feeds({"a.csv": OVERWRITE, "b.json": {}}), OVERSIZED_RECORDS)
    assert list_file_names(output_directory) == ["a.csv", "b.json"]
    assert (output_directory / "a.csv").read_text() == "previous"


def test_export_command_uses_the_invoked_program_name(make_run, tmp_path, monkeypatch):
    run = make_run([])
    monkeypatch.setenv("LEGACY_STORE", str(tmp_path / "storage"))
    assert build_export_command(run) == f"scrapy export {run.id} -O results.json"
    monkeypatch.setattr("sys.argv", ["/usr/bin/legacy-crawler"])
    assert build_export_command(run).startswith("legacy-crawler export")


def test_one_error_lists_every_invalid_feed(create_feeds, output_directory):
    (output_directory / "file").touch()
    (output_directory / "directory.csv").mkdir()
    invalid_feeds = {
        "a.docx": ({}, "no format 'docx'"),
        "plain": ({}, "needs a format"),
        "sftp://me:hunter2@localhost/a.csv": ({}, "no scheme 'sftp'"),
        "ftp://me:hunter2/x@localhost/b.csv": ({}, "Percent-encode"),
        "ftp://localhost/c.csv": ({"mode": "append"}, "cannot be appended to"),
        "file/a.csv": ({}, "is not a directory"),
        "directory.csv": ({}, "it is a directory"),
        "file": ({"format": "csv", "mode": "create"}, "mode is create"),
        "%(nope)s.csv": ({}, "no URI parameter 'nope'"),
        "batch.csv": ({"batch_item_count": 2}, "needs %(batch_id)d"),
        "view.csv": ({"view": {"query": "]"}}, "not JMESPath"),
        "encoding.csv": ({"encoding": "klingon"}, "unknown encoding"),
        "plugin.csv": ({"postprocessing": ["absent.Plugin"]}, "No module named 'absent'"),
        "filter.csv": ({"item_filter": "absent.Filter"}, "No module named 'absent'"),
        "classes.csv": ({"item_classes": ["scrapy.Item"]}, "item_classes cannot select"),
        "mode.csv": ({"mode": "replace"}, "Invalid feed mode: 'replace'"),
        "kwargs.csv": ({"item_export_kwargs": {"unknown": 1}}, "'unknown'"),
        "kwargs.xlsx": ({"item_export_kwargs": {"unknown": 1}}, "'unknown'"),
        "kwargs.rss": ({"item_export_kwargs": {"root_element": "a"}}, "root_element"),
    }
    with pytest.raises(UserError) as error_info:
        create_feeds(
            {uri: options for uri, (options, _) in invalid_feeds.items()} | {"good.csv": {}}
        )
    for line, (_, cause) in zip(
        str(error_info.value).splitlines()[1:], invalid_feeds.values(), strict=True
    ):
        assert cause in line
    assert "hunter2" not in str(error_info.value)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_unwritable_directory_is_rejected(create_feeds, output_directory):
    (output_directory / "locked").mkdir(mode=0o500)
    with pytest.raises(UserError, match=r"no file can be created in .*locked: Permission denied"):
        create_feeds({"locked/new/a.csv": {}})


class AsyncExporter(BaseItemExporter):
    def __init__(self, file, **options):
        super().__init__(**options)
        self.file = file

    async def export_item(self, item):
        assert threading.current_thread() is threading.main_thread()
        self.file.write(b"%d;" % item["n"])


class MemoryStorage:
    stored: ClassVar = {}

    def __init__(self, uri, *, feed_options):
        self.uri = uri

    async def open(self, spider):
        return io.BytesIO()

    async def store(self, file):
        if "broken" in self.uri:
            raise OSError(f"cannot reach {self.uri} with hunter2")
        self.stored[self.uri] = file.getvalue()


def test_custom_exporters_and_storages_are_used(create_feeds, write_records, output_directory):
    feeds = create_feeds(
        {"memory://me:hunter2@here/a.own": {}, "a.pickle": {}},
        {"simplified": "1", "hideUrl": "1"},
        FEED_EXPORTERS=EXPORTERS | {"own": AsyncExporter},
        FEED_STORAGES={"memory": MemoryStorage},
    )
    assert write_records(feeds, RECORDS)[0] == "memory://here/a.own (5 rows)"
    assert MemoryStorage.stored["memory://me:hunter2@here/a.own"] == b"0;1;2;3;4;"
    assert pickle.loads((output_directory / "a.pickle").read_bytes()) == {"n": 0}


def test_storage_error_message_omits_credentials(create_feeds, write_records):
    feeds = create_feeds(
        {"memory://me:hunter2@broken/a.csv": {}}, FEED_STORAGES={"memory": MemoryStorage}
    )
    with pytest.raises(
        UserError, match=r"(?s)cannot reach.*export \w+ -\w a\.partial\.csv"
    ) as error_info:
        write_records(feeds, RECORDS, partial=True)
    assert "hunter2" not in str(error_info.value)


def test_item_processor_replaces_and_drops_rows(create_feeds, write_records, output_directory):
    def extract_odd_prices(row):
        return [{"price": Decimal(row["n"]) / 2}] * (row["n"] % 2)

    write_records(create_feeds({"a.csv": {"item_processor": extract_odd_prices}}), RECORDS)
    assert read_csv((output_directory / "a.csv").read_bytes()) == [["price"], ["0.5"], ["1.5"]]


def test_cancelled_export_leaves_no_file(create_feeds, make_run, output_directory):
    started, released = threading.Event(), threading.Event()

    def block_until_released(row):
        started.set()
        assert released.wait(30)
        return [row]

    async def cancel_export():
        feeds = create_feeds({"a.csv": {"item_processor": block_until_released}})
        export = asyncio.create_task(write_feeds(feeds, make_run(RECORDS), partial=False))
        await asyncio.to_thread(started.wait)
        export.cancel()
        released.set()
        await export

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_export())
    assert list_file_names(output_directory) == []
