"""A page's resources, as its record lists them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from legacy_crawler.model.fields import is_web_url
from legacy_crawler.model.rewrites import Rewriter
from legacy_crawler.model.urls import redact_credentials
from legacy_crawler.net.messages import HttpResponse

MAX_LISTED_RESOURCES = 10_000


def to_http_url(url: str) -> str:
    """Return the URL of a WebSocket's handshake, or any other `url` unchanged."""
    return re.sub("^ws", "http", url)


@dataclass(eq=False)
class Resource:
    url: str
    type: str
    contexts: list[str] = field(default_factory=list)
    status: int | None = None
    bytes: int = 0
    blocked_by: str | None = None
    forces_rendering_retry: bool = False

    def add_context(self, context: str) -> None:
        if context not in self.contexts:
            self.contexts.append(context)

    def record_response(self, response: HttpResponse) -> None:
        self.status, self.bytes = response.status, len(response.body)


class ResourceList:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._entries: dict[tuple[str, str], Resource] = {}

    def __iter__(self) -> Iterator[Resource]:
        return iter(self._entries.values())

    def rewrite_url(self, url: str, resource_type: str, context: str) -> str | None:
        """Return the URL to request, or None if a rewrite blocks it."""
        url, block = self._rewriter.rewrite_url(url)
        if not block and to_http_url(url) != url:
            block = self._rewriter.rewrite_url(to_http_url(url))[1]
        if block == "DO_NOT_CRAWL":
            self.add_resource(url, resource_type, context).blocked_by = "rewrite"
        return url if not block and is_web_url(to_http_url(url)) else None

    def add_resource(
        self, url: str, resource_type: str, context: str, method: str = "GET"
    ) -> Resource:
        """Each method has its own entry, since a POST may be blocked where a GET is not."""
        resource = self._entries.get((url, method)) or Resource(url, resource_type)
        if len(self._entries) < MAX_LISTED_RESOURCES:
            self._entries[url, method] = resource
        resource.add_context(context)
        return resource

    def serialize(self) -> list[dict[str, Any]]:
        return [
            {
                "url": redact_credentials(resource.url),
                "type": resource.type.lower(),
                "contexts": list(resource.contexts),
                "status": resource.status,
                "bytes": resource.bytes,
                "blockedBy": resource.blocked_by,
                "forcesRenderingRetry": resource.forces_rendering_retry,
            }
            for resource in self
        ]
