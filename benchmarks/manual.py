"""Putting measured figures into a page of docs/, between `<!-- NAME -->` and `<!-- end -->`."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[1]


def machine() -> str:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return f"{platform.system()} {platform.machine()}, {cores} core{'s' * (cores != 1)}"


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (headers, ["---"] * len(headers), *rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _between(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.S)


def published(page: str, name: str) -> str:
    found = _between(name).search((ROOT / "docs" / page).read_text(encoding="utf-8"))
    if found is None:
        raise SystemExit(f"docs/{page} has no marks for {name}")
    return found[0]


def publish(page: str, name: str, text: str) -> None:
    print(text)
    published(page, name)
    path = ROOT / "docs" / page
    path.write_text(_between(name).sub(lambda _: f"{text}\n", path.read_text("utf-8"), 1), "utf-8")
