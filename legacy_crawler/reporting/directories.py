"""Output directories of commands."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from legacy_crawler.model.errors import UserError


@contextmanager
def open_output_directory(directory: Path) -> Iterator[None]:
    """Create `directory` with mode 0700, as pages may be private. Map `OSError` to `UserError`."""
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise UserError(
            f"{error.filename or directory} cannot be written: {error.strerror}"
        ) from None
