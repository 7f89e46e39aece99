import os
import shlex
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from skills_ref import validate

from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.report import LearnReport
from evoskill.model.base import now
from evoskill.model.risk import Risk
from evoskill.model.skill import Trigger
from evoskill.model.target import Scene
from evoskill.runtime.lifecycle import feedback
from evoskill.store.runs import FINAL
from tests.cli.records import HOSTILE, a_run
from tests.curation.samples import FORM, PROOF, click, supplier


def add(store, *args, **changes):
    return store.skills.add(supplier(*args, **changes), PROOF, "active")


def states(store):
    return {stored.name: (stored.version, stored.state) for stored in store.skills.select()}


def validated(store, name, rejection=""):
    (waiting,) = store.skills.waiting(name)
    decision = GateDecision(
        *(("reject", "failed") if rejection else ("admit", "proved")), rejection
    )
    ruling = Ruling(Candidate(waiting.skill, stored=waiting), decision, PROOF)
    return Admission(store, LearnReport()).admit(ruling)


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


def test_export_and_import(cli, store, tmp_path, documented):
    add(store)
    add(store, "删除供应商{name}", incidental=["POST /autosave 0a1b2c3d"])
    (first, _) = documented(cli("skills", "export", "-o", "out", "--json").json)
    assert "a host, now app.invalid (origin)" in first["removed"]
    assert cli("skills", "export", "add-supplier").out == Path(first["files"][0]).read_text("utf-8")
    assert "name a folder" in cli("skills", "export").error
    there = ("--library", "other", "--origin", "http://b.test")
    assert "--origin URL" in cli("skills", "import", "out", *there[:2]).error

    Path("out/z.yaml").write_text("format: 1\nname: z\nsteps: 3\n")
    assert "z.yaml, line 3" in cli("skills", "import", "out", *there).error
    Path("out/z.yaml").unlink()
    assert cli("skills", "import", "out", "--dry-run", *there).status == 0
    assert not Path("other").exists()
    for outcome in ("new", "unchanged"):
        results = documented(cli("skills", "import", "out", "--json", *there).json)
        assert [result["outcome"] for result in results] == [outcome] * 2
    listed = cli("skills", "list", "--json", *there[:2]).json
    assert {(s["state"], s["origin"], s["evidence"]) for s in listed} == {
        ("candidate", "http://b.test", None)
    }
    assert cli("skills", "show", "add-supplier", *there[:2]).status == 0
    assert "is candidate" in cli("skills", "export", "add-supplier", "-o", "a.py", *there[:2]).error

    cli("skills", "import", "out", *there[2:])
    assert validated(store, "add-supplier-2").state == "active"
    assert validated(store, "删除供应商-2").state == "pending"
    Path(first["files"][0]).write_text("mine")
    assert "--force" in cli("skills", "export", "-o", "out").error


def test_agent_skills_folders_are_valid(cli, store):
    add(store)
    add(store, "新增供应商{name}")
    add(store, 'Add --- "x": ' + "very-long_ " * 150 + "{name}" + HOSTILE, pitfalls=["a\n# b"])
    trigger = Trigger(scene=FORM, placement="before")
    add(store, kind="atomic", trigger=trigger, steps=[click("Close")])
    assert cli("skills", "export", "--format", "agent-skills", "-o", "out").status == 0
    assert [validate(folder) for folder in Path("out").iterdir()] == [[]] * 4
    assert 'fill textbox "City" with "Oslo"' in Path("out/add-supplier/SKILL.md").read_text()
    scripts = list(Path("out").glob("*/scripts/run.py"))
    assert len([compile(script.read_bytes(), script, "exec") for script in scripts]) == 3
    assert "it is atomic" in cli("skills", "export", "--format", "playwright", "-o", "py").text


def test_stats_and_gc(cli, store, monkeypatch, documented):
    old = {"started": now() - timedelta(days=40), "status": "success"}
    source, spent, unseen = (a_run(store, **old) for _ in range(3))
    skill = add(store, source_run=source.id)
    a_run(store, status="success", agent_calls=0, served_by=skill.id, skills=[skill.id])
    for run in (source, spent, unseen):
        store.runs.amend(run.id, studied=run is not unseen)
        store.runs.save_screenshot(run.id, FINAL, b"jpeg")
    assert "Done by a skill alone 1 (25%)" in cli("stats").text
    figures = cli("stats", "--days", 7, "--json").json
    assert (figures["runs"], figures["most_used"]) == ({"success": 1}, {"add-supplier": 1})
    documented(dict.fromkeys(figures))

    teacher = a_run(store, started=source.started, studied=True, taught=["add-supplier"])
    store.runs.save_screenshot(teacher.id, FINAL, b"jpeg")
    monkeypatch.setenv("EVOSKILL_DORMANT_DAYS", "1e-9")
    for dry in (["--dry-run"], []):
        done = documented(cli("gc", "--screenshot-days", 30, "--json", *dry).json)
        assert done == {"dormant": ["add-supplier"], "screenshots": 1, "bytes": 4}
    assert [bool(store.runs.screenshot(r.id, FINAL)) for r in (source, spent, unseen)] == [
        True,
        False,
        True,
    ]
    assert "add-supplier dormant" in cli("skills", "list").text
    monkeypatch.setenv("EVOSKILL_FROZEN", "1")
    for command in (["gc"], ["skills", "retire", "add-supplier"], ["learn"]):
        assert "frozen" in cli(*command).error
