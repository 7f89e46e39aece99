import csv

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evoskill import EvoskillError
from evoskill.workflows.tables.table import read_table

ROWS = [{"name": "张伟, 北京分公司", "code": "007"}, {"name": "Bo", "code": ""}]


def read_csv(path, encoding=None):
    table = read_table(path, encoding=encoding)
    return table.columns, table.rows


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('name,code\n"张伟, 北京分公司",007\nBo,', "utf-8"),
        ("sep=;\r\nname;code\r\n张伟, 北京分公司;007\r\n;\r\nBo;\r\n", "utf-8-sig"),
        ("name\tcode\t\n张伟, 北京分公司\t007\t\nBo\t\t\n", "utf-16"),
        ('\n name , code\n"张伟, 北京分公司", 007\n\nBo, \n', "gbk"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    (tmp_path / "rows.csv").write_bytes(text.encode(encoding))
    assert read_csv(tmp_path / "rows.csv") == (["name", "code"], ROWS)


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("", "is empty"),
        ("a,a\n1,2", "two columns"),
        ("name\nPark, Ada", "line 2: it has 2 cells"),
        ("a,b\nx,2\ny,3\nTotal amount,9", "line 4: this looks like totals"),
        ("a,b\nx,2\ny,3\n合计金额,9", "line 4: this looks like totals"),
        ("a;b\nx;200\ny;300\nz;9\nI alt;509", "line 5: this looks like totals"),
        ("a,b,c\nx,k,2\ny,k,3\nNorth total,,5\nz,m,4\nu,m,1\nv,m,1", "line 4: .* totals"),
        ("a,b,c\n,kg,EUR\nx,1,2\ny,3,4", "line 2: this looks like units"),
        ("a,b\n1,2\nEnd of list", "line 3: it has 1 cells"),
        ("a,b\n1,2\na,b", "line 3: the names of the columns are repeated"),
        ('a,b\n"1,2\n3,4', "not CSV"),
        ("a,b\nx,2\nTotal:,2", "line 3: this looks like totals"),
        ("a,b\nx,2\nTotal (1 supplier),2\nchecked,yes", "line 3: this looks like totals"),
        ("a,b\nx,2\n合 计,2", "line 3: this looks like totals"),
        ("a,b\nx,2\ny,3\nExported by Ann on 3 May,", "line 4: this looks like a note"),
        ("a,b\nx,2\ny,3\n,\nConfidential,", "line 5: this looks like a note"),
        ("a,b\n1,100\n2,200\n3,300\n4,600", "line 5: this looks like totals"),
        ("a,b,c\n1,10,x\n2,20,y\n7,30,", "line 4: this looks like totals"),
        ("a;b\nx;100 EUR\ny;200 EUR\nSumme offen;300 EUR", "line 4: this looks like totals"),
        ("a;b\nx;100\ny;200\nTotal à payer;300", "line 4: this looks like totals"),
        ("a;b\nx;100\ny;200\nDurchschnitt;150", "line 4: this looks like totals"),
        ("a,b\nTotal,30\nx,10\ny,20", "line 2: this looks like totals"),
        ("a,b\nx\x1b[0m,2", "control character"),
        ("PK\x03\x04", "save it as CSV"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, why):
    (tmp_path / "rows.csv").write_text(text)
    with pytest.raises(EvoskillError, match=why):
        read_csv(tmp_path / "rows.csv")


@pytest.mark.parametrize("cell", ["#N/A", "#WERT!", "#¡REF!", "#DIV/0!", "#####", "4,00638E+12"])
def test_a_lost_value_is_refused_where_it_is_used(tmp_path, cell):
    (path := tmp_path / "rows.csv").write_text(f"a;b\n#12;{cell}\n#sale!;7", encoding="utf-8")
    assert len(read_table(path, ["a"]).rows) == 2
    with pytest.raises(EvoskillError, match=r"line 2: .* is (an error|a long number)"):
        read_table(path, ["a", "b"])


def test_records_that_resemble_a_footer_are_kept(tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\nx,1\ny,2\nTotal Energies,3\nCedar Ltd,")
    assert len(read_csv(tmp_path / "rows.csv")[1]) == 4


def test_a_short_file_is_not_taken_for_utf_16(tmp_path):
    (tmp_path / "rows.csv").write_bytes("姓名,城市\r\n陈静,上海\r\n".encode("gbk"))
    assert read_csv(tmp_path / "rows.csv")[1] == [{"姓名": "陈静", "城市": "上海"}]


@pytest.mark.parametrize(
    "text",
    [
        "Suppliers\na,b\nx,200\ny,300",
        "Lieferanten, Stand Mai\n\na;b\nx;200\ny;300",
        "Report;\nBy Ann;\na;b\nx;200\ny;300\nSumme;500",
        "a,b\nx,200\ny,300\n\nTotal amount,500",
        "a,b\nx,200\ny,300\n合计金额,500",
        "a,b\nx,200\ny,300\n,500",
    ],
)
@pytest.mark.parametrize("wanted", [(), ("a",)])
def test_a_title_and_totals_are_left_out(tmp_path, text, wanted):
    (path := tmp_path / "rows.csv").write_text(text, encoding="utf-8")
    assert read_table(path, wanted).rows == [{"a": "x", "b": "200"}, {"a": "y", "b": "300"}]


def test_header_and_footer_overrule_what_is_inferred(tmp_path):
    (path := tmp_path / "rows.csv").write_text("c,d\na,b\nx,2\nTotal,2\nThe end")
    assert [row["a"] for row in read_table(path, header=2, footer=1).rows] == ["x", "Total"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Сергей Петров", "windows-1251"), ("さとう商事", "shift_jis"), ("João Gonçalves", "cp1252")],
)
def test_an_encoding_is_detected_or_named(tmp_path, name, encoding):
    (path := tmp_path / "rows.csv").write_bytes(f"name\n{name}\n".encode(encoding))
    for named, why in {"utf-8": "not in utf-8", "x": "is no"}.items():
        with pytest.raises(EvoskillError, match=why):
            read_csv(path, named)
    assert read_csv(path)[1] == read_csv(path, encoding)[1] == [{"name": name}]


CELL = st.text('x张,;\t|"\n ', max_size=6).map(lambda text: f"<{text}>")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.fixed_dictionaries({"a": CELL, "b c": CELL}), max_size=4), st.sampled_from(",;\t")
)
def test_what_a_csv_writer_wrote_is_read_back(tmp_path, rows, separator):
    with (tmp_path / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, ["a", "b c"], delimiter=separator)
        writer.writeheader()
        writer.writerows(rows)
    assert read_csv(tmp_path / "rows.csv") == (["a", "b c"], rows)
