"""One feed: its URI, format, view and Scrapy options."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import IO, Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter, JsonItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import (
    FeedSlot,
    FeedStorageProtocol,
    ItemFilter,
    StdoutFeedStorage,
    apply_uri_params,
)
from scrapy.extensions.postprocessing import Bz2Plugin, GzipPlugin, LZMAPlugin
from scrapy.utils.misc import build_from_crawler, load_object

from legacy_crawler.feeds.formats.base import RowExporter, convert_to_json_value
from legacy_crawler.feeds.formats.columns import ColumnPath
from legacy_crawler.feeds.formats.json import JsonExporter, JsonLinesExporter
from legacy_crawler.feeds.paging import TableLayout
from legacy_crawler.feeds.rows import RecordSource, iterate_view_rows, wrap_in_object
from legacy_crawler.feeds.view import View
from legacy_crawler.model.errors import UserError

BATCH_PARAMETER = re.compile(r"(%\(batch_(?:id|time)\)[^a-z]*[a-z])")
ITEM_HOOKS = ("item_filter", "item_processor")
COMPRESSION_PLUGINS = (Bz2Plugin, GzipPlugin, LZMAPlugin)


@dataclass(frozen=True)
class Feed:
    crawler: Crawler
    template: str = field(repr=False)
    """The URI, with its credentials and its parameters, such as %(time)s."""
    options: dict[str, Any] = field(repr=False)
    """As in FEEDS, with the defaults filled in."""
    view: View
    storage_class: type[Any]
    exporter_class: type[BaseItemExporter]
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def spider(self) -> Spider:
        assert self.crawler.spider
        return self.crawler.spider

    @property
    def is_stdout(self) -> bool:
        return issubclass(self.storage_class, StdoutFeedStorage)

    @property
    def is_appendable(self) -> bool:
        if issubclass(self.exporter_class, RowExporter):
            return self.exporter_class.is_appendable
        document_exporters = (CsvItemExporter, JsonItemExporter, XmlItemExporter)
        return not issubclass(self.exporter_class, document_exporters)

    @property
    def has_only_view_rows(self) -> bool:
        """Whether no Scrapy option selects or changes the rows of the view."""
        return not self.options["fields"] and self.options.keys().isdisjoint(ITEM_HOOKS)

    @property
    def is_lossless(self) -> bool:
        """Whether the feed has every record, unchanged and in order."""
        plugins = map(load_object, self.options.get("postprocessing") or ())
        return (
            self.exporter_class in (JsonExporter, JsonLinesExporter)
            and self.has_only_view_rows
            and self.view.is_identity
            and not (self.view.is_paged or self.view.desc)
            and all(plugin in COMPRESSION_PLUGINS for plugin in plugins)
        )

    @cached_property
    def item_filter(self) -> ItemFilter:
        filter_class: type[ItemFilter] = load_object(self.options.get("item_filter") or ItemFilter)
        return filter_class(self.options)

    def build_uri(self, batch_id: int = 1) -> str:
        return self._expand_parameters(self.template, batch_id)

    def build_batch_template(self) -> str:
        """Return the URI with every parameter expanded except the batch parameters."""
        parts = BATCH_PARAMETER.split(self.template)
        parts[::2] = [self._expand_parameters(part, 1) for part in parts[::2]]
        return "".join(parts)

    def create_storage(self, uri: str, *, overwrite: bool = False) -> FeedStorageProtocol:
        options = self.options | {"appendable": self.is_appendable}
        if overwrite:
            options |= {"mode": "overwrite", "overwrite": True}
        storage: FeedStorageProtocol = build_from_crawler(
            self.storage_class, self.crawler, uri, feed_options=options
        )
        return storage

    def create_slot(self, uri: str, batch_id: int, *, overwrite: bool) -> FeedSlot:
        """Create the state of one batch, in the form that Scrapy's feed signals carry."""
        return FeedSlot(
            storage=self.create_storage(uri, overwrite=overwrite),
            uri=uri,
            format=self.options["format"],
            store_empty=self.options["store_empty"],
            batch_id=batch_id,
            uri_template=self.template,
            filter=self.item_filter,
            feed_options=self.options,
            spider=self.spider,
            exporters={self.options["format"]: self.exporter_class},
            settings=self.crawler.settings,
            crawler=self.crawler,
        )

    def create_exporter(
        self, file: IO[bytes], column_paths: Sequence[ColumnPath] = ()
    ) -> BaseItemExporter:
        arguments = {
            "fields_to_export": self.options["fields"],
            "encoding": self.options["encoding"],
            "indent": self.options["indent"],
            **self.options["item_export_kwargs"],
        }
        if issubclass(self.exporter_class, RowExporter):
            arguments |= {"view": self.view, "tempdir": self.crawler.settings["FEED_TEMPDIR"]}
            arguments["column_paths"] = column_paths
        return build_from_crawler(self.exporter_class, self.crawler, file, **arguments)

    def list_page_columns(self, run: RecordSource) -> list[ColumnPath]:
        """Return the columns of the whole run if the feed is one page of a CSV."""
        if self.options["format"] == "csv" and self.view.is_paged and self.has_only_view_rows:
            return TableLayout(self.view, sys.maxsize).list_columns(run)
        return []

    def iterate_items(self, run: RecordSource) -> Iterator[Any]:
        """Return the view's rows, after the feed's `item_filter` and `item_processor`."""
        is_row_exporter = issubclass(self.exporter_class, RowExporter)
        if is_row_exporter and self.options.keys().isdisjoint(ITEM_HOOKS):
            accepts_json_bytes = getattr(self.exporter_class, "accepts_json_bytes", False)
            return iterate_view_rows(run, self.view, allow_json=accepts_json_bytes)
        rows = map(wrap_in_object, iterate_view_rows(run, self.view))
        items = filter(self.item_filter.accepts, rows)
        if not self.options.get("item_processor"):
            return items
        process = load_object(self.options["item_processor"])
        processed = (result for item in items for result in process(item))
        return map(convert_to_json_value, processed) if is_row_exporter else processed

    def _expand_parameters(self, template: str, batch_id: int) -> str:
        parameters = {name: getattr(self.spider, name, None) for name in dir(self.spider)} | {
            # Feeds are validated before the run exists.
            "run_id": getattr(self.spider, "run_id", None) or "RUN",
            "time": self.created_at.isoformat(timespec="seconds").replace(":", "-"),
            "batch_time": datetime.now(UTC).isoformat().replace(":", "-"),
            "batch_id": batch_id,
        }
        if uri_params := self.options["uri_params"]:
            parameters = load_object(uri_params)(parameters, self.spider) or parameters
        try:
            return apply_uri_params(template, parameters)
        except KeyError as error:
            raise UserError(
                f"there is no URI parameter {error}; try name, time, run_id or batch_id"
            ) from None
