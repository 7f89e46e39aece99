"""The last section of docs/retrieval.md, written from the results."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

MANUAL = Path(__file__).parents[2] / "docs/retrieval.md"
_HEADING = "## Figures\n"


def _table(headers: list[str], rows: Iterable[list[str]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _tally(name: str, counts: dict[str, int]) -> list[str]:
    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(counts[whole], 1):.1%} ({counts[part]}/{counts[whole]})"

    reworded = (share(part, "reworded") for part in ("first", "served", "served_wrongly"))
    return [name, *reworded, share("accepted", "near_misses")]


def _blocks(results: dict[str, Any]) -> Iterator[str]:
    if accuracy := results.get("accuracy"):
        test, tuning = accuracy["test"], accuracy["tuning"]["arms"]["evoskill"]
        both = (test["arms"]["evoskill"], tuning)
        asked = sum(counts["reworded"] + counts["near_misses"] for counts in both)
        skills = sum(accuracy["skills"].values())
        yield f"{asked} queries over {skills} skills, with `{accuracy['encoder']}`."
        tallies = test["arms"] | {
            "evoskill, English": test["languages"]["en"],
            "evoskill, Chinese": test["languages"]["zh"],
            "evoskill, on the tuning split": tuning,
        }
        yield _table(
            ["Test split", "Right skill first", "Served", "Served wrongly", "Near misses accepted"],
            (_tally(name, counts) for name, counts in tallies.items()),
        )
    if scale := results.get("scale"):
        yield f"Milliseconds as median / p95, on {scale['machine']}."
        kinds = ("embedding", "same_words", "reworded")
        yield _table(
            ["Skills", "Embedding one sentence", "A skill's own words", "Reworded"],
            (
                [f"{int(size):,}", *("{median} / {p95}".format_map(times[k]) for k in kinds)]
                for size, times in scale.items()
                if size.isdigit()
            ),
        )


def publish(results: dict[str, Any]) -> None:
    manual = MANUAL.read_text(encoding="utf-8").partition(_HEADING)[0]
    figures = "\n\n".join(_blocks(results))
    MANUAL.write_text(f"{manual}{_HEADING}\n{figures}\n", encoding="utf-8")
