"""The pure rules for lists: values of cells, and the joining of windows."""

from random import Random

import pytest

from evoskill.model.cells import Unreadable, value_of
from evoskill.model.listing import Column
from evoskill.model.stitching import stitched
from evoskill.model.table import Row

DOLLARS = Column(form="number", around=["${value}"], mark=".", null=True)


@pytest.mark.parametrize(
    ("column", "text", "value"),
    [
        (DOLLARS, "$1,209.50", 1209.5),
        (DOLLARS, "-$5.00", -5),
        (DOLLARS, "$-5", -5),
        (DOLLARS, "—", None),
        (DOLLARS.but(form="numeral"), "$9.50", "9.50"),
        (Column(form="number", around=["{value} €"], mark=","), "1.209,50 €", 1209.5),
        (Column(around=["{value} ({*})"]), "Ada Park (admin)", "Ada Park"),
        (Column(form="date"), "Jan 5, 2027", "2027-01-05"),
        (Column(form="boolean"), "False", False),
        (Column(), "-", "-"),
    ],
)
def test_a_cell_gives_its_value(column, text, value):
    assert value_of(column, text) == value


@pytest.mark.parametrize(
    ("column", "text"),
    [
        *((DOLLARS, text) for text in ("€9.50", "($9.50)", "$9.5k", "$9.50 CR", "$9,50", "free")),
        (Column(form="number"), "1,250"),
        (Column(form="number"), "0.12345678901234567890"),
        (Column(around=["{value} ({*})"]), "Ada (UK) (admin)"),
        (Column(form="date"), "01/02/2027"),
    ],
)
def test_a_cell_in_doubt_gives_none(column, text):
    with pytest.raises(Unreadable):
        value_of(column, text)


@pytest.mark.parametrize("seed", range(200))
def test_windows_join_to_the_list_or_not_at_all(seed):
    draw = Random(seed)
    across, indexed = draw.choice([1, 1, 3]), draw.random() < 0.3
    kinds, rows, top = draw.choice([1, 2, 1000]), [], 0
    for line in range(draw.randrange(1, 40)):
        height = draw.choice([30, 30, 45])
        for n in range(line * across, (line + 1) * across):
            text = {"0": str(draw.randrange(kinds))}
            rows.append(Row(texts=text, top=top, height=height, index=indexed * (n + 1)))
        top += height
    seen, start = [], 0
    while len(seen) < len(rows):
        window = rows[start : start + across * draw.randrange(2, 9)]
        joined = stitched(seen, window, lambda row: row.texts)
        if start > len(seen):
            assert joined is None
        else:
            assert joined == rows[: max(len(seen), start + len(window))]
            seen = joined
        start = min(max(0, len(seen) + across * draw.randrange(-4, 2)), len(rows) - across)
