"""Builders of the responses that the test sites serve."""

import itertools

from tests.support.crawling import get_path

READ_SEEN = "async function pageFunction() { return await window.seen; }"
INCOMPLETE_HINTS = ["Rendering: Incomplete Resources"]
HIGH_RATE_LIMIT = {"unverifiedRequestsPerSecond": 1000}


def build_response(media_type, body="", **headers):
    header_fields = {name.replace("_", "-"): value for name, value in headers.items()}
    return {"body": body, "headers": {"Content-Type": media_type} | header_fields}


def build_script(body="", **headers):
    return build_response("text/javascript", body, **headers)


def build_stylesheet(body="", **headers):
    return build_response("text/css", body, **headers)


def build_image(**headers):
    return build_response("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"/>', **headers)


def build_redirect(location, status=302, **headers):
    return build_response("text/plain", Location=location, **headers) | {"status": status}


def build_flaky_page(failure_count, response):
    """Return a page that responds with 503 `failure_count` times, and then with `response`."""
    attempts = itertools.count()
    return lambda _: {"status": 503} if next(attempts) < failure_count else response


def get_resources_by_path(record):
    return {get_path(resource["url"]): resource for resource in record["resources"]}
