"""Views and formats of a run's records, for feeds, `export` and the API."""

from legacy_crawler.feeds.feed import Feed
from legacy_crawler.feeds.formats import EXPORTERS, get_media_type
from legacy_crawler.feeds.planning import plan_feeds
from legacy_crawler.feeds.recovery import build_export_command
from legacy_crawler.feeds.rows import iterate_view_rows
from legacy_crawler.feeds.streaming import stream_view
from legacy_crawler.feeds.view import VIEW_OPTIONS, View
from legacy_crawler.feeds.writing import write_feeds

__all__ = [
    "EXPORTERS",
    "VIEW_OPTIONS",
    "Feed",
    "View",
    "build_export_command",
    "get_media_type",
    "iterate_view_rows",
    "plan_feeds",
    "stream_view",
    "write_feeds",
]
