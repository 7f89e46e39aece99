"""A job's run from beginning to end: starting it, resuming it, cancelling it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from time import monotonic, sleep

from evoskill.errors import EvoskillError, InputError, LibraryError
from evoskill.jobs import apply_results, shapes, verdict, webhook
from evoskill.jobs.dispatch import Dispatcher
from evoskill.jobs.records import Case, Plan, Report, Result, state_of
from evoskill.jobs.workers import Engine, LocalWorker, Order, Setup, WorkerLost
from evoskill.model.secret import Secrets
from evoskill.model.skill import ANY_ORIGIN
from evoskill.model.urls import origin_of
from evoskill.settings import Settings
from evoskill.store.jobs import FINISHED, JobRun
from evoskill.store.store import Store

_BEAT = 1
_LISTENING = 3  # seconds in which a run that is alive shows it
_NOT_FOR_WORKERS = {"library", "files", "chroma_url", "storage_state", "matcher"}
_NOT_FOR_WORKERS |= {"browser_url", "browser_headers"}  # replays are local, and these hold keys


@dataclass(frozen=True)
class Means:
    """How a job is carried out. None of it bears on the results."""

    engine: Engine = LocalWorker
    workers: int | None = None
    secrets: Secrets = field(default_factory=dict, repr=False)
    progress: Callable[[int, int, str], object] = lambda *_: None


def begin(store: Store, plan: Plan) -> JobRun:
    _require_turn(store, plan)
    return store.jobs.create(plan.job.name, plan.model_dump_json(), len(plan.cases))


def take_over(store: Store, report: Report) -> JobRun:
    run = report.run
    if run.state in FINISHED:
        raise InputError(f"run {run.id} has finished, and there is nothing to resume")
    _require_turn(store, report.plan, but=run.id)
    if state_of(run) == "running":
        sleep(_LISTENING)
    if (taken := store.jobs.take_over(run)) is None:
        raise InputError(f"run {run.id} is still going; `evoskill replay cancel` stops it")
    return taken


def _require_turn(store: Store, plan: Plan, but: str = "") -> None:
    """Two runs on one sandbox would reset it under each other."""
    if "{port}" in plan.job.sandbox.url:
        return
    for run in store.jobs.listing(plan.job.name):
        if run.id != but and state_of(run) == "running":
            sleep(_LISTENING)
            if store.jobs.get(run.id).heartbeat != run.heartbeat:
                raise InputError(
                    f"run {run.id} of this job is using its sandbox: wait, or cancel it"
                )


def cancel(store: Store, id_or_name: str) -> JobRun:
    run = store.jobs.get(id_or_name)
    if not store.jobs.end(run, "cancelled"):
        raise InputError(f"run {run.id} is not running: it is {store.jobs.get(run.id).state}")
    return run


def carry_out(store: Store, settings: Settings, run: JobRun, means: Means) -> Report:
    """Replay the cases that have no result yet, and conclude. Returns early if cancelled."""
    try:
        _replay(store, settings, Report.load(store, run.id), run, means)
        report = Report.load(store, run.id)
        if len(report.results) == run.total and store.jobs.beat(run):
            _conclude(store, settings, report, run)
    except BaseException:
        with suppress(LibraryError):
            store.jobs.end(run, "interrupted")
        raise
    return Report.load(store, run.id)


def _replay(store: Store, settings: Settings, report: Report, run: JobRun, means: Means) -> None:
    plan, done, last_beat = report.plan, len(report.results), monotonic()
    waiting = {case.id: case for case in plan.cases if case.id not in report.results}
    if not waiting:
        return

    def carry_on() -> bool:
        nonlocal last_beat
        if monotonic() - last_beat < _BEAT:
            return True
        last_beat = monotonic()
        return store.jobs.beat(run)

    from evoskill.learning.replay.examples import live_origins  # brings Playwright

    visited, written = live_origins(store.runs.summaries())
    setup = Setup(
        plan.job.but(webhook=None), plan.folder,
        settings.model_dump(include=settings.model_fields_set - _NOT_FOR_WORKERS),
        visited | _named_origins(plan), means.secrets, frozenset(written),
    )  # fmt: skip
    means.progress(done, run.total, "Starting")
    with ExitStack() as stack:
        if plan.job.sandbox.is_shared:  # held by a process of its own, which outlives any worker
            pool = stack.enter_context(ThreadPoolExecutor(1))
            starting = pool.submit(stack.enter_context(closing(LocalWorker())).start, setup)
            while not wait([starting], _BEAT).done:
                if not carry_on():
                    return
            try:
                setup = replace(setup, instance=starting.result())
            except WorkerLost as loss:
                raise EvoskillError(f"the sandbox could not be started: {loss}") from None
        done_alone = {case.task for case in plan.cases if _tests_composite(plan, case)}
        orders = {case.id: _order(plan, case, done_alone) for case in waiting.values()}
        dispatcher = stack.enter_context(closing(Dispatcher(means.engine, setup, orders)))
        for case_id, result, pictures in dispatcher.run(
            means.workers or plan.job.workers, carry_on
        ):
            store.jobs.put_result(run.id, case_id, result.model_dump_json(), pictures)
            means.progress(done := done + 1, run.total, plan.title(waiting[case_id]))


def _tests_composite(plan: Plan, case: Case) -> bool:
    return case.tests is not None and plan.skills[case.tests].skill.kind == "composite"


def _order(plan: Plan, case: Case, done_alone: set[int]) -> Order:
    """`done_alone` are the tasks on which a composite is tested."""
    return Order(
        plan.tasks[case.task], [plan.skills[index] for index in case.skills], case.variation,
        with_agent=bool(plan.job.agent) and not _tests_composite(plan, case), control=case.control,
        tries_idling=case.control and case.task in done_alone,
    )  # fmt: skip


def _named_origins(plan: Plan) -> set[str]:
    """An imported skill names its live system even in a library that has never run there."""
    named = plan.job.sandbox.stands_for
    origins = {subject.skill.origin for subject in plan.skills} - {ANY_ORIGIN}
    return origins | {origin_of(named)} if named else origins


def _conclude(store: Store, settings: Settings, report: Report, run: JobRun) -> None:
    """The run ends last, so that a kill on the way repeats a step rather than losing it."""
    others = store.jobs.listing(run.name)
    previous = next((r.id for r in others if r.state in FINISHED and r.started < run.started), "")
    earlier = {k: Result.model_validate_json(v) for k, v in store.jobs.results(previous).items()}
    summary = verdict.summarise(report, previous, earlier)
    if not settings.frozen:
        summary = apply_results.apply(store, report, summary)
    body = summary.model_dump_json()
    if summary.problems and report.plan.job.webhook:
        failed = run._replace(state="failed", summary=body, done=run.total)
        webhook.notify(report.plan.job.webhook, shapes.alarm(replace(report, run=failed)))
    store.jobs.end(run, "failed" if summary.problems else "passed", body)
