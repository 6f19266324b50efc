"""The finish webhook."""

import asyncio
import logging
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPException
from urllib.error import HTTPError

import ada_url
import orjson

from legacy_crawler.model.masking import mask_secrets
from legacy_crawler.model.task import Task
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.direct_http import open_url
from legacy_crawler.store import Run, Status

logger = logging.getLogger(__name__)

ACTOR_ID = "legacy-crawler"
BACKOFF_SECONDS = (0, 1, 2, 4, 8)
REQUEST_TIMEOUT_SECONDS = 15
# Some receivers process the POST, and then redirect to a page that accepts only GET.
NON_RETRYABLE_STATUSES = (HTTPStatus.SEE_OTHER, HTTPStatus.METHOD_NOT_ALLOWED)


async def send_webhook(
    task: Task, run: Run, status: Status, trust_store: TrustStore | None = None
) -> None:
    if not (url := task.finish_webhook_url):
        return None
    payload = {
        "actorId": ACTOR_ID,
        "runId": run.id,
        "taskId": run.task_id,
        "datasetId": run.id,
        "data": task.finish_webhook_data,
        "status": status,
    }
    for delay_seconds in BACKOFF_SECONDS:
        await asyncio.sleep(delay_seconds)
        try:
            return await asyncio.to_thread(
                _post_json, url, orjson.dumps(payload), trust_store or TrustStore()
            )
        except (OSError, HTTPException, ValueError) as error:
            failure = error
            if isinstance(error, HTTPError):
                error.close()
                if error.code in NON_RETRYABLE_STATUSES:
                    logger.error("The finish webhook's delivery was not confirmed: %s", error)
                    return None
    # Its URL is often a secret.
    logger.error("The finish webhook failed %d times: %s", len(BACKOFF_SECONDS), failure)


def _post_json(url: str, body: bytes, trust_store: TrustStore) -> None:
    headers = {"Content-Type": "application/json; charset=utf-8"}
    with closing(
        open_url(url, REQUEST_TIMEOUT_SECONDS, body, headers, tls_context=trust_store.tls_context)
    ) as response:
        final_url = ada_url.URL(response.url)
    if _get_endpoint(final_url) != _get_endpoint(ada_url.URL(url)):
        # A sign-in page repeats the webhook's URL in its query, so the query is omitted.
        masked = mask_secrets({"finishWebhookUrl": final_url.origin + final_url.pathname})
        logger.warning(
            "The finish webhook's delivery is unconfirmed: it was redirected to %s, which may be "
            "a sign-in page. If that is the receiver, set finishWebhookUrl to it.",
            masked["finishWebhookUrl"],
        )


def _get_endpoint(url: ada_url.URL) -> tuple[str, str]:
    """Return the parts of `url` that a redirect to its canonical form does not change."""
    return url.hostname.removeprefix("www."), url.pathname.rstrip("/")
