"""What a visit is told about its host, and what it reports back."""

from dataclasses import dataclass
from enum import Enum, auto

from legacy_crawler.model.load_errors import LoadError


@dataclass(frozen=True, slots=True)
class HostSnapshot:
    """The state of a host at the time of a lease."""

    started_at: float = 0
    open_count: int = 0
    """The leases of the run, this one included."""
    probe_url: str | None = None
    """A GET page of the host that has succeeded in this run."""
    is_probe: bool = False
    """Whether this visit tests the host: with `probe_url`, or else with its own page."""
    needs_early_probe: bool = False
    """Whether the host's tries are failing so slowly that an outage could end during one."""
    interval_seconds: float = 0
    """The rate limit, which a probe after this try must obey."""
    has_rate_limiter: bool = False


class ProbeResult(Enum):
    SUCCEEDED = auto()
    FAILED = auto()
    INCONCLUSIVE = auto()
    """The probe's page now gives an error that is not retried, such as 403 to a non-browser."""


@dataclass(slots=True)
class HostReport:
    status: int | None = None
    """Of the page's own response."""
    response_seconds: float | None = None
    succeeded_url: str | None = None
    """Set if the page has loaded, and can be requested again as a probe."""
    error: LoadError | None = None
    """Set if the try or the probe failed in a way that the host may be the cause of."""
    can_resend: bool = True
    """False if the failed request may have had its effect."""
    is_retry: bool = False
    probe_result: ProbeResult | None = None
    is_assessed: bool = False
    """Set once the visit has sent any probe that it needs."""
