"""For a small site, or somebody else's: one page at a time, about every two seconds."""

from legacy_crawler.settings import *  # noqa: F403

LEGACY_TASK_DEFAULTS = {
    "maxParallelRequests": 1,
    "randomWaitBetweenRequests": 2000,
    "maxPageRetryCount": 1,
    "loadImages": False,
}
