"""Holds a response body until it is read: in memory if it is small, otherwise on disk."""

from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import LoadError, build_size_error
from legacy_crawler.net.content_coding import CHUNK_BYTES, decode_body

MAX_IN_MEMORY_BYTES = limits.MEGABYTE


class BodyBuffer:
    def __init__(self) -> None:
        self.byte_count = 0
        self._file = _create_file()

    def append_chunk(self, chunk: bytes) -> None:
        """Raises `LoadError` if the body exceeds `MAX_DOWNLOAD_BYTES`, or the disk is full."""
        self.byte_count += len(chunk)
        if self.byte_count > limits.MAX_DOWNLOAD_BYTES:
            raise build_size_error(limits.MAX_DOWNLOAD_BYTES)
        try:
            self._file.write(chunk)
            self._file.flush()
        except OSError as error:
            message = f"The response cannot be written to a temporary file: {error.strerror}"
            raise LoadError(message) from None

    def decompress_body(self, content_encoding: str) -> None:
        """Replace the content with its decoded form. Raises `LoadError`."""
        with self._file as encoded:
            self._file, self.byte_count = _create_file(), 0
            encoded.seek(0)
            chunks = iter(partial(encoded.read, CHUNK_BYTES), b"")
            for chunk in decode_body(chunks, content_encoding):
                self.append_chunk(chunk)

    def read_body(self) -> bytes:
        self._file.seek(0)
        return self._file.read()

    def close(self) -> None:
        with suppress(OSError):  # Closing repeats a write that has failed.
            self._file.close()


def _create_file() -> SpooledTemporaryFile[bytes]:
    """On disk it has no name, so it is deleted even if the process is killed."""
    return SpooledTemporaryFile(MAX_IN_MEMORY_BYTES)
