"""The cookies that a run starts with, and those that it leaves to its task's next run."""

import hashlib
import re
from typing import Any

import orjson

from legacy_crawler.model.cookies import dump_cookies
from legacy_crawler.model.task import Task
from legacy_crawler.store import Run, Store


def load_saved_cookies(store: Store, run: Run, task: Task) -> Any:
    cookies = run.get_cookies()
    if cookies is None and (task_id := _get_persistent_task_id(run, task)):
        own_cookies = dump_cookies(task.cookies)
        for stored_form in (own_cookies, [*map(_convert_to_format_1, own_cookies)]):
            if (saved := store.get_task_cookies(task_id, _hash_cookies(stored_form))) is not None:
                return saved
    return cookies


def save_task_cookies(store: Store, run: Run, task: Task) -> None:
    task_id = _get_persistent_task_id(run, task)
    if task_id and (cookies := run.get_cookies()) is not None:
        store.save_task_cookies(task_id, _hash_cookies(dump_cookies(task.cookies)), cookies)


def _get_persistent_task_id(run: Run, task: Task) -> str | None:
    return run.task_id if task.cookies_persistence == "OVER_CRAWLER_RUNS" else None


def _hash_cookies(task_cookies: list[dict[str, Any]]) -> str:
    """Saved cookies are stored with this hash, so changing the task's `cookies` discards them."""
    return hashlib.sha256(orjson.dumps(task_cookies)).hexdigest()


def _convert_to_format_1(cookie: dict[str, Any]) -> dict[str, Any]:
    """Format 1 hashed a Playwright export without partitions, and with every domain widened."""
    cookie = {name: value for name, value in cookie.items() if name != "partitionKey"}
    if re.search(r"\.[a-z]", cookie["domain"], re.IGNORECASE) and not cookie["name"].startswith(
        "__Host-"
    ):
        cookie["domain"] = "." + cookie["domain"].lstrip(".")
    return cookie
