"""Learning with a sandbox: which proposers run, in which order, and what the runs are told."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256

from evoskill.learning.blame.diagnose import agent_steps
from evoskill.learning.errors import SEE_TO_THAT, TEACH, Unlearnable
from evoskill.learning.notes import Notes, explanation
from evoskill.learning.proposers.composite import CompositeProposer
from evoskill.learning.proposers.context import SandboxContext
from evoskill.learning.proposers.protocol import Batch, Proposer
from evoskill.learning.proposers.redesign.proposer import RedesignProposer, template_of
from evoskill.learning.proposers.repair.lifting import LiftProposer
from evoskill.learning.proposers.repair.proposer import RepairProposer
from evoskill.learning.tasks.slots import to_template
from evoskill.model.trajectory import Run
from evoskill.runtime.lifecycle import feedback

# The composite comes last: it is compiled from the passing runs that the others produce.
PROPOSERS: Sequence[Proposer[SandboxContext]] = (
    RedesignProposer(),
    RepairProposer(),
    LiftProposer(),
    CompositeProposer(),
)


@dataclass(frozen=True)
class SandboxStudy:
    """All the runs of a group, studied together."""

    context: SandboxContext

    def batches(self) -> Iterable[Batch]:
        context = self.context
        if context.stopped and not any(run.passed or run.task.params for run in context.runs):
            context.template = template_of(context.stopped.skill, context.runs) or context.template
        self._require_usable_sandbox()
        for proposer in PROPOSERS:
            yield from proposer.propose(context)

    def _require_usable_sandbox(self) -> None:
        context, group = self.context, self.context.group
        if not (tasks := context.tasks()):
            raise Unlearnable(
                "The sandbox has no task like it that can be judged and has its secrets.",
                "Add one to the sandbox's tasks.",
            )
        searched = (self._search_fingerprint(run) in group.searched for run in group.failed)
        if group.failed and not group.sources and all(searched):
            raise Unlearnable(
                "A search for a repair of this very failure has already come to nothing.",
                f"{TEACH}, or search again with `evoskill explore`.",
            )
        newest = next(iter(group.runs), None)
        if newest and len(tasks) > 1 and not group.failed and _is_agents_own_pass(newest):
            context.baselines.live_pass = newest
        baselines = map(context.baselines.known_of, tasks)
        firsts = [baseline.runs[0] for baseline in baselines if not baseline.is_live]
        if firsts and all(run.environment_failed for run in firsts):
            why = f"The sandbox or the model did not answer: {firsts[0].outage or firsts[0].reason}"
            raise Unlearnable(why, SEE_TO_THAT, again=True)

    def conclude(self, notes: Notes) -> None:
        context = self.context
        why, remedy, again = explanation(context)
        again = again or (context.problem is not None and context.agent is None)
        blocked = sorted(context.replayer.blocked_hosts)
        if blocked and not context.admitted:
            hosts = ", ".join(blocked[:3])
            remedy = f"{remedy} Its pages were kept from {hosts}: see the sandbox's `allow`."
        passing = [*context.passing_runs, *context.group.passed]
        searched_in_vain = context.search.runs and not (passing or again or blocked)
        self._excuse_outdated_skills()
        for run in context.runs:
            if run.status == "failed":
                notes.diagnose(run, passing)
                if searched_in_vain:
                    context.store.runs.amend(run.id, searched=self._search_fingerprint(run))
            notes.conclude(
                run, why, remedy.strip(), taught=context.admitted, again=again,
                set_aside=context.set_aside.get(run.id, ""),
            )  # fmt: skip

    def _excuse_outdated_skills(self) -> None:
        """A skill that stopped on a new UI did right, now that another serves that UI."""
        for ruling, stored in self.context.outcomes:
            old = ruling.candidate.serves_beside
            if old and stored and ruling.decision.outcome == "admit":
                stops = [run.id for run in self.context.runs if run.stopped_skill == old.id]
                why = f"the application was redesigned, and {stored.name} serves the new UI"
                feedback.discount_failures(self.context.store, old.id, stops, why)

    def _search_fingerprint(self, run: Run) -> str:
        """Equal for two failures on which a search would make the same tries. It is stored."""
        context, settings = self.context, self.context.settings
        values, agent = context.template.values(run) or {}, context.agent
        meant = [to_template(s.action.intent, values) or s.action.kind for s in agent_steps(run)]
        means = (settings.search_runs, settings.search_seconds, settings.proposer)
        own = context.replayer.examples.own
        examples = [task.text for task in own if context.template.bind(task) is not None]
        said = (meant[:3], getattr(agent, "__qualname__", type(agent).__name__), means, examples)
        # A lesson from another task may have mended the fault at which a search had stuck.
        return sha256(repr((*said, *run.steered_by)).encode()).hexdigest()[:16]


def _is_agents_own_pass(run: Run) -> bool:
    return run.passed and bool(run.steps) and all(step.source == "agent" for step in run.steps)
