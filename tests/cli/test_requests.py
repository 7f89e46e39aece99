"""Commits come first, and lookups are folded away."""

import io

import pytest

from evoskill.agents.mcp import replies
from evoskill.cli.io import prompts
from evoskill.curation.export.files import export
from evoskill.curation.run_requests import patterns
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.write import Write
from evoskill.runtime.lifecycle.feedback import enabling_request
from tests.cli.records import a_run
from tests.cli.rpc_records import CONTEXT, MARKUP, an_rpc_request, an_rpc_run, an_rpc_skill, rpc

DECLARED = (
    'tier_id = the option for {name} due = the day {name} kind = "firm" '
    f'"{MARKUP}": not found in the request; checked on the screen only The request is too large'
)


def test_a_run_shows_its_commit_first(cli, store, documented):
    run = an_rpc_run(store)
    shown = cli("runs", "show", run.id).text
    assert (
        'Wrote Step 2, click button "Save" POST /rpc (supplier.create) accepted (200) '
        'tier_id = "12" (the option for "High") name = "Ada Park" '
        f'team = "4", note = "{MARKUP}", and 33 fields of envelope and context'
    ) in shown
    assert "Lookups 4: tag.list ×3, menu.tree" in shown and "flag_" not in shown

    in_full = cli("runs", "show", run.id, "--requests").text
    assert "POST /rpc menu.tree lookup: the page also sends it on loading" in in_full
    assert 'params.page="2"' in in_full and in_full.count("flag_29") == 1

    first, second = documented(cli("runs", "show", run.id, "--json").json)["steps"]
    assert [lookup["sign"] for lookup in first["lookups"]] == ["name"] * 3 + ["load"]
    assert second["writes"][0]["operation"] == "supplier.create"


def test_five_steps_with_many_bare_writes_fit_a_screen_and_name_each(cli, store):
    first, last = an_rpc_run(store).steps
    doubt = rpc("panel.z").but(outcome="unknown")
    steps = [
        *(first.but(index=n) for n in range(4)),
        last.but(index=4, writes=[doubt, *last.writes]),
    ]
    shown = cli("runs", "show", a_run(store, steps=steps).id)
    assert len(shown.out.splitlines()) < 55
    assert "POST /rpc (panel.a) ×" in shown.text and 'name = "Ada Park"' in shown.text
    assert shown.text.count("POST /rpc (panel.z) unknown") == 2


def test_an_mcp_client_is_told_the_commit_and_every_write_in_doubt(store):
    run = an_rpc_run(store)
    said = replies.outcome(run, has_sandbox=False)
    assert 'Writes: POST /rpc (supplier.create) (accepted) by click button "Save", with' in said
    assert "and 8 more writes" in said and 'Lookups: "4: tag.list ×3, menu.tree"' in said
    lost = [rpc(f"line.add{n}").answered(None) for n in range(7)]
    run = run.but(steps=[run.steps[0].but(writes=lost)])
    assert replies.outcome(run, has_sandbox=False).count("(unknown)") == 7


@pytest.mark.parametrize(
    ("write", "pattern"),
    [
        (rpc("order.list"), "POST /rpc order.list"),
        (Write(method="PUT", url="http://a.test/orders/17/seen?x=1"), "PUT /orders/*/seen"),
        (Write(method="POST", url="http://a.test/a b/[c]"), "POST /*/[[]c]"),
        (Write(method="POST", url="http://a.test/do", fields={"action": "peek"}), "POST /do peek"),
    ],
)
def test_the_pattern_that_is_shown_names_the_request_in_a_setting(write, pattern):
    assert patterns(write) == [pattern]
    assert NamedRoles(reads=[pattern]).is_read(write)


def test_a_skill_says_what_it_writes_and_what_it_cannot_check(cli, store, documented):
    stored = an_rpc_skill(store)
    shown = cli("skills", "show", stored.name).text
    assert DECLARED in shown and shown.index("Writes") < shown.index("Steps")
    assert "Incidental 1: PUT /draft (may write" in shown
    assert "Lookups 2: tag.list, menu.tree" in shown

    (exported,) = export(store, [], "agent-skills")
    instructions = " ".join(next(iter(exported.files.values())).replace("  - ", "").split())
    assert DECLARED.replace("<", "&lt;") in instructions.partition("## Steps")[0]

    data = documented(cli("skills", "show", stored.name, "--json").json)
    assert (data["lookups"], data["incidental"]) == (["tag.list", "menu.tree"], ["PUT /draft"])
    assert (data["writes"][0]["untraced"], data["writes"][0]["partial"]) == ([MARKUP], True)


def test_review_shows_the_tasks_values_first_and_the_context_last(cli, store):
    shown = cli("review", "show", store.approvals.queue(an_rpc_request())).text
    assert "Values params.name = Ada Park params.force = true and 30 fields of context" in shown
    assert all(f"{name} = {value}" in shown for name, value in CONTEXT.items())


@pytest.mark.parametrize(
    ("typed", "approved", "sees_context"),
    [("y\n", True, False), ("\n", False, False), ("s\ny\n", True, True), ("s\n", False, True)],
)
def test_the_prompt_shows_the_context_when_asked(
    store, monkeypatch, capsys, typed, approved, sees_context
):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert prompts.approve(store, an_rpc_request()) is approved
    assert ("flag_29" in capsys.readouterr().err) is sees_context


def test_the_prompt_to_enable_a_skill_shows_its_writes(store, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    assert not prompts.approve(store, enabling_request(an_rpc_skill(store, "pending"), "costly"))
    assert DECLARED in " ".join(capsys.readouterr().err.split())
