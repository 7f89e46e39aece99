"""Whatever people and `learn` do, in whatever order, a person's word stands."""

import os
import shutil
import tempfile
from contextlib import suppress
from functools import partial

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from evoskill.curation import changes, duplicates
from evoskill.errors import InputError
from evoskill.model.risk import Risk
from evoskill.runtime.lifecycle import review
from evoskill.runtime.lifecycle.decisions import deciding, preview
from evoskill.runtime.lifecycle.undo import undo
from evoskill.settings import Settings
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store
from tests.decisions.desk import ADD, CREATE, Desk, deletion

tasks, numbers = st.sampled_from([ADD, CREATE]), st.integers(0, 5)
records = st.sampled_from(["Acme", "Bolt"])


def pick(items, number):
    return items[number % len(items)] if items else None


class People(RuleBasedStateMachine):
    """What people have said is kept here, apart from the library, and compared with it."""

    @initialize()
    def open(self):
        self.folder = tempfile.mkdtemp()
        self.store = Store(Settings(library=self.folder))
        self.desk = Desk(self.store)
        taught = {task: self.desk.teach(task) for task in (ADD, CREATE)}
        self.ids = {task: stored.id for task, (stored, _) in taught.items()}
        self.runs = {task: [run_id] for task, (_, run_id) in taught.items()}
        self.taken_out, self.rejected, self.said_before = set(), set(), {}

    def teardown(self):
        if hasattr(self, "store"):
            self.store.close()
            shutil.rmtree(self.folder)

    def decide(self, change, *, twice=True):
        """Preview a change, make it, and send it again. Returns whether it was taken."""
        store, start = self.store, self.store.decisions.snapshot()
        try:
            foreseen = preview(store, change)
        except InputError:
            foreseen = None
        assert store.decisions.snapshot() == start
        if foreseen is None:
            return False
        with deciding(store) as decision:
            change()
        assert decision.consequences == foreseen
        end = store.decisions.snapshot()
        for skill_id, now in end.skills.items():
            was = start.skills[skill_id]
            if (was.version, was.state, was.waiting) != (now.version, now.state, now.waiting):
                assert any(now.name in sentence for sentence in foreseen), (was, now, foreseen)
        if decision.record:
            self.said_before[decision.record.id] = (set(self.taken_out), set(self.rejected))
        if twice:
            with suppress(InputError):
                change()
            assert store.decisions.snapshot() == end
        return True

    @rule(task=tasks, number=numbers, success=st.booleans())
    def mark(self, task, number, success):
        assert self.decide(partial(self.desk.mark, pick(self.runs[task], number), success))

    @rule(task=tasks, success=st.booleans())
    def use(self, task, success):
        if self.store.skills.get(self.ids[task]).state in USABLE:
            run_id = self.desk.run(skills=[self.ids[task]], served_by=self.ids[task])
            assert self.decide(partial(self.desk.mark, run_id, success))

    @rule(
        task=tasks, outcome=st.sampled_from(["admit", "admit", "trial", "reject"]),
        risk=st.sampled_from([None, None, Risk.COSTLY]),
    )  # fmt: skip
    def learn(self, task, outcome, risk):
        self.runs[task].append(run_id := self.desk.run(status="success", judge="check"))
        skills, runs = self.store.skills, self.store.runs
        is_out = skills.get(self.ids[task]).state == "rejected"
        learned = [
            v.skill for v in skills.versions(self.ids[task]) if v.skill.proposer != "an edit"
        ]
        is_disowned = any(runs.get(skill.source_run).status == "failed" for skill in learned)
        stored = self.desk.learn(task, run_id, outcome, risk)
        assert not (is_out and is_disowned and stored.state in USABLE)

    @rule(task=tasks)
    def disown_and_learn(self, task):
        run_id = self.store.skills.get(self.ids[task]).skill.source_run
        assert self.decide(partial(self.desk.mark, run_id, False))
        self.learn(task, "admit", None)

    @rule(outcome=st.sampled_from(["admit", "admit", "trial", "reject"]))
    def validate(self, outcome):
        for stored in self.desk.validate(outcome):
            if stored and stored.state in USABLE and stored.skill.proposer == "an edit":
                self.taken_out.discard(stored.skill.task)

    @rule(task=tasks, number=numbers)
    def edit(self, task, number):
        self.decide(partial(self.desk.edit, self.ids[task], f"Mind field {number}."))

    @rule(keep=tasks)
    def merge(self, keep):
        other = self.ids[ADD if keep == CREATE else CREATE]
        with suppress(InputError):
            pair = duplicates.plan(self.store, self.store.settings, self.ids[keep], other)
            self.decide(partial(duplicates.merge, self.store, pair))

    @rule(keep=tasks, is_made=st.sampled_from([True, False]))
    def merge_and_retire(self, keep, is_made):
        """Single steps seldom come in this order, nor in that of the other compound rules."""
        for task, skill_id in self.ids.items():  # a merge needs both in service
            if self.store.skills.get(skill_id).state not in USABLE:
                self.roll_back(task, 1)
        self.merge(keep)
        if is_made:
            self.validate("admit")
        self.retire(ADD if keep == CREATE else CREATE)
        self.validate("admit")
        self.a_retired_task_is_not_automated()
        self.roll_back(keep, len(self.store.skills.versions(self.ids[keep])))

    @rule(task=tasks)
    def retire_and_learn(self, task):
        self.retire(task)
        self.learn(task, "admit", None)

    @rule(task=tasks)
    def retire(self, task):
        if self.decide(partial(changes.retire, self.store, self.ids[task])):
            self.taken_out.add(task)

    @rule(task=tasks, to=st.none() | st.integers(1, 3))
    def roll_back(self, task, to):
        if to and to > len(self.store.skills.versions(self.ids[task])):
            return
        change = partial(changes.roll_back, self.store, self.ids[task], to)
        was_taken = self.decide(change, twice=bool(to))
        if was_taken and self.store.skills.get(self.ids[task]).state in USABLE:
            self.taken_out.discard(task)

    @rule(record=records)
    def ask(self, record):
        if self.store.approvals.use(deletion(record)):
            assert record not in self.rejected
        else:
            self.store.approvals.queue(deletion(record))

    @rule(answers=st.sampled_from([("standing", "rejected"), ("rejected", "standing")]))
    def answer_both_and_ask(self, answers):
        for record, answer in zip(("Acme", "Bolt"), answers, strict=True):
            queued = self.store.approvals.queue(deletion(record))
            unanswered = self.store.approvals.listing("waiting", "covered")
            self.answer([q.request.id for q in unanswered].index(queued), answer)
        for record in ("Acme", "Bolt"):
            self.ask(record)

    @rule(number=numbers, answer=st.sampled_from(["approved", "standing", "rejected"]))
    def answer(self, number, answer):
        if queued := pick(self.store.approvals.listing("waiting", "covered"), number):
            request = queued.request
            if not self.decide(partial(review.decide, self.store, request.id, answer)):
                return
            if request.kind == "action":
                (self.rejected.add if answer == "rejected" else self.rejected.discard)(
                    request.record
                )
            elif answer == "approved":
                self.taken_out.discard(request.task)

    @rule(task=tasks, number=numbers, kind=st.sampled_from(["mark", "retire", "edit", "back"]))
    def change_and_undo(self, task, number, kind):
        start, store, skill_id = self.standing(), self.store, self.ids[task]
        change = {
            "mark": partial(self.desk.mark, pick(self.runs[task], number), number % 2 == 0),
            "retire": partial(changes.retire, store, skill_id),
            "edit": partial(self.desk.edit, skill_id, "Mind the gap."),
            "back": partial(changes.roll_back, store, skill_id),
        }[kind]
        with suppress(InputError), deciding(store) as decision:
            change()
        if decision.record:
            undo(store, decision.record.id)
        assert self.standing() == start

    @rule()
    def undo_latest(self):
        record = next((r for r in self.store.decisions.listing() if not r.undone_at), None)
        if record and record.id in self.said_before:
            was_taken = self.decide(partial(undo, self.store, record.id))
            if was_taken and not record.verdict:
                taken_out, self.rejected = self.said_before[record.id]
                tasks = {task for task, id_ in self.ids.items() if id_ in record.touched}
                self.taken_out = self.taken_out - tasks | taken_out & tasks

    def standing(self):
        skills = self.store.decisions.snapshot().skills
        return {s.name: (s.version, s.state, s.code, s.waiting) for s in skills.values()}

    @invariant()
    def nothing_serves_on_a_verdict_that_was_taken_back(self):
        for stored in self.store.skills.select(states=[*USABLE, "pending", "suspect"]):
            if stored.skill.proposer != "an edit":
                assert self.store.runs.get(stored.skill.source_run).passed

    @invariant()
    def a_retired_task_is_not_automated(self):
        assert not self.taken_out & self.desk.automated()

    @invariant()
    def the_queue_has_just_the_skills_that_wait_for_an_answer(self):
        skills = (*self.store.skills.select(), *self.store.skills.waiting())
        waiting = {(s.id, s.version) for s in skills if s.state in ("pending", "suspect")}
        asked = [q.request for q in self.store.approvals.listing("waiting")]
        queued = [(r.skill, int(r.subject.split(":")[0])) for r in asked if r.kind != "action"]
        assert sorted(queued) == sorted(waiting)


TestPeople = People.TestCase
TestPeople.settings = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "0")) // 100 or 12,
    stateful_step_count=15,
    phases=[Phase.generate],  # shrinking a failure would take minutes
)
