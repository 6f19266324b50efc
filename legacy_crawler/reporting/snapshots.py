"""Writes snapshots as HTML and PNG files."""

import re
from pathlib import Path

from legacy_crawler.model.outcome import Snapshot


def save_snapshot(snapshot: Snapshot, number: int, directory: Path) -> list[Path]:
    """The page controls `snapshot.name`, so the file name takes only its word characters."""
    words = re.findall(r"\w+", snapshot.name[:50])
    stem = "-".join(["snapshot", f"{number:03}", snapshot.request_id, *words])
    contents = {"html": snapshot.html.encode(errors="replace"), "png": snapshot.screenshot}
    files = {
        directory / f"{stem}.{extension}": data for extension, data in contents.items() if data
    }
    for path, data in files.items():
        path.write_bytes(data)
    return list(files)
