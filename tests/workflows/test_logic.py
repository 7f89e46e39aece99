"""Values, loops, branches and resuming, on workflows of functions, which need no browser."""

import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evoskill import EvoskillError, Workflow
from tests.support.teaching import idle, library_bytes


class Desk:
    """`put` is a write. It raises what `faults` holds for a value, once, after writing."""

    def __init__(self, agent):
        self.agent, self.written, self.faults = agent, [], {}

    def put(self, value):
        self.written.append(value)
        if fault := self.faults.pop(str(value), None):
            raise fault
        return {"value": value, "number": len(self.written)}

    def flow(self, *steps, name="test", functions=None, **more):
        source = {"name": name, "steps": list(steps), **more}
        return Workflow(source, functions={"put": self.put, **(functions or {})})

    def over_rows(self, name="test"):
        loop = {"each": "{rows}", "steps": [put("{row}"), put("{row}!")]}
        return self.flow(loop, inputs=["rows"], name=name)


@pytest.fixture
def desk(library):
    return Desk(library.wrap(idle))


def put(value, **more):
    return {"call": "put", "with": {"value": value}, **more}


def test_values_pass_on_through_loops_and_branches(desk):
    orders = [{"Order no.": 7, "total": "$1,200.50"}, {"Order no.": 8, "total": "3"}]
    branch = {"if": "{order.total}", "above": 1000,
              "then": [put("big {order.order_no}", id="made")], "else": [put("{first.value}", id="made")]}  # fmt: skip
    flow = desk.flow(
        put("{who}", id="first"), {"id": "orders", "call": "orders"},
        {"id": "all", "each": "{orders}", "as": "order", "steps": [branch]},
        {"each": "a; b;", "split": ";", "steps": [put("{row|upper}")]},
        inputs=["who"], outputs={"last": "{all.1.made.number}"}, functions={"orders": lambda: orders},
    )  # fmt: skip
    result = flow.run(desk.agent, {"who": "{first} 张"})
    assert (result.status, result.outputs) == ("success", {"last": 3})
    assert desk.written == ["{first} 张", "big 7", "{first} 张", "A", "B"]


@pytest.mark.parametrize(
    ("value", "test", "holds"),
    [
        (" Paid ", {"equals": "paid"}, True),
        ("010", {"equals": 10}, False),
        (0.0, {"equals": 0}, True),
        ("12.50", {"one_of": [12.5]}, True),
        (True, {"equals": True}, True),
        (None, {"equals": ""}, True),
        ("b", {"one_of": ["a", "b"]}, True),
        (["ab"], {"contains": "a"}, False),
        ("ab", {"contains": "a"}, True),
        ("9", {"above": 1, "below": 10}, True),
        (10, {"above": 1, "below": 10}, False),
    ],
)
def test_conditions(desk, value, test, holds):
    branch = {"if": "{x}", **test, "then": [put("yes")], "else": [put("no")]}
    desk.flow(branch, inputs=["x"]).run(desk.agent, {"x": value})
    assert desk.written == ["yes" if holds else "no"]


@pytest.mark.parametrize(
    ("step", "why"),
    [
        ({"if": "{a.value}", "above": 1, "then": [put("x")], "else": [put("y")]}, "no number"),
        (put("{a.missing}"), 'a has "value", "number"'),
        (put("got {a}"), "a record, not text"),
        ({"each": "{a.value}", "steps": [put("x")]}, "needs a list"),
        ({"each": "{a.value}", "split": ",", "limit": 1, "steps": [put("x")]}, "has 2 rows"),
    ],
)
def test_a_value_that_does_not_fit_stops_it_and_is_never_guessed(desk, step, why):
    result = desk.flow(put("1,x", id="a"), step).run(desk.agent)
    assert (result.status, desk.written) == ("failed", ["1,x"])
    assert why in result.reason


@pytest.mark.parametrize(
    ("step", "why"),
    [
        (put("{later}"), "no input, row or earlier"),
        (put("{*}"), "no input, row or earlier"),
        (put("{rows|title}"), "is none of"),
        (put("x", id="rows"), "is taken"),
        ({"call": "os.system"}, "no function of that name"),
        ({"call": "put", "with": {"other": "x"}}, "does not take"),
        ({"call": "put", "task": "Do"}, "exactly one of"),
        (put("x", url="http://a.test"), "does not go with"),
        ({"each": "{rows}"}, "needs `steps`"),
        ({"if": "x", "then": [put("x")]}, "needs one of"),
        ({"each": "{rows}", "steps": [put("{row.city}")]}, "has no value"),
        ({"each": "{rows}", "limit": 1, "steps": [put("x")]}, "has 2 rows"),
        ({"csv": "absent.csv", "steps": [put("x")]}, "cannot be read"),
        ({"skill": "absent"}, "no skill"),
        ({"task": "Do"}, "needs a `url`"),
        ({"task": "Do", "url": "http://a.test", "secrets": ["pin"]}, "needs the secret"),
    ],
)
def test_a_mistake_is_found_before_the_first_write(desk, step, why):
    steps = [step, put("last")] if "csv" in step else [put("first"), step]
    with pytest.raises(EvoskillError, match=why):
        desk.flow(*steps, inputs=["rows"]).run(desk.agent, {"rows": [{"city": "Oslo"}, {}]})
    assert desk.written == []


@pytest.mark.parametrize(
    ("decision", "rest"), [("done", ["b!"]), ("retry", ["b", "b!"]), ("skip", [])]
)
def test_an_unknown_waits_for_a_person(desk, decision, rest):
    flow, rows = desk.over_rows(), {"rows": ["a", "b", "c"]}
    desk.faults["b"] = TimeoutError("no answer")
    stopped = flow.run(desk.agent, rows)
    assert flow.resume(desk.agent, stopped.id).status == stopped.status == "unknown"
    assert "Step 3 (row 2, call: put): It raised TimeoutError: no answer" in stopped.reason
    with pytest.raises(EvoskillError, match=f"resume {stopped.id}"):
        flow.run(desk.agent, rows)
    assert flow.resume(desk.agent, stopped.id, decision).status == "success"
    assert flow.resume(desk.agent, stopped.id, decision).status == "success"
    assert desk.written == ["a", "a!", "b", *rest, "c", "c!"]


def test_what_has_run_cannot_change_and_the_rest_can(desk):
    flow, desk.faults["b"] = desk.over_rows(), OSError()
    run = flow.run(desk.agent, {"rows": ["a", "b", "c"]}).id
    for rows in (["b", "a", "c"], ["a", "c"], ["a"], []):
        result = flow.resume(
            desk.agent, run, None if rows == ["a"] else "done", inputs={"rows": rows}
        )
        assert "no longer what" in result.reason
    assert flow.resume(desk.agent, run, "done", inputs={"rows": [*"abd"]}).status == "success"
    assert desk.written == ["a", "a!", "b", "b!", "d", "d!"]


def test_corrected_inputs_and_respelled_paths_do_not_start_a_run_anew(desk, tmp_path):
    (tmp_path / "first.csv").write_text("name\na\nb\nc")
    (tmp_path / "fixed.csv").write_text("name\na\nB\nc")
    flow = desk.flow({"csv": "{file}", "steps": [put("{row.name}")]}, inputs=["file"])
    desk.faults = {"b": OSError(), "c": OSError()}
    run = flow.run(desk.agent, {"file": "first.csv"}).id
    assert flow.resume(desk.agent, run, "retry", inputs={"file": "fixed.csv"}).status == "unknown"
    for file in ("first.csv", "./first.csv", "fixed.csv", tmp_path / "fixed.csv"):
        with pytest.raises(EvoskillError, match="is unfinished"):
            flow.run(desk.agent, {"file": file})
    assert desk.written == [*"abBc"]


@pytest.mark.parametrize("decision", ["done", "skip"])
def test_a_result_that_never_came_is_not_taken_for_empty(desk, decision):
    flow, desk.faults["a"] = desk.flow(put("a", id="order"), put("/{order}/cancel")), OSError()
    result = flow.resume(desk.agent, flow.run(desk.agent).id, decision)
    assert (result.status, desk.written) == ("failed", ["a"])
    assert "{order} has no value" in result.reason


@pytest.mark.parametrize(
    ("rows", "step", "why"),
    [
        ("day\n2026-05-03\nsoon", put("{row.day|date:dd/mm/y}"), "row 2: .* cannot be written"),
        ("a,b\nx,1\n,2", {"task": "Delete {row.a}", "url": "http://a.test"}, "row 2: .* is empty"),
        ("Acme,Oslo", put("{row.name}"), "has no value"),
    ],
)
def test_every_row_of_a_file_is_checked_before_the_first_write(desk, tmp_path, rows, step, why):
    (tmp_path / "rows.csv").write_text(rows)
    with pytest.raises(EvoskillError, match=why):
        desk.flow({"csv": "rows.csv", "steps": [put("first"), step]}).run(desk.agent)
    assert desk.written == []


def test_a_list_has_no_negative_places(desk):
    result = desk.flow(put("{rows.-1}"), inputs=["rows"]).run(desk.agent, {"rows": [*"abc"]})
    assert (result.status, desk.written) == ("failed", [])


def test_an_abandoned_run_makes_way(desk):
    flow, desk.faults["a"] = desk.over_rows(), OSError()
    run = flow.run(desk.agent, {"rows": ["a"]}).id
    assert flow.abandon(desk.agent, run).status == "abandoned"
    assert flow.resume(desk.agent, run, "retry").status == "abandoned"
    assert flow.run(desk.agent, {"rows": ["a"]}).status == "success"
    assert desk.written == ["a", "a", "a!"]


def test_a_run_under_way_is_not_resumed_and_stops_when_abandoned(desk, library):
    def meddle():
        [run] = library._store.workflows.summaries(1)
        with pytest.raises(EvoskillError, match="still under way"):
            flow.resume(desk.agent, run.id, "retry")
        flow.abandon(desk.agent, run.id)

    flow = desk.flow({"call": "meddle"}, put("x"), functions={"meddle": meddle})
    result = flow.run(desk.agent)
    assert (result.status, result.steps[0].status, desk.written) == ("abandoned", "success", [])


NAMES = count()


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text("ab{}", max_size=3), unique=True, max_size=4), st.data())
def test_however_often_it_is_cut_short_each_write_is_made_once(library, rows, data):
    desk, wanted = Desk(library.wrap(idle)), [v for row in rows for v in (row, f"{row}!")]
    faults = st.sampled_from([None, KeyboardInterrupt(), OSError()])
    desk.faults = {value: data.draw(faults) for value in wanted}
    flow = desk.over_rows(f"flow {next(NAMES)}")
    with pytest.raises(KeyboardInterrupt):
        flow.run(desk.agent, {"rows": rows})
        raise KeyboardInterrupt
    while not (run := library._store.workflows.summaries(1)[0]).is_over:
        assert flow.resume(desk.agent, run.id).status == "unknown"
        with pytest.raises(KeyboardInterrupt):
            flow.resume(desk.agent, run.id, "done")
            raise KeyboardInterrupt
    assert desk.written == wanted


KILLED = """
import os, sys
from evoskill import Library, Workflow
put = lambda value: value == "b" and os._exit(9)
loop = {"each": ["a", "b", "c"], "steps": [{"call": "put", "with": {"value": "{row}"}}]}
Workflow({"name": "test", "steps": [loop]}, functions={"put": put}).run(Library(sys.argv[1]).wrap(print))
"""


def test_a_killed_process_is_resumed_by_another(desk, library, tmp_path):
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "library"]).returncode == 9
    flow = desk.flow({"each": ["a", "b", "c"], "steps": [put("{row}")]})
    [run] = library._store.workflows.summaries(5)
    assert "cut short, and may have been done" in flow.resume(desk.agent, run.id).reason
    assert flow.resume(desk.agent, run.id, "done").status == "success"
    assert desk.written == ["c"]


def test_secrets_are_not_kept_and_a_repeatable_call_is_made_again(desk, tmp_path):
    flow = desk.flow(
        {"id": "auth", "call": "auth", "repeatable": True},
        {"call": "send", "with": {"token": "{auth.token}"}, "repeatable": True},
        put("{user.password}"), inputs=["user"], secrets=["pin"],
        functions={"auth": lambda: {"token": "tok-12345"}, "send": lambda token: bool(desk.put(token))},
    )  # fmt: skip
    desk.faults["tok-12345"] = OSError("refused pin-98765")
    user, secrets = {"user": {"password": "pw-55555"}}, {"pin": "pin-98765"}
    run = flow.run(desk.agent, user, secrets=secrets)
    assert (run.status, "refused ⟦pin⟧" in run.reason) == ("failed", True)
    assert "are not kept" in flow.resume(desk.agent, run.id, secrets=secrets).reason
    assert desk.written == ["tok-12345"] * 2
    kept = library_bytes(tmp_path / "library")
    assert not any(secret in kept for secret in (b"tok-12345", b"pw-55555", b"pin-98765"))


def test_coroutine_functions(library):
    desk = Desk(library.wrap(None))

    async def slowly(value):
        await asyncio.sleep(0)
        return desk.put(value)

    async def main():
        run = await flow.arun(desk.agent)
        return await flow.aresume(desk.agent, run.id, "done")

    flow, desk.faults["a"] = desk.flow(put("a"), put("b"), functions={"put": slowly}), OSError()
    with pytest.raises(EvoskillError, match="use `arun`"):
        flow.run(desk.agent)
    with ThreadPoolExecutor(1) as pool:  # this thread may hold the Playwright of other tests
        assert pool.submit(asyncio.run, main()).result().status == "success"
    assert desk.written == ["a", "b"]
