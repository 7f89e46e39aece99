"""Every snippet of every page, held to the real API, schemas and command line."""

import json
import re
import subprocess

import pytest
import typer
import yaml

from evoskill import EvoskillError
from evoskill.jobs.spec import Job
from evoskill.model.documents import parse_document
from evoskill.model.language_file import read_language
from evoskill.settings import Settings
from evoskill.store.exchange.format import parse_skill
from evoskill.workflows.checking import check_names
from evoskill.workflows.definition import Definition
from tests.support.api_usage import check_python
from tests.support.manual import PAGES, ROOT, each_snippet, inlines, snippets
from tests.support.shell_lines import check, check_script

SHELLS = ("sh", "bash", "console")
PLAIN = ("text", "")
"""Output, usage and crontabs."""


def test_no_snippet_is_in_a_language_that_goes_unchecked():
    checked = {"python", "yaml", "json", *SHELLS, *PLAIN}
    assert [snippet for snippet in snippets() if snippet.language not in checked] == []


@each_snippet("python")
def test_python(snippet):
    check_python(snippet.code)


@each_snippet(*SHELLS)
def test_shell(snippet):
    typed = re.findall(r"^\$ ((?:.*\\\n)*.*)", snippet.code, re.M)
    script = "\n".join(typed) if snippet.language == "console" else snippet.code
    assert script
    subprocess.run(["sh", "-n"], input=script.encode(), check=True)
    check_script(script)


@each_snippet("yaml")
def test_yaml(snippet, tmp_path):
    data, source = yaml.safe_load(snippet.code), snippet.code.encode()
    if "format" in data:
        parse_skill(source, snippet.page)
    elif "sandbox" in data:
        parse_document(source, Job, snippet.page)
    elif "irreversible" in data:
        (file := tmp_path / "da.yaml").write_bytes(source)
        assert read_language(file)[1].keys() == data.keys()
    elif "steps" in data:
        check_names(parse_document(source, Definition, snippet.page))
    else:
        assert "jobs" in data, "this is no whole skill, replay job, workflow or CI workflow"
        for step in (step for job in data["jobs"].values() for step in job["steps"]):
            check_script(step.get("run", ""))


@each_snippet("json")
def test_json(snippet):
    data = json.loads(snippet.code)
    for server in data["mcpServers"].values() if "mcpServers" in data else ():
        check([server["command"], *server["args"]])


@pytest.mark.parametrize("page", PAGES)
def test_commands_in_sentences_and_in_plain_blocks(page):
    said = [token.content for token in inlines(page) if token.type == "code_inline"]
    for text in said:
        if re.match(r"(evoskill|make|pip|python) ", text):
            check_script(text, whole=False)
    for snippet in (snippet for snippet in snippets(*PLAIN) if snippet.page == page):
        for line in re.findall(r"(?:^|\$ |/bin/)(evoskill .*)", snippet.code, re.M):
            check_script(line, whole=False)


def test_every_variable_is_a_setting_or_is_named_in_the_source():
    def variables(paths):
        return {v for p in paths for v in re.findall(r"EVOSKILL_[A-Z_]+", p.read_text("utf-8"))}

    known = variables(ROOT.glob("evoskill/**/*.py"))
    known |= {f"EVOSKILL_{name.upper()}" for name in Settings.model_fields}
    unknown = variables(ROOT / page for page in PAGES) - known
    assert [name for name in unknown if not name.startswith("EVOSKILL_SECRET_")] == []


@pytest.mark.parametrize(
    ("checker", "wrong"),
    [
        (check_python, "from evoskill import Libary"),
        (check_python, "from evoskill.agents import CommandAgent\nCommandAgent()"),
        (check_python, "Library('.', max_step=5)"),
        (check_python, "with Library() as opened:\n    opened.wrap(mine, checks=check)"),
        (check_python, "print(library.wrap(mine).run(task).usage.price)"),
        (check_python, "done = await library.alearn(sandbox)\ndone.mark(True)"),
        (check_python, "def mine(episode):\n    episode.task.parameters"),
        (check_python, "library._store"),
        (check_script, "evoskill skill list"),
        (check_script, "cd x && .venv/bin/evoskill --library x skills list --all > out"),
        (check_script, "evoskill skills export --format pdf"),
        (check_script, "evoskill run 'Add it' \\\n  --agent claude"),
        (check_script, "export EVOSKILL_MAX_STEPS=many"),
        (check_script, "make bench-nothing ARGS=x"),
        (check_script, "pip install '.[demo,nothing]'"),
        (check_script, "python -m benchmarks.nothing"),
    ],
)
def test_the_checks_notice_a_mistake(checker, wrong):
    noticed = (AssertionError, AttributeError, TypeError, EvoskillError, typer.TyperException)
    with pytest.raises(noticed):
        checker(wrong)
