"""Which rows are records, and which column gave an agent's values."""

import pytest

from evoskill.learning.compiler.columns import columns_giving, the_column
from evoskill.learning.errors import Unlearnable
from evoskill.model.listing import Column, Listing
from evoskill.model.table import Row, Table
from evoskill.runtime.errors import SkillStopped
from evoskill.runtime.locate import tables


def row(*texts, **more):
    return Row(texts={str(n): text for n, text in enumerate(texts)}, **more)


def table(headings, *rows):
    return Table(headings=headings, width=len(headings), rows=list(rows))


def learned(name, given, shown):
    return the_column(name, columns_giving(name, given, shown, shown.rows), shown)


@pytest.mark.parametrize(
    ("texts", "given", "later", "value"),
    [
        (["$9.50", "$12.00"], ["9.50", "12.00"], "$1,000.25", "1000.25"),
        (["$9.50", "-"], [9.5, None], "-$3.00", -3),
        (["1,250", "3"], [1250, 3], "2,000", 2000),
        (["1.250", "3"], [1250, 3], "2.000", 2000),
        (["1 item", "2 items"], [1, 2], "14 items", 14),
        (["SO-0017", "SO-0018"], ["0017", "0018"], "SO-0120", "0120"),
        (["Ada <a@x.org>", "Bo <b@y.org>"], ["Ada", "Bo"], "Cy Moss <c@z.org>", "Cy Moss"),
        (["Paid", "Open"], ["PAID", "OPEN"], "Late", "LATE"),
    ],
)
def test_the_form_of_a_value_carries_over(texts, given, later, value):
    column = learned("x", given, table(["A", "B"], *(row("other", text) for text in texts)))
    moved = table(["B", "A"], row(later, "other"))
    assert tables.read_rows(Listing(columns=[column]), moved, moved.rows, "") == [{"x": value}]


def test_only_a_name_decides_between_equal_columns():
    shown = table(["Qty ordered", "Qty shipped"], row("2", "2"), row("5", "5"))
    assert learned("shipped", [2, 5], shown).heading == "Qty shipped"
    with pytest.raises(Unlearnable, match="two columns alike"):
        learned("qty", [2, 5], shown)


@pytest.mark.parametrize(
    ("last", "is_record"),
    [
        (row("Total", "", "$5"), False),
        (row("Total", "3", "$5"), False),
        (row("Subtotal (2)", "x", "$9", bold=True), False),
        (row("Name", "Qty", "Sum"), False),
        (row("Europe", spans=True), False),
        (row("Cy", "1", "$5", footer=True), False),
        (row("Total", "Paris", "$5"), True),
        (row("Total Care", "", "$5"), True),
        (row("Cy", "", ""), True),
        (row("Cy", "1", "$5", bold=True), True),
    ],
)
def test_records(last, is_record):
    shown = table(["Name", "Qty", "Sum"], row("Ada", "1", "$2"), row("Bo", "2", "$3"), last)
    assert len(tables.records(shown)) == 2 + is_record


@pytest.mark.parametrize("last", [row("Total", "70", "$90"), row("Cy", "1", "$5", spans=True)])
def test_a_row_that_may_be_a_record_is_a_stop(last):
    shown = table(["Name", "Qty", "Sum"], row("Ada", "1", "$2"), last)
    with pytest.raises(SkillStopped, match="may be one or none"):
        tables.read_rows(Listing(columns=[Column(heading="Name")]), shown, shown.rows, "")


def test_a_card_whose_parts_have_shifted_is_a_stop():
    column = Column(part="span:2of3", optional=True)
    card = Row(texts={"0": "a b", "0/span:1of2": "a", "0/span:2of2": "b"})
    with pytest.raises(SkillStopped, match="not sure where"):
        tables.read_rows(Listing(columns=[column]), Table(markup="ul > li"), [card], "")


@pytest.mark.parametrize(
    ("later", "value"),
    [
        (row("A-3 Paid", "x", own={"0": ["A-3", "span.badge"]}), "A-3"),
        (row("A-3", "x"), "A-3"),
        (row("A-3 Paid", "x", own={"0": ["A-", "mark", "span.badge"]}), None),
        (row("A-3 Paid", "x", own={"0": [""]}), None),
    ],
)
def test_a_value_beside_a_badge(later, value):
    rows = (row(f"{code} Open", "x", own={"0": [code, "span.badge"]}) for code in ("A-1", "A-2"))
    listing = Listing(columns=[learned("", ["A-1", "A-2"], table(["A", "B"], *rows))])
    shown = table(["A", "B"], later)
    if value:
        assert tables.read_rows(listing, shown, shown.rows, "") == [value]
    else:
        with pytest.raises(SkillStopped, match="how much"):
            tables.read_rows(listing, shown, shown.rows, "")
