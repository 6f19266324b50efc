"""A time series of a run's crawled page count, stored in the run's directory for its chart."""

import threading
import time

from legacy_crawler.runner.json_files import read_json_file, write_json_file
from legacy_crawler.store import Run, RunInfo, Status

MAX_SAMPLES = 240
_file_lock = threading.Lock()

type ProgressSample = tuple[float, int]
"""A Unix time, and the number of pages crawled by then."""


def record_progress_sample(run: Run, info: RunInfo) -> list[ProgressSample]:
    """Append a sample if one is due, and return all. The interval grows with the run's duration."""
    path = run.directory / "pace.json"
    with _file_lock:
        samples: list[ProgressSample] = read_json_file(path, [])
        if info.status is not Status.RUNNING:
            return _append_final_sample(samples, info)
        now = time.time()
        if samples and now - samples[-1][0] < max(1, (now - samples[0][0]) / MAX_SAMPLES):
            return samples
        samples = [*(samples if len(samples) < MAX_SAMPLES else samples[::2]), (now, info.crawled)]
        write_json_file(path, samples)
        return samples


def _append_final_sample(samples: list[ProgressSample], info: RunInfo) -> list[ProgressSample]:
    if not (samples and (finished_at := info.finished_at) and finished_at > samples[0][0]):
        return samples
    # An interval of less than a second would show as a spike in throughput.
    inner_samples = [sample for sample in samples[1:] if sample[0] < finished_at - 1]
    return [samples[0], *inner_samples, (finished_at, info.crawled)]
