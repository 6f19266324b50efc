"""Identifies part of a file by its content, to find out later whether the file still has it."""

import hashlib
import os
from pathlib import Path

lazy from legacy_crawler.store.feed_segments import FileRange

CHUNK_BYTES = 1024 * 1024
HEAD_BYTES = 4096
"""A file that was replaced differs this early, so the rest need not be read."""


def describe_file_range(path: Path, descriptor: int, offset_bytes: int) -> FileRange:
    """Describe the file `descriptor`, which will have the name `path`, from `offset_bytes` on."""
    size_bytes = os.fstat(descriptor).st_size - offset_bytes
    head_digest = _hash_range(descriptor, offset_bytes, min(size_bytes, HEAD_BYTES))
    digest = _hash_range(descriptor, offset_bytes, size_bytes)
    return FileRange(path.as_uri(), offset_bytes, size_bytes, head_digest, digest)


def is_range_intact(file_range: FileRange) -> bool:
    path, size_bytes = Path.from_uri(file_range.uri), file_range.size_bytes
    checks = (min(size_bytes, HEAD_BYTES), file_range.head_digest), (size_bytes, file_range.digest)
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return all(
                _hash_range(file.fileno(), file_range.offset_bytes, size) == expected
                for size, expected in checks
            )
    except OSError:
        return False


def _hash_range(descriptor: int, offset_bytes: int, size_bytes: int) -> str:
    digest, end = hashlib.sha256(), offset_bytes + size_bytes
    for start in range(offset_bytes, end, CHUNK_BYTES):
        digest.update(os.pread(descriptor, min(CHUNK_BYTES, end - start), start))
    return digest.hexdigest()
