"""Blocks popups in a browser that may lack the crawler's launch flags."""

from contextlib import suppress

from legacy_crawler.browser.connection import CdpConnection, CommandError
from legacy_crawler.browser.transport import Json


def block_popups(connection: CdpConnection) -> None:
    """No tab intercepts a popup's requests, so document requests are intercepted browser-wide."""
    connection.handlers["Fetch.requestPaused"] = lambda event: connection.run_in_background(
        _resolve_document_request(connection, event)
    )
    connection.post_command("Fetch.enable", patterns=[{"resourceType": "Document"}])


async def _resolve_document_request(connection: CdpConnection, event: Json) -> None:
    target: Json = {}
    with suppress(CommandError):  # Most frames are not targets.
        result = await connection.call_command("Target.getTargetInfo", targetId=event["frameId"])
        target = result["targetInfo"]
    if target.get("openerId") and target.get("browserContextId") in connection.context_ids:
        connection.post_command(
            "Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted"
        )
        connection.post_command("Target.closeTarget", targetId=target["targetId"])
    else:
        connection.post_command("Fetch.continueRequest", requestId=event["requestId"])
