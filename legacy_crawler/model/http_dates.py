"""Dates in HTTP headers and cookies."""

from email.utils import mktime_tz, parsedate_tz

VALID_YEARS = range(1601, 10_000)


def parse_http_date(text: str) -> float | None:
    """Return the date as seconds since 1970, or None if `text` is not a valid date."""
    date = parsedate_tz(text)
    return mktime_tz(date) if date and date[0] in VALID_YEARS else None
