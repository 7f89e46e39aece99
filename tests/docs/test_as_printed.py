"""The snippets that are cheap to run, run as they are printed."""
# ruff: noqa: F811

from contextlib import closing
from pathlib import Path

import anthropic
import pytest

from evoskill import Library, Task
from evoskill.cli.main import main
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Parameter
from evoskill.settings import Settings
from evoskill.store.exchange.format import parse_skill
from evoskill.store.store import Store
from tests.cli.records import a_request, a_run, a_skill
from tests.support.claude_server import finish
from tests.support.manual import snippet_with
from tests.support.models import models  # noqa: F401
from tests.support.shell_lines import commands
from tests.support.teaching import yes

FORM = (
    """<label>Name <input id=n></label><button onclick="post('add', $('#n').value)">Save</button>"""
)


@pytest.fixture(autouse=True)
def frugal(isolated, monkeypatch):
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")


def python(page, holding, /, **given):
    """Runs the snippet, and returns its names. `given` are those that it takes for granted."""
    names = {"Library": Library} | given
    exec(snippet_with(page, holding), names)
    return names


def shell(page, holding, **placeholders):
    for words in commands(snippet_with(page, holding).removeprefix("$ ")):
        assert words[0] == "evoskill"
        assert main([placeholders.get(word, word) for word in words[1:]]) == 0, words


def add_supplier(episode):
    episode.page.get_by_label("Name").fill(episode.task.params["name"])
    episode.page.get_by_text("Save").click()
    episode.page.get_by_text("Saved.").wait_for()


@pytest.fixture
def store():
    with closing(Store(Settings())) as opened:
        yield opened


def test_the_quick_start(serve, capsys):
    site = serve({"/": FORM})
    python("README.md", "library.learn", URL=site.url)
    assert site.writes == [("add", "Acme"), ("add", "Birch"), ("add", "Cedar")]
    assert "success: The skill's postconditions hold" in capsys.readouterr().out


def test_wrapping(serve, page):
    site = serve({"/": FORM})
    names = python(
        "docs/wrapping.md", "library.wrap", my_agent=add_supplier, approve=yes, page=page,
        check=lambda task, page: site.writes == [("add", "Acme")],
        task=Task("Add the supplier Acme", site.url, {"name": "Acme"}),
    )  # fmt: skip
    assert names["result"].status == "success"


def test_settings():
    with python("docs/settings.md", "Library(")["library"] as library:
        assert library._settings.max_steps == 50


def test_a_loop_of_ones_own_around_claude(models, library, page, serve):
    models.claude.play(finish(reason="It was there already."))
    mine = python("docs/models.md", "ClaudeToolset", client=anthropic.Anthropic())["my_agent"]
    result = library.wrap(mine).run(Task("Add Acme", serve({"/": FORM}).url), page=page)
    assert "It was there already." in result.reason


def test_the_workflow(serve, page, store):
    site = serve({"/admin/suppliers/": FORM})
    text = snippet_with("docs/workflows.md", "# onboard.yaml")
    assert "https://erp.example/" in text
    Path("onboard.yaml").write_text(text.replace("https://erp.example/", site.url))
    Path("new.csv").write_text("name,city\nAcme,Oslo\n")
    parameters = [Parameter(name="name"), Parameter(name="city")]
    a_skill(store, "retired", task="Add the supplier {name} in {city}", parameters=parameters)
    names = python(
        "docs/workflows.md", "Workflow(", my_agent=add_supplier, approve=yes, password="s3cret",
        credit_check=lambda company: {"score": 700}, page=page,
    )  # fmt: skip
    # With no check, the agent's write is no proven success.
    assert [step.status for step in names["result"].steps] == ["success", "unverified"]
    assert site.writes == [("add", "Acme")]


def test_export_and_import(store):
    name, skill = parse_skill(snippet_with("docs/skill-format.md", "format: 1").encode(), "")
    store.skills.add(
        skill.but(origin="https://old.example.com"), Evidence(basis="sandbox"), "active"
    )
    shell("docs/curating.md", "skills export")
    assert list(Path().glob(f"*/{name}/SKILL.md"))
    compile(Path("add_supplier.py").read_text("utf-8"), "add_supplier.py", "exec")
    assert [waiting.skill.origin for waiting in store.skills.waiting()] == [
        "https://erp.example.com"
    ]


def test_backup_and_restore(store):
    added = a_skill(store)
    shell("docs/team.md", "evoskill backup")
    with closing(Store(Settings(library="restored"))) as restored:
        assert restored.skills.select() == store.skills.select() == [added]


def test_review(store):
    request = store.approvals.queue(a_request())
    shell("docs/safety.md", "review approve", ID=request)
    assert store.approvals.get(request).state == "rejected"


def test_search(store, capsys):
    a_skill(store, task='Add the supplier "{name}"')
    shell("docs/retrieval.md", "skills search")
    assert "add-supplier: fits" in capsys.readouterr().out


def test_looking_into_the_demos_library(capsys):
    with closing(Store(Settings(library=".evoskill-demo"))) as store:
        skill, run = a_skill(store), a_run(store)
    shell("docs/demo.md", "runs show", RUN=run.id)
    assert {skill.name, run.id} <= set(capsys.readouterr().out.split())
