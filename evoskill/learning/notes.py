"""Saying what `learn` made of each run, in the report and on the run itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from evoskill.learning.blame.diagnose import diagnose, shared_steps
from evoskill.learning.errors import SEE_TO_THAT
from evoskill.learning.gate.persons_word import follows_correction, is_outdated
from evoskill.learning.proposers.context import LearningContext
from evoskill.learning.report import LearnReport, RunNote
from evoskill.learning.restudy import Circumstances
from evoskill.model.skill import StoredSkill
from evoskill.model.trajectory import Run
from evoskill.store.store import Store

_RECENT_RUNS = 20
_OTHER_WAY = "The task passed its check without it."


def explanation(context: LearningContext) -> tuple[str, str, bool]:
    """Why its runs may have taught nothing, the remedy, and whether to study them again."""
    for ruling, stored in context.outcomes:
        if stored is None and ruling.decision.outcome != "untested":
            return "A person's decision overtook its candidate.", "Learn again.", True
        if stored is None:
            return f"Its candidate is untested: {ruling.decision.reason}", SEE_TO_THAT, True
    if context.problem:
        return context.problem.why, context.problem.remedy, context.problem.again
    for _, stored in context.outcomes:
        if stored and stored.state == "rejected":
            return f"Its candidate {stored.name} was rejected: {stored.reason}", "", False
    return "", "", False


@dataclass(frozen=True)
class Notes:
    """Writes down diagnoses and conclusions."""

    store: Store
    report: LearnReport
    circumstances: Circumstances

    def diagnose(self, failed: Run, passing: Sequence[Run]) -> None:
        """With no passing run of its task, any that met the same screens serves for comparison."""
        runs = self.store.runs
        twin = min(passing, key=lambda run: run.task.text != failed.task.text, default=None)
        if twin is None:
            recent = runs.summaries(status="success", limit=_RECENT_RUNS)
            others = [runs.get(run.id) for run in recent if run.origin == failed.origin]
            shared = [(len(shared_steps(failed, run)), run) for run in others]
            twin = max((s for s in shared if s[0]), key=lambda s: s[0], default=(0, None))[1]
        runs.amend(failed.id, diagnosis=diagnose(failed, twin))

    def conclude(
        self, run: Run, why: str, remedy: str = "", *, taught: Sequence[StoredSkill] = (),
        again: bool = False, set_aside: str = "",
    ) -> None:  # fmt: skip
        """`why` counts only if it taught nothing. With `again`, the next `learn` studies it too.

        `set_aside` says why a person's correction of it is not used, where `why` does not.
        """
        names = [stored.name for stored in taught]
        lesson = f"Taught {', '.join(names)}." if names else ""
        is_proved = any(s.state != "trial" or s.skill.kind == "atomic" for s in taught)
        with self.store.database.transaction():
            if is_outdated(self.store, run):
                why = "Its verdict changed while it was being studied."
                self.report.notes.append(RunNote(run.id, run.task.text, why, "Learn again."))
                return
            unused = not _is_used(run, taught, set_aside)
            if run.correction and unused:
                why = set_aside or (_OTHER_WAY if names else why)
                why = f"The correction of step {run.correction.step + 1} was not used. {why}"
            if unused or not names:
                remedy = "" if names else remedy
                self.report.notes.append(RunNote(run.id, run.task.text, why, remedy))
                lesson = " ".join(filter(None, (lesson, why, remedy)))
            self.store.runs.amend(
                run.id, studied=not again, lesson=lesson,
                taught=list(dict.fromkeys([*run.taught, *names])),
                studied_with=[] if is_proved else self._with_these(run),
            )  # fmt: skip

    def pass_over(self, run: Run) -> None:
        """Leave a run that was studied before as it is, until something else changes."""
        self.store.runs.amend(run.id, studied_with=self._with_these(run))

    def _with_these(self, run: Run) -> list[str]:
        return list(dict.fromkeys([*run.studied_with, self.circumstances.name]))


def _is_used(run: Run, taught: Sequence[StoredSkill], set_aside: str) -> bool:
    """Whether the run's correction, if it has one, is in what it has taught."""
    if run.correction is None:
        return True
    if set_aside and not run.correction.instead:
        return False
    return any(follows_correction(stored.skill, run) for stored in taught)
