"""How much harm an action can do."""

import re
from collections.abc import Iterable
from enum import StrEnum

from evoskill.model import wording


class Risk(StrEnum):
    READ_ONLY = "read-only"
    REVERSIBLE = "reversible"
    COSTLY = "costly"
    IRREVERSIBLE = "irreversible"

    @property
    def rank(self) -> int:
        return list(Risk).index(self)

    @property
    def needs_approval(self) -> bool:
        return self.rank >= Risk.COSTLY.rank


def highest(risks: Iterable[Risk]) -> Risk:
    return max(risks, key=lambda risk: risk.rank, default=Risk.READ_ONLY)


def risk_of(label: str, requests: Iterable[str] = ()) -> Risk:
    """Class an action by its wording and by the writes that it sent, each as "METHOD path"."""
    sent = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", " ".join(requests))
    if wording.IRREVERSIBLE.search(f"{label} {sent}"):
        return Risk.IRREVERSIBLE
    if not sent:
        return Risk.READ_ONLY
    if wording.REVERSIBLE.search(label) and not wording.COSTLY.search(label):
        verbs = " ".join(part.rstrip("/").rpartition("/")[2] for part in sent.split())
        return Risk.COSTLY if wording.COSTLY.search(verbs) else Risk.REVERSIBLE
    return Risk.COSTLY
