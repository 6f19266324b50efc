"""Feed URIs: their credentials, and their form for a partial run."""

import posixpath
import re
from urllib.parse import unquote

from legacy_crawler.model.errors import UserError
from legacy_crawler.model.urls import FEED_CREDENTIALS

COMPRESSION_EXTENSIONS = (".gz", ".bz2", ".xz", ".lzma", ".zst")


def validate_credentials(uri: str) -> None:
    if (credentials := FEED_CREDENTIALS.match(uri)) and re.search(r"[/?#\[\]]", credentials[2]):
        hint = "Percent-encode it"
        if credentials[1] == "s3://":  # Scrapy's S3 storage does not decode credentials.
            hint = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY instead"
        raise UserError(f"its credentials contain a reserved URL character. {hint}")


def describe_error(error: Exception, uri: str) -> str:
    """Return the message of `error`, without the credentials of `uri`."""
    is_descriptive = isinstance(error, UserError | FileExistsError)
    text = str(error) if is_descriptive else f"{type(error).__name__}: {error}"
    if credentials := FEED_CREDENTIALS.match(uri):
        text = text.replace(credentials[0], credentials[1])
        if password := credentials[2].partition(":")[2]:
            text = text.replace(password, "***").replace(unquote(password), "***")
    return text


def build_partial_uri(uri: str) -> str:
    """out.csv becomes out.partial.csv, and out.csv.gz becomes out.partial.csv.gz."""
    stem, extension = posixpath.splitext(uri)
    if extension in COMPRESSION_EXTENSIONS:
        stem, inner = posixpath.splitext(stem)
        extension = inner + extension
    return f"{stem}.partial{extension}"
