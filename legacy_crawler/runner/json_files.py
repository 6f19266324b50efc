"""Small JSON files in a run's directory."""

from pathlib import Path
from typing import Any

import orjson


def read_json_file(path: Path, default: object) -> Any:
    try:
        return orjson.loads(path.read_bytes())
    except FileNotFoundError:
        return default


def write_json_file(path: Path, value: object) -> None:
    """Replace the file atomically, so that a reader never sees a partial write."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary_path = path.with_suffix(".tmp")
    temporary_path.write_bytes(orjson.dumps(value))
    temporary_path.replace(path)
