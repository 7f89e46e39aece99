"""Measure retrieval's accuracy, and write results.json and the figures in docs/retrieval.md."""

import argparse
import json
import tempfile
from pathlib import Path
from typing import Any

from benchmarks import manual
from benchmarks.retrieval import accuracy, shortlist
from evoskill.providers.text_encoder import open_encoder
from evoskill.settings import Settings

RESULTS = Path(__file__).with_name("results.json")
_HEADERS = ("Test split", "Right skill first", "Served", "Served wrongly", "Near misses accepted")


def _tally(name: str, counts: dict[str, int]) -> list[str]:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(counts[whole], 1):.1%} ({counts[part]}/{counts[whole]})"

    reworded = (share(part, "reworded") for part in ("first", "served", "served_wrongly"))
    return [name, *reworded, share("accepted", "near_misses")]


def figures(results: dict[str, Any]) -> str:
    test, tuning = results["test"], results["tuning"]["arms"]["evoskill"]
    asked = sum(n["reworded"] + n["near_misses"] for n in (test["arms"]["evoskill"], tuning))
    skills = sum(results["skills"].values())
    tallies = test["arms"] | {
        "evoskill, English": test["languages"]["en"],
        "evoskill, Chinese": test["languages"]["zh"],
        "evoskill, on the tuning split": tuning,
    }
    table = manual.table(_HEADERS, (_tally(name, counts) for name, counts in tallies.items()))
    return f"{asked} queries over {skills} skills, with `{results['encoder']}`.\n\n{table}"


def shortlist_figures(results: dict[str, Any]) -> str:
    found = results["shortlist"]
    rows = ([name, *map(str, counts.values())] for name, counts in found.items())
    return manual.table(("Tasks in", "Queries", *shortlist.ARMS), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tuning", action="store_true", help="print the tuning split's results, and write nothing"
    )
    tuning = parser.parse_args().tuning
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(library=folder)
        open_encoder(settings.encoder)  # a run would go on without it, and mislead
        found = accuracy.measure(settings, ["tuning"] if tuning else ["tuning", "test"])
    results = {"encoder": settings.encoder} | found
    if not tuning:
        results["shortlist"] = shortlist.measure()
    text = json.dumps(results, indent=1, ensure_ascii=False)
    if tuning:
        print(text)
    else:
        RESULTS.write_text(text + "\n", encoding="utf-8")
        manual.publish("retrieval.md", "accuracy", figures(results))
        manual.publish("retrieval.md", "shortlist", shortlist_figures(results))


if __name__ == "__main__":
    main()
