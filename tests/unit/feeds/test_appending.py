"""A crawl appends each row once, whatever interrupts it."""

import asyncio
import hashlib
import os
import signal
import socket
from contextlib import closing
from itertools import count
from pathlib import Path

import orjson
import pytest

from legacy_crawler.feeds import write_feeds
from legacy_crawler.model.errors import UserError
from legacy_crawler.store import Store, StoreError, schema
from legacy_crawler.store import run as run_module
from legacy_crawler.store.database import Database
from tests.support.stored_runs import build_page_record

RECORDS = [build_page_record(number) for number in range(3)]
CONTENT = b"".join(orjson.dumps(record) + b"\n" for record in RECORDS)
STEPS = [(os, "fsync"), (os, "link"), (Path, "replace"), (Path, "unlink"), (Database, "write")]


def append_run(feeds, run, **options):
    return asyncio.run(write_feeds(feeds, run, partial=False, once=True, **options))


def append_until_killed(feeds, store_directory, run_id, kill_index):
    """Append in a child that gets SIGKILL before a step. Return False if it has fewer steps."""
    if pid := os.fork():
        exit_code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert exit_code in (0, -signal.SIGKILL)
        return bool(exit_code)
    step_indexes = count()

    def add_kill_point(function):
        def call_or_kill(*arguments, **keywords):
            if next(step_indexes) == kill_index:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **keywords)

        return call_or_kill

    try:
        run = Store(str(store_directory)).open_run(run_id)
        for owner, name in STEPS:
            setattr(owner, name, add_kill_point(getattr(owner, name)))
        append_run(feeds, run)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize(("previous", "has_other_run"), [(None, False), (b"{}\n", True)])
def test_kill_at_any_step_appends_once(
    create_feeds, make_run, tmp_path, output_directory, previous, has_other_run
):
    """The other run appends identical rows, which the resumed run must not take for its own."""
    feeds, path = create_feeds({"a.jsonl": {}}), output_directory / "a.jsonl"
    for kill_index in count():
        path.unlink(missing_ok=True)
        if previous:
            path.write_bytes(previous)
        with closing(make_run(RECORDS)) as run:
            pass  # A SQLite connection must not be open across a fork.
        if not append_until_killed(feeds, tmp_path / "storage", run.id, kill_index):
            break
        append_until_killed(feeds, tmp_path / "storage", run.id, kill_index % 4)
        if has_other_run:
            append_run(feeds, make_run(RECORDS))
        append_run(feeds, run)
        assert path.read_bytes() == (previous or b"") + CONTENT * (1 + has_other_run), kill_index
        assert list(output_directory.iterdir()) == [path]
    assert kill_index >= 6


@pytest.mark.parametrize("name", ["a.jsonl", "%(batch_id)d.jsonl"])
def test_run_that_grew_appends_only_new_rows(create_feeds, make_run, output_directory, name):
    feeds = create_feeds({name: {"batch_item_count": 2 if "%" in name else 0}})
    run = make_run(RECORDS)
    for record_count in (1, 3, 3):
        with run.database.write() as connection:
            connection.execute(schema.progress.update().values(records=record_count))
        append_run(feeds, run)
    assert b"".join(path.read_bytes() for path in sorted(output_directory.iterdir())) == CONTENT


def test_other_machine_appends_only_to_its_own_file(
    create_feeds, make_run, output_directory, monkeypatch
):
    feeds, run, path = create_feeds({"a.jsonl": {}}), make_run(RECORDS), Path("a.jsonl")
    append_run(feeds, run)
    monkeypatch.setattr(socket, "gethostname", lambda: "other")
    append_run(feeds, run)
    assert path.read_bytes() == CONTENT
    path.unlink()
    append_run(feeds, run)
    assert path.read_bytes() == CONTENT


@pytest.mark.parametrize("replacement", [None, b"", b"{}\n"])
def test_deleted_or_replaced_file_gets_the_rows_again(create_feeds, make_run, caplog, replacement):
    feeds, run, path = create_feeds({"a.jsonl": {}}), make_run(RECORDS), Path("a.jsonl")
    append_run(feeds, run)
    path.unlink()
    if replacement is not None:
        path.write_bytes(replacement)
    for _ in range(2):
        assert append_run(feeds, run) == ["a.jsonl (3 rows)"]
        assert path.read_bytes() == (replacement or b"") + CONTENT
    assert caplog.text.count("was deleted or changed") == 1


@pytest.mark.parametrize("mode", ["append", "create"])
def test_existing_file_is_accepted_only_for_the_run_that_wrote_it(
    create_feeds, make_run, tmp_path, mode
):
    def plan_csv(run_name):
        store = str(tmp_path / "storage")
        return create_feeds({"a.csv": {"mode": mode}}, run_name=run_name, LEGACY_STORE=store)

    run, path = make_run(RECORDS), Path("a.csv")
    append_run(plan_csv(run.id), run)
    expected = path.read_bytes()
    assert append_run(plan_csv(run.id), run) == ["a.csv (3 rows)"]
    assert path.read_bytes() == expected
    for run_name in (None, "new", make_run(RECORDS).id):
        with pytest.raises(UserError, match="it exists"):
            plan_csv(run_name)
    path.write_text("replaced\n")
    with pytest.raises(UserError, match="it exists"):
        plan_csv(run.id)


def test_marker_of_format_1_prevents_append_to_existing_file(
    create_feeds, make_run, output_directory
):
    run = make_run(RECORDS)
    digest = hashlib.sha256(bytes(output_directory.resolve() / "a.jsonl")).hexdigest()
    (run.directory / f"appended-3-{digest}").touch()
    feeds, path = create_feeds({"a.jsonl": {}}), Path("a.jsonl")
    path.write_bytes(b"{}\n")
    append_run(feeds, run)
    assert path.read_bytes() == b"{}\n"
    path.unlink()
    append_run(feeds, run)
    assert path.read_bytes() == CONTENT


def test_store_failure_in_any_operation_is_retried_without_duplicates(
    create_feeds, make_run, monkeypatch
):
    feeds = create_feeds({"a.jsonl": {}})
    monkeypatch.setattr(run_module, "BATCH_ROWS", 1)
    monkeypatch.setattr("legacy_crawler.feeds.run_access.BATCH_BYTES", 100)
    convert_errors = Database._convert_errors
    remaining_count = -1

    def fail_after_countdown(database):
        nonlocal remaining_count
        remaining_count -= 1
        if remaining_count == 0:
            raise StoreError("the connection was lost", is_transient=True)
        return convert_errors(database)

    async def run_with_retry(operation):
        try:
            return operation()
        except StoreError:
            return operation()

    monkeypatch.setattr(Database, "_convert_errors", fail_after_countdown)
    for run_count in count(1):
        run = make_run(RECORDS)
        remaining_count = run_count
        append_run(feeds, run, run_with_retry=run_with_retry)
        assert Path("a.jsonl").read_bytes() == CONTENT * run_count
        if remaining_count > 0:
            break
    assert run_count > 10


def test_incomplete_run_leaves_previous_content_of_every_local_feed(
    create_feeds, write_records, output_directory, monkeypatch
):
    paths = [output_directory / name for name in ("a.jsonl", "b.csv", "1.jsonl", "stdout")]
    for path in paths:
        path.write_text("previous\n")
    with paths[-1].open("a") as stdout:
        monkeypatch.setattr("sys.stdout", stdout)
        feeds = {
            "a.jsonl": {"mode": "append"},
            "b.csv": {"mode": "overwrite"},
            "%(batch_id)d.jsonl": {"mode": "overwrite", "batch_item_count": 2},
            "stdout:": {"format": "jsonl"},
        }
        write_records(create_feeds(feeds), RECORDS, partial=True)
    assert [path.read_text() for path in paths] == ["previous\n"] * 4
    assert (output_directory / "a.partial.jsonl").read_bytes() == CONTENT
