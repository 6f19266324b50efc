"""Detects requests that fail because the browser has run out of file descriptors."""

from legacy_crawler.browser.connection import CdpSession
from legacy_crawler.browser.identity_context import IdentityContext
from legacy_crawler.browser.transport import Json
from legacy_crawler.net import descriptors

# The second means that no socket could be created, unless the relay has been closed.
EXHAUSTION_ERRORS = ("net::ERR_INSUFFICIENT_RESOURCES", "net::ERR_PROXY_CONNECTION_FAILED")


def watch_for_exhaustion(session: CdpSession, identity_context: IdentityContext) -> None:
    """Network events cost CPU time for each resource, so they are enabled only at a low limit."""

    def on_loading_failed(event: Json) -> None:
        is_connected = not session.lost.done() and not identity_context.is_disconnected
        if is_connected and event["errorText"] in EXHAUSTION_ERRORS:
            descriptors.record_exhaustion()

    if descriptors.is_limit_low():
        session.handlers["Network.loadingFailed"] = on_loading_failed
        session.post_command("Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)
