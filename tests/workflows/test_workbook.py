"""Rows from xlsx workbooks."""

from datetime import date, datetime, timedelta

import pytest
from openpyxl import Workbook

from evoskill import EvoskillError
from evoskill.model.conversion import number_in
from evoskill.workflows.tables.table import read_table

RECORDS = [["Name", "Sum"], ["Ada", 1200], ["Bo", 1.125], ["Cy", 7]]


def saved(tmp_path, rows, change=lambda sheet: None):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(tmp_path / "rows.xlsx")
    return tmp_path / "rows.xlsx"


@pytest.mark.parametrize(
    ("value", "layout", "text"),
    [
        (420, "00000", "00420"),
        (9.5, '#,##0.00 "€"', "9.50"),
        (9.504, "0.00", "9.504"),
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "0.00E+00", "4006381333931"),
        ("Mu\u0308ller \ufa19", "@", "M\xfcller \ufa19"),
        (0.15, "0%", "15%"),
        (100.1 - 100, "0.00", "0.10"),
        (0.3 - 0.1 - 0.2, "0.00", "0.00"),
        (1e-7, "General", "0.0000001"),
        (1310100, r"00000\-000", "01310-100"),
        (420, '"K-"00000', "K-00420"),
        (1234, '"K-"00', "K-1234"),
        (timedelta(hours=-1.5), "[h]:mm", "-1:30"),
        ("Ada_x000D_\nPark", "@", "Ada\nPark"),
        (date(2027, 4, 1), "dd/mm/yy", "2027-04-01"),
        (datetime(2027, 4, 1, 9, 30), "m/d/yy h:mm", "2027-04-01 09:30"),
        (" Ada\xa0Park ", "@", "Ada Park"),
    ],
)
def test_a_cell_is_its_value_in_one_plain_form(tmp_path, value, layout, text):
    path = saved(tmp_path, [["a"], [value]], lambda s: setattr(s["A2"], "number_format", layout))
    assert read_table(path).rows == [{"a": text}]


def test_a_title_and_totals_are_left_out_and_said_to_be(tmp_path):
    rows = [["Open bills"], [], *RECORDS, ["Total", 1208.125]]
    table = read_table(saved(tmp_path, rows, lambda sheet: sheet.merge_cells("A1:B1")))
    assert [number_in(row["Sum"]) for row in table.rows] == ["1200", "1.125", "7"]
    assert table.notes[1:] == [
        'Line 1 is left out: "Open bills"',
        'Line 7 is left out: "Total 1208.125"',
    ]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda s: s.cell(3, 2, "#N/A"), "line 3: the cell B3 holds the error #N/A"),
        (lambda s: s.cell(3, 2, "=B2*2"), "line 3: the formula in B3 has no result"),
        (lambda s: s.merge_cells("A2:A3"), "line 3: it shares a merged cell"),
        (lambda s: setattr(s.row_dimensions[3], "hidden", True), "line 3: it is hidden"),
        (lambda s: s.parent.create_sheet("Old").append(["x", "y"]), "name one with `sheet`"),
        (lambda s: s.cell(90_000, 60, "x"), "more than 2,000,000 cells"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, change, why):
    with pytest.raises(EvoskillError, match=why):
        read_table(saved(tmp_path, RECORDS, change))


def test_a_sheet_is_chosen_by_its_name(tmp_path):
    path = saved(tmp_path, RECORDS, lambda s: s.parent.create_sheet("Old").append(["x", "y"]))
    assert read_table(path, sheet="Old").columns == ["x", "y"]
    with pytest.raises(EvoskillError, match='no sheet "New"; it has "Sheet", "Old"'):
        read_table(path, sheet="New")
