"""Downloads outside the browser, through an identity's relay."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.load_errors import DownloadTimeoutError, LoadError, TooManyRedirectsError
from legacy_crawler.net.body_buffer import BodyBuffer
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.curl_transport import CertificateError, CurlTransport
from legacy_crawler.net.identity import Identity
from legacy_crawler.net.messages import MAX_REDIRECTS, HttpRequest, HttpResponse
from legacy_crawler.net.relay import Endpoint, Relay, get_endpoint
lazy from legacy_crawler.net.issuer_chains import build_issuer_chain

MAX_CACHED_CHAINS = 1000
MAX_ISSUER_BYTES = 64 * 1024
ISSUER_TIMEOUT_SECONDS = 10
BROWSER_HEADERS = {
    "accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "accept-language": "en-US,en;q=0.9",
}


type RedirectCheck = Callable[[str], Awaitable[str]]
"""Returns the URL to load in place of a redirect's target, or raises `LoadError`."""
type MemoryReserver = Callable[[int], Awaitable[None]]
"""Waits until a downloaded body of the given size in bytes may be read into memory."""


class HttpClient:
    def __init__(self, trust_store: TrustStore, *, verify_certificates: bool) -> None:
        self._trust_store = trust_store
        self._transport = CurlTransport(trust_store, verify_certificates=verify_certificates)
        self._issuer_chains: dict[Endpoint, str] = {}
        """For the servers that omit an intermediate certificate."""

    async def send(
        self,
        request: HttpRequest,
        relay: Relay,
        timeout_seconds: float,
        *,
        reserve_memory: MemoryReserver | None = None,
    ) -> HttpResponse:
        """Send `request` unchanged, without following redirects. Raises `LoadError`.

        `reserve_memory` is not called for a redirect, and does not count against the timeout.
        """
        if not is_web_url(request.url):
            raise LoadError("Only http:// and https:// URLs are loaded", is_permanent=True)
        await relay.start()
        with closing(BodyBuffer()) as body:
            try:
                async with asyncio.timeout(timeout_seconds):
                    response = await self._send_with_issuer_chain(request, relay, body)
            except TimeoutError:
                raise DownloadTimeoutError(
                    "The response was not complete within the download timeout "
                    f"({timeout_seconds:g} s)"
                ) from None
            except LoadError as error:
                error.has_partial_body = body.byte_count > 0
                raise
            if content_encoding := response.get_header("content-encoding"):
                try:
                    body.decompress_body(content_encoding)
                except LoadError as error:
                    if response.location is None:
                        error.has_partial_body = True
                        raise
                    return response  # A browser does not read the body of a redirect.
            if reserve_memory and response.location is None:
                await reserve_memory(body.byte_count)
            return replace(response, body=body.read_body())

    async def fetch_with_identity(
        self,
        request: HttpRequest,
        identity: Identity,
        timeout_seconds: float,
        check_redirect: RedirectCheck | None = None,
        *,
        reserve_memory: MemoryReserver | None = None,
    ) -> HttpResponse:
        """Send `request` with the identity's headers and cookies, and follow redirects."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.send(
                _add_identity_headers(request, identity),
                identity.client_relay,
                timeout_seconds,
                reserve_memory=reserve_memory,
            )
            identity.jar.store_cookies(request.url, response.get_header_values("set-cookie"))
            if response.location is None or not request.follows_redirects:
                return response
            if not is_web_url(response.location):
                message = "The server redirected to a URL that is not HTTP"
                raise LoadError(message, is_permanent=True)
            request = request.build_redirect_request(response.status, response.location)
            if check_redirect:
                request = replace(request, url=await check_redirect(request.url))
        raise TooManyRedirectsError(f"There were more than {MAX_REDIRECTS} redirects")

    async def close(self) -> None:
        await self._transport.close()

    async def _send_with_issuer_chain(
        self, request: HttpRequest, relay: Relay, body: BodyBuffer
    ) -> HttpResponse:
        """After a failed handshake nothing has been sent, so any request can be repeated."""
        endpoint = get_endpoint(request.url)
        chain = self._issuer_chains.get(endpoint)
        try:
            return await self._transport.send_request(request, relay, body, chain)
        except CertificateError:
            self._issuer_chains.pop(endpoint, None)
            chain = await build_issuer_chain(
                endpoint[0],
                await self._transport.fetch_certificates(request.url, relay),
                self._trust_store,
                partial(self._download_issuer, relay),
            )
            if chain is None:
                raise
        if len(self._issuer_chains) >= MAX_CACHED_CHAINS:
            self._issuer_chains.clear()
        self._issuer_chains[endpoint] = chain
        return await self._transport.send_request(request, relay, body, chain)

    async def _download_issuer(self, relay: Relay, url: str) -> bytes:
        """Follow only redirects to http://, since HTTPS could need this download again."""
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.send(HttpRequest(url, {}), relay, ISSUER_TIMEOUT_SECONDS)
            if not (response.location and response.location.startswith("http://")):
                break
            url = response.location
        return response.body[:MAX_ISSUER_BYTES]


def _add_identity_headers(request: HttpRequest, identity: Identity) -> HttpRequest:
    headers = BROWSER_HEADERS | {"user-agent": identity.user_agent}
    if cookies := identity.jar.build_cookie_header(request.url):
        headers["cookie"] = cookies
    return replace(
        request, headers={**headers, **identity.get_custom_headers(request.url), **request.headers}
    )
