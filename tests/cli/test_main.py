import os
import subprocess
import sys
import unicodedata
from importlib.metadata import version
from pathlib import Path

import pytest
import typer

from evoskill.cli.registry import build_app
from tests.cli.records import HOSTILE, a_request, a_run, a_skill


def leaves(command, path=()):
    children = getattr(command, "commands", None)
    if children is None:
        yield path
    for name, child in (children or {}).items():
        yield from leaves(child, (*path, name))


def test_version(cli):
    assert cli("--version")[:2] == (0, f"evoskill {version('evoskill')}\n")


@pytest.mark.parametrize("path", list(leaves(typer.main.get_command(build_app()))), ids=" ".join)
def test_every_command_has_help_and_takes_a_library(cli, path):
    shown = cli(*path, "--help")
    assert shown.status == 0
    assert "--library" in shown.out


@pytest.mark.parametrize(
    "args",
    ["skills list", "--library runs skills list --json", "skills --library=x list --state run"],
)
def test_only_the_command_that_is_asked_for_is_loaded(args):
    assert list(leaves(typer.main.get_command(build_app(args.split())))) == [("skills", "list")]


def test_a_mistyped_command_is_answered_from_the_whole_tree(cli):
    assert "'skills'" in cli("skils", "list").err
    assert "'list'" in cli("skills", "lst").err


def test_a_group_alone_lists_its_commands(cli):
    assert "doctor" in cli().out
    assert "shadow" in cli("runs").out


@pytest.mark.parametrize("at", [0, 1, 2])
def test_the_library_option_works_anywhere_and_beats_the_variable(cli, store, monkeypatch, at):
    run = a_run(store)
    monkeypatch.setenv("EVOSKILL_LIBRARY", "elsewhere")
    args = ["runs", "list", "--json"]
    args[at:at] = ["--library", ".evoskill"]
    assert [listed["id"] for listed in cli(*args).json] == [run.id]
    assert "no library at elsewhere" in cli("runs", "list").error


@pytest.mark.parametrize(
    "args", ["runs list", "runs mark", "runs shadow", "skills list", "review", "learn"]
)
def test_reading_creates_no_library(cli, args):
    assert "there is no library" in cli(*args.split()).error
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["lern"], "learn"),
        (["runs", "list", "--limit", "0"], "evoskill runs list --help"),
        (["runs", "list", "--status", "good"], "unverified"),
        (["runs", "show", "zzz"], "no run 'zzz'"),
        (["skills", "show", "%"], "no skill '%'"),
        (["review", "approve", "zzz"], "no request 'zzz'"),
        (["skills", "list", "--library", ""], "empty"),
    ],
)
def test_an_error_is_one_line(cli, store, args, said):
    assert said in cli(*args).error


def test_a_bad_setting_is_named(cli, monkeypatch):
    monkeypatch.setenv("EVOSKILL_MAX_STEPS", "many")
    assert "max_steps" in cli("runs", "list").error


def test_an_unexpected_error_shows_its_traceback_only_when_asked(cli, store, monkeypatch):
    a_run(store)
    monkeypatch.setattr("evoskill.cli.commands.runs.show.done_by", None)
    assert "unexpected TypeError" in cli("runs", "list").error
    monkeypatch.setenv("EVOSKILL_DEBUG", "1")
    assert "Traceback" in cli("runs", "list").err


def test_text_from_pages_is_neither_markup_nor_control_codes(cli, store):
    run = a_run(store, text=HOSTILE, label=HOSTILE, reason=HOSTILE, outputs={HOSTILE: HOSTILE})
    skill = a_skill(store, task=HOSTILE, label=HOSTILE, pitfalls=[HOSTILE])
    request = store.approvals.queue(a_request(HOSTILE, summary=HOSTILE))
    for args in (
        ["runs", "list"], ["runs", "show", run.id], ["runs", "mark"], ["skills", "show", skill.id],
        ["review"], ["review", "show", request], ["review", "approve", request],
        ["runs", "show", run.id, "--json"],
    ):  # fmt: skip
        shown = cli(*args)
        assert shown.status == 0
        assert "[bold red]x[/] [/oops] :smile:" in shown.text
        assert {c for c in shown.out if unicodedata.category(c) in ("Cc", "Cf")} == {"\n"}
    assert "\x1b" not in cli("learn", "--sandbox", f"{HOSTILE}.py:box").error


def test_listings_import_nothing_heavy_and_survive_an_ascii_terminal(store):
    run, skill = a_run(store, text="添加供应商"), a_skill(store)
    script = f"""if True:
        import sys
        from evoskill.cli.main import main
        for args in ("runs list", "runs shadow", "runs show {run.id}", "skills list", "review",
                     "skills show {skill.id}"):
            assert main(args.split()) == 0
        heavy = {{"playwright", "chromadb", "numpy", "alembic", "onnxruntime", "anthropic"}}
        sys.exit(", ".join(heavy & sys.modules.keys()) or 0)
    """
    env = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env)
    assert (done.returncode, done.stderr) == (0, "")
