"""A run's rows as the body of a response."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from tempfile import SpooledTemporaryFile
from typing import IO

from legacy_crawler.feeds.formats import load_exporter_class
from legacy_crawler.feeds.formats.columns import ColumnPath
from legacy_crawler.feeds.rows import iterate_view_rows
from legacy_crawler.feeds.view import View
lazy from legacy_crawler.store import Run

CHUNK_BYTES = 256 * 1024


def stream_view(
    run: Run, format_name: str, view: View, column_paths: Sequence[ColumnPath] = ()
) -> Iterator[bytes]:
    """Blocks between chunks. A table over its limits raises UserError before the first chunk."""
    with (
        SpooledTemporaryFile(max_size=4 * CHUNK_BYTES) as buffer,
        closing(
            load_exporter_class(format_name)(buffer, view=view, column_paths=column_paths)
        ) as exporter,
    ):
        exporter.start_exporting()
        for row in iterate_view_rows(run, view, allow_json=exporter.accepts_json_bytes):
            exporter.export_item(row)
            if buffer.tell() >= CHUNK_BYTES:
                yield from _drain_buffer(buffer)
        exporter.finish_exporting()
        yield from _drain_buffer(buffer)


def _drain_buffer(buffer: IO[bytes]) -> Iterator[bytes]:
    buffer.seek(0)
    while chunk := buffer.read(2 * CHUNK_BYTES):
        yield chunk
    buffer.seek(0)
    buffer.truncate()
