"""Checks a run that has reached its end, before its feeds are written."""

from legacy_crawler.model.errors import UserError
from legacy_crawler.model.run_failure import describe_missing_records
from legacy_crawler.model.task import Task
from legacy_crawler.store import Run, RunInfo, Status, Store
from legacy_crawler.store.failed_pages import count_pages

RUN_BATCH_COUNT = 10


def check_run(store: Store, run: Run, task: Task) -> None:
    """Raise `UserError` if the run has failed."""
    with run.database.read() as connection:
        message = count_pages(connection, run.number).describe_run_failure(task)
    if not message and not run.get_info().records and (previous := _find_last_success(store, run)):
        message = describe_missing_records(task, previous.records)
    if message:
        raise UserError(message)


def _find_last_success(store: Store, run: Run) -> RunInfo | None:
    if run.task_id is None:
        return None
    for offset in range(0, store.count_runs(task_id=run.task_id), RUN_BATCH_COUNT):
        for info in store.list_runs(task_id=run.task_id, offset=offset, limit=RUN_BATCH_COUNT):
            if info.status is Status.SUCCEEDED:
                return info
    return None
