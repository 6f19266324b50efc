"""The project's settings. Everything that the crawler needs comes from its add-on."""

from legacy_crawler.feeds import EXPORTERS
from legacy_crawler.tuning import raise_gc_threshold

raise_gc_threshold()  # Before the imports that follow.

BOT_NAME = "legacy-crawler"
SPIDER_MODULES = ["legacy_crawler.spiders"]
COMMANDS_MODULE = "legacy_crawler.commands"
ADDONS = {"legacy_crawler.addon.Addon": 0}

# Scrapy checks -O against these before it runs add-ons.
FEED_EXPORTERS = EXPORTERS

TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

# Garbage collection, CPU scheduling and log levels affect all spiders in the process.
LEGACY_TUNE_PROCESS = True

LOG_LEVEL = "INFO"
LOG_ROOT_FORMATTER = "legacy_crawler.logs.formatters.PlainFormatter"
LOGSTATS_INTERVAL = 10
