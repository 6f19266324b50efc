"""Downloads the lists that `requestsFromUrl` names."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from legacy_crawler.job.task_source import parse_list_entries
from legacy_crawler.model.errors import FieldError, InvalidTaskError
from legacy_crawler.model.load_errors import LoadError
from legacy_crawler.model.task import Entry, Task
from legacy_crawler.model.urls import strip_credentials
from legacy_crawler.net.messages import HttpResponse

type ListDownload = Callable[[str], Awaitable[HttpResponse]]


async def download_url_lists(task: Task, download: ListDownload) -> dict[str, Any]:
    """Return the task fields that name a list, with the list's entries in place of its URL."""
    entries_by_field: Mapping[str, list[Entry]] = {
        "startUrls": [*task.start_urls],
        "crawlPurls": [*task.crawl_purls],
    }
    return {
        field: [item for entry in entries for item in await _expand_entry(field, entry, download)]
        for field, entries in entries_by_field.items()
        if any(entry.requests_from_url for entry in entries)
    }


async def _expand_entry(field: str, entry: Entry, download: ListDownload) -> list[dict[str, Any]]:
    if not (url := entry.requests_from_url):
        return [{"key": entry.key, "value": entry.value}]
    try:
        response = await download(url)
        if response.status != 200:
            raise LoadError(f"the response has status {response.status}")
    except LoadError as error:
        message = f"the list at {strip_credentials(url).partition('?')[0]} cannot be read: {error}"
        raise InvalidTaskError([FieldError(field, message)]) from None
    return list(parse_list_entries(response.decode()[1], entry.key))
