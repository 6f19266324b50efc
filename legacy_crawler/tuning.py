"""Settings of the Python process that suit a crawl."""

import gc
import os
import sys
from contextlib import suppress

GC_THRESHOLD = 50_000


def raise_gc_threshold() -> None:
    """Imports and crawls create few reference cycles, and collection is a tenth of start-up."""
    gc.set_threshold(GC_THRESHOLD)


def enable_batch_scheduling() -> None:
    """By default, each message between the crawler's processes preempts its sender."""
    if sys.platform == "linux":
        with suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
