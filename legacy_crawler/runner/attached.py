"""A child process that reports to its parent, and never outlives it."""

import io
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from tempfile import TemporaryFile
from typing import IO, Self, TextIO
lazy import asyncio

from legacy_crawler.runner.process import start_child_process
from legacy_crawler.runner.protocol import (
    STOP_TIMEOUT_SECONDS,
    CrawlProcessError,
    CrawlReport,
    CrawlSpec,
)

POLL_SECONDS = 0.02
LOG_DRAIN_TIMEOUT_SECONDS = 1


class AttachedProcess:
    """Leaving the `with` block kills the child if it still runs.

    It polls, because a signal handler or a child watcher would change the caller's process.
    """

    def __init__(self, spec: CrawlSpec) -> None:
        with ExitStack() as cleanup:
            self._report_file = cleanup.enter_context(TemporaryFile())
            spec = replace(
                spec, parent_pid=os.getpid(), report_descriptor=self._report_file.fileno()
            )
            self._process = start_child_process(spec, os.environ, stderr=subprocess.PIPE)
            cleanup.callback(self._kill_process_group)
            self._log_thread = threading.Thread(
                target=_forward_log, args=[self._process.stderr, sys.stderr], daemon=True
            )
            self._log_thread.start()
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def wait_for_report(self) -> CrawlReport:
        """Block until the child exits. On an exception such as Ctrl-C, stop it and re-raise."""
        try:
            for delay_seconds in self._poll_until_exit():
                time.sleep(delay_seconds)
        except BaseException as error:
            for delay_seconds in self._stop_gracefully(error):
                time.sleep(delay_seconds)
            raise
        return self._get_final_report()

    async def wait_for_report_async(self) -> CrawlReport:
        """Wait until the child exits. On cancellation, stop it and re-raise."""
        try:
            for delay_seconds in self._poll_until_exit():
                await asyncio.sleep(delay_seconds)
        except asyncio.CancelledError as error:
            for delay_seconds in self._stop_gracefully(error):
                await asyncio.sleep(delay_seconds)
            raise
        return self._get_final_report()

    def _poll_until_exit(self, timeout_seconds: float = float("inf")) -> Iterator[float]:
        """Yield the delays between polls, until the child has exited and its log is forwarded."""
        deadline = time.monotonic() + timeout_seconds
        while self._process.poll() is None and time.monotonic() < deadline:
            yield POLL_SECONDS
        # A process that a pipeline started may hold the pipe open.
        deadline = time.monotonic() + LOG_DRAIN_TIMEOUT_SECONDS
        while self._log_thread.is_alive() and time.monotonic() < deadline:
            yield POLL_SECONDS

    def _stop_gracefully(self, cause: BaseException) -> Iterator[float]:
        self._process.terminate()
        yield from self._poll_until_exit(STOP_TIMEOUT_SECONDS)
        if run_id := self._read_report().run_id:
            cause.add_note(f"To resume the run, call crawl() again with run={run_id!r}.")

    def _kill_process_group(self) -> None:
        if self._process.poll() is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def _read_report(self) -> CrawlReport:
        # The child shares the file's offset, which `pread` leaves unchanged.
        descriptor = self._report_file.fileno()
        reports = io.BytesIO(os.pread(descriptor, os.fstat(descriptor).st_size, 0))
        report = CrawlReport()
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                report = pickle.load(reports)
        return report

    def _get_final_report(self) -> CrawlReport:
        report = self._read_report()
        report.raise_error()
        if not report.store_location:
            raise CrawlProcessError(
                f"The crawl process exited with status {self._process.returncode} "
                "before it opened a run."
            )
        return report


def _forward_log(pipe: IO[bytes], destination: TextIO) -> None:
    """Copy through Python's stream, which a notebook or `redirect_stderr` may have replaced."""
    with pipe:
        for line in pipe:
            # The child blocks if the pipe fills, so a closed destination must not end the loop.
            with suppress(OSError, ValueError):
                print(line.decode(errors="replace"), end="", file=destination, flush=True)
