"""The request budget of each site, shared by a library's runs."""

from collections import defaultdict, deque
from email.utils import parsedate_to_datetime
from time import monotonic

from evoskill.model.base import now
from evoskill.model.urls import origin_of

_MAX_BACKOFF = 300


class RateLimiter:
    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._recent: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=per_minute))
        self._not_before: dict[str, float] = {}
        self._refusals: dict[str, int] = {}

    def count(self, url: str, status: int, retry_after: str) -> None:
        site = origin_of(url)
        self._recent[site].append(monotonic())
        if status != 429:
            if monotonic() > self._not_before.get(site, 0):
                self._refusals.pop(site, None)
            return
        refusals = self._refusals[site] = self._refusals.get(site, 0) + 1
        wait = _seconds(retry_after) or 2 ** min(refusals - 1, 9)
        self._not_before[site] = monotonic() + min(wait, _MAX_BACKOFF)

    def delay(self, url: str) -> float:
        """Seconds until the site may be asked for more."""
        site = origin_of(url)
        recent = self._recent[site]
        spent = recent[0] + 60 if len(recent) == self._per_minute else 0
        return max(0, max(spent, self._not_before.get(site, 0)) - monotonic())


def _seconds(retry_after: str) -> float:
    try:
        if retry_after.strip().isdigit():
            return int(retry_after)
        return max(0, (parsedate_to_datetime(retry_after) - now()).total_seconds())
    except (ValueError, TypeError):
        return 0
