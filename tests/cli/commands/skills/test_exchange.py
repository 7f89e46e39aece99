from pathlib import Path

from skills_ref import validate

from evoskill.model.skill import Trigger
from tests.cli.commands.support import add, validated
from tests.cli.records import HOSTILE
from tests.curation.samples import FORM, click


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
