"""A library with no browser: runs are made up, and the gate's ruling on them is given."""

from evoskill.curation import changes
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.report import LearnReport
from evoskill.model.approval import ApprovalRequest
from evoskill.model.evidence import Evidence
from evoskill.model.risk import Risk
from evoskill.model.trajectory import Run, StoredTask
from evoskill.runtime.lifecycle import verdicts
from evoskill.store.exchange.format import dump_skill
from evoskill.store.skills.repository import USABLE
from tests.curation.samples import supplier

ADD, CREATE = "Add the supplier {name}", "Create {name}"
RECORDED = Evidence(basis="recording", other_values=True)


def deletion(record, task=""):
    return ApprovalRequest(
        kind="action", summary=f"Delete {record}", task=task or f"Delete {record}", record=record,
        origin="https://erp.test", subject="click Delete", risk=Risk.IRREVERSIBLE,
    )  # fmt: skip


class Desk:
    def __init__(self, store):
        self.store = store

    def run(self, **fields):
        run = Run(task=StoredTask(text="A task"), **{"status": "unverified"} | fields)
        self.store.runs.save(run)
        return run.id

    def mark(self, run_id, success):
        return verdicts.mark(self.store, run_id, success, None, None)

    def learn(self, task, run_id, outcome="admit", risk=None, read=None):
        """Admit the skill of a run. `read` is the run as `learn` had read it."""
        run, skill = read or self.store.runs.get(run_id), supplier(task).but(source_run=run_id)
        if risk:
            skill = skill.but(steps=[step.but(risk=risk) for step in skill.steps])
        return self.admit(Candidate(skill, run, [run]), outcome)

    def teach(self, task=ADD, **options):
        """A skill of its own, even if another takes the same steps; and its run."""
        run_id = self.run()
        self.mark(run_id, True)
        skill = supplier(task).but(source_run=run_id)
        return self.store.skills.add(skill, RECORDED, options.get("state", "active")), run_id

    def validate(self, outcome="admit"):
        waiting = [s for s in self.store.skills.waiting() if s.state == "candidate"]
        return [self.admit(Candidate(s.skill, stored=s), outcome) for s in waiting]

    def admit(self, candidate, outcome):
        ruling = Ruling(candidate, GateDecision(outcome, "proved", "So ruled."), RECORDED)
        return Admission(self.store, LearnReport()).admit(ruling)

    def edit(self, name, pitfall="Mind the tax field."):
        base = changes.newest(self.store, name)
        text = dump_skill(base.name, base.skill.but(pitfalls=[pitfall]))
        return changes.edit(self.store, name, text.encode(), "edit.yaml")

    def state(self, stored):
        now = self.store.skills.get(stored.id)
        return now.version, now.state

    def automated(self):
        """The wordings that some skill would carry out."""
        usable = self.store.skills.select(states=USABLE)
        aliases = self.store.aliases.of([s.id for s in usable])
        return {
            wording
            for s in usable
            for wording in (s.skill.task, *s.skill.wordings, *(a.wording for a in aliases[s.id]))
        }

    @property
    def last(self):
        return self.store.decisions.listing(1)[0]
