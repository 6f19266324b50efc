"""An intercepted request, which is continued, fulfilled or aborted."""

import base64
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from http import HTTPStatus
from typing import Any

from legacy_crawler.browser.connection import CdpSession
from legacy_crawler.browser.transport import Json
from legacy_crawler.net.messages import WIRE_HEADERS, HttpRequest, HttpResponse

STATUS_PHRASES = {status.value: status.phrase for status in HTTPStatus}
STREAM_CHUNK_BYTES = 2**22


class InterceptedRequest:
    def __init__(self, session: CdpSession, event: Json) -> None:
        self._session = session
        self._event = event
        self.url: str = event["request"]["url"]
        self.type: str = event["resourceType"]
        self.frame_id: str = event.get("frameId", "")
        self.is_redirected = "redirectedRequestId" in event
        self.error: str | None = event.get("responseErrorReason")
        self.is_response = "responseStatusCode" in event or self.error is not None

    @cached_property
    def request(self) -> HttpRequest:
        request = self._event["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        parts = (
            base64.b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ())
        )
        return HttpRequest(self.url, headers, request["method"], b"".join(parts))

    @property
    def intended_method(self) -> str:
        """For a CORS preflight, the method of the request that it asks about."""
        method = self.request.method
        requested_method = self.request.headers.get("access-control-request-method", method)
        return requested_method if method == "OPTIONS" else method

    @property
    def response(self) -> HttpResponse | None:
        """The status and headers, if it is paused at a response."""
        if "responseStatusCode" not in self._event:
            return None
        headers = [(h["name"], h["value"]) for h in self._event.get("responseHeaders", ())]
        return HttpResponse(self.url, self._event["responseStatusCode"], headers)

    def build_modified_request(self, headers: Mapping[str, str], **changes: Any) -> HttpRequest:
        return replace(self.request, headers={**self.request.headers, **headers}, **changes)

    async def read_response_body(self) -> bytes:
        """Wait for the whole body of a request that is intercepted at its response."""
        result = await self._session.call_command(
            "Fetch.getResponseBody", requestId=self._event["requestId"]
        )
        return _decode_body(result["body"], is_base64=result["base64Encoded"])

    async def take_response_body(self, max_bytes: int) -> bytes | None:
        """Return None if it exceeds `max_bytes`. The request can no longer be continued."""
        session, body = self._session, bytearray()
        taken = await session.call_command(
            "Fetch.takeResponseBodyAsStream", requestId=self._event["requestId"]
        )
        try:
            while len(body) <= max_bytes:
                chunk = await session.call_command(
                    "IO.read", handle=taken["stream"], size=STREAM_CHUNK_BYTES
                )
                body += _decode_body(chunk["data"], is_base64=chunk.get("base64Encoded", False))
                if chunk["eof"]:
                    break
        finally:
            session.post_command("IO.close", handle=taken["stream"])
        return bytes(body) if len(body) <= max_bytes else None

    def continue_request(self, request: HttpRequest | None = None) -> None:
        """Continue unchanged, or with the URL, method, body and headers of `request`."""
        changes: Json = {}
        if request and request.url != self.url:
            changes["url"] = request.url
        if request and (request.method, request.body) != (self.request.method, self.request.body):
            changes |= {
                "method": request.method,
                "postData": base64.b64encode(request.body).decode(),
            }
        if request and request.headers != self.request.headers:
            # The browser itself adds the cookies for the request's new URL.
            headers = [pair for pair in request.headers.items() if pair[0] != "cookie"]
            changes["headers"] = _build_header_entries(headers)
        self._post_command("Fetch.continueRequest", **changes)

    def fulfill_request(self, response: HttpResponse) -> None:
        is_length_correct = not response.body or response.get_header("content-length") == str(
            len(response.body)
        )
        omitted_names = WIRE_HEADERS if is_length_correct else (*WIRE_HEADERS, "content-length")
        self._post_command(
            "Fetch.fulfillRequest",
            responseCode=response.status,
            responsePhrase=STATUS_PHRASES.get(response.status, "Unknown"),
            responseHeaders=_build_header_entries(
                [h for h in response.headers if h[0].lower() not in omitted_names]
            ),
            body=base64.b64encode(response.body).decode(),
        )

    def abort_request(self, reason: str = "BlockedByClient") -> None:
        """`Aborted` leaves a frame unchanged. Any other `reason` shows an error page in it."""
        self._post_command("Fetch.failRequest", errorReason=reason)

    def _post_command(self, method: str, /, **params: Any) -> None:
        self._session.post_command(method, requestId=self._event["requestId"], **params)


def _decode_body(text: str, *, is_base64: bool) -> bytes:
    return base64.b64decode(text) if is_base64 else text.encode()


def _build_header_entries(headers: list[tuple[str, str]]) -> list[Json]:
    return [{"name": name, "value": value} for name, value in headers]
