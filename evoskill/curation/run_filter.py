"""What a person asks of the list of runs, on the review page or in the terminal."""

import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime, timedelta
from typing import Self, get_args
from urllib.parse import urlsplit

from evoskill.curation.run_words import UNJUDGED
from evoskill.errors import InputError
from evoskill.model.text import quote
from evoskill.model.trajectory import Status
from evoskill.model.urls import origin_of

WAITING = "unjudged"
"""Stands for the statuses of a run that waits for a verdict."""
STATUSES = (*get_args(Status), "running", WAITING)
ROLES = {
    "used": "took part", "stopped": "stopped", "failed": "took part in a failure",
    "taught": "was taught",
}  # fmt: skip
GROUPS = {
    "served": "Done by a skill alone", "passed": "Done by the agent", "open": "No verdict",
    "called": "The agent was called", "unpriced": "Saved calls with no price",
    "unfixed": "Failures still unfixed",
}  # fmt: skip
_MAX_LENGTH = 500
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_YEARS = range(1970, 9000)


@dataclass(frozen=True)
class RunFilter:
    """Conditions on live runs, each as it was typed. An empty one holds for every run.

    Raises InputError for a value that could hold in no library.
    """

    task: str = ""
    """Words, each of which is somewhere in the task's text."""
    kind: str = ""
    """The id of a run whose kind of task is meant."""
    skill: str = ""
    """A name or an id."""
    role: str = ""
    """One of `ROLES`: of that skill, or without one of any."""
    status: str = ""
    only: str = ""
    """One of `GROUPS`, which the overview counts."""
    origin: str = ""
    since: str = ""
    until: str = ""

    @classmethod
    def of(cls, given: Mapping[str, str | None]) -> Self:
        """From those of `given` that name a condition."""
        return cls(**{f.name: (given.get(f.name) or "").strip() for f in fields(cls)})

    def __post_init__(self) -> None:
        for name, value in self.given.items():
            if len(value) > _MAX_LENGTH:
                raise InputError(f"{name} may hold {_MAX_LENGTH} characters at most")
        _require_among("status", self.status, STATUSES)
        _require_among("role", self.role, ROLES)
        _require_among("only", self.only, GROUPS)
        _origins(self.origin)
        start, end = self.start, self.end
        if start and end and start >= end:
            raise InputError(f"since ({self.since}) must come before until ({self.until})")

    @property
    def given(self) -> dict[str, str]:
        return {name: value for name, value in asdict(self).items() if value}

    @property
    def statuses(self) -> tuple[str, ...]:
        """Empty for all."""
        return UNJUDGED if self.status == WAITING else (self.status,) if self.status else ()

    @property
    def origins(self) -> set[str]:
        """Empty for all. A host with no scheme stands for each that it can have."""
        return _origins(self.origin)

    @property
    def start(self) -> datetime | None:
        return _moment("since", self.since)

    @property
    def end(self) -> datetime | None:
        """The first moment that is left out. A day is included whole."""
        return _moment("until", self.until, days=1 if _DAY.fullmatch(self.until) else 0)


def as_bound(at: datetime) -> str:
    """The moment as `since` and `until` take it, exactly."""
    is_round = not (at.second or at.microsecond)
    return at.astimezone().isoformat(" ", "minutes" if is_round else "auto")


def _require_among(name: str, value: str, allowed: Collection[str]) -> None:
    if value and value not in allowed:
        *others, last = allowed
        raise InputError(f"{name} cannot be {quote(value)}: give {', '.join(others)} or {last}")


def _origins(given: str) -> set[str]:
    if not given:
        return set()
    has_scheme = "://" in given or given == "file:"
    urls = [given] if has_scheme else [f"{s}://{given}" for s in ("http", "https", "desktop")]
    try:
        if " " not in urlsplit(urls[0]).netloc and (urlsplit(urls[0]).hostname or "file:" in given):
            return set(map(origin_of, urls))
    except ValueError:
        pass
    raise InputError(
        f"origin cannot be {quote(given)}: give an application's address or host, "
        "such as https://erp.example.com"
    )


def _moment(name: str, given: str, days: int = 0) -> datetime | None:
    """A time with no offset is local."""
    if not given:
        return None
    try:
        if _DAY.match(given) and (at := datetime.fromisoformat(given)).year in _YEARS:
            return (at + timedelta(days=days)).astimezone(UTC)
    except (ValueError, OSError):
        pass
    raise InputError(
        f"{name} cannot be {quote(given)}: give a date from 1970 on, such as 2026-03-31, "
        "or a time, such as 2026-03-31 14:30"
    )
