"""HTTP requests and responses, whether the browser or the crawler sends them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import ada_url
from w3lib.encoding import html_to_unicode
lazy from xtractmime import extract_mime

from legacy_crawler.net.header_encoding import format_header_value

REDIRECT_STATUSES = (301, 302, 303, 307, 308)
MAX_REDIRECTS = 20
WIRE_HEADERS = ("content-encoding", "transfer-encoding", "connection")
"""They describe the bytes on the wire, and do not apply to a decoded body."""
UNKNOWN_MEDIA_TYPES = ("", "application/unknown", "unknown/unknown")
LIST_ELEMENT = re.compile(r'(?:"[^"]*"|[^,])+')


@dataclass(frozen=True, slots=True)
class HttpRequest:
    """One HTTP request. Header names are in lower case."""

    url: str
    headers: Mapping[str, str]
    method: str = "GET"
    body: bytes = b""
    follows_redirects: bool = True

    def build_redirect_request(self, status: int, url: str) -> Self:
        """Return the request that a browser sends after a redirect to `url`."""
        request, removed = replace(self, url=url), set()
        if ada_url.URL(url).origin != ada_url.URL(self.url).origin:
            removed = {"authorization", "cookie", "host"}
        if status == 303 or (status in (301, 302) and self.method == "POST"):
            request = replace(request, method="GET", body=b"")
            removed |= {"content-type", "origin"}
        headers = {name: value for name, value in self.headers.items() if name not in removed}
        return replace(request, headers=headers)


@dataclass(frozen=True, slots=True)
class HttpResponse:
    """One HTTP response, decompressed."""

    url: str
    status: int
    headers: list[tuple[str, str]]
    body: bytes = b""
    response_seconds: float | None = field(default=None, compare=False)
    """From sending the request to the first byte of the response, if it was measured."""

    def get_header_values(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key.lower() == name]

    def get_header(self, name: str) -> str:
        return ", ".join(self.get_header_values(name))

    @property
    def content_type(self) -> str:
        """Of several values, browsers use the last media type, with any charset given for it."""
        elements: list[str] = LIST_ELEMENT.findall(self.get_header("content-type"))
        values = [element.strip() for element in elements if _parse_media_type(element)] or [""]
        last = _parse_media_type(values[-1])
        return max((value for value in values if _parse_media_type(value) == last), key=len)

    @property
    def declared_media_type(self) -> str:
        """Empty if Content-Type is missing, invalid, or says that the type is unknown."""
        media_type = _parse_media_type(self.content_type)
        return "" if media_type in UNKNOWN_MEDIA_TYPES else media_type

    @property
    def media_type(self) -> str:
        """The declared type, or else the one that a browser sniffs from the body, if any."""
        if (declared := self.declared_media_type) or not self.body:
            return declared
        forbids_sniffing = self.get_header("x-content-type-options").lower().startswith("nosniff")
        sniffed: bytes | None = extract_mime(self.body, no_sniff=forbids_sniffing)
        return (sniffed or b"").decode()

    @property
    def is_html(self) -> bool:
        return self.media_type in ("text/html", "application/xhtml+xml", "")

    @property
    def is_text_document(self) -> bool:
        """Whether it is text other than HTML, such as JSON or XML, and not a redirect."""
        is_text = self.media_type.startswith("text/") or self.media_type.endswith(("json", "xml"))
        return is_text and not self.is_html and self.location is None

    def decode(self) -> tuple[str, str]:
        """Return the codec name and the decoded body."""
        return html_to_unicode(self.content_type, self.body, url=self.url)

    @property
    def location(self) -> str | None:
        """The redirect's target URL, or None if this is not a redirect."""
        if self.status not in REDIRECT_STATUSES or not (
            targets := self.get_header_values("location")
        ):
            return None
        try:
            return ada_url.join_url(self.url, targets[0])
        except ValueError:
            return targets[0]

    def replace_text(self, text: str, media_type: str = "text/html") -> Self:
        """Return a copy whose body is `text` in UTF-8."""
        response = self.replace_content_type(f"{media_type}; charset=utf-8")
        return replace(response, body=text.encode(errors="replace"))

    def replace_content_type(self, content_type: str) -> Self:
        headers = [header for header in self.headers if header[0].lower() != "content-type"]
        return replace(self, headers=[*headers, ("Content-Type", content_type)])

    def build_header_object(self) -> dict[str, str]:
        """Return the headers in the format of the Request object's `responseHeaders`."""
        joined: dict[str, str] = {}
        for name, value in self.headers:
            joined[name] = f"{joined[name]}, {value}" if name in joined else value
        return {name: format_header_value(value) for name, value in joined.items()}


def _parse_media_type(content_type: str) -> str:
    """Return an empty string if `content_type` names no type."""
    media_type = re.split(r"[;\s(]", content_type.strip().lower(), maxsplit=1)[0]
    return media_type if "/" in media_type and media_type != "*/*" else ""
