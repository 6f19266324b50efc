"""Sends single requests with libcurl. Every connection goes through a relay."""

import asyncio
import itertools
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import ada_url
import pycurl

from legacy_crawler.model import limits
from legacy_crawler.model.load_errors import LoadError, LoadErrorCode, build_size_error
from legacy_crawler.model.urls import normalize_request_url, strip_credentials
from legacy_crawler.net.body_buffer import BodyBuffer
from legacy_crawler.net.certificates import TrustStore
from legacy_crawler.net.header_encoding import encode_header_value
from legacy_crawler.net.headers import build_basic_authorization
from legacy_crawler.net.messages import HttpRequest, HttpResponse
from legacy_crawler.net.relay import Relay
from legacy_crawler.net.response_receiver import FRAMING_HEADERS, ResponseReceiver

MAX_POOLED_CONNECTIONS = 500
KEEP_ALIVE_SECONDS = 15
REDIRECT_BODY_TIMEOUT_SECONDS = 1
# CURLE_TOO_LARGE, for which pycurl has no constant.
E_TOO_LARGE = 100
RECEIVE_BUFFER_BYTES = 128 * 1024
TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
METHODS_WITH_BODY = ("POST", "PUT", "PATCH")
REPEATABLE_METHODS = ("GET", "HEAD")
# libcurl adds these unless they are given or disabled.
AUTOMATIC_HEADERS = ("content-type", "expect", "user-agent")


class CertificateError(LoadError):
    """The server's certificate was not verified."""


class CurlTransport:
    def __init__(self, trust_store: TrustStore, *, verify_certificates: bool) -> None:
        self._trust_store = trust_store
        self._verify_certificates = verify_certificates
        # Connections are pooled by proxy, so identities never share one.
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, MAX_POOLED_CONNECTIONS)

    async def send_request(
        self, request: HttpRequest, relay: Relay, body: BodyBuffer, issuer_chain: str | None = None
    ) -> HttpResponse:
        """Return the status and headers, and write the undecoded body to `body`.

        `issuer_chain` replaces the trust store: intermediate certificates and their root, as PEM.
        """
        with _open_handle(request.url, relay) as curl:
            _set_request_options(curl, request)
            # The server may be closing an idle connection, and this request could not be resent.
            curl.setopt(pycurl.FRESH_CONNECT, request.method.upper() not in REPEATABLE_METHODS)
            if request.url[:6].lower() == "https:":
                self._set_tls_options(curl, issuer_chain)
            receiver = await _perform_transfer(self._multi, curl, request.method, body)
            sent_at = curl.getinfo(pycurl.PRETRANSFER_TIME)
            return HttpResponse(
                request.url,
                receiver.status,
                receiver.headers,
                response_seconds=max(curl.getinfo(pycurl.STARTTRANSFER_TIME) - sent_at, 0),
            )

    async def fetch_certificates(self, url: str, relay: Relay) -> list[str]:
        """Return the server's unverified certificates as PEM, its own first. Sends no request."""
        with _open_handle(url, relay) as curl:
            _disable_verification(curl)
            curl.setopt(pycurl.CONNECT_ONLY, True)
            curl.setopt(pycurl.OPT_CERTINFO, True)
            await self._multi.perform(curl)
            certificates = curl.getinfo_raw(pycurl.INFO_CERTINFO)
            return [dict(fields)[b"Cert"].decode() for fields in certificates]

    async def close(self) -> None:
        await self._multi.aclose()

    def _set_tls_options(self, curl: pycurl.Curl, issuer_chain: str | None) -> None:
        # Concurrent requests wait for the first handshake, and share its HTTP/2 connection.
        curl.setopt(pycurl.PIPEWAIT, True)
        if not self._verify_certificates:
            _disable_verification(curl)
        elif issuer_chain:
            curl.setopt(pycurl.CAINFO_BLOB, issuer_chain.encode())
            curl.setopt(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NO_PARTIALCHAIN)
        else:
            # libcurl caches a parsed CAINFO file, but parses a CAINFO_BLOB for each connection.
            curl.setopt(pycurl.CAINFO, self._trust_store.bundle_path)
            if certificates := self._trust_store.unbundled_certificates:
                curl.set_ca_certs("\n".join(certificates))


async def _perform_transfer(
    multi: pycurl.AsyncCurlMulti, curl: pycurl.Curl, method: str, body: BodyBuffer
) -> ResponseReceiver:
    """A redirect is valid without its body, which is read so that the connection can be reused."""
    timeout = asyncio.timeout(None)
    attempt_indexes = itertools.count()

    def start_body_timeout() -> None:
        timeout.reschedule(asyncio.get_running_loop().time() + REDIRECT_BODY_TIMEOUT_SECONDS)

    def start_attempt(*_endpoints: object) -> int:
        """libcurl resends a request if a reused connection closes or a stream is refused."""
        receiver.discard_head()  # It is that of the relay's response to CONNECT.
        is_allowed = next(attempt_indexes) == 0 or method.upper() in REPEATABLE_METHODS
        return pycurl.PREREQFUNC_OK if is_allowed else pycurl.PREREQFUNC_ABORT

    receiver = ResponseReceiver(body, start_body_timeout)
    curl.setopt(pycurl.PREREQFUNCTION, start_attempt)
    curl.setopt(pycurl.HEADERFUNCTION, receiver.receive_header_line)
    curl.setopt(pycurl.WRITEFUNCTION, receiver.receive_chunk)
    curl.setopt(pycurl.HTTP09_ALLOWED, True)
    try:
        with suppress(TimeoutError):
            async with timeout:
                await multi.perform(curl)
    except pycurl.error as error:
        if receiver.is_complete or receiver.is_redirect:
            return receiver
        if receiver.error:
            raise receiver.error from None
        # Browsers accept a body that ends with the connection but without TLS close_notify.
        is_tls_eof = error.args[0] == pycurl.E_RECV_ERROR and "eof" in str(error).lower()
        if not (is_tls_eof and receiver.is_delimited_by_close):
            raise
    receiver.finish_response()
    return receiver


@contextmanager
def _open_handle(url: str, relay: Relay) -> Iterator[pycurl.Curl]:
    """Yield a handle for `url`, and convert its errors to `LoadError`."""
    url = strip_credentials(normalize_request_url(url))
    try:
        with closing(pycurl.Curl()) as curl:
            curl.setopt(pycurl.URL, url)
            if url.endswith("?"):  # libcurl drops an empty query. A proxy gets the whole URL.
                path = url.removeprefix(ada_url.URL(url).origin)
                curl.setopt(pycurl.REQUEST_TARGET, url if url.startswith("http:") else path)
            curl.setopt(pycurl.PROXY, relay.url)
            # Otherwise the environment's `no_proxy` would bypass the relay and the address rules.
            curl.setopt(pycurl.NOPROXY, "")
            curl.setopt(pycurl.MAXAGE_CONN, KEEP_ALIVE_SECONDS)
            curl.setopt(pycurl.BUFFERSIZE, RECEIVE_BUFFER_BYTES)
            # A resumed TLS session would link two identities.
            curl.setopt(pycurl.SSL_SESSIONID_CACHE, False)
            curl.setopt(pycurl.CAPATH, None)
            yield curl
    except pycurl.error as error:
        raise _convert_curl_error(error, relay.get_error(url)) from None


def _disable_verification(curl: pycurl.Curl) -> None:
    curl.setopt(pycurl.SSL_VERIFYPEER, False)
    curl.setopt(pycurl.SSL_VERIFYHOST, 0)


def _set_request_options(curl: pycurl.Curl, request: HttpRequest) -> None:
    method = request.method.upper()
    if not TOKEN.fullmatch(method):
        raise LoadError(f"The request method {method!r} is invalid", is_permanent=True)
    curl.setopt(pycurl.CUSTOMREQUEST, method)
    curl.setopt(pycurl.HTTPHEADER, _build_header_lines(request))
    if method == "HEAD":
        curl.setopt(pycurl.NOBODY, True)
        return
    curl.setopt(pycurl.MAXFILESIZE_LARGE, limits.MAX_DOWNLOAD_BYTES)
    if request.body or method in METHODS_WITH_BODY:
        curl.setopt(pycurl.POSTFIELDS, request.body)


def _build_header_lines(request: HttpRequest) -> list[bytes]:
    headers = {"accept-encoding": "gzip, deflate, br, zstd", **request.headers}
    if authorization := build_basic_authorization(ada_url.URL(request.url)):
        headers.setdefault("authorization", authorization)
    # To libcurl, `Name:` disables a header, and `Name;` sends it with an empty value.
    lines = [f"{name}:".encode() for name in AUTOMATIC_HEADERS if name not in headers]
    for name, value in headers.items():
        if not TOKEN.fullmatch(name) or re.search(r"[\r\n\0]", value):
            raise LoadError(f"The request header {name!r} is invalid", is_permanent=True)
        if name not in FRAMING_HEADERS:  # libcurl derives these from the body.
            line = f"{name.title()}: {value}" if value.strip() else f"{name.title()};"
            lines.append(encode_header_value(line))
    return lines


def _convert_curl_error(error: pycurl.error, relay_error: LoadError | None) -> LoadError:
    """libcurl sees only a closed connection if the relay has failed."""
    code = int(error.args[0])
    message = error.args[-1] or pycurl.easy_strerror(code)
    if code == pycurl.E_FILESIZE_EXCEEDED:
        return build_size_error(limits.MAX_DOWNLOAD_BYTES)
    if code == pycurl.E_ABORTED_BY_CALLBACK:
        message = "The server closed the connection or stream without a response"
        return LoadError(message, LoadErrorCode.CLOSED)
    if code == E_TOO_LARGE:
        message = "A header is over the limit of 100 KB"
    if code == pycurl.E_PEER_FAILED_VERIFICATION:
        return CertificateError(f"The TLS handshake failed: {message}", LoadErrorCode.TLS)
    if relay_error:
        return relay_error
    if code == pycurl.E_SSL_CONNECT_ERROR:
        return LoadError(f"The TLS handshake failed: {message}", LoadErrorCode.TLS)
    return LoadError(f"The download failed: {message}", LoadErrorCode.CLOSED)
