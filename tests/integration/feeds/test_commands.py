import json
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from legacy_crawler.model.errors import UserError
from legacy_crawler.store import Status, schema
from legacy_crawler.store.run import describe_current_process
from tests.support.forks import CHECKOUT, SCRAPY
from tests.support.stored_runs import build_page_record
from tests.support.waiting import wait_until
from tests.unit.feeds.readers import read_csv

RECORDS = [build_page_record({"n": 1}), build_page_record(None, errorInfo="Timed out")]


def test_export_writes_several_outputs_and_only_rows_to_stdout(make_run, scrapy, output_directory):
    make_run([build_page_record("older")])
    make_run(RECORDS)
    outputs = ["-O", "-:csv", "-o", output_directory / "a.jsonl"]
    result = scrapy("export", "last", *outputs, "-a", "skipFailedPages=1")
    assert result.status == 0
    assert read_csv(result.stdout.encode()) == [["url", "n"], ["https://shop.test/", "1"]]
    assert json.loads((output_directory / "a.jsonl").read_text()) == RECORDS[0]
    assert "incomplete" not in result.log


def test_unfinished_run_is_exported_under_given_name_with_notice(
    make_run, scrapy, output_directory
):
    make_run(RECORDS, name="shop", status=Status.ABORTED)
    configured = json.dumps({str(output_directory / "configured.json"): {}})
    settings = ["-s", f"FEEDS={configured}", "-s", f"FEED_URI={output_directory}/uri.jsonl"]
    result = scrapy("export", "shop", "-O", output_directory / "a.json", *settings)
    assert (result.status, result.stdout) == (0, "")
    assert "Run shop is ABORTED" in result.log
    assert [path.name for path in output_directory.iterdir()] == ["a.json"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent", "-O", "-:csv"], 1, "There is no run 'absent'"),
        (["last", "-O", "-:csv", "-a", "feilds=a"], 1, "try fields"),
        (["last"], 2, "Name an output"),
    ],
)
def test_export_reports_invalid_arguments_without_traceback(
    make_run, scrapy, arguments, status, message
):
    make_run(RECORDS)
    result = scrapy("export", *arguments)
    assert result.status == status
    assert message in result.log
    assert "Traceback" not in result.log


def test_export_succeeds_when_reader_closes_stdout(make_run, scrapy):
    make_run(RECORDS * 5000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    arguments = [SCRAPY, "export", "last", "-O", "-:jsonl"]
    with subprocess.Popen(arguments, cwd=CHECKOUT, env=scrapy.env, **pipes) as export:
        assert json.loads(export.stdout.readline()) == RECORDS[0]
        export.stdout.close()
        assert (export.stderr.read(), export.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_killed_export_leaves_only_the_previous_file(
    make_run, scrapy, output_directory, signal_number
):
    make_run([build_page_record(list(range(1000)))] * 1000)
    (output_directory / "a.xml").write_text("previous")
    export = scrapy.start("export", "last", "-O", output_directory / "a.xml", "-a", "simplified=1")
    wait_until(lambda: psutil.Process(export.pid).io_counters().write_chars > 2_000_000)
    export.send_signal(signal_number)
    result = export.wait()
    assert (bool(result.status), result.log) == (True, "")
    assert [path.read_text() for path in output_directory.iterdir()] == ["previous"]


def test_read_commands_create_no_store(scrapy):
    listing, export = scrapy("runs"), scrapy("export", "last", "-O", "-:csv")
    assert (listing.status, export.status) == (0, 1)
    assert "No runs yet. Start one with: scrapy crawl legacy" in listing.stdout
    assert "There is no store in" in export.log
    assert not scrapy.store.exists()


def test_runs_command_lists_and_deletes_runs(make_run, scrapy):
    finished = make_run(RECORDS * 600, name="[bold]shop")
    running = make_run([], status=Status.RUNNING)
    node = {
        "run": running.number,
        "id": "a",
        "alive_until": time.time() + 600,
        **describe_current_process(),
    }
    with running.database.write() as connection:
        connection.execute(schema.nodes.insert().values(**node, waiting_to_render=7))
    header, newer, older = scrapy("runs").stdout.splitlines()
    assert header.rstrip().endswith("To render")
    assert newer.split()[:2] + newer.split()[-1:] == [running.id, "RUNNING", "7"]
    assert older.split()[:3] == [finished.id, "[bold]shop", "SUCCEEDED"]
    assert "1,200" in older
    assert "still running" in scrapy("runs", "--delete", running.id).log
    assert scrapy("runs", "--delete", "[bold]shop").status == 0
    assert finished.id not in scrapy("runs").stdout


def test_importing_feeds_defers_slow_imports():
    code = "import sys, legacy_crawler.feeds; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], cwd=CHECKOUT, text=True)
    assert {"boto3", "xlsxwriter", "sqlalchemy"}.isdisjoint(modules.split())


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, [["n"], ["0"]]), ({"batch_item_count": 9, "fields": {"n": "N"}}, [["N"], ["0"]])],
)
def test_recovery_command_writes_the_failed_feed(
    create_feeds, write_records, output_directory, scrapy, options, expected
):
    feed = {"format": "csv", "view": {"fields": ["n"]}, "mode": "overwrite", **options}
    feeds = create_feeds(
        {f"{output_directory}/my files/%(name)s-%(batch_id)d.txt": feed}, {"limit": "1"}
    )
    (output_directory / "my files").touch()
    with pytest.raises(UserError) as error_info:
        write_records(feeds, [build_page_record({"n": 0}), build_page_record({"n": 1})])
    (output_directory / "my files").unlink()
    _, *arguments = shlex.split(str(error_info.value).splitlines()[-1])
    assert scrapy(*arguments, env={"LEGACY_STORE": "elsewhere"}).status == 0
    assert read_csv((output_directory / "my files/legacy-1.txt").read_bytes()) == expected
