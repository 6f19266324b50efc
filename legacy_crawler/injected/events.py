"""The events and calls of the page channel. A page can tamper with them, so all are validated."""

from contextlib import suppress
from typing import Annotated, Any, Literal, Self

import orjson
import pyjson5
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    computed_field,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel

from legacy_crawler.browser.tab import ScriptError
from legacy_crawler.model import limits
from legacy_crawler.model.click_policy import BlockedRequest
from legacy_crawler.model.passwords import find_parameter_names, redact_parameters
from legacy_crawler.model.request import Request
from legacy_crawler.model.skip_reason import Skip, SkipReason

type Milliseconds = Annotated[int, Field(ge=0, lt=10**14)]
type ShortText = Annotated[str, Field(max_length=20)]


def _parse_skip_reason(name: object) -> SkipReason | None:
    return SkipReason.__members__.get(str(name))


class PageMessage(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)


class Log(PageMessage):
    kind: Literal["log"]
    level: str
    text: str


class SnapshotRequested(PageMessage):
    kind: Literal["snapshot"]
    name: str
    html: str


class CookiesSaved(PageMessage):
    kind: Literal["cookies"]
    cookies: str


class DocumentCookie(PageMessage):
    kind: Literal["documentCookie"]
    line: str


class ReloadRequested(PageMessage):
    kind: Literal["reload"]


class BaseCall(PageMessage):
    """A message whose promise in the page settles with the result of Python's handler."""

    call_id: int = Field(ge=0, lt=2**53)


class EnterReadOnly(BaseCall):
    """The page clicks nothing until this call returns."""

    kind: Literal["enterReadOnly"]
    link_urls: list[str]
    """Those that no earlier call has listed."""


class GetBlockedLinks(BaseCall):
    """Its result lists the links whose own URL the page has tried to request."""

    kind: Literal["getBlockedLinks"]


class FailedResource(PageMessage):
    """A script or API call of the page's host that met a server error or a rate limit."""

    url: str
    status: int
    is_retryable: bool
    """False if it may have had its effect, or if the page function has sent a write."""


class Result(PageMessage):
    kind: Literal["result"] = "result"
    text: str = Field(default="null", alias="json")
    error: str | None = None
    skips_output: bool = False
    started_at: Milliseconds | None = None
    finished_at: Milliseconds | None = None
    html: str | None = None
    has_password_field: bool = False
    """Whether a redirected page displayed one before the page function ran."""
    failed_resources: list[FailedResource] = []


class FoundLink(PageMessage):
    url: str
    type: Literal[
        "StartUrl",
        "LinkClicked",
        "FoundLink",
        "FormSubmitted",
        "OnUrlChanged",
        "UserEnqueued",
        "Other",
    ]
    unique_key: str | None = None
    label: str | None = None
    method: Literal["GET", "POST"] = "GET"
    post_data: str | None = None
    content_type: str | None = None
    queue_position: Literal["FIRST", "LAST"] = "LAST"
    intercept_request_data: str | None = None
    is_main_frame: bool = True
    passwords: tuple[tuple[str, str], ...] = ()
    click_index: int | None = Field(default=None, gt=0, le=limits.MAX_LINKS_PER_PAGE)
    is_automatic: bool = False
    error: str | None = None

    def build_request(self, found_at: str, referrer_id: str | None, depth: int) -> Request:
        """Raises `ValueError` if its data is nested too deeply."""
        data = self.intercept_request_data
        return Request(
            url=self.url,
            unique_key=self.unique_key or self.url,
            type=self.type,
            requested_at=found_at,
            label=self.label,
            method=self.method,
            post_data=self.post_data,
            content_type=self.content_type,
            is_main_frame=self.is_main_frame,
            queue_position=self.queue_position,
            intercept_request_data=None if data is None else parse_value(data),
            depth=depth,
            referrer_id=referrer_id,
            error_info=self.error,
            passwords=list(self.passwords),
        )


class SkipCount(PageMessage):
    reason: Annotated[SkipReason, BeforeValidator(_parse_skip_reason)]
    rule: str | None = None
    count: int = Field(default=1, ge=0, lt=2**31)

    @property
    def skip(self) -> Skip:
        return Skip(self.reason, self.rule)


class Decision(PageMessage):
    """Why a link is, or is not, followed. It serializes with the message that users see."""

    skip: Skip | None = Field(default=None, exclude=True)
    selected_by: str | None = Field(default=None, exclude=True)
    """The rule or API that selected the link; None for a pseudo-URL."""
    is_clicked: bool = Field(default=False, exclude=True)

    @field_validator("skip", mode="before")
    @classmethod
    def _parse_skip(cls, value: object) -> Skip | None:
        return None if value is None else SkipCount.model_validate(value).skip

    @computed_field  # type: ignore[prop-decorator]
    @property
    def followed(self) -> bool:
        return self.skip is None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def skip_reason(self) -> str | None:
        """The name of a `SkipReason`, for clients to branch on."""
        return self.skip.reason.name if self.skip else None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def reason(self) -> str:
        if self.skip:
            return self.skip.link_message
        if self.is_clicked:
            return f"clicked for {self.selected_by}"
        return self.selected_by or "matches a pseudo-URL"


class LinkDecision(Decision):
    url: str
    text: str
    type: str
    method: str
    label: str | None
    unique_key: str | None
    body_hash: str | None = None


class ElementDecision(Decision):
    """For an element of a sample page in the rules wizard."""

    element: int | None
    """Its index among the elements that can be picked."""
    url: str | None


class LinkSurvey(PageMessage):
    """What a start page held when its links were looked for. It explains a lack of links."""

    anchor_count: int = 0
    """The document's links with an http(s) URL."""
    clickable_count: int = 0
    """The elements that clickableElementsSelector matched."""
    pending_request_count: int = 0
    """The XHRs and fetches that had not ended."""
    resource_error_status: int = Field(default=0, ge=0, le=999)
    """Of a script or API call of the page's host, or 0."""
    has_scripts: bool = False
    skips_links: bool = False


class Links(PageMessage):
    kind: Literal["links"] = "links"
    links: list[FoundLink] = Field(default=[], max_length=limits.MAX_LINKS_PER_PAGE)
    skips: list[SkipCount] = Field(default=[], max_length=1000)
    unmatched: list[str] = []
    link_decisions: list[LinkDecision] = []
    errors: list[str] = []
    nofollow: bool = False
    survey: LinkSurvey | None = None
    failed_resources: list[FailedResource] = []
    """Those of the clicks too."""
    rules: list[str] = []
    next_click_index: int = Field(default=0, ge=0, le=limits.MAX_LINKS_PER_PAGE)
    page_state_key: str | None = None
    """The uniqueKey of the page state that the tab now shows."""
    click_samples: dict[ShortText, ShortText] | None = Field(
        default=None, max_length=limits.MAX_CLICK_SAMPLES
    )
    blocked_requests: list[BlockedRequest] = []
    """Set by the loader, which does the blocking."""
    password_names: list[str] = []
    """The query parameters that hold a password, in the page's URL or in one of its forms."""

    @model_validator(mode="after")
    def _redact_shown_urls(self) -> Self:
        """Only `links` keeps the passwords, for the request queue."""
        self.unmatched = [redact_parameters(url, self.password_names) for url in self.unmatched]
        self.errors = [redact_parameters(error, self.password_names) for error in self.errors]
        for decision in self.link_decisions:
            names = {*self.password_names, *find_parameter_names(decision.url, decision.type)}
            decision.url = redact_parameters(decision.url, names)
            decision.unique_key = decision.unique_key and redact_parameters(
                decision.unique_key, names
            )
        return self

    @property
    def skip_counts(self) -> dict[str, int]:
        """By `Skip.stats_name`."""
        return {entry.skip.stats_name: entry.count for entry in self.skips}


type Call = EnterReadOnly | GetBlockedLinks
type Event = (
    Log
    | SnapshotRequested
    | CookiesSaved
    | DocumentCookie
    | ReloadRequested
    | Result
    | Links
    | Call
)
_EVENTS = TypeAdapter(
    list[Annotated[Event, Field(discriminator="kind")]], config=ConfigDict(defer_build=True)
)


def parse_events(text: object) -> list[Event]:
    with suppress(ValidationError):
        if isinstance(text, str):
            return _EVENTS.validate_json(text)
    raise ScriptError("the page interfered with the crawler's code")


def parse_value(text: str) -> Any:
    """Parse JSON from user code. Raises `ValueError` if it is nested too deeply."""
    try:
        if text.count("[") + text.count("{") > limits.MAX_NESTING_DEPTH:
            pyjson5.decode(text, maxdepth=limits.MAX_NESTING_DEPTH)
        return orjson.loads(text)
    except pyjson5.Json5Exception:
        raise ValueError(f"is nested more than {limits.MAX_NESTING_DEPTH} levels deep") from None
