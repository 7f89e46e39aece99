"""Whole jobs, with real workers, browsers and sandboxes."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.cli.records import a_run
from tests.jobs.support import HOOKS, OWN, is_gone, launch, logged, outcome, until, write_job
from tests.support.teaching import library_bytes

HOSTILE = '<img src=x onerror="document.title=1">]]>&'


@pytest.mark.long
def test_a_redesign_fails_the_job_marks_the_skill_and_calls_the_webhook(
    cli, store, active, serve, page, monkeypatch
):
    chat = serve()
    monkeypatch.setenv("ALARM", f"{chat.url}api/alarm")
    monkeypatch.setenv("EVOSKILL_SECRET_PIN", "open-sesame-4711")
    monkeypatch.setenv("EVOSKILL_PATIENCE", "0.5")
    task = {"text": "Add the supplier {name}", "values": {"name": "王芳"}, "secrets": "pin"}
    job = write_job(tasks=[task], variations="zoom", webhook="$ALARM", threshold="0%")
    first = cli("replay", "run", job, "--json")
    assert (first.status, first.json["pass_rate"], chat.writes) == (0, 1, [])
    assert [case["variation"] for case in first.json["cases"]] == [None, "zoom"]

    Path("redesigned").write_text(
        f"{HOSTILE} open-sesame-4711".replace("&", "&amp;").replace("<", "&lt;")
    )
    second = cli("replay", "run", job, "--junit", "out/j.xml", "--html", "out/r.html")
    assert second.status == 1
    assert f"dropped by 100 points since run {first.json['id']}" in second.text
    assert store.skills.get(active.id).state == "suspect"
    assert [q.request.skill for q in store.approvals.listing("waiting")] == [active.id]
    ((_, alarm),) = chat.writes
    assert (alarm["state"], alarm["skills"][0]["change"]) == ("failed", "suspect")

    suite = ElementTree.parse("out/j.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("4", "4")
    assert "<img src=x" in suite.find("testcase/failure").get("message")
    page.goto(Path("out/r.html").resolve().as_uri())
    assert "<img src=x" in page.inner_text("details")
    sizes = page.eval_on_selector_all("img", "all => all.map(i => [i.alt, i.naturalWidth > 0])")
    assert sizes == [["Before", True], ["After", True]] * 2
    kept = library_bytes(store.folder) + Path("out/r.html").read_bytes()
    assert b"open-sesame" not in kept
    assert chat.url.encode() not in kept
    assert [run["state"] for run in cli("replay", "list", "--json").json] == ["failed", "passed"]


@pytest.mark.long
def test_a_killed_job_leaves_nothing_running_and_resumes_through_a_lost_worker(cli, store, active):
    sandbox = OWN | {"start": f"{{python}} '{HOOKS}' {{port}}", "shared": True}
    job = write_job(["Acme", "Birch", "Cobalt"], sandbox=sandbox)
    Path("hang at Birch").touch()
    with launch("run", job) as doomed:
        until(lambda: (logged("hanging") and store.jobs.get("weekly").done) or doomed.poll())
        doomed.kill()
    until(lambda: all(map(is_gone, logged("serving") + logged("hanging"))))

    job.unlink()
    Path("crash at Cobalt").touch()
    resumed = cli("replay", "resume", "weekly", "--json")
    assert resumed.status == 0
    assert logged("checked") == ["Acme", "Birch", "Cobalt"]
    assert [case["result"]["attempts"] for case in resumed.json["cases"]] == [1, 1, 2]
    assert "was lost" in resumed.err
    assert len(logged("serving")) == 2  # the shared sandbox outlived the worker
    assert all(map(is_gone, logged("serving")))
    assert "nothing to resume" in cli("replay", "resume", "weekly").error


def test_candidates_are_admitted_or_rejected_by_their_replays(cli, store, add_supplier):
    fill, save = add_supplier.steps
    loose = save.but(writes=[write.but(fields={}) for write in save.writes])
    wrong = add_supplier.but(
        task="Enter the supplier {name}", steps=[fill.but(value="x{name}"), loose]
    )
    unasked = add_supplier.but(task="List the supplier {name}")
    for name, skill in {"right": add_supplier, "wrong": wrong, "unasked": unasked}.items():
        store.skills.add(skill, None, "candidate", name=name)
    tasks = [
        {"text": f"{verb} the supplier {{name}}", "values": {"name": "Acme"}}
        for verb in ("Add", "Enter")
    ]
    ran = cli("replay", "run", write_job(tasks=tasks, skills="Candidates"), "--json")
    assert ran.status == 1
    states = {name: store.skills.get(name).state for name in ("right", "wrong", "unasked")}
    assert states == {"right": "active", "wrong": "rejected", "unasked": "candidate"}
    assert "It wrote, and failed" in store.skills.get("wrong").reason
    (trial,) = store.skills.get("right").evidence.trials
    assert (trial.passed_without, trial.passed_with, trial.fired) == (None, True, True)


def test_a_check_that_always_passes_admits_nothing_even_with_an_agent(cli, store, add_supplier):
    store.skills.add(add_supplier, None, "candidate", name="add")
    Path("mine.py").write_text(
        "def agent(episode):\n    episode.page.click('button')\ndef check(task, page):\n    return True"
    )
    job = write_job(["Acme"], skills="candidates", agent="mine.py:agent", check="mine.py:check")
    (finding,) = cli("replay", "run", job, "--json").json["skills"]
    assert finding["reason"] == "The check passes when nothing is done, so it proves nothing."
    assert store.skills.get("add").state == "candidate"


def test_a_job_may_not_allow_an_api_that_live_runs_write_to(cli, store, active):
    a_run(store, written_to=["https://api.example.test"])
    job = write_job(sandbox=OWN | {"allow": ["https://api.example.test"]})
    assert "would reach https://api.example.test" in cli("replay", "run", job).err
    assert logged("reset") == []


def test_an_asynchronous_agent_runs_confined_to_the_sandbox(serve):
    outside = serve({"/": "<h1>Live</h1>"})
    sandbox = serve({"/": f"<h1>Copy</h1><img src='{outside.url}'>"})
    Path("agent.py").write_text(
        "async def agent(episode):\n    await episode.page.evaluate('document.body.append(\"Done\")')"
    )
    job = write_job(
        sandbox={"url": sandbox.url, "reset": "none"}, agent="agent.py:agent", check=None,
        tasks=[{"text": "Finish", "url": outside.url, "expect": {"text": ["Copy", "Done"]}}],
    )  # fmt: skip
    status, run = outcome(launch("run", job))
    assert (status, run["cases"][0]["result"]["agent_calls"], outside.requests) == (0, 1, [])
