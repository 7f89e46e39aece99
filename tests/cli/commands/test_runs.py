from pathlib import Path

import pytest

from evoskill.model.trajectory import Correction, Shadow, Usage
from evoskill.model.write import Write
from tests.cli.records import DIAGNOSIS, ORIGIN, a_run, a_skill, a_twin_run


def test_list_is_newest_first_and_filters(cli, store, documented):
    first, second = a_run(store, status="failed"), a_run(store)
    a_run(store, mode="sandbox")
    assert [r["id"] for r in documented(cli("runs", "list", "--json").json)] == [
        second.id,
        first.id,
    ]
    assert [r["id"] for r in cli("runs", "list", "--status", "failed", "--json").json] == [first.id]
    cut = cli("runs", "list", "--limit", 1).out
    assert second.id in cut and first.id not in cut and "--limit" in cut


def test_list_takes_each_condition_of_the_filter(cli, store):
    skill = a_skill(store)
    wanted, _ = a_run(store, stopped_skill=skill.id), a_run(store, "Pay")
    for flags in (
        "--task SUPPLIER --status unjudged --only open", f"--kind {wanted.id[:6]} --since 2020-01-01",
        f"--skill {skill.name} --origin {ORIGIN}", "--role stopped --until 2999-01-01",
    ):  # fmt: skip
        assert [r["id"] for r in cli("runs", "list", "--json", *flags.split()).json] == [wanted.id]
    assert cli("runs", "list", "--origin", "erp.example").text == "No run fits."
    assert "until cannot be" in cli("runs", "list", "--until", "soon").error


@pytest.mark.parametrize("width", [80, 120])
def test_list_fits_the_terminal_without_cutting_an_id_or_status(cli, store, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    run = a_run(store, text="Do it again. " * 30, status="needs_approval", skills=["abc"])
    shown = cli("runs", "list").out
    assert max(map(len, shown.splitlines())) <= width
    assert run.id in shown and "needs_approval" in shown


def test_show_explains_a_failure(cli, store, documented):
    run = a_run(store, status="failed", judge="check", diagnosis=DIAGNOSIS, proposed_verdict=False)
    store.runs.save_screenshot(run.id, 1, b"jpeg")
    shown = cli("runs", "show", run.id[:6])
    for said in (
        '1 type "Ada Park" in textbox "Name"',
        '> 2 click button "Import" (meant: "Save")',
        'error "No file chosen"',
        'POST /api/import refused (400) name = "Ada Park"',
        "Blamed step 2",
        "all three signals agree",
        "Task signal The check failed.",
        "Step signal step 2: It raised an error.",
        "Screen signal step 2: A message is new.",
        "300 × 40 px at x 10, y 20",
        "002.jpg is the screen before step 2",
    ):
        assert said in shown.text
    assert str(store.folder / "runs" / run.id) in shown.out

    data = documented(cli("runs", "show", run.id, "--json").json)
    assert data["diagnosis"]["step"] == data["steps"][1]["number"] == 2
    assert data["steps"][0]["screenshot"] is None
    assert Path(data["steps"][1]["screenshot"]).read_bytes() == b"jpeg"
    assert data["steps"][1]["writes"][0]["status"] == 400


def test_show_diagnoses_a_failure_that_learn_has_not_seen(cli, store):
    run = a_run(store, status="failed", judge="check")
    assert cli("runs", "show", run.id, "--json").json["diagnosis"]["step"] == 2
    assert "Confidence low" in cli("runs", "show", run.id).text


def test_mark_with_flags_asks_nothing(cli, store):
    good, bad = a_run(store), a_run(store)
    assert cli("runs", "mark", good.id, "--success").status == 0
    cli("runs", "mark", bad.id, "--failed", "--step", 2, "--instead", "Save supplier")
    good, bad = store.runs.get(good.id), store.runs.get(bad.id)
    assert (good.status, good.judge) == ("success", "person")
    assert (bad.status, bad.correction) == ("failed", Correction(step=1, instead="Save supplier"))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--success --failed", "either"),
        ("--step 1", "either"),
        ("--success --step 1", "failure"),
        ("--failed --step 0", "no step 0"),
        ("--failed --step 2 --instead Export", "Save supplier"),
    ],
)
def test_mark_refuses_what_makes_no_sense(cli, store, flags, said):
    run = a_run(store)
    assert said in cli("runs", "mark", run.id, *flags.split()).error
    assert store.runs.get(run.id).status == "unverified"


def test_mark_never_judges_every_run_at_once_or_one_by_default(cli, store):
    run = a_run(store, proposed_verdict=True)
    assert "name the run" in cli("runs", "mark", "--success").error
    assert cli("runs", "mark", typed="\n\n").status == 0
    assert cli("runs", "mark", run.id).status == 2
    assert store.runs.get(run.id).status == "unverified"


def test_mark_walks_through_the_unjudged_runs(cli, store):
    judged = a_run(store, status="success", judge="check")
    runs = [a_run(store, proposed_verdict=True, proposed_reason="The list shows Ada.")]
    runs += [a_run(store, status="unknown"), a_run(store), a_run(store), a_run(store)]
    doubt = Write(method="POST", url=f"{ORIGIN}/api/import", outcome="unknown")
    store.journal.enter(runs[1].id, ORIGIN, doubt)

    answers = ["y", "maybe", "n", "9", "2", "save", "save SUPPLIER", "s", "q"]
    shown = cli("runs", "mark", typed="\n".join(answers) + "\n")

    after = [store.runs.get(run.id) for run in runs]
    assert [run.status for run in after] == ["success", "failed", *["unverified"] * 3]
    assert after[1].correction == Correction(step=1, instead="Save supplier", element=2)
    assert store.journal.unresolved(None) == []
    assert "Model says success: The list shows Ada." in shown.text
    assert 'Wrote Step 2, click button "Import" POST /api/import refused (400)' in shown.text
    assert 'refused (400) name = "Ada Park"' in shown.text
    assert 'These come close: "Save supplier"' in shown.text
    assert judged.id not in shown.out and runs[4].id not in shown.out


def test_mark_asks_which_of_several_controls_is_meant(cli, store):
    run = a_twin_run(store)
    shown = cli("runs", "mark", typed="n\n1\nedit\n3\n2\n").text
    assert "1 Edit (row Bo) 2 Edit (row Cy)" in shown and "row Ada" not in shown
    assert store.runs.get(run.id).correction == Correction(step=0, instead="Edit", element=2)


def test_shadow_counts_as_saved_only_what_a_skill_would_have_done_right(cli, store, documented):
    assert "No skill has matched" in cli("runs", "shadow").text
    skill = a_skill(store)
    same, spent = Shadow(skill=skill.id, outcome="same"), Usage(cost=0.25)
    for status in ("success", "unverified", "failed"):
        a_run(store, status=status, shadow=same, usage=spent)
    other = a_run(store, shadow=same.but(outcome="different", detail="it would send more"))
    a_run(store, usage=spent)

    report = documented(cli("runs", "shadow", "--json").json)
    assert report["total"] == {
        "runs": 4, "same": 3, "different": 1, "stopped": 0,
        "agent_calls": 2, "seconds": 25, "cost": 0.5,
    }  # fmt: skip
    assert report["skills"] == [{"skill": skill.name, **report["total"]}]
    shown = cli("runs", "shadow").text
    assert "saved 2 agent calls, which took 25.0 s and cost $0.50" in shown
    assert f"{other.id} {skill.name} different it would send more" in shown
    assert documented(cli("runs", "show", other.id, "--json").json)["shadow"]["skill"] == skill.name


def test_a_replay_from_learning_takes_no_verdict(cli, store):
    run = a_run(store, mode="sandbox", status="success")
    assert "only a live run" in cli("runs", "mark", run.id, "--failed").error
    assert store.runs.get(run.id).passed


def test_a_second_verdict_keeps_why_the_run_failed(cli, store):
    run = a_run(store, status="failed", reason="The check failed.")
    for _ in range(2):
        cli("runs", "mark", run.id, "--failed")
        assert store.runs.get(run.id).reason == "Marked by a person. The check failed."
