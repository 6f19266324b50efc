"""A bounded disk cache of responses, with one file each and least-recently-used eviction."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import orjson

from legacy_crawler.model.limits import MAX_RESOURCE_CACHE_BYTES
from legacy_crawler.net.messages import HttpResponse

# The minimum disk usage of a file.
BLOCK_BYTES = 4096


class ResponseCache:
    def __init__(self, directory: Path, max_bytes: int = MAX_RESOURCE_CACHE_BYTES) -> None:
        directory.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        directory.mkdir(mode=0o700, exist_ok=True)
        self._directory = directory
        self._max_bytes = max_bytes
        self._sizes: dict[str, int] = {}
        self._total_bytes = 0
        entries = []
        for path in directory.iterdir():
            with suppress(FileNotFoundError):
                entries.append((path.stat(), path.name))
        for status, name in sorted(entries, key=lambda entry: entry[0].st_mtime):
            self._record_access(name, status.st_size)

    def get(self, key: str) -> HttpResponse | None:
        name = _build_file_name(key)
        try:
            stored = (self._directory / name).read_bytes()
            head, _, body = stored.partition(b"\n")
            url, status, headers, length = orjson.loads(head)
        except OSError, ValueError:
            return None
        self._record_access(name, len(stored))
        # A power failure can truncate a file.
        return (
            HttpResponse(url, status, list(map(tuple, headers)), body)
            if len(body) == length
            else None
        )

    def put(self, key: str, response: HttpResponse) -> None:
        """Store `response`. A write error is ignored, and only causes another download."""
        name = _build_file_name(key)
        head = orjson.dumps([response.url, response.status, response.headers, len(response.body)])
        temporary_path = self._directory / f"{os.getpid()}.new"
        with suppress(OSError):
            size = temporary_path.write_bytes(head + b"\n" + response.body)
            temporary_path.replace(self._directory / name)
            self._record_access(name, size)
        while self._total_bytes > self._max_bytes:
            oldest = next(iter(self._sizes))
            self._total_bytes -= self._sizes.pop(oldest)
            (self._directory / oldest).unlink(missing_ok=True)

    def _record_access(self, name: str, size: int) -> None:
        self._total_bytes += max(size, BLOCK_BYTES) - self._sizes.pop(name, 0)
        self._sizes[name] = max(size, BLOCK_BYTES)


def _build_file_name(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
