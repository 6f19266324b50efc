"""Gives a browser context the credentials of its relay, unless the relay recognises its user.

Chromium reports a challenge only for an intercepted request, and then sends the credentials with
every later request to that port. So a new tab makes one such request to each port, and all others
keep the cache and need no interception. A `Clear-Site-Data` response can delete the credentials.
"""

import asyncio
import json
from contextlib import closing

from legacy_crawler.browser.connection import CdpSession
from legacy_crawler.browser.tab import BrowserContext, Tab
from legacy_crawler.browser.transport import Json
from legacy_crawler.net.relay_credentials import (
    AUTHENTICATION_HOST,
    REALM,
    USER_NAME,
    RelayCredentials,
)

FETCH_OPTIONS = {"mode": "no-cors", "credentials": "include"}


async def authenticate_tab(tab: Tab, credentials: RelayCredentials) -> None:
    """Call before the first navigation. It leaves a handler of `Fetch.authRequired` installed."""
    session = tab.session
    session.handlers |= {
        "Fetch.authRequired": lambda event: _respond_to_challenge(session, event, credentials),
        "Fetch.requestPaused": lambda event: _continue_request(session, event),
    }
    if credentials.is_needed_by_browser:
        await tab.call_setup_command("Fetch.enable", handleAuthRequests=True)
        await asyncio.gather(_request_port(tab, "http"), _request_port(tab, "https"))
    credentials.open_challenge_count = 0


async def restore_credentials(context: BrowserContext, credentials: RelayCredentials) -> None:
    """Uses a temporary tab, because a tab evaluates no script during its navigation."""
    with closing(await Tab.open(context)) as tab:
        await authenticate_tab(tab, credentials)


async def _request_port(tab: Tab, scheme: str) -> None:
    expression = f"fetch('{scheme}://{AUTHENTICATION_HOST}/', {json.dumps(FETCH_OPTIONS)})"
    await tab.call_setup_command("Runtime.evaluate", expression=expression, awaitPromise=True)


def _continue_request(session: CdpSession, event: Json) -> None:
    session.post_command("Fetch.continueRequest", requestId=event["requestId"])


def _respond_to_challenge(session: CdpSession, event: Json, credentials: RelayCredentials) -> None:
    """Cancelling a site's challenge makes a 401 with a body an ordinary page."""
    challenge, response = event["authChallenge"], {"response": "CancelAuth"}
    if challenge.get("source") == "Proxy" and challenge["realm"] == REALM:
        # A wrapper script or a custom provider may run a local browser as another user.
        credentials.is_needed_by_browser = True
        credentials.open_challenge_count -= 1
        response = {
            "response": "ProvideCredentials",
            "username": USER_NAME,
            "password": credentials.password,
        }
    session.post_command(
        "Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response
    )
