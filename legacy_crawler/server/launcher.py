"""Starts queued runs in FIFO order, at most `max_runs` at once."""

import logging
import threading
import time
from contextlib import closing, suppress
from queue import SimpleQueue

from scrapy.settings import Settings
from sqlalchemy.exc import NoResultFound

from legacy_crawler.model.errors import UserError
from legacy_crawler.runner.detached import DetachedProcess
from legacy_crawler.server.progress_history import record_progress_sample
from legacy_crawler.store import Run, Status, Store, StoreError

logger = logging.getLogger(__name__)

UNFINISHED_STATUSES = (Status.READY, Status.RUNNING)
POLL_SECONDS = 0.25
STORE_RETRY_SECONDS = 1


class RunLauncher:
    """Each thread supervises one run at a time. The threads end with the server; runs continue."""

    def __init__(self, store: Store, settings: Settings, max_runs: int) -> None:
        self._store = store
        self._settings = settings
        self._max_runs = max_runs
        self._queue: SimpleQueue[str] = SimpleQueue()
        self._queued_run_ids: set[str] = set()
        self._lock = threading.Lock()

    def start_threads(self) -> None:
        """Adopt the previous server's live processes first, then its queued runs."""
        live_ids, ready_ids = list[str](), list[str]()
        for info in self._store.list_runs(desc=False):
            if info.status in UNFINISHED_STATUSES:
                with closing(self._store.open_run(info.id)) as run:
                    if DetachedProcess(run).find_process():
                        live_ids.append(run.id)
                    elif info.status is Status.READY:
                        ready_ids.append(run.id)
        for run_id in live_ids + ready_ids:
            self._enqueue_run(run_id)
        for _ in range(self._max_runs):
            threading.Thread(target=self._consume_queue, name="launcher", daemon=True).start()

    def submit_run(self, run: Run, timeout_seconds: int) -> None:
        with self._lock:
            DetachedProcess(run).reset_state(timeout_seconds)
            self._enqueue_run(run.id)

    def resume_run(self, run: Run, timeout_seconds: int | None) -> None:
        """If `timeout_seconds` is None, the run keeps its previous timeout."""
        with self._lock:
            status, process = run.get_info().status, DetachedProcess(run)
            if status is Status.SUCCEEDED:
                raise UserError("The run has succeeded, so it has nothing left to crawl.")
            if status in UNFINISHED_STATUSES:
                raise UserError(f"The run is {status}. Only a stopped run can be resumed.")
            if timeout_seconds is None:
                timeout_seconds = process.read_timeout_seconds()
            process.reset_state(timeout_seconds)
            run.set_status(Status.READY)
            self._enqueue_run(run.id)

    def abort_run(self, run: Run) -> None:
        with self._lock:
            status = run.get_info().status
            if status is Status.READY and not DetachedProcess(run).find_process():
                run.set_status(Status.ABORTED, "The run was aborted before it started.")
            elif status in UNFINISHED_STATUSES:
                run.request_stop()

    def _enqueue_run(self, run_id: str) -> None:
        if run_id not in self._queued_run_ids:
            self._queued_run_ids.add(run_id)
            self._queue.put(run_id)

    def _consume_queue(self) -> None:
        while run_id := self._queue.get():
            while not self._try_to_supervise_run(run_id):
                time.sleep(STORE_RETRY_SECONDS)

    def _try_to_supervise_run(self, run_id: str) -> bool:
        """Return False if the store is unavailable, since a queued run would never start."""
        try:
            self._supervise_run(run_id)
        except Exception as error:
            if isinstance(error, StoreError) and error.is_transient:
                return False
            logger.exception("Supervision of run %s failed.", run_id)
        return True

    def _supervise_run(self, run_id: str) -> None:
        with self._lock:
            self._queued_run_ids.discard(run_id)
        if not (run := self._store.find_run(run_id)):
            return
        with closing(run):
            if process := self._adopt_or_start_process(run):
                _sample_progress_until_exit(run, process)
                with self._lock:
                    process.record_exit()

    def _adopt_or_start_process(self, run: Run) -> DetachedProcess | None:
        process = DetachedProcess(run)
        with self._lock:
            if process.find_process():
                return process
            if run.get_info().status is not Status.READY:
                return None
            try:
                process.start_process(self._settings)
            except OSError as error:
                run.set_status(Status.FAILED, f"The crawl process cannot be started: {error}")
                return None
        return process


def _sample_progress_until_exit(run: Run, process: DetachedProcess) -> None:
    while process.is_alive():
        time.sleep(POLL_SECONDS)
        # A live process counts against `max_runs` even if the store is down or the run is deleted.
        with suppress(StoreError, NoResultFound, OSError):
            record_progress_sample(run, run.get_info())
