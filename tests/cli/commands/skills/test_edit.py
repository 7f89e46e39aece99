import os
import shlex
import sys
from pathlib import Path

import pytest

from evoskill.model.risk import Risk
from evoskill.model.target import Scene
from evoskill.runtime.lifecycle import feedback
from tests.cli.commands.support import add, validated
from tests.cli.records import a_run
from tests.curation.samples import click, supplier


def states(store):
    return {stored.name: (stored.version, stored.state) for stored in store.skills.select()}


def editor(monkeypatch, old, new):
    code = f"import sys,pathlib;p=pathlib.Path(sys.argv[1]);p.write_text(p.read_text().replace({old!r},{new!r}))"
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "-c", code]))


def test_an_edit_is_a_candidate_until_validated_and_can_be_rolled_back(
    cli, store, monkeypatch, documented
):
    skill = add(store)
    editor(monkeypatch, "Oslo", "Bergen")
    assert "+ value: Bergen" in cli("skills", "edit", skill.id[:4]).text
    assert states(store) == {"add-supplier": (1, "active")}
    assert "Version 2 of add-supplier waits to be validated" in cli("skills", "list").text
    assert '"Bergen"' in cli("skills", "show", "add-supplier", "--version", 2).text
    assert "Nothing was changed" in cli("skills", "edit", "add-supplier").text
    validated(store, "add-supplier")
    assert states(store) == {"add-supplier": (2, "active")}
    assert "- value: Oslo + value: Bergen" in cli("skills", "diff", "add-supplier").text
    assert "version 1, and active" in cli("skills", "rollback", "add-supplier").text
    assert "no earlier version" in cli("skills", "rollback", "add-supplier").error
    assert "no version 7" in cli("skills", "diff", "add-supplier", "--from", 7).error
    events = documented(cli("skills", "history", "add-supplier", "--json").json)
    assert [e["event"] for e in events] == ["learned", "edited", "validated", "rolled back"]
    documented(cli("skills", "diff", "add-supplier", "--from", 1, "--to", 2, "--json").json)


def test_a_faulty_edit_is_kept(cli, store, monkeypatch, tmp_path):
    add(store)
    monkeypatch.setattr("tempfile.tempdir", os.fspath(tmp_path))
    editor(monkeypatch, "value: Oslo", "valeu: Bergen")
    error = cli("skills", "edit", "add-supplier").error
    draft = Path(error.rpartition("--file ")[2].strip("`\n"))
    assert "is it 'value'?" in error
    draft.write_text(draft.read_text().replace("valeu", "value"), "utf-16")
    assert cli("skills", "edit", "add-supplier", "--file", draft).status == 0
    assert "Bergen" in cli("skills", "show", "add-supplier", "--yaml").out
    assert validated(store, "add-supplier", "It failed.").state == "rejected"
    assert states(store) == {"add-supplier": (1, "active")}


def test_an_edit_cannot_shed_the_need_for_approval(cli, store, monkeypatch):
    steps = supplier().steps
    add(store, steps=[*steps[:-1], steps[-1].but(risk=Risk.COSTLY)])
    editor(monkeypatch, "Oslo", "Bergen")
    cli("skills", "edit", "add-supplier")
    editor(monkeypatch, "costly", "read-only")
    assert "Nothing was changed" in cli("skills", "edit", "add-supplier").text
    assert validated(store, "add-supplier").state == "pending"
    assert states(store) == {"add-supplier": (1, "active")}
    cli("review", "approve", cli("review", "--json").json[0]["id"])
    assert states(store) == {"add-supplier": (2, "active")}


def test_a_merge_is_previewed_validated_and_undone(cli, store, documented):
    add(store)
    add(
        store,
        "Create {who}",
        name="who",
        pitfalls=["Mind {who}"],
        postcondition=Scene(says=["Done"]),
    )
    add(store, "Rush {name}", extra=[click("Express")])
    before = states(store)
    (pair,) = documented(cli("skills", "duplicates", "--json").json)
    assert (pair["keep"], pair["other"]) == ("add-supplier", "create")
    assert (
        'only one would click button "Express"'
        in cli("skills", "merge", "create", "rush", "--yes").error
    )
    preview = cli("skills", "merge", "add-supplier", "create").text
    assert all(said in preview for said in ("+ - Mind {name}", "+ - Create {name}", "+ - Done"))
    assert store.skills.waiting() == []
    for validates in (False, True):
        cli("skills", "merge", "add-supplier", "create", "--yes")
        assert states(store) == before
        if validates:
            validated(store, "add-supplier")
            assert states(store) == before | {
                "add-supplier": (3, "active"),
                "create": (1, "retired"),
            }
            (wording,) = store.skills.get("add-supplier").skill.wordings
            assert wording.startswith("Create {")
        assert "undone" in cli("skills", "merge", "add-supplier", "--undo").text
        assert (states(store), store.skills.waiting()) == (before, [])
    assert "took in create, 100% alike" in cli("skills", "history", "add-supplier").text
    assert "is no merge" in cli("skills", "merge", "add-supplier", "--undo").error


@pytest.mark.parametrize(
    ("remedy", "after"),
    [("rollback", (1, "active")), ("retire", (2, "retired")), ("regenerate", (2, "retired"))],
)
def test_each_remedy_settles_the_review_of_a_suspect(cli, store, remedy, after):
    add(store)
    skill = add(store, pitfalls=["worse"])
    for _ in range(2):
        run = a_run(store, status="failed", judge="check", skills=[skill.id])
        feedback.count_verdict(store, run)
        store.runs.amend(run.id, studied=True)
    assert "rollback|retire|regenerate add-supplier" in cli("review").text
    request = cli("review", "--json").json[0]["id"]
    assert cli("skills", remedy, "add-supplier").status == 0
    assert "withdrawn" in cli("review", "approve", request).error
    assert (states(store), cli("review", "--json").json) == ({"add-supplier": after}, [])
    assert len(store.runs.summaries(studied=False)) == 2 * (remedy == "regenerate")
    cli("skills", "rollback", "add-supplier", "--to", 2)
    assert states(store) == {"add-supplier": (2, "active")}
