"""Measures peak memory in HTML mode, and exits with status 1 if a limit is exceeded.

python -m benchmarks.memory [flat] [large]

flat   Python's peak must not grow from 150 to 1,500 pages of 1 MB
large  the whole process tree must stay under 2 GB with 100 pages of 20 MB

Memory is the proportional set size, so this needs Linux.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.sites import Site, serve_in_subprocess

MEGABYTE = 2**20
SAMPLE_INTERVAL_SECONDS = 0.25
MAX_GROWTH_RATIO = 1.25
MAX_TREE_MB = 2000


@dataclass
class PeakMemory:
    python_mb: float = 0
    tree_mb: float = 0

    def record_sample(self, crawler: psutil.Popen) -> None:
        with suppress(psutil.Error):
            python_mb = measure_process_mb(crawler)
            children_mb = sum(map(measure_process_mb, crawler.children(recursive=True)))
            self.python_mb = max(self.python_mb, python_mb)
            self.tree_mb = max(self.tree_mb, python_mb + children_mb)


def measure_process_mb(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return process.memory_full_info().pss / MEGABYTE
    return 0


def measure_crawl(page_count: int, page_mb: int) -> PeakMemory:
    """Exit unless every page has its expected result."""
    site, peak = Site("static", page_count, 1, page_mb * MEGABYTE), PeakMemory()
    with serve_in_subprocess(site) as origin, tempfile.TemporaryDirectory() as directory:
        task, output, log = (Path(directory, name) for name in ("task.json", "out.jsonl", "log"))
        task.write_text(json.dumps(site.build_task(origin) | {"rendering": "HTML"}))
        command = [sys.executable, "-m", "scrapy", "crawl", "legacy", "-a", f"input={task}"]
        command += ["-O", str(output), "-s", f"LEGACY_STORE={directory}/store"]
        started_at = time.monotonic()
        with (
            log.open("w") as log_file,
            psutil.Popen(command, stdout=log_file, stderr=subprocess.STDOUT) as crawler,
        ):
            while crawler.poll() is None:
                peak.record_sample(crawler)
                time.sleep(SAMPLE_INTERVAL_SECONDS)
        elapsed_seconds = time.monotonic() - started_at
        records = [] if crawler.returncode else map(json.loads, output.read_text().splitlines())
        results = {r["url"].removeprefix(origin): r.get("pageFunctionResult") for r in records}
        if results != site.build_expected_results():
            sys.exit(f"{log.read_text()[-2000:]}\nThe crawl has wrong or missing results")
    print(
        f"{page_count:5} pages of {page_mb:2} MB: Python {peak.python_mb:5.0f} MB, "
        f"process tree {peak.tree_mb:5.0f} MB, {elapsed_seconds:4.0f} s",
        flush=True,
    )
    return peak


def check_flat_memory() -> bool:
    short_crawl, long_crawl = measure_crawl(150, 1), measure_crawl(1500, 1)
    return long_crawl.python_mb <= MAX_GROWTH_RATIO * short_crawl.python_mb


def check_large_pages() -> bool:
    return measure_crawl(100, 20).tree_mb < MAX_TREE_MB


CHECKS = {"flat": check_flat_memory, "large": check_large_pages}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checks", nargs="*", choices=CHECKS)
    if failed := [name for name in parser.parse_args().checks or CHECKS if not CHECKS[name]()]:
        sys.exit(f"Over the limit: {', '.join(failed)}")


if __name__ == "__main__":
    main()
