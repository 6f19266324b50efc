"""The table `feeds`."""

from dataclasses import replace

from legacy_crawler.store.feed_segments import (
    FeedSegment,
    FileRange,
    delete_segment,
    hash_destination,
    read_segments,
    write_segment,
)


def test_segments_are_replaced_selected_by_destination_and_deleted(run):
    pending = FeedSegment(
        destination_hash=hash_destination("/a.jsonl"),
        machine="node",
        first_row=10,
        row_count=5,
        is_lossless=True,
        file_range=FileRange("file:///a.jsonl", 0, 1, "head", "whole"),
        is_stored=False,
    )
    stored = replace(pending, is_stored=True)
    earlier = replace(stored, first_row=9)
    upload = replace(stored, destination_hash=hash_destination("s3://b/a"), file_range=None)
    for segment in (pending, stored, earlier, upload):
        write_segment(run, segment)
    assert read_segments(run, stored.destination_hash) == [earlier, stored]
    delete_segment(run, stored)
    assert read_segments(run) == [earlier, upload]
