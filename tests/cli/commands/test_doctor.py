import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evoskill.providers.probe import Probe
from tests.cli.records import a_skill


@pytest.fixture
def quick(monkeypatch):
    """No browser and no text model, for tests of the other checks."""
    monkeypatch.setenv("EVOSKILL_BROWSER", "no-such-browser")
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")


def findings(outcome):
    return {finding["check"]: finding for finding in outcome.json}


@pytest.mark.heavy
def test_a_sound_installation_passes(cli, store, documented):
    a_skill(store)
    checked = cli("doctor", "--json")
    assert checked.status == 0
    assert {finding["status"] for finding in documented(checked.json)} == {"ok"}
    assert "1 skill, all intact" in findings(checked)["library"]["detail"]


def test_each_problem_has_its_remedy(cli, monkeypatch):
    monkeypatch.setenv("EVOSKILL_BROWSER", "false")  # a program, which ends at once
    Path("empty").mkdir()
    monkeypatch.setenv("EVOSKILL_ENCODER", "empty")
    Path("broken").mkdir()
    Path("broken/library.db").write_text("not a database " * 100)
    checked = cli("doctor", "--library", "broken")
    assert checked.status == 1
    for said in ("EVOSKILL_BROWSER", "EVOSKILL_ENCODER", "not a database", "Found 3 problems"):
        assert said in checked.text


def test_a_missing_library_is_no_problem_and_is_not_created(cli, quick):
    assert findings(cli("doctor", "--json"))["library"]["status"] == "absent"
    assert not Path(".evoskill").exists()


def test_an_edited_skill_is_named(cli, store, quick):
    skill = a_skill(store)
    with closing(sqlite3.connect(".evoskill/library.db")) as database, database:
        database.execute("UPDATE skill_versions SET body = replace(body, 'Save', 'Delete')")
    library = findings(cli("doctor", "--json"))["library"]
    assert library["status"] == "problem" and skill.name in library["detail"]
    assert cli("skills", "list").err.startswith(f"warning: skill {skill.name}")
    assert "content hash" in cli("skills", "show", skill.name).error


@pytest.mark.parametrize(
    ("configured", "ok", "expected"),
    [
        (True, True, {"claude": "ok", "openai": "absent"}),
        (True, False, {"claude": "problem", "openai": "absent"}),
        (False, False, {"claude": "absent", "openai": "absent", "providers": "problem"}),
    ],
)
def test_providers_are_probed_only_when_asked(cli, quick, monkeypatch, configured, ok, expected):
    probes = [Probe("claude", configured, ok, "said"), Probe("openai", False, False, "no key")]
    monkeypatch.setattr("evoskill.providers.probe.probe_all", lambda settings: probes)
    usual, live = findings(cli("doctor", "--json")), findings(cli("doctor", "--live", "--json"))
    assert {check: live[check]["status"] for check in live.keys() - usual.keys()} == expected
