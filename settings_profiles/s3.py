"""Uploads each run as compressed JSON Lines to the bucket that LEGACY_S3_BUCKET names."""

import os
from typing import Any

from scrapy import Spider

from legacy_crawler.model.errors import UserError
from legacy_crawler.settings import *  # noqa: F403

FEEDS = {
    "s3://%(bucket)s/%(run_id)s.jsonl.gz": {
        "format": "jsonl",
        "mode": "overwrite",
        "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"],
        "uri_params": "settings_profiles.s3.with_bucket",
    },
}


def with_bucket(parameters: dict[str, Any], spider: Spider) -> dict[str, Any]:
    bucket = spider.settings["LEGACY_S3_BUCKET"] or os.environ.get("LEGACY_S3_BUCKET")
    if not bucket:
        raise UserError("set LEGACY_S3_BUCKET to a bucket's name, or to BUCKET/PREFIX")
    return parameters | {"bucket": bucket.removeprefix("s3://").strip("/")}
