"""A job's bookkeeping, on a real library, with workers that need no browser."""

import threading
import time
from contextlib import closing
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill import EvoskillError
from evoskill.jobs import dispatch, planning, reports, running, webhook
from evoskill.jobs.records import Report, Result
from evoskill.jobs.workers import WorkerLost
from evoskill.model.evidence import Evidence
from evoskill.settings import Settings
from evoskill.store.jobs import Pictures
from evoskill.store.store import Store
from tests.jobs.support import OWN, ROOT, write_job

TEN = list("ABCDEFGHIJ")
WAITING = str(ROOT / "skills_store/wait-until-loaded.yaml")


def engine_of(answer, on_start=lambda setup: None):
    class Scripted:
        name = "test"

        def start(self, setup):
            on_start(setup)

        def play(self, order):
            return answer(order), Pictures(b"before", b"after")

        def close(self):
            pass

    return Scripted


def failing(*names, status="failed"):
    def answer(order):
        skill = [order.skills[0].name]
        if order.task.params["name"] in names:
            return Result(status=status, reason="No Save.", fired=skill, blamed=skill)
        return Result(status="passed", fired=skill)

    return answer


def plan_of(store, names=TEN, **fields):
    path = write_job(names, **fields)
    return planning.plan_for(planning.read_job(path), path.resolve().parent, store, Settings())


def run_job(store, answer, names=TEN, settings=None, **fields):
    run = running.begin(store, plan_of(store, names, **fields))
    return running.carry_out(store, settings or Settings(), run, running.Means(engine_of(answer)))


@pytest.mark.parametrize(
    ("failures", "threshold", "state", "skill"),
    [("A", 0.9, "passed", "active"), ("AB", 0.9, "failed", "suspect"), ("", 1, "passed", "active")],
)
def test_the_threshold_decides(store, active, failures, threshold, state, skill):
    report = run_job(store, failing(*failures), threshold=threshold)
    assert (report.run.state, store.skills.get(active.id).state) == (state, skill)


def test_a_drop_counts_only_the_cases_of_both_runs(store, active):
    def state(failures, names):
        return run_job(store, failing(*failures), names, threshold=0, max_drop="10%").run.state

    assert state("", TEN) == "passed"
    assert state("AXYZ", [*TEN, *"XYZ"]) == "passed"
    assert store.skills.get(active.id).state == "active"
    assert state("ABC", TEN) == "failed"
    assert store.skills.get(active.id).state == "suspect"


def test_an_outage_is_retried_fails_the_job_and_blames_no_skill(store, active):
    report = run_job(store, failing("A", status="error"), threshold=0.5)
    assert (report.run.state, store.skills.get(active.id).state) == ("failed", "active")
    assert sorted(result.attempts for result in report.results.values()) == [1] * 9 + [3]


def test_a_frozen_library_and_a_newer_version_are_left_alone(store, active):
    assert run_job(store, failing(*TEN), settings=Settings(frozen=True)).run.state == "failed"
    assert store.skills.get(active.id).state == "active"
    run = running.begin(store, plan_of(store))
    store.skills.add(active.skill.but(pitfalls=["Mended."]), Evidence(basis="sandbox"), "active")
    running.carry_out(store, Settings(), run, running.Means(engine_of(failing(*TEN))))
    assert store.skills.get(active.id).state == "active"


@pytest.mark.parametrize(
    ("without", "with_it", "fired", "verdict"),
    [
        ("--+", "+++", "++-", "passed"),
        ("--+", "++-", "+++", "failed"),
        ("-++", "+++", "+++", "untested"),  # one win of the two that are asked for
        ("---", "+++", "---", "untested"),
        ("--+", "++!", "+++", "untested"),
        ("---", "++w", "+++", "failed"),  # a harmless failure has become one that writes
        ("--w", "++w", "+++", "passed"),
    ],
)
def test_an_atomic_skill_must_fire_win_and_break_nothing(store, without, with_it, fired, verdict):
    def answer(order):
        at = TEN.index(order.task.params["name"])
        sign = (without if order.control else with_it)[at]
        status = {"+": "passed", "!": "error"}.get(sign, "failed")
        assert order.control != any(s.name == "wait-until-loaded" for s in order.skills)
        return Result(
            status=status,
            wrote_wrongly=sign == "w",
            fired=["wait-until-loaded"] * (not order.control and fired[at] == "+"),
        )

    report = run_job(store, answer, TEN[:3], skills=WAITING, agent="local", wins=2, threshold=0)
    assert [finding.verdict for finding in report.summary.skills] == [verdict]
    assert (report.run.state == "passed") == (verdict == "passed")


def test_a_cancelled_run_resumes_where_it_stopped_on_either_database(
    location, add_supplier, monkeypatch
):
    monkeypatch.setattr(running, "_BEAT", 0)
    played, cancelled = [], threading.Event()

    def answer(order):
        if len(played) == 4 and not cancelled.is_set():
            cancelled.wait(60)
            time.sleep(3 * dispatch._TICK)
            raise WorkerLost("it was stopped")
        played.append(order.task.params["name"])
        return Result(status="passed")

    with closing(Store(Settings(library=location))) as store:

        def progress(done, total, what):
            if done == 4 and not cancelled.is_set():
                running.cancel(store, "weekly")
                cancelled.set()

        store.skills.add(add_supplier, Evidence(basis="sandbox"), "active")
        means = running.Means(engine_of(answer), progress=progress)
        stopped = running.carry_out(store, Settings(), running.begin(store, plan_of(store)), means)
        assert (stopped.run.state, stopped.run.done) == ("cancelled", 4)
        assert b'skipped="6"' in reports.junit(stopped)
        ended = running.carry_out(store, Settings(), running.take_over(store, stopped), means)
        assert (ended.run.state, played) == ("passed", TEN)
        first = ended.plan.cases[0].id
        assert not store.jobs.put_result(ended.run.id, first, "{}", Pictures())
        assert store.jobs.pictures(ended.run.id, first) == (b"before", b"after")
        with pytest.raises(EvoskillError, match="is not running"):
            running.cancel(store, ended.run.id[:6])


def test_a_live_run_is_not_taken_over_and_one_that_was_has_no_say(store, active, monkeypatch):
    run = running.begin(
        store, plan_of(store, sandbox={"url": "http://127.0.0.1:1", "reset": "none"})
    )
    monkeypatch.setattr(running, "sleep", lambda _: store.jobs.beat(run))
    with pytest.raises(EvoskillError, match="still going"):
        running.take_over(store, Report.load(store, run.id))
    with pytest.raises(EvoskillError, match="is using its sandbox"):
        running.begin(store, Report.load(store, run.id).plan)
    monkeypatch.setattr(running, "sleep", lambda _: None)
    heir = running.take_over(store, Report.load(store, run.id))
    assert (store.jobs.beat(run), store.jobs.end(run, "passed"), store.jobs.beat(heir)) == (
        False,
        False,
        True,
    )


def test_workers_take_turns_on_a_shared_sandbox(store, active):
    inside, crowds = [], []

    def answer(order):
        inside.append(order)
        time.sleep(0.01)
        crowds.append(len(inside))
        inside.remove(order)
        return Result(status="passed")

    report = run_job(store, answer, sandbox=OWN | {"shared": True}, workers=3)
    assert (report.run.state, crowds) == ("passed", [1] * 10)


def test_a_worker_that_never_starts_leaves_its_share_to_the_others(store, active):
    def run_without(*numbers):
        def on_start(setup):
            if setup.number in numbers:
                raise WorkerLost("no node has a free CPU")

        means = running.Means(engine_of(failing(), on_start), workers=2)
        return running.carry_out(store, Settings(), running.begin(store, plan_of(store)), means)

    assert run_without(1).run.state == "passed"
    with pytest.raises(EvoskillError, match="no worker could be started: no node"):
        run_without(1, 2)
    assert store.jobs.get("weekly").state == "interrupted"


def test_only_the_latest_runs_keep_their_screenshots(store, active):
    first, second, *_ = (run_job(store, failing(), ["A"]) for _ in range(11))
    case = first.plan.cases[0].id
    assert store.jobs.pictures(first.run.id, case) == (None, None)
    assert store.jobs.pictures(second.run.id, case) == (b"before", b"after")


def test_any_text_leaves_the_junit_file_well_formed(store, active):
    report = run_job(store, failing(), ["A"])

    @given(st.text(st.characters()))
    def check(text):
        results = {
            k: r.but(status="failed", reason=text, steps=[text]) for k, r in report.results.items()
        }
        written = reports.junit(Report(report.run, report.plan, results))
        assert len(ElementTree.fromstring(written).findall(".//failure")) == 1

    check()


def test_the_webhook_is_retried_and_its_address_is_never_shown(serve, monkeypatch, caplog):
    monkeypatch.setattr(webhook, "sleep", lambda _: None)
    chat, replies = serve(), [(503, {}, ""), None, (302, {"Location": "/"}, "")]
    chat.on_post = lambda path, data: replies.pop(0)
    assert webhook.notify(f"{chat.url}api/T0KEN", {"text": "hi"})
    assert not webhook.notify(f"{chat.url}api/T0KEN", {"text": "hi"})
    assert not webhook.notify("$NOT_SET_ANYWHERE", {})
    assert chat.writes == [("T0KEN", {"text": "hi"})]
    assert "it answered 302" in caplog.text
    assert "T0KEN" not in caplog.text


def test_a_merge_waits_until_a_job_has_the_tasks_of_both(store, add_supplier):
    merged = add_supplier.but(wordings=["Create the supplier {name}"])
    store.skills.add(merged, None, "candidate", name="merged")

    def answer(order):
        return (
            Result(status="failed") if order.control else Result(status="passed", fired=["merged"])
        )

    for verbs, state in ((["Add"], "candidate"), (["Add", "Create"], "active")):
        tasks = [{"text": f"{v} the supplier {{name}}", "values": {"name": "A"}} for v in verbs]
        run_job(store, answer, tasks=tasks, skills="candidates")
        assert store.skills.get("merged").state == state
