"""The firewall's decisions, with no browser."""

from contextlib import ExitStack

import pytest

from evoskill.model.action import Action
from evoskill.model.redaction import Redactor
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.requests.reply import Reply
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run, StoredTask
from evoskill.model.write import Write, WriteSpec
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.recording.trajectory import TrajectoryRecorder
from evoskill.runtime.writes.allowance import Allowance
from evoskill.runtime.writes.firewall import WriteFirewall
from evoskill.runtime.writes.irreversible import IrreversibleWrites
from evoskill.store.journal import UnresolvedWrite

ORIGIN = "http://app.test"
SAVE_SPEC = WriteSpec(method="POST", path="/save", fields={"name": "{name}"})
KNOWN = IrreversibleWrites([WriteSpec(method="POST", path="/seal/{id}")], ["POST /wire/*"])
NAMED = NamedRoles(reads=["POST /report"], writes=["POST /rpc getTicket", "GET /close"])


def post(path, **fields):
    return Write(method="POST", url=ORIGIN + path, fields=fields)


def save(name="Ada"):
    return post("/save", name=name)


class Bench:
    """A firewall, with a journal and an approver that only take notes."""

    def __init__(self, *, approves=True):
        self.approves, self.unavailable_reason = approves, ""
        self.asked, self.entered, self.settled, self.halts = [], [], [], []
        self.stack, redactor = ExitStack(), Redactor({})
        run = Run(task=StoredTask(text="Add Ada"), origin=ORIGIN)
        self.recorder = TrajectoryRecorder(run, Task("Add Ada"), redactor, None)
        self.firewall = WriteFirewall(
            self.recorder, redactor, self, self, self.halts.append,
            origin=ORIGIN, values=["Ada"], irreversible=KNOWN, named=NAMED,
        )  # fmt: skip

    def require(self, origin, subject, summary, risk, **more):
        self.asked.append(subject)
        if not self.approves:
            raise RunHalted("needs_approval", "Not approved")

    def enter(self, run_id, origin, write):
        self.entered.append(write.id)

    def settle(self, run_id):
        self.settled.append(run_id)

    def click(self, name="Go"):
        self.firewall.before_input(Element(ref="1", role="button", name=name))
        self.recorder.begin("agent", Action(kind="click", ref="1"), Screen())

    def decide(self, write):
        asked = len(self.asked)
        if not self.firewall.vet(write):
            return f"blocked: {self.firewall.objection_to(write)}"
        if write.id not in self.entered:
            return "background"
        return "asked" if len(self.asked) > asked else "sent"


def skill(*specs, **learned):
    def start(bench):
        made = Skill(kind="composite", origin=ORIGIN, task="", steps=[], **learned)
        allowance = Allowance(made, {"name": "Ada"})
        bench.stack.enter_context(bench.firewall.restricted_to(allowance))
        bench.stack.enter_context(allowance.expecting(specs))

    return start


def answered(write, status, **fields):
    def event(bench):
        bench.firewall.vet(write)
        bench.firewall.record(write.answered(Reply(status=status, fields=fields or None)))

    return event


def sent(write):
    return lambda bench: bench.firewall.vet(write)


def trial(*, acted):
    def run(bench):
        with bench.firewall.skill_on_trial(lambda: acted):
            pass

    return run


def confirmation_page(bench):
    bench.firewall.record(post("/delete").answered(Reply(status=200)))


def click(name):
    return lambda bench: bench.click(name)


def approve(bench):
    bench.firewall.grant_approval()
    bench.click("Delete")


def revoke(bench):
    bench.firewall.revoke_approval()


def close(bench):
    bench.firewall.close()


def log_in(bench):
    bench.stack.enter_context(bench.firewall.as_background())


def skill_saved(bench):
    bench.firewall.forbid_repeat(save())


def skill_saved_as(**more):
    return lambda bench: bench.firewall.forbid_repeat(post("/save", name="Ada", **more))


def hand_over(bench):
    bench.firewall.hand_over()


def unresolved(bench):
    write = UnresolvedWrite("run-1", StoredTask(text=""), "", save().digest, "w", ORIGIN)
    bench.firewall.guard_unresolved([write])


def journal_fails(bench):
    bench.unavailable_reason = "the disk is full"


UNDECLARED = "blocked: POST /save is not a write that this step declares"
REPEAT = "blocked: POST /save was already made by a skill in this run, and is not sent twice"
DECISIONS = {
    "an agent's write": ([], save(), "sent"),
    "telemetry": ([], post("/analytics"), "background"),
    "telemetry with a task's value": ([], post("/analytics", name="Ada"), "sent"),
    "a GraphQL query": ([], post("/graphql", query="query { orders }"), "background"),
    "a business verb": ([], post("/api/invoices/1/collect"), "sent"),
    "a path that only looks like telemetry": ([], post("/time/logs"), "sent"),
    "a search": ([], post("/orders/search", q="Ada"), "background"),
    "a list that may be made": ([], post("/list", name="Ada"), "sent"),
    "a getter": ([], post("/rpc", fn="order.getLines"), "background"),
    "a getter that may create": ([], post("/rpc", fn="getOrCreate"), "sent"),
    "a list that is archived": ([], post("/rpc", fn="archiveList"), "sent"),
    "a getter by PUT": ([], post("/rpc", fn="getLines").but(method="PUT"), "sent"),
    "a list, in an agent's run": ([], post("/rpc", fn="listOrders"), "background"),
    "a listing of the task's record": ([], post("/rpc", fn="listProduct", name="Ada"), "sent"),
    "a mutation with a reader's name": ([], post("/graphql", query="mutation { getPaid }"), "sent"),
    "a saved method": ([], post("/hooks", method="GET"), "sent"),
    "a view at a changing path": ([], post("/orders/archive", action="view"), "sent"),
    "a getter too large to read": ([], post("/rpc", fn="getLines").but(truncated=True), "sent"),
    "named as a read": ([skill()], post("/report", name="Ada"), "background"),
    "named as a write": ([], post("/rpc", fn="getTicket"), "sent"),
    "a beacon": ([], save().but(sign="beacon"), "background"),
    "a log-in": ([log_in], save(), "background"),
    "known irreversible, during a log-in": ([log_in], post("/wire/7"), "asked"),
    "after a stop": ([close], save(), "blocked: the run has been stopped"),
    "telemetry after a stop": ([close], post("/analytics"), "background"),
    "declared": ([skill(SAVE_SPEC)], save(), "sent"),
    "declared once, sent twice": ([skill(SAVE_SPEC), sent(save())], save(), UNDECLARED),
    "sent again after a refusal": ([skill(SAVE_SPEC), answered(save(), 401)], save(), "sent"),
    "sent again after two refusals": ([skill(SAVE_SPEC), answered(save(), 401), answered(save(), 401)], save(), UNDECLARED),
    "sent again after no answer": ([skill(SAVE_SPEC), answered(save(), 504)], save(), UNDECLARED),
    "the agent's own, after no answer": ([answered(save(), 504)], save(), "asked"),
    "the agent's own, after a refusal": ([answered(save(), 422)], save(), "sent"),
    "the agent repeats a skill with a counter": ([skill_saved_as(n="1")], post("/save", name="Ada", n="2"), REPEAT),
    "the agent turns to another record": ([skill_saved_as(id="1")], post("/save", name="Ada", id="2"), "sent"),
    "a frame of a released skill": ([skill()], save().but(method="SOCKET"), "sent"),
    "an application's heartbeat": ([skill(holds_frames=True)], post("/live", body="ping").but(method="SOCKET"), "background"),
    "an undeclared frame": (
        [skill(holds_frames=True)], save().but(method="SOCKET"),
        "blocked: a frame to /save is not a write that this step declares",
    ),
    "undeclared": ([skill()], save(), UNDECLARED),
    "declared with another value": (
        [skill(SAVE_SPEC)], save("Bo"), 'blocked: POST /save expected name = "Ada", saw "Bo"',
    ),
    "incidental": ([skill(incidental=[save().signature])], save(), "sent"),
    "learned as background": ([skill(background=[save().signature])], save(), "background"),
    "declared beats background": ([skill(SAVE_SPEC, background=[save().signature])], save(), "sent"),
    "the agent repeats a skill": ([skill_saved], save(), REPEAT),
    "the agent sends other values": ([skill_saved], save("Bo"), "sent"),
    "a skill repeats itself": ([skill_saved, skill(SAVE_SPEC)], save(), "sent"),
    "the agent's skill repeats the first": ([skill_saved, hand_over, skill(SAVE_SPEC)], save(), REPEAT),
    "irreversible by its wording": ([], post("/delete"), "asked"),
    "irreversible by a setting": ([], post("/wire/7"), "asked"),
    "irreversible by a skill": ([], post("/seal/7"), "asked"),
    "approved": ([approve], post("/delete"), "sent"),
    "approval revoked": ([approve, revoke], post("/delete"), "asked"),
    "approval revoked, then a confirmation": ([approve, revoke, confirmation_page, click("Confirm")], post("/delete"), "asked"),
    "approval used up": ([approve, sent(post("/delete")), click("Next")], post("/delete"), "asked"),
    "a confirmation page, confirmed": ([approve, confirmation_page, click("Confirm")], post("/delete"), "sent"),
    "a confirmation page, left": ([approve, confirmation_page, click("Next")], post("/delete"), "asked"),
    "unknown in an earlier run": ([unresolved], save(), "asked"),
    "unknown in an earlier run, though approved": ([unresolved, approve], save(), "asked"),
    "after a skill on trial": ([trial(acted=True)], save(), "asked"),
    "after a skill on trial that did nothing": ([trial(acted=False)], save(), "sent"),
    "no journal": ([journal_fails], save(), "blocked: POST /save was not sent: the disk is full"),
}  # fmt: skip


@pytest.mark.parametrize(("history", "write", "decision"), DECISIONS.values(), ids=DECISIONS)
def test_decision(history, write, decision):
    bench = Bench()
    bench.click()
    with bench.stack:
        for event in history:
            event(bench)
        assert bench.decide(write) == decision


def test_a_refused_approval_halts_the_run_and_journals_nothing():
    bench = Bench(approves=False)
    assert bench.decide(post("/delete")) == "blocked: Not approved"
    assert ([halt.status for halt in bench.halts], bench.entered) == (["needs_approval"], [])


def test_approving_a_repeat_settles_the_earlier_run():
    bench = Bench()
    unresolved(bench)
    bench.decide(save())
    assert bench.asked == [f"{save().signature}, which run run-1 may already have made"]
    assert bench.settled == ["run-1"]


def test_only_the_call_that_was_sent_on_load_is_background():
    bench = Bench()
    assert bench.decide(post("/rpc", call="order.rows")) == "background"
    bench.click()
    assert bench.decide(post("/rpc", call="order.rows")) == "background"
    assert bench.decide(post("/rpc", call="rows")) == "sent"
    assert bench.decide(post("/rpc", call="order.rename")) == "sent"


@pytest.mark.parametrize("event", [skill_saved, unresolved, trial(acted=True), journal_fails])
def test_every_path_is_held_once_any_write_could_do_harm(event):
    bench = Bench()
    assert bench.firewall.guarded_paths == ["/seal/*", "/wire/*"]
    event(bench)
    assert bench.firewall.guarded_paths == ["*"]
