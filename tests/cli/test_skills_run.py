"""`evoskill skills run`."""

from tests.support.lists import Orders, paged
from tests.support.suppliers import PAGES, TEXT, add_supplier, added


def test_a_call_writes_once_for_its_id(cli, documented, lesson, library):
    taught = lesson(TEXT, PAGES).teach(add_supplier, name="Acme", region="Europe", limit=5)
    where = ("--library", library._settings.library)
    call = ("skills", "run", taught.stored.name, *where, "--param", "name=Birch", "--param", "limit=20")  # fmt: skip
    assert "needs a value for 'region'" in cli(*call).error
    call += ("--param", "region=Asia", "--request-id", "T-1")
    first = documented(cli(*call, "--json").json)
    assert (first["status"], first["safe_to_retry"]) == ("success", False)
    assert first["run_id"] in cli(*call).text
    assert taught.site.writes == [added("Birch")]
    shown = documented(cli("skills", "show", taught.stored.name, *where, "--json").json)
    assert shown["input_schema"]["required"] == ["name", "region", "limit"]


def test_rows_as_csv(cli, lesson, library, monkeypatch):
    site = Orders(lesson, paged).teach(lambda rows: [{"Customer": r["Customer"]} for r in rows])
    site.data["Paid"][0]["Customer"] = "=cmd()"
    call = ("skills", "run", site.lesson.stored.name, "--library", library._settings.library, "--csv")  # fmt: skip
    lines = cli(*call, "--param", "status=Paid").out.splitlines()
    assert (lines[:3], len(lines)) == (['"Customer"', '"\'=cmd()"', '"Bo Lind"'], 6)

    site.draw = lambda rows, query: paged(rows, query) if rows else "<p>No results found.</p>"
    assert cli(*call, "--param", "status=Late").out == '"Customer"\n'

    monkeypatch.setenv("EVOSKILL_MAX_PAGES", "1")
    short = cli(*call, "--param", "status=Paid")
    assert (short.status, short.out, "Only a part of orders" in short.err) == (1, "", True)
