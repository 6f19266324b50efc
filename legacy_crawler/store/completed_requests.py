"""What the store keeps of a request that has left the queue."""

from http import HTTPStatus
from typing import Any

from legacy_crawler.model.outcome import Disposition, Outcome
from legacy_crawler.model.request import Request
from legacy_crawler.store.database import remove_nul_characters
from legacy_crawler.store.serialization import serialize_request


def build_completed_row(request: Request, outcome: Outcome) -> dict[str, Any]:
    # A serialized request can hold passwords and cookies, so it is kept only for a retry.
    may_be_retried = outcome.failed or (outcome.response_status or 0) >= HTTPStatus.BAD_REQUEST
    return {
        "id": request.id,
        "kind": request.kind.value,
        "referrer_id": request.referrer_id,
        "is_skipped": outcome.disposition is Disposition.SKIPPED,
        "is_failed": outcome.failed,
        "response_status": outcome.response_status,
        "url": _sanitize_url(request, request.url),
        "loaded_url": _sanitize_url(request, outcome.loaded_url),
        "error_info": remove_nul_characters(outcome.error_info),
        "request": serialize_request(request) if may_be_retried else None,
    }


def _sanitize_url(request: Request, url: str | None) -> str | None:
    return remove_nul_characters(url and request.redact_url(url))
