"""Builds the feeds from the settings, and validates them before the crawl."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

from scrapy.extensions.feedexport import FileFeedStorage, GCSFeedStorage, S3FeedStorage
from scrapy.settings import BaseSettings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import load_object
from scrapy.utils.python import without_none_values
lazy from botocore.exceptions import ClientError, NoCredentialsError
lazy from scrapy.crawler import Crawler

from legacy_crawler.feeds import uris
from legacy_crawler.feeds.feed import BATCH_PARAMETER, Feed
from legacy_crawler.feeds.file_storage import AtomicFileStorage
from legacy_crawler.feeds.formats import TABLE_FORMATS
from legacy_crawler.feeds.journal import is_written_by_run
from legacy_crawler.feeds.view import View
from legacy_crawler.model.errors import UserError
from legacy_crawler.model.urls import strip_feed_credentials
lazy from legacy_crawler.store import Store

logger = logging.getLogger(__name__)


def plan_feeds(
    crawler: Crawler,
    view_arguments: Mapping[str, str],
    extra_outputs: Sequence[str] = (),
    run_name: str | None = None,
) -> list[Feed]:
    """Return the feeds of the settings and of `extra_outputs` (as for -O). Blocks; writes none.

    `run_name` is the run that may be resumed, whose own files are not a conflict.
    """
    View.parse(view_arguments)
    declared = dict(parse_output(output, "overwrite") for output in extra_outputs)
    settings = crawler.settings
    # `export` replaces FEEDS with its own outputs, and must not write to FEED_URI besides.
    if settings["FEED_URI"] and crawler.crawling:
        declared[str(settings["FEED_URI"])] = {"format": settings["FEED_FORMAT"]}
    declared |= {str(uri): options for uri, options in settings.getdict("FEEDS").items()}
    feeds, errors = [], []
    for template, options in declared.items():
        try:
            feed = _build_feed(crawler, template, options, view_arguments)
            _validate_options(feed)
            _validate_destination(feed, run_name)
            feeds.append(feed)
        except Exception as error:  # Storages, exporters and hooks may be user code.
            errors.append(
                f"  - {strip_feed_credentials(template)}: {uris.describe_error(error, template)}"
            )
    if errors:
        raise UserError("\n".join(["The output cannot be written:", *errors]))
    return feeds


def parse_output(output: str, mode: str | None) -> tuple[str, dict[str, Any]]:
    """Convert `URI` or `URI:FORMAT` to an entry of FEEDS."""
    options = {"mode": mode} if mode else {}
    uri, _, suffix = output.rpartition(":")
    if uri and suffix.isidentifier():
        options["format"] = suffix
    else:
        uri = output
    return "stdout:" if uri in ("-", "stdout") else uri, options


def _build_feed(
    crawler: Crawler, template: str, declared: dict[str, Any], view_arguments: Mapping[str, str]
) -> Feed:
    uris.validate_credentials(template)
    settings = crawler.settings
    options = feed_complete_default_values_from_settings(declared, settings, template)
    options["view"] = {**view_arguments, **options.get("view", {})}
    if not options["format"]:
        raise UserError("it needs a format: an extension, or a suffix as in -:csv")
    scheme = urlparse(template).scheme
    storage_class = _load_component(settings, "FEED_STORAGES", "scheme", scheme)
    return Feed(
        crawler,
        template,
        options,
        View.parse(options["view"], simplified=options["format"] in TABLE_FORMATS),
        AtomicFileStorage if storage_class is FileFeedStorage else storage_class,
        _load_component(settings, "FEED_EXPORTERS", "format", options["format"]),
    )


def _load_component(settings: BaseSettings, setting: str, kind: str, name: str) -> Any:
    components = without_none_values(settings.getwithbase(setting))
    if name not in components:
        raise UserError(f"there is no {kind} {name!r}; try {', '.join(filter(None, components))}")
    return load_object(components[name])


def _validate_options(feed: Feed) -> None:
    options = feed.options
    if options["batch_item_count"] and not BATCH_PARAMETER.search(feed.template):
        raise UserError("with batch_item_count, its name needs %(batch_id)d or %(batch_time)s")
    tempdir = feed.crawler.settings["FEED_TEMPDIR"]
    if tempdir and not Path(tempdir).is_dir():
        raise UserError(f"FEED_TEMPDIR, {tempdir}, is not a directory")
    item_classes = getattr(feed.item_filter, "item_classes", ())
    if not all(issubclass(dict, item_class) for item_class in item_classes):
        raise UserError(
            "item_classes cannot select records, which are stored as JSON and read as dicts. "
            "Select them by a field, with item_filter or the view option query"
        )
    for hook in (*options.get("postprocessing", ()), options.get("item_processor")):
        if isinstance(hook, str):
            load_object(hook)
    with closing(BytesIO()) as buffer:
        feed.create_exporter(buffer)


def _validate_destination(feed: Feed, run_name: str | None) -> None:
    storage, mode = feed.create_storage(feed.build_uri()), feed.options["mode"]
    modes = getattr(storage, "supported_modes", None)
    if mode and modes and mode not in modes:
        raise UserError(f"its mode should be {' or '.join(sorted(modes))}, not {mode}")
    if mode and modes is None:
        logger.warning(
            "%s does not declare supported_modes, so it may ignore the mode %r of %s.",
            type(storage).__name__,
            mode,
            strip_feed_credentials(feed.template),
        )
    if isinstance(storage, AtomicFileStorage):
        storage.validate_destination(
            partial(_is_written_by_named_run, feed.crawler.settings, run_name)
        )
    elif mode == "append" and not (feed.is_appendable or feed.is_stdout):
        raise UserError("this format cannot be appended to. Replace it with -O, or use jsonl")
    elif isinstance(storage, S3FeedStorage):
        _validate_bucket(storage, must_be_new=mode == "create")
    elif isinstance(storage, GCSFeedStorage):
        try:
            import_module("google.cloud.storage")
        except ImportError:
            raise UserError("it needs the package google-cloud-storage") from None


def _is_written_by_named_run(settings: BaseSettings, run_name: str | None, path: Path) -> bool:
    if not run_name:
        return False
    with Store(settings["LEGACY_STORE"]) as store:
        if not (run := store.find_run(run_name)):
            return False
        with closing(run):
            return is_written_by_run(path, run)


def _validate_bucket(storage: S3FeedStorage, *, must_be_new: bool) -> None:
    # At DEBUG, botocore logs each request's headers, which hold the session token.
    logging.getLogger("botocore").setLevel(logging.INFO)
    if not storage.keyname:
        raise UserError("it needs a file name after the bucket")
    try:
        listing = storage.s3_client.list_objects_v2(
            Bucket=storage.bucketname, Prefix=storage.keyname, MaxKeys=1
        )
    except NoCredentialsError:
        raise UserError(
            "there are no AWS credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        ) from None
    except ClientError as error:
        # S3 reports a missing bucket or a wrong key first, even for write-only credentials.
        if (code := error.response["Error"]["Code"]) == "AccessDenied":
            return
        raise UserError(f"S3 returned {code}: {error.response['Error']['Message']}") from None
    if must_be_new and any(
        entry["Key"] == storage.keyname for entry in listing.get("Contents", ())
    ):
        raise UserError("it exists, and the feed's mode is create")
