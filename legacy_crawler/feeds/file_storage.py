"""A file storage that publishes a file atomically, when it is complete."""

import asyncio
import fcntl
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage

from legacy_crawler.feeds.formats import LINE_FORMATS
from legacy_crawler.model.errors import UserError

BUFFER_BYTES = 256 * 1024
DESCRIPTOR_PATH = re.compile(r"/dev/(?:stdout|stderr|fd/\d+)")


class StagingFile:
    """A file that replaces `target`. On Linux it is unnamed, so SIGKILL leaves nothing behind."""

    def __init__(self, target: Path, name: str | None = None) -> None:
        self._target = target
        self._path = target.with_name(name or f".feed-{secrets.token_hex(8)}.tmp")
        try:
            descriptor = os.open(target.parent, os.O_TMPFILE | os.O_RDWR, 0o666)
        except AttributeError, OSError:  # Not Linux, or a file system such as NFS.
            descriptor = os.open(self._path, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o666)
        self.file = os.fdopen(descriptor, "w+b", BUFFER_BYTES)

    def link_file(self, directory_fd: int) -> None:
        """Give the complete file its staging name."""
        self.file.flush()
        os.fsync(self.file)
        if not self._path.exists():
            os.link(f"/proc/self/fd/{self.file.fileno()}", self._path.name, dst_dir_fd=directory_fd)
        with suppress(FileNotFoundError):
            shutil.copymode(self._target, self._path)

    def publish_file(self, directory_fd: int) -> None:
        self._path.replace(self._target)
        with suppress(OSError):  # Some file systems cannot synchronize a directory.
            os.fsync(directory_fd)

    def close(self) -> None:
        self._path.unlink(missing_ok=True)
        with suppress(OSError):  # `link_file` has already reported a failed flush.
            self.file.close()


class AtomicFileStorage(FileFeedStorage):
    def __init__(self, uri: str, *, feed_options: dict[str, Any]) -> None:
        super().__init__(uri, feed_options=feed_options)
        self.file_path = Path(self.path)
        self.is_append_mode = self.write_mode == "ab"
        self._is_appendable: bool = feed_options["appendable"]
        is_processed = bool(feed_options.get("postprocessing"))
        self._is_line_based = feed_options["format"] in LINE_FORMATS and not is_processed
        self._staging_file: StagingFile | None = None
        self._directory_fd: int | None = None
        self._cleanup = ExitStack()
        self.staging_name: str | None = None
        self.previous_size_bytes = 0
        """Where the appended content begins."""
        self.before_publish: Callable[[int], None] = lambda _: None
        """Receives the descriptor of the complete file, once that has its staging name."""

    @property
    def is_stream(self) -> bool:
        """Whether the path is a pipe or a device, which must be written to and never replaced."""
        path = self.file_path
        return path.is_fifo() or path.is_char_device() or bool(DESCRIPTOR_PATH.fullmatch(self.path))

    def validate_destination(self, is_written_by_run: Callable[[Path], bool]) -> None:
        """Raise an error if the file could not be stored now, unless the run has stored it."""
        if self.file_path.is_dir():
            raise UserError("it is a directory")
        if self.file_path.exists() and not os.access(self.file_path, os.W_OK):
            raise UserError("the file is read-only")
        if self.is_stream:
            return
        directory = next(parent for parent in self.file_path.resolve().parents if parent.exists())
        if not directory.is_dir():
            raise UserError(f"{directory} is not a directory")
        try:
            StagingFile(directory / self.file_path.name).close()
        except OSError as error:
            raise UserError(f"no file can be created in {directory}: {error.strerror}") from None
        try:
            self._validate_mode()
        except FileExistsError, UserError:
            if not is_written_by_run(self.file_path):
                raise

    def lock_directory(self) -> int:
        """Return the directory's descriptor. It stays locked until `close`."""
        if self._directory_fd is None:
            directory = self.file_path.resolve().parent
            directory.mkdir(parents=True, exist_ok=True)
            self._directory_fd = self._cleanup.enter_context(_lock_directory(directory))
        return self._directory_fd

    async def open(self, spider: Spider) -> IO[bytes]:  # type: ignore[override]
        return await asyncio.to_thread(self._open_file)

    async def store(self, file: IO[bytes]) -> None:  # type: ignore[override]
        if self._staging_file:
            await asyncio.to_thread(self._publish_staged_file, self._staging_file)
        else:
            file.close()

    def close(self) -> None:
        """Discard the file unless it was stored, and unlock the directory."""
        self._cleanup.close()

    def _open_file(self) -> IO[bytes]:
        if self.is_stream:
            return self.file_path.open("ab")
        target = self.file_path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        if self.is_append_mode:
            self.lock_directory()
            self._validate_mode()
        self._staging_file = StagingFile(target, self.staging_name)
        file = self._cleanup.enter_context(closing(self._staging_file)).file
        if self.is_append_mode and target.exists():
            with target.open("rb") as previous:
                shutil.copyfileobj(previous, file)
            self.previous_size_bytes = file.tell()
        return file

    def _publish_staged_file(self, staging_file: StagingFile) -> None:
        directory_fd = self.lock_directory()
        self._validate_mode()
        staging_file.link_file(directory_fd)
        self.before_publish(staging_file.file.fileno())
        staging_file.publish_file(directory_fd)
        staging_file.close()

    def _validate_mode(self) -> None:
        if self.write_mode == "xb" and self.file_path.exists():
            raise FileExistsError("it exists, and the feed's mode is create")
        if (
            not self.is_append_mode
            or not self.file_path.exists()
            or not self.file_path.stat().st_size
        ):
            return
        if not self._is_appendable:
            raise UserError(
                "it exists, and this format cannot be appended to. Replace it with -O, or use jsonl"
            )
        if self._is_line_based:
            with self.file_path.open("rb") as previous:
                previous.seek(-1, os.SEEK_END)
                if previous.read() != b"\n":
                    raise UserError("its last line has no newline, so it cannot be appended to")


@contextmanager
def _lock_directory(directory: Path) -> Iterator[int]:
    """Serialize runs that append to one file, so that neither overwrites the other's rows."""
    descriptor = os.open(directory, os.O_RDONLY)
    try:
        with suppress(OSError):  # NFS cannot lock a directory.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)
