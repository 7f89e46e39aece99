"""The request budget of each site, shared by a library's runs."""

from collections import defaultdict, deque
from email.utils import parsedate_to_datetime
from time import monotonic

from evoskill.model.base import now
from evoskill.model.urls import origin_of

_WINDOW = 60  # seconds that the budget is for
_MAX_BACKOFF = 300  # seconds
_MAX_DOUBLINGS = 9  # of the wait after a 429, which starts at one second


class RateLimiter:
    """Keeps each site under a number of requests a minute, and backs off after a 429."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._recent: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=per_minute))
        self._not_before: dict[str, float] = {}
        self._refusals: dict[str, int] = {}

    def count(self, url: str, status: int, retry_after: str) -> None:
        """Count a request that has been answered."""
        site = origin_of(url)
        self._recent[site].append(monotonic())
        if status != 429:
            if monotonic() > self._not_before.get(site, 0):
                self._refusals.pop(site, None)
            return
        refusals = self._refusals[site] = self._refusals.get(site, 0) + 1
        wait = _seconds(retry_after) or 2 ** min(refusals - 1, _MAX_DOUBLINGS)
        self._not_before[site] = monotonic() + min(wait, _MAX_BACKOFF)

    def delay(self, url: str) -> float:
        """Seconds until the site may be asked for more."""
        site = origin_of(url)
        recent = self._recent[site]
        window_ends = recent[0] + _WINDOW if len(recent) == self._per_minute else 0
        return max(0, max(window_ends, self._not_before.get(site, 0)) - monotonic())


def _seconds(retry_after: str) -> float:
    """The wait that a Retry-After header asks for, or 0 if it cannot be read."""
    try:
        if retry_after.strip().isdigit():
            return int(retry_after)
        return max(0, (parsedate_to_datetime(retry_after) - now()).total_seconds())
    except (ValueError, TypeError):
        return 0
