"""Measuring sides in turn, and keeping each module's ratios in results.json and docs/speed.md."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks import manual

MODULES = ("served", "form", "learning", "step", "retrieval", "listing", "memory")
"""In the order of the table."""
RESULTS = Path(__file__).with_name("results.json")
Side = Callable[[int], object]
"""Is given the number of the round."""


class Ratio(NamedTuple):
    figure: str
    measured: float
    against: str
    baseline: float
    target: float
    """The most that `measured / baseline` may be."""
    unit: str = "ms"

    @property
    def value(self) -> float:
        return self.measured / self.baseline


def interleaved(
    sides: Sequence[Side], rounds: int, *, warm_up: int = 2,
    clock: Callable[[], float] = perf_counter, before: Side = lambda _: None,
) -> list[list[float]]:  # fmt: skip
    """Each side's milliseconds. They take turns at going first, so that all meet the same load.

    `before` is called ahead of every side, and is not timed.
    """
    times: list[list[float]] = [[] for _ in sides]
    for number in range(warm_up + rounds):
        for turn in range(len(sides)):
            which = (number + turn) % len(sides)
            before(number)
            began = clock()
            sides[which](number)
            times[which].append((clock() - began) * 1000)
    return [own[warm_up:] for own in times]


def _row(ratio: Ratio) -> list[str]:
    def amount(number: float) -> str:
        return f"{number:,.{0 if number >= 100 else 1}f} {ratio.unit}"

    return [
        f"{ratio.figure}: {amount(ratio.measured)}",
        f"{ratio.against}: {amount(ratio.baseline)}",
        f"**{ratio.value:.2f}**",
        f"{ratio.target:g}" + ", missed" * (ratio.value > ratio.target),
    ]


def figures(results: dict[str, Any]) -> str:
    rows = (_row(Ratio(**ratio)) for entry in results.values() for ratio in entry["ratios"])
    machines = " and on ".join(dict.fromkeys(entry["machine"] for entry in results.values()))
    return f"{manual.table(['Figure', 'Against', 'Ratio', 'At most'], rows)}\n\nOn {machines}."


def publish(module: str, *ratios: Ratio) -> None:
    """Replace the module's entry, and write the table again. Exits with 1 if a target is missed."""
    results = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    rounded = (
        r._replace(measured=round(r.measured, 2), baseline=round(r.baseline, 2)) for r in ratios
    )
    results[module] = {
        "machine": manual.machine(),
        "ratios": [ratio._asdict() for ratio in rounded],
    }
    results = {name: results[name] for name in sorted(results, key=MODULES.index)}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    manual.publish("speed.md", "ratios", figures(results))
    if missed := [ratio.figure for ratio in ratios if ratio.value > ratio.target]:
        raise SystemExit(f"Missed: {'; '.join(missed)}")
