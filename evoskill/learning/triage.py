"""Which of the new runs are worth studying, and in which groups. The others get their note."""

from collections.abc import Sequence
from dataclasses import dataclass

from evoskill.errors import EvoskillError
from evoskill.learning.notes import Notes
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.restudy import is_open
from evoskill.learning.tasks.groups import TaskGroup, group_runs
from evoskill.learning.tasks.template import TaskTemplate, infer_parameters
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.redaction import marker
from evoskill.model.skill import IN_SERVICE, StoredSkill
from evoskill.model.task import Task
from evoskill.model.trajectory import Diagnosis, Run, Usage
from evoskill.retrieval.matching.aliases import bind_alias
from evoskill.retrieval.matching.exact import bind
from evoskill.runtime.lifecycle.verdicts import follow_verdict
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.settings import Settings
from evoskill.store.runs import FINAL
from evoskill.store.store import Store

_IN_FORCE = (*IN_SERVICE, "pending")
_EARLIER_EXAMPLES = 2
_EARLIER_DECISIONS = 20  # the other side of a condition may have been shown long ago


@dataclass(frozen=True)
class Triage:
    """Sorts runs before any replay is spent on them."""

    store: Store
    settings: Settings
    notes: Notes
    history: list[Run]
    """Summaries of all live runs, the newest first."""
    examples: SandboxExamples | None

    def groups(self, fresh: list[Run], due: Sequence[Run], *, practise: bool) -> list[TaskGroup]:
        """The groups of the `fresh` runs, and of the studied ones that are `due` again.

        With `practise`, a sandbox task that has never run live gets a group with no runs.
        """
        for run in fresh:
            if run.judge == "person":  # who may have given it while the library was frozen
                follow_verdict(self.store, run.id)
        again = [self.store.runs.get(run.id) for run in due if self._is_still_open(run)]
        fresh = sorted([*fresh, *again], key=lambda run: run.started, reverse=True)
        groups = group_runs([run for run in fresh if self._worth_studying(run)])
        fresh_ids = {run.id for run in fresh}
        studied = (r for r in self.history if r.id not in fresh_ids and not r.by_shortcut)
        passed = [r for r in studied if r.passed and r.agent_calls]
        for group in groups:
            limit = _EARLIER_DECISIONS if group.template.has_condition else _EARLIER_EXAMPLES
            earlier = [run for run in passed if group.matches(run)][:limit]
            group.earlier = [self.store.runs.get(run.id) for run in earlier]
            searched = () if self.notes.circumstances.again else self.history
            group.searched = {r.searched for r in searched if r.searched and group.matches(r)}
            if not self.examples and any(run.passed for run in group.runs):
                group.runs += self._unexplained_failures(group, fresh_ids)
        if practise and self.examples:
            for task in self.examples.own:
                if task.url and all(group.template.bind(task) is None for group in groups):
                    template = _template_of(task)
                    if all(template.values(run) is None for run in self.history):
                        groups.append(TaskGroup(template, self.examples.live_origin(task.url)))
        return groups

    def _is_still_open(self, run: Run) -> bool:
        """False if its task has had a skill, unless the run is a failure or that skill's stop.

        A run from before a skill's admission may have met another UI, and must not change it. Nor
        may a change of settings bring back a skill that is suspect, or that a person took out.
        """
        task, origins = run.task.to_task(), self.settings.origins_like(run.origin)
        admitted = [
            s.validated
            for s in self.store.skills.select(origins=origins, kind="composite")
            if (s.code or s.state in (*_IN_FORCE, "suspect")) and bind(s.skill, task) is not None
        ]
        by_agent_alone = run.status == "failed" and not run.stopped_skill
        fell_short = run.stopped_skill and all(at < run.started for at in admitted)
        if admitted and not (fell_short or (by_agent_alone and run.studied_with)):
            self.notes.pass_over(run)
            return False
        return True

    def _unexplained_failures(self, group: TaskGroup, fresh_ids: set[str]) -> list[Run]:
        """The latest failures that taught nothing, which a new passing run may explain."""
        if any(s.state in _IN_FORCE for s in self._composites_for(group)):
            return []
        failed = (r for r in self.history if r.status == "failed" and r.id not in fresh_ids)
        found = [r for r in failed if is_open(r) and not (r.taught or r.by_shortcut)]
        found = [run for run in found if group.matches(run)]
        return [self.store.runs.get(run.id) for run in found[:_EARLIER_EXAMPLES]]

    def lacks_skill(self, group: TaskGroup) -> bool:
        """Whether no whole skill serves its task or is on trial, and no person has ruled on one."""
        return not any(
            s.code or s.state not in ("rejected", "retired") for s in self._composites_for(group)
        )

    def _worth_studying(self, run: Run) -> bool:
        conclude = self.notes.conclude
        if run.passed and run.served_by:
            if self.store.skills.select(ids=[run.served_by], states=["trial"]):
                remedy = "Run it with other values, and give a verdict with `evoskill runs mark`."
                conclude(run, "A skill on trial did it, and is not proved yet.", remedy)
            else:
                conclude(run, "A skill did it, and has gained confidence.")
        elif run.code == "no_skill" and not self.examples:
            conclude(run, "No skill or agent took it.", "Run the task with an agent.")
        elif run.status == "failed" and run.outage:
            self.store.runs.amend(run.id, diagnosis=Diagnosis(cause="environment"))
            why = f"The application or the model was down: {run.outage.rstrip('.')}."
            conclude(run, why, "Run the task again.")
        elif run.status == "needs_approval":
            remedy = "See `evoskill review`, then run the task again."
            conclude(run, "It stopped to wait for a person.", remedy)
        elif run.status == "unknown" or (
            run.status == "unverified" and (run.served_by or not self.examples)
        ):
            self.await_verdict(run)
        elif run.by_shortcut:  # a skill compiled from it would open that address for any user
            remedy = "Run the task again. After a stop, or in a new process, it takes the steps."
            conclude(run, "It began at a shortcut, and so does not show the way there.", remedy)
        else:
            return True
        return False

    def await_verdict(self, run: Run) -> None:
        """Leave the run for a person to judge, with the model judge's proposal if there is one."""
        why, report = "Nobody has said whether it worked.", self.notes.report
        if run.status == "unknown":
            why = "It is not known whether its write was made."
        if self.settings.judge and not run.proposed_reason:
            from evoskill.learning.llm_judge import propose_verdict

            try:
                screenshot = self.store.runs.screenshot(run.id, FINAL)
                proposal = propose_verdict(self.settings, run, screenshot)
            except EvoskillError as error:
                why += f" The judge failed: {error}"
                report.cost += getattr(error, "usage", Usage()).cost
            else:
                report.cost += proposal.usage.cost
                run = self.store.runs.amend(
                    run.id, proposed_verdict=proposal.success, proposed_reason=proposal.reason
                )
        if run.proposed_verdict is not None:
            why += f" The judge proposes {'success' if run.proposed_verdict else 'failure'}."
        remedy = "Give a verdict with `evoskill runs mark`, or give such tasks an `expect`."
        self.notes.conclude(run, why, remedy, again=True)

    def needs_study(self, group: TaskGroup) -> bool:
        """False if a skill, or a person's answer, already settles its task. Sets `is_covered`."""
        existing = [
            s
            for s in self._composites_for(group)
            if s.code == "rejected_by_person" or not unevaluated_condition(s.skill)
        ]
        refused = next((s for s in existing if s.code == "rejected_by_person"), None)
        in_force = [s for s in existing if s.state in _IN_FORCE]
        fell_short = any(r.stopped_skill or (r.served_by and not r.passed) for r in group.runs)
        # A skill for one side of a condition covers no run of the other.
        fell_short |= all(any(step.requires for step in s.skill.steps) for s in in_force)
        group.is_covered = refused is not None or (bool(in_force) and not fell_short)
        if not group.runs:
            return not any(
                s.state not in ("candidate", "retired") or s.code == "retired_by_person"
                for s in existing
            )
        if group.failed or not group.is_covered:
            return True
        why = f"The skill {(refused or in_force[0]).name} " + (
            "does it, and a person has rejected that." if refused else "already covers it."
        )
        for run in group.runs:
            self.notes.conclude(run, why)
        return False

    def _composites_for(self, group: TaskGroup) -> list[StoredSkill]:
        """The composites that apply to every task of the group."""
        tasks = [run.task.to_task() for run in group.runs]
        if not tasks and self.examples:
            tasks = [task for task in self.examples.own if group.template.bind(task) is not None]
        origins = self.settings.origins_like(group.origin)
        composites = self.store.skills.select(origins=origins, kind="composite")
        aliases = self.store.aliases.of([s.id for s in composites])

        def applies(stored: StoredSkill, task: Task) -> bool:
            by_alias = (bind_alias(alias, stored.skill, task) for alias in aliases[stored.id])
            return any(values is not None for values in (bind(stored.skill, task), *by_alias))

        return [s for s in composites if all(applies(s, task) for task in tasks)]


def _template_of(task: Task) -> TaskTemplate:
    redactor = redactor_for(task)
    safe = stored_task(task, redactor).to_task()
    secrets = {name: marker(name) for name in redactor.secrets}
    return TaskTemplate.of(safe, secrets | (safe.values or infer_parameters(safe.text, [])))
