"""The signals, stats, settings and feed options that Scrapy's `FeedExporter` defines."""

import asyncio
import io
import json
from pathlib import Path

import pytest
from scrapy import Field, Item, Spider, signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage, ItemFilter

from legacy_crawler.feeds import write_feeds
from legacy_crawler.model.errors import UserError

RECORDS = [{"n": number, "tags": ["a", "é"]} for number in range(3)]


class SignalRecorder:
    """Each handler yields to the event loop first, so an unawaited one records out of order."""

    def __init__(self, crawler):
        self.events = []
        self.closed_slots = []
        crawler.signals.connect(self.record_slots, signals.feed_slots_initialized)
        crawler.signals.connect(self.record_closed_slot, signals.feed_slot_closed)
        crawler.signals.connect(self.record_closed_exporter, signals.feed_exporter_closed)

    async def record_slots(self, slots):
        await asyncio.sleep(0.02)
        self.events.append([slot.uri for slot in slots])

    async def record_closed_slot(self, slot):
        await asyncio.sleep(0.01)
        self.closed_slots.append(slot)
        exists = await asyncio.to_thread(Path(slot.storage.path).exists)
        self.events.append((slot.uri, slot.batch_id, slot.itemcount, exists))

    async def record_closed_exporter(self):
        await asyncio.sleep(0)
        self.events.append("exporter closed")


class OddNumberFilter(ItemFilter):
    def accepts(self, item):
        return item["n"] % 2 == 1


class Product(Item):
    price = Field(serializer=lambda value: f"${value}")


class StorageWithoutModes:
    def __init__(self, uri, *, feed_options):
        self.uri = uri

    def open(self, spider):
        return io.BytesIO()

    def store(self, file):
        raise OSError("disk full")


def test_signals_are_awaited_in_order_and_stats_are_counted(create_feeds, write_records):
    feeds = create_feeds({"%(batch_id)d.jsonl": {"batch_item_count": 2}, "a.csv": {}})
    crawler = feeds[0].crawler
    recorder = SignalRecorder(crawler)
    write_records(feeds, RECORDS)
    assert recorder.events == [
        ["1.jsonl", "a.csv"],
        ("1.jsonl", 1, 2, True),
        ("2.jsonl", 2, 1, True),
        ("a.csv", 1, 3, True),
        "exporter closed",
    ]
    slot = recorder.closed_slots[0]
    assert isinstance(slot, FeedSlot)
    assert isinstance(slot.storage, FileFeedStorage)
    assert (slot.format, slot.uri_template) == ("jsonl", "%(batch_id)d.jsonl")
    assert (slot.spider, slot.exporter.file) == (crawler.spider, slot.file)
    assert crawler.stats.get_stats() == {
        "feedexport/item_count/FileFeedStorage": 6,
        "feedexport/success_count/FileFeedStorage": 3,
    }


def test_slot_of_partial_run_has_the_partial_uri(create_feeds, write_records):
    feeds = create_feeds({"a.csv": {}})
    recorder = SignalRecorder(feeds[0].crawler)
    write_records(feeds, RECORDS, partial=True)
    assert recorder.events[1] == ("a.partial.csv", 1, 3, True)


def test_conflict_is_counted_and_still_signalled(create_feeds, write_records, output_directory):
    feeds = create_feeds({"a.csv": {}}, FEED_MODE="create")
    recorder = SignalRecorder(feeds[0].crawler)
    (output_directory / "a.csv").touch()
    with pytest.raises(UserError, match=r"a\.csv: it exists"):
        write_records(feeds, RECORDS)
    assert recorder.events[1:] == [("a.csv", 1, 3, True), "exporter closed"]
    assert feeds[0].crawler.stats.get_stats() == {
        "feedexport/conflicts/FileFeedStorage": 1,
        "feedexport/failed_count/FileFeedStorage": 1,
        "feedexport/item_count/FileFeedStorage": 3,
    }


def test_custom_storage_is_named_in_mode_warning_and_stats(create_feeds, write_records, caplog):
    feeds = create_feeds(
        {"own://host/a.csv": {"mode": "overwrite"}}, FEED_STORAGES={"own": StorageWithoutModes}
    )
    assert "StorageWithoutModes does not declare supported_modes" in caplog.text
    with pytest.raises(UserError, match="disk full"):
        write_records(feeds, RECORDS)
    assert feeds[0].crawler.stats.get_value("feedexport/failed_count/StorageWithoutModes") == 1


def test_unstored_empty_feed_closes_no_slot(create_feeds, write_records):
    feeds = create_feeds({"a.csv": {}}, FEED_STORE_EMPTY=False)
    recorder = SignalRecorder(feeds[0].crawler)
    assert write_records(feeds, []) == []
    assert recorder.events == [["a.csv"], "exporter closed"]


def test_crawl_without_feeds_sends_no_signal(make_run):
    crawler = Crawler(Spider)
    recorder = SignalRecorder(crawler)
    asyncio.run(write_feeds([], make_run(RECORDS), partial=False, crawler=crawler))
    assert recorder.events == []


def test_feed_uri_and_feed_format_define_a_feed(create_feeds, write_records, output_directory):
    write_records(create_feeds({}, FEED_URI="a.txt", FEED_FORMAT="json"), RECORDS)
    assert json.loads((output_directory / "a.txt").read_text()) == RECORDS


def test_feed_settings_are_the_defaults_of_options(create_feeds, write_records, output_directory):
    feeds = create_feeds(
        {"%(shop)s-%(batch_id)d.csv": {}},
        FEED_EXPORT_BATCH_ITEM_COUNT=2,
        FEED_EXPORT_ENCODING="utf-16",
        FEED_EXPORT_FIELDS=["n"],
        FEED_URI_PARAMS=lambda parameters, spider: parameters | {"shop": "oak"},
    )
    write_records(feeds, RECORDS)
    assert (output_directory / "oak-2.csv").read_text("utf-16") == "n\n2\n"


def test_missing_feed_tempdir_is_rejected(create_feeds):
    with pytest.raises(UserError, match="FEED_TEMPDIR, absent, is not a directory"):
        create_feeds({"a.csv": {}}, FEED_TEMPDIR="absent")


@pytest.mark.parametrize(
    ("file_name", "options", "exporter_options", "expected"),
    [
        ("a.json", {"fields": ["n"], "indent": None}, {}, '[{"n":0},{"n":1}]\n'),
        (
            "a.xml",
            {"fields": ["n"], "indent": None},
            {"root_element": "r", "item_element": "i"},
            '<?xml version="1.0" encoding="utf-8"?>\n<r><i><n>0</n></i><i><n>1</n></i></r>\n',
        ),
        ("a.jsonl", {"fields": ["x"]}, {"export_empty_fields": True}, '{"x":null}\n' * 2),
        ("a.jsonl", {"fields": ["n"], "item_filter": OddNumberFilter}, {}, '{"n":1}\n'),
        ("a.jsonl", {"fields": ["n"], "item_classes": [dict]}, {}, '{"n":0}\n{"n":1}\n'),
        (
            "a.jsonl",
            {"item_processor": lambda row: [Product(price=row["n"])]},
            {},
            '{"price":"$0"}\n{"price":"$1"}\n',
        ),
        (
            "a.csv",
            {"encoding": "ascii"},
            {"dialect": "excel-tab", "join_multivalued": "|", "errors": "replace"},
            "n\ttags\n0\ta|?\n1\ta|?\n",
        ),
    ],
)
def test_feed_option_keeps_its_meaning(
    create_feeds, write_records, output_directory, file_name, options, exporter_options, expected
):
    feeds = create_feeds({file_name: options | {"item_export_kwargs": exporter_options}})
    write_records(feeds, RECORDS[:2])
    assert (output_directory / file_name).read_text() == expected
