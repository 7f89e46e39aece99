from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from evoskill.curation import trends
from evoskill.model.trajectory import Diagnosis, Run, StoredTask, Usage

SERVED = {"served_by": "s", "skills": ["s"], "agent_calls": 0}


def run(text="Add {}", name="Ada", status="success", cost=0, **changes):
    task = StoredTask(text=text.format(name), params={"name": name})
    return Run(task=task, status=status, agent_calls=1, usage=Usage(cost=cost)).but(**changes)


@given(st.lists(st.integers(0, 10**9), min_size=1, max_size=20))
def test_periods_are_few_and_hold_each_run_where_it_belongs(seconds):
    times = [datetime(2020, 1, 1, tzinfo=UTC) + timedelta(seconds=n) for n in seconds]
    periods = trends.over_time([run(started=at) for at in times])
    local = [at.astimezone().replace(tzinfo=None) for at in times]
    counts = [sum(p.start <= at < p.start + p.width for at in local) for p in periods]
    assert [period.outcomes.total() for period in periods] == counts
    assert sum(counts) == len(times)
    assert len(periods) <= trends.MAX_PERIODS


def test_tasks_are_of_one_kind_whatever_their_values():
    def kind(text, **params):
        return trends.kind_of(Run(task=StoredTask(text=text, params=params)))

    assert kind('Ship order 12 to "Oslo"') == kind('Ship order 907 to "Le Mans"')
    assert kind("Tag a, b", tags=["a", "b"]) == kind("Tag c, d", tags=["c", "d"])
    assert kind("Lock Ada", name="Ada") != kind("Unlock Ada", name="Ada")


def test_a_saving_is_priced_only_by_the_same_kind_of_task():
    agents = [run(cost=1), run(name="Bo", cost=3), run("Pay {}", cost=50)]
    served = [run(name="Cy", **SERVED), run("Ship {}", **SERVED), run(status="failed", **SERVED)]
    assert trends.savings(agents + served, {}) == (2, 2.0, 1)
    assert trends.savings(agents + served, {"s": run(cost=7)}) == (2, 9.0, 2)


def test_a_failure_is_unfixed_until_a_skill_in_service_answers_it():
    look = Diagnosis(cause="look-alike")
    newest_first = [
        run("Ship {}", status="failed"),
        run("Ship {}", **SERVED),
        run("Ship {}", status="failed"),
        run("Bill {}", **SERVED),
        run("Bill {}", status="failed", stopped_skill="s"),
        run("Pay {}"),
        run("Pay {}", "Bo", "failed", taught=["waits"]),
        run("Pay {}", "Cy", "failed", diagnosis=look),
        run("Tag {}", status="failed", taught=["waits", "serves"]),
        run("Tag {}", status="failed", outage="it is down"),
    ]
    found = trends.unfixed(newest_first, {"waits": "pending", "serves": "active"})
    assert [(t.runs[0].task.text, len(t.runs), t.cause) for t in found] == [
        ("Pay Bo", 2, "look-alike"), ("Ship Ada", 1, ""), ("Bill Ada", 1, ""),
    ]  # fmt: skip
