"""`Library.learn`: group the runs, ask the proposers, gate, admit. Read this file first.

Anything may propose a skill (`proposers/`). One gate decides (`gate/decision.py`). Only
`Admission` puts the result into service.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from time import monotonic

from evoskill.errors import InputError
from evoskill.learning.candidate import Candidate
from evoskill.learning.compiler.roles import with_named_roles
from evoskill.learning.dedupe.general_form import RECURRENCE
from evoskill.learning.drafts import leave_draft, stored_before
from evoskill.learning.edited import edits_in_force, without_overtaken
from evoskill.learning.errors import Unlearnable
from evoskill.learning.gate import precedents
from evoskill.learning.gate.admission import Admission
from evoskill.learning.gate.decision import GateDecision
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.gate.live_trial import finished_trials
from evoskill.learning.gate.other_origins import try_on_other_origins
from evoskill.learning.gate.recorded_examples import RecordedExamples
from evoskill.learning.gate.revalidate import revalidate
from evoskill.learning.notes import Notes
from evoskill.learning.proposers.context import RecordingContext, SandboxContext, Tell
from evoskill.learning.proposers.cross_app import nominate_general_skills
from evoskill.learning.proposers.partial import goes_further, partial_rulings
from evoskill.learning.replay.examples import SandboxExamples, live_origins
from evoskill.learning.replay.recording import RecordingReplayer
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.report import LearnReport, Progress, SkillOutcome
from evoskill.learning.restudy import Circumstances
from evoskill.learning.sandbox import Sandbox
from evoskill.learning.tasks.groups import TaskGroup
from evoskill.learning.triage import Triage
from evoskill.learning.waiting import WithoutSandbox, note_on
from evoskill.learning.with_recordings import RecordingStudy
from evoskill.learning.with_sandbox import SandboxStudy
from evoskill.model.base import now
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.skill import ANY_ORIGIN
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.runtime.hooks import Agent, Approve
from evoskill.runtime.lifecycle import feedback
from evoskill.settings import Settings
from evoskill.store.maintenance.pruning import sparing_runs
from evoskill.store.store import Store
from evoskill.surfaces.browser.host import Host

Study = SandboxStudy | RecordingStudy


@sparing_runs
def learn(
    store: Store, settings: Settings, host: Host, sandbox: Sandbox | None,
    agent: Agent | None, approve: Approve | None, progress: Progress | None, *, again: bool,
) -> LearnReport:  # fmt: skip
    began, report = monotonic(), LearnReport()
    store.skills.require_unfrozen()
    _close_abandoned_runs(store, settings)
    history = store.runs.summaries()
    runner = ConfinedRunner(host, settings, report, agent)
    examples = SandboxExamples(sandbox, settings, *live_origins(history)) if sandbox else None
    replayer = SandboxReplayer(examples, runner) if examples else None
    admission = Admission(store, report, approve and host.on_caller(approve), replayer)
    notes = Notes(store, report, Circumstances.of(settings, sandbox, agent, again=again))
    tell = host.on_caller(progress) if progress else lambda *_: None

    # First the candidates that already wait: edits, imports, merges, general skills and trials.
    recorded = RecordedExamples(store, RecordingReplayer(store.recordings, runner), history)
    _admit_waiting(rule_on_waiting(store, replayer, partial(tell, 0, 0), recorded), admission)
    unstudied = store.runs.summaries(studied=False)
    fresh = [store.runs.get(run.id) for run in unstudied if run.status != "running"]
    edits = edits_in_force(store)
    for run in fresh:
        for ruling in finished_trials(store, run, history):
            admission.admit(ruling)

    # Then what the new runs teach, and the old ones that something has changed for.
    fresh_ids = {run.id for run in fresh}
    due = notes.circumstances.due([run for run in history if run.id not in fresh_ids])
    fresh, due = (without_overtaken(runs, edits, notes) for runs in (fresh, due))
    triage = Triage(store, settings, notes, history, examples)
    groups = triage.groups(fresh, due, practise=agent is not None)
    named = NamedRoles(settings.reads, settings.writes)
    for done, group in enumerate(groups):
        for runs in (group.runs, group.earlier):
            runs[:] = [with_named_roles(run, named) for run in runs]
        if triage.needs_study(group):
            say = partial(_announce, tell, done, len(groups), group)
            rulings = []
            for study in _studies(group, triage, runner, say):
                _propose_gate_admit(study, admission)
                study.conclude(notes)
                if triage.lacks_skill(group):
                    leave_draft(study.context)
                rulings += [ruling for ruling, _ in study.context.outcomes]
            if triage.lacks_skill(group):
                _keep_part(RecordingContext(group, [], store, runner, say), rulings, admission)

    nominate_general_skills(store)
    tell(len(groups), len(groups), "done")
    store.skills.sweep(settings.dormant_days)
    update_index_and_reranker(store, settings)
    store.recordings.prune()
    report.seconds = monotonic() - began
    return report


def _propose_gate_admit(study: Study, admission: Admission) -> None:
    context = study.context
    try:
        for batch in study.batches():  # from each of its PROPOSERS in turn
            for tried in context.gate.evaluate(batch):
                ruling = precedents.weighed(context.store.skills, tried)
                if known := stored_before(context.store, ruling):
                    context.report.skills.append(SkillOutcome.of(known))
                context.outcomes.append((ruling, known or admission.admit(ruling)))
    except Unlearnable as problem:
        context.problem = problem


def _keep_part(context: RecordingContext, rulings: list[Ruling], admission: Admission) -> None:
    """Admit what the newest passing run leaves of use, unless a partial skill goes as far.

    Any step of a whole skill that failed may be the wrong one, so only its route is kept; and not
    even that of one that broke a rule.
    """
    group = context.group
    run = next((run for run in group.runs if run.passed and run.steps), None)
    codes = {r.decision.code for r in rulings if r.candidate.skill.kind == "composite"}
    if run is None or "rule" in codes:
        return
    for ruling in islice(partial_rulings(context, run, with_steps=not codes), 1):
        if goes_further(context.store, ruling.candidate.skill):
            admission.admit(ruling)


def _studies(
    group: TaskGroup, triage: Triage, runner: ConfinedRunner, tell: Tell
) -> Iterator[Study]:
    """In the sandbox, if it is a copy of the group's application; else against recordings."""
    store, examples = triage.store, triage.examples
    tell("reading the runs")
    if examples and (not group.runs or examples.covers(group.runs[0], group.template)):
        yield SandboxStudy(SandboxContext(group, store, examples, runner, tell))
        return
    for run in group.runs:
        if run.status == "unverified":
            triage.await_verdict(run)
    passed = [run for run in group.runs if run.passed]
    for runs in filter(None, (*([failed] for failed in group.failed), passed)):
        yield RecordingStudy(RecordingContext(group, runs, store, runner, tell))


def rule_on_waiting(
    store: Store, replayer: SandboxReplayer | None, tell: Tell,
    recorded: RecordedExamples | None = None,
) -> Iterator[Ruling]:  # fmt: skip
    """Rulings on the candidates in the library: in the sandbox, or else by the live runs."""
    for stored in store.skills.waiting():
        if stored.state != "candidate" or stored.skill.proposer == RECURRENCE:
            continue
        tell(f"{stored.name}: validating version {stored.version}")
        candidate = Candidate(stored.skill, stored=stored)
        ruling = replayer and revalidate(store, replayer, candidate, replacing=stored.id)
        is_open = not ruling or ruling.decision.outcome == "untested"
        is_down = ruling and ruling.decision.code == "environment"
        if recorded and is_open and not is_down and stored.skill.origin != ANY_ORIGIN:
            say = partial(_say_of, tell, stored.name)
            ruling = WithoutSandbox(store, recorded, say).rule_on(stored)
        if ruling:
            yield ruling
    nominate_general_skills(store)
    if replayer and replayer.agent:
        for stored in store.skills.waiting():
            general = stored.state == "candidate" and stored.skill.origin == ANY_ORIGIN
            if general and (found := try_on_other_origins(store, replayer, stored, tell)):
                yield found


def _admit_waiting(rulings: Iterator[Ruling], admission: Admission) -> None:
    """Store the rulings, and report each candidate that still waits."""
    store, decisions = admission.store, dict[str, GateDecision]()
    for ruling in rulings:
        waiting = ruling.candidate.stored
        decision = ruling.decision
        try:
            admission.admit(ruling)
        except InputError as clash:  # another skill has taken its task meanwhile
            decision = GateDecision("untested", "rule", f"It cannot be stored: {clash}.")
        if waiting:
            decisions[waiting.id] = decision
    still = (stored for stored in store.skills.waiting() if stored.state == "candidate")
    admission.report.waiting += [note_on(stored, decisions.get(stored.id)) for stored in still]


def _say_of(tell: Tell, name: str, doing: str) -> None:
    tell(f"{name}: {doing}")


def _close_abandoned_runs(store: Store, settings: Settings) -> None:
    for run in store.runs.summaries(status="running"):
        if (now() - run.started).total_seconds() > 2 * settings.max_seconds:
            feedback.close_abandoned(store, run.id)


def _announce(tell: Progress, done: int, total: int, group: TaskGroup, doing: str) -> None:
    tell(done, total, f"{group.template.text}: {doing}")
