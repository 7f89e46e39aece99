"""Putting a table between its two marks in docs/team.md."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

ROOT = Path(__file__).parents[2]


def publish(name: str, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = (headers, ["---"] * len(headers), *rows)
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
    print(table)
    page = ROOT / "docs/team.md"
    marks = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.S)
    page.write_text(marks.sub(lambda _: table, page.read_text(encoding="utf-8")), encoding="utf-8")
