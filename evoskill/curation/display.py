"""Words and figures, as the terminal and the review page both show them."""

import unicodedata
from collections import Counter
from datetime import datetime

_COLOURS = {
    "green": ("success", "active", "approved", "standing", "accepted", "passed", "same", "ok"),
    "red": ("failed", "rejected", "refused", "suspect", "different", "irreversible", "problem"),
    "yellow": (
        "unverified", "unknown", "needs_approval", "pending", "trial", "waiting", "costly",
        "stopped", "warning", "candidate",
    ),
}  # fmt: skip
_JOINERS = "\u200c\u200d"  # invisible, but part of how Persian and emoji are spelled


def inert(text: str) -> str:
    """One line, in which escapes and changes of writing direction show as a mark."""
    if text.isprintable():
        return text
    return "".join(
        " " if c.isspace()
        else "\ufffd" if unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in _JOINERS
        else c
        for c in text
    )  # fmt: skip


def colour_of(word: str) -> str:
    """Of a status, state or risk."""
    return next((colour for colour, words in _COLOURS.items() if word in words), "")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def tally(names: Counter[str], limit: int | None = 6) -> str:
    """Such as "5: order.list ×4, user.get", with the `limit` commonest names. Empty for none."""
    shown = [f"{name} ×{n}" if n > 1 else name for name, n in names.most_common(limit)]
    if len(names) > len(shown):
        shown.append(f"and {count(len(names) - len(shown), 'other name')}")
    return f"{names.total():,}: {', '.join(shown)}" if names else ""


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    rounded = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded) if 0 < share < 1 else rounded


def moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds / 60:.1f} min"


def dollars(cost: float) -> str:
    return f"${cost:.4f}" if 0 < cost < 0.01 else f"${cost:.2f}"
