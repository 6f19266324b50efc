"""For a Scrapyd node: several unattended jobs share the machine, and its disk must not fill."""

from legacy_crawler.settings import *  # noqa: F403

LEGACY_TASK_DEFAULTS = {"maxParallelRequests": 8}
# An older run is deleted only if a feed holds all of its results.
LEGACY_KEEP_EXPORTED_RUNS = 10
LOGSTATS_INTERVAL = 60
