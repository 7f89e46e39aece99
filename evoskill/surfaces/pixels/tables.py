"""Rows and columns, from how things line up."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from evoskill.surfaces.pixels.shapes import Rect
from evoskill.surfaces.pixels.widgets import Widget

Line = list[Widget]


@dataclass(frozen=True)
class Column:
    name: str
    left: float
    right: float


@dataclass
class Table:
    columns: list[Column]
    rows: list[Line]

    def column_of(self, widget: Widget) -> str:
        at = widget.rect.left + min(widget.rect.width / 2, widget.rect.height)
        return next((c.name for c in self.columns if at < c.right), self.columns[-1].name)


def find_tables(widgets: list[Widget], size: float, known: list[list[Column]]) -> list[Table]:
    """`known` are the columns of tables whose heads have been scrolled away."""
    groups: dict[Rect | None, list[Widget]] = {}
    for widget in widgets:
        if widget.role not in ("heading", "alert"):
            groups.setdefault(widget.group, []).append(widget)
    lines = {group: _lines(members) for group, members in groups.items()}
    tables = []
    for group, own in lines.items():
        outside = [line for other in lines if other != group for line in lines[other]]
        if group and (head := _head_over(group, outside, size)):
            tables.append(Table(_columns(head, own), own))
            continue
        for block in _blocks(own, size):
            if table := _table(block, known):
                tables.append(table)
    for table in tables:  # a head that was not told from its rows this time
        names = {column.name for column in table.columns}
        table.rows = [row for row in table.rows if sum(w.name in names for w in row) < 2]
    return tables


def _extent(widget: Widget) -> Rect:
    return widget.cell or widget.rect


def _lines(widgets: list[Widget]) -> list[Line]:
    lines: list[Line] = []
    for widget in sorted(widgets, key=lambda w: _extent(w).y):
        own, first = _extent(widget), _extent(lines[-1][0]) if lines else None
        if first is None or first.down(own) < 0.5 * min(first.height, own.height):
            lines.append([])
        lines[-1].append(widget)
    return [sorted(line, key=lambda w: w.rect.left) for line in lines]


def _head_over(body: Rect, lines: list[Line], size: float) -> Line | None:
    """A list box has its head in a strip of its own, just over its rows."""
    for line in lines:
        over = [w for w in line if w.name and body.left <= w.rect.x <= body.right]
        near = over and all(-2 <= body.top - w.rect.bottom <= 1.3 * size for w in over)
        if near and len({w.cell for w in over}) == len(over) > 1 and all(w.cell for w in over):
            return over
    return None


def _lined_up(a: Widget, b: Widget, size: float) -> bool:
    if a.cell and b.cell and a.cell.width < 60 * size and a.cell != b.cell:
        return abs(a.cell.left - b.cell.left) <= 3 and abs(a.cell.right - b.cell.right) <= 3
    if not (a.name and b.name):  # a toolbar is no row under the menu bar
        return a.role == b.role != "clickable" and abs(a.rect.left - b.rect.left) <= 3
    edges = ((a.rect.left, b.rect.left), (a.rect.right, b.rect.right), (a.rect.x, b.rect.x))
    return any(abs(mine - theirs) <= 0.45 * size for mine, theirs in edges)


def _blocks(lines: list[Line], size: float) -> list[list[Line]]:
    blocks: list[list[Line]] = []
    for line in lines:
        block = blocks[-1] if blocks else []
        shared = sum(
            any(_lined_up(widget, other, size) for above in block[-3:] for other in above)
            for widget in line
        )
        near = bool(block) and -_extent(block[-1][0]).down(_extent(line[0])) < 6 * size
        counts = [sum(bool(w.name) for w in widgets) for widgets in (line, *block[-1:])]
        enough = shared >= max(2, 0.6 * min(counts))
        sparse = len(block) > 1 and shared >= max(1, counts[0]) and not line[0].more.get("captions")
        ruled = [all(w.cell for w in widgets) for widgets in (*block[-2:], line)]
        leaves_rules = len(ruled) == 3 and all(ruled[:2]) and not any(w.cell for w in line)
        if near and (enough or sparse) and not leaves_rules:
            block.append(line)
        else:
            blocks.append([line])
    return blocks


def _table(block: list[Line], known: list[list[Column]]) -> Table | None:
    if len(block) > 1 and _is_head(block[0], block[1:]):
        return Table(_columns([w for w in block[0] if w.name], block[1:]), block[1:])
    if len(block[0]) < 2 or any(w.is_field or w.more.get("captions") for w in block[0]):
        return None
    for columns in known:
        table = Table(columns, block)
        edges = [column.right for column in columns[:-1]]
        straddles = any(w.rect.left < x < w.rect.right for row in block for w in row for x in edges)
        if not straddles and len({table.column_of(w) for w in block[0]}) > len(columns) / 2:
            return table
    if len(block) < 2:
        return None
    widest = max(block, key=len)
    columns = _columns(widest, block)
    return Table([Column(f"#{n}", c.left, c.right) for n, c in enumerate(columns)], block)


def _is_head(line: Line, rows: list[Line]) -> bool:
    """Words, set off from the rows below by their weight or their ground, or by having no digit."""
    named = [w for w in line if w.name]
    if len(named) < 2 or any(w.is_field or not re.search(r"[^\W\d]", w.name) for w in named):
        return False

    def style(widgets: Line) -> tuple[float, float] | None:
        marks = [m for w in widgets for m in w.marks if m.kind == "text"]
        if not marks:
            return None
        return median(m.weight for m in marks), median(sum(m.ground) for m in marks)

    head = style(named)
    below = [found for row in rows[:4] if (found := style([w for w in row if w.is_loose_text]))]
    if head is None or not below or any(w.more.get("current") for w in named):
        return False
    numbers = [any(re.search(r"\d", w.name) for w in widgets) for widgets in (line, *rows[:4])]
    if not numbers[0] and all(numbers[1:]) and len(named) > 2:
        return True
    bolder = head[0] > 1.2 * median(weight for weight, _ in below)
    return bolder or (len(below) > 1 and all(abs(head[1] - ground) > 15 for _, ground in below))


def _columns(head: Line, rows: list[Line]) -> list[Column]:
    """Two columns part at their rule, or else where the fewest texts would be cut."""
    spans = [w.rect for row in rows for w in row]
    edges: list[float] = []
    for before, after in pairwise(head):
        places = range(after.rect.left - 1, min(before.rect.right, after.rect.left - 2), -2)
        ruled = [r.left for r in (after.cell, after.rect) if r and r.left >= before.rect.right]
        is_ruled = ruled and (after.cell not in (None, before.cell) or after.role == "button")
        cuts = ((sum(s.left - 2 <= x <= s.right + 2 for s in spans), -x) for x in places)
        edges.append(ruled[0] if is_ruled else -min(cuts)[1])
    names = [w.name for w in head]
    bounds = zip(names, [0, *edges], [*edges, float("inf")], strict=True)
    return [
        Column(name.replace("/", " ") if names.index(name) == n and name else f"#{n}", left, right)
        for n, (name, left, right) in enumerate(bounds)
    ]
