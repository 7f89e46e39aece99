"""Generate docs/benchmarks.md and its plot from the results file, if there is one.

python -m benchmarks.report.page
"""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchmarks.apps import RELEASES
from benchmarks.miniwob import pages
from benchmarks.report.intervals import Estimate
from benchmarks.tasks import TEMPLATES

ROOT = Path(__file__).resolve().parents[2]
RESULTS = ROOT / "benchmarks" / "results.json"
BLAME = ROOT / "benchmarks" / "blame.json"
ABLATION = ROOT / "benchmarks" / "ablation.json"
PAGE = ROOT / "docs" / "benchmarks.md"
CURVE = "learning-curve.svg"

_ARMS = {
    "agent": "agent alone",
    "retries": "three tries",
    "cache": "cache",
    "evoskill": "evoskill",
}


def _shown(estimate: Estimate | None, form: str, scale: int = 1, unit: str = "") -> str:
    if estimate is None:
        return "-"
    value, *bounds = (format(number * scale, form) for number in estimate)
    return f"{value}{unit} ({' to '.join(bounds)})" if bounds else f"{value}{unit}"


def _render(name: str, **given: Any) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {
        "percent": lambda estimate: _shown(estimate, ".1f", 100, "%"),
        "points": lambda estimate: _shown(estimate, "+.1f", 100),
        "number": lambda estimate, digits=2: _shown(estimate, f".{digits}f"),
    }
    return templates.get_template(name).render(arms=_ARMS, **given)


def _load(file: Path) -> Any:
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else None


def render(results: dict[str, Any] | None) -> str:
    return _render(
        "benchmarks.md.j2",
        results=results,
        blame=_load(BLAME),
        ablation=_load(ABLATION),
        curve=CURVE,
        releases={name: release.family for name, release in RELEASES.items()},
        families=Counter(template.family for template in TEMPLATES),
        kinds=Counter(template.kind.value for template in TEMPLATES),
        held_out=sum(template.held_out for template in TEMPLATES),
        miniwob=pages,
    )


def save(results: dict[str, Any], file: Path) -> None:
    """Indented for the sake of diffs, but with each arm's figures on one line."""
    text = json.dumps(results, indent=1)
    flat = re.sub(r"\n {5,}|\n {4}(?=[]}])", "", text)
    file.write_text(flat + "\n", encoding="utf-8")


def generate(file: Path = RESULTS, page: Path = PAGE) -> None:
    results = _load(file)
    page.write_text(render(results), encoding="utf-8")
    curve = page.with_name(CURVE)
    if results and results["applications"] and (rounds := results["applications"]["rounds"]):
        alone = results["applications"]["finals"]["in the rounds"]["arms"]["agent"]["completion"]
        curve.write_text(_render("curve.svg.j2", rounds=rounds, alone=alone), encoding="utf-8")
    else:
        curve.unlink(missing_ok=True)


if __name__ == "__main__":
    generate()
