import pytest

from evoskill.model.skill import Parameter
from tests.support.retrieval import add, past_run, screen


@pytest.fixture(autouse=True)
def skills(store, monkeypatch):
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")
    add(store, 'Add the supplier "{name}"')
    add(store, 'Delete the supplier "{name}"')


def test_search_says_which_skill_fits_and_why_another_does_not(cli):
    task = 'Create a vendor called "[bold]Li"'
    assert "add-supplier fits" in cli("skills", "search", task).text
    said = cli("skills", "search", task, "--explain").text
    assert 'name="[bold]Li"' in said
    assert 'turned down: it starts with "create", not with "delete"' in said
    first, second = cli("skills", "search", task, "--json").json
    assert (first["values"], second["accepted"]) == ({"name": "[bold]Li"}, False)


def test_a_run_lends_its_screen(cli, store):
    run = past_run(store, 'Create the supplier "Li"', screen("/customers"))
    (first,) = cli("skills", "search", "--run", run, "--explain", "--json", "--limit", 1).json
    assert None not in first["scores"].values()
    assert first["filters"]["meaning"]["passed"]
    assert "/customers" in first["filters"]["shape"]["reason"]


def test_a_secret_is_not_repeated(cli, store):
    add(store, 'Unlock with "{pin}"', parameters=[Parameter(name="pin", secret=True)])
    assert "hunter2" not in cli("skills", "search", 'Unlock with "hunter2"', "--explain").out


def test_bad_input_and_other_sites(cli):
    assert "give a task" in cli("skills", "search").error
    assert "needs text" in cli("skills", "search", " ").error
    assert "whole address" in cli("skills", "search", "Add", "--url", "erp").error
    assert cli("skills", "search", "Add", "--url", "https://other.test", "--json").json == []
