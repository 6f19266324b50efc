"""The table `feeds`: which of a run's rows were written to which file."""

import hashlib
from dataclasses import dataclass

import orjson
from sqlalchemy import select

from legacy_crawler.store.run import Run
from legacy_crawler.store.schema import feeds


@dataclass(frozen=True)
class FileRange:
    """Consecutive bytes of a local file."""

    uri: str
    offset_bytes: int
    size_bytes: int
    head_digest: str
    digest: str


@dataclass(frozen=True)
class FeedSegment:
    """Consecutive rows of a feed, which one machine wrote to one destination at once."""

    destination_hash: str
    machine: str
    first_row: int
    row_count: int
    is_lossless: bool
    """Whether the rows are the unchanged records."""
    file_range: FileRange | None
    """None for a remote destination."""
    is_stored: bool
    """False from just before the file is published until just after."""

    @property
    def key(self) -> str:
        return f"{self.destination_hash} {self.first_row} {self.machine}"


def hash_destination(destination: str) -> str:
    return hashlib.sha256(destination.encode(errors="surrogateescape")).hexdigest()


def read_segments(run: Run, destination_hash: str = "") -> list[FeedSegment]:
    """Return the segments of one destination, or by default all, in the order of their rows."""
    is_match = feeds.c.uri_hash.startswith(destination_hash)
    segments = []
    for row in run.fetch_rows(select(feeds.c.state).where(feeds.c.run == run.number, is_match)):
        state = orjson.loads(row.state)
        file_range = state["file_range"] and FileRange(**state["file_range"])
        segments.append(FeedSegment(**state | {"file_range": file_range}))
    return sorted(segments, key=lambda segment: segment.first_row)


def write_segment(run: Run, segment: FeedSegment) -> None:
    row = {
        "run": run.number,
        "uri_hash": segment.key,
        "stored_at": run.database.get_time() if segment.is_stored else None,
        "state": orjson.dumps(segment),
    }
    with run.database.write() as connection:
        connection.execute(run.database.build_replace(feeds), row)


def delete_segment(run: Run, segment: FeedSegment) -> None:
    with run.database.write() as connection:
        connection.execute(feeds.delete().filter_by(run=run.number, uri_hash=segment.key))
