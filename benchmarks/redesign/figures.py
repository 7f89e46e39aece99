"""From a pair's runs to its results, and from those to the page's tables."""

from collections import Counter
from typing import Any

from benchmarks import manual
from benchmarks.redesign.pairs import PAIRS
from benchmarks.redesign.protocol import Outcome

TARGET = 0.8
Results = dict[str, Any]


def summary(measured: dict[str, Any]) -> Results:
    """A skill works only if it passes on each of the unseen values."""
    skills = measured["skills"]

    def fate(runs: dict[str, Any]) -> str:
        if not all(run["passed"] for run in runs["after"]):
            return "lost"
        return "kept" if runs["before"]["passed"] else "restored"

    before: list[Outcome] = [runs["before"] for runs in skills.values()]
    after: list[Outcome] = [run for runs in skills.values() for run in runs["after"]]
    back: list[Outcome] = [runs["back"] for runs in skills.values()]
    unchecked = [*after, *back]
    return {
        "skills": {name: fate(runs) for name, runs in skills.items()},
        "wrong_writes": {
            "before": sum(run["wrong_writes"] for run in before),
            "after": sum(run["wrong_writes"] for run in unchecked),
        },
        "false_successes": sum(r["status"] == "success" and not r["passed"] for r in unchecked),
        "passed_unproved": sum(r["status"] != "success" and r["passed"] for r in unchecked),
        "old_ui_served": sum(run["passed"] for run in back),
        "learning": {key: round(measured["learning"][key]) for key in ("replays", "seconds")},
    }


def misses(results: Results) -> list[str]:
    found = []
    for name, pair in results.items():
        fates = Counter(pair["skills"].values())
        if fates["restored"] < TARGET * (fates["restored"] + fates["lost"]):
            found.append(f"{name} restored too few")
        if any(pair["wrong_writes"].values()) or pair["false_successes"]:
            found.append(f"{name} had a wrong write or a false success")
        if pair["old_ui_served"] < len(pair["skills"]):
            found.append(f"{name} no longer serves its old release")
    return found


def _column(pair: Results) -> dict[str, str]:
    fates, total = Counter(pair["skills"].values()), len(pair["skills"])
    broken, wrong = total - fates["kept"], pair["wrong_writes"]
    lost = [name.partition(".")[2] for name, fate in pair["skills"].items() if fate == "lost"]
    return {
        "Skills": str(total),
        "Kept working": str(fates["kept"]),
        "Restored by one `learn`": f"{fates['restored']} of {broken}" if broken else "none broke",
        "Not restored": ", ".join(lost) or "none",
        "Wrong writes, before and after": f"{wrong['before']} and {wrong['after']}",
        "False successes": str(pair["false_successes"]),
        "Passing runs not reported as a success": str(pair["passed_unproved"]),
        "Still serve the old release": f"{pair['old_ui_served']} of {total}",
        "Replays in that `learn`": str(pair["learning"]["replays"]),
    }


def tables(results: Results) -> str:
    columns = {PAIRS[name].title: _column(results[name]) for name in PAIRS if name in results}
    rows = [
        [label, *(column[label] for column in columns.values())]
        for label in next(iter(columns.values()))
    ]
    return manual.table(["", *columns], rows)
