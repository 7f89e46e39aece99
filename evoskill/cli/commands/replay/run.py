"""`evoskill replay` and `evoskill init`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from evoskill.cli.commands.replay import tables
from evoskill.cli.io.console import print_json, say, say_unwrapped, suggest
from evoskill.cli.options import (
    MAX_INTEGER,
    HeadedOption,
    JsonOption,
    LibraryOption,
    open_store,
    settings_for,
)
from evoskill.errors import InputError

if TYPE_CHECKING:
    from evoskill.jobs.records import Plan, Report
    from evoskill.settings import Settings
    from evoskill.store.jobs import JobRun
    from evoskill.store.store import Store

FAILED = 1
_MAX_WORKERS = 256
_RUNS_SHOWN = 20
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's id, or a job's name for its latest run.")
]
WorkersOption = Annotated[
    int | None,
    typer.Option(
        min=1, max=_MAX_WORKERS, metavar="N", help="How many workers. Default: the job's."
    ),
]
EngineOption = Annotated[
    Literal["local", "ray"],
    typer.Option(metavar="local|ray", help="Processes on this machine, or a Ray cluster."),
]
AddressOption = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", help="The Ray cluster. Default: RAY_ADDRESS, or auto."),
]
JunitOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML here.")]
HtmlOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a report with screenshots here.")
]


def init(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")] = Path(
        "job.yaml"
    ),
    library: LibraryOption = None,
) -> None:
    """Write a commented replay job to start from."""
    file = file / "job.yaml" if file.is_dir() else file
    if file.exists():
        raise InputError(f"{file} exists, and was left as it is: name another file")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(files("evoskill.jobs").joinpath("templates/job.yaml").read_bytes())
    say_unwrapped(f"Wrote {file}.")
    suggest("Describe your sandbox and tasks in it, then", f"replay run {file}", library)


@dataclass(frozen=True)
class _ReportOutput:
    """Where a job's report goes, and in which formats."""

    junit: Path | None
    html: Path | None
    as_json: bool
    library: str | None

    def __post_init__(self) -> None:
        # Checked here, so that a bad path fails before the job runs.
        for path in filter(None, (self.junit, self.html)):
            if path.is_dir():
                raise InputError(f"{path} is a folder: name a file for the report")
            path.parent.mkdir(parents=True, exist_ok=True)

    def write(self, store: "Store", report: "Report") -> None:
        from evoskill.jobs import reports, shapes

        if self.junit:
            self.junit.write_bytes(reports.junit(report))
        if self.html:
            self.html.write_bytes(reports.html(report, store.jobs))
        if self.as_json:
            print_json(shapes.detail(report))
        else:
            tables.print_report(report, self.library)


def run(
    file: Annotated[Path, typer.Argument(metavar="JOB.yaml", help="See `evoskill init`.")],
    workers: WorkersOption = None,
    engine: EngineOption = "local",
    address: AddressOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> int:
    """Run a job.

    The exit status is 1 if the pass rate is below the threshold or has dropped, or if a skill
    under test fails. Skills of the library that are to blame become suspect.
    """
    from evoskill.jobs import planning, running
    from evoskill.store.store import Store

    job, settings = planning.read_job(file), settings_for(library, headed=headed)
    output = _ReportOutput(junit, html, as_json, library)
    with closing(Store(settings)) as store:
        plan = planning.plan_for(job, file.resolve().parent, store, settings)
        if job.validates and not plan.tested:
            say("No candidate is waiting.", stderr=True)
        with _job_runner(plan, workers, engine, address) as run_job:
            return run_job(store, settings, running.begin(store, plan), output)


def resume(
    run: RunArgument,
    workers: WorkersOption = None,
    engine: EngineOption = "local",
    address: AddressOption = None,
    junit: JunitOption = None,
    html: HtmlOption = None,
    headed: HeadedOption = False,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> int:
    """Finish a run that was killed or cancelled, without redoing what it has done."""
    from evoskill.jobs import running
    from evoskill.jobs.records import Report

    settings, output = (
        settings_for(library, headed=headed),
        _ReportOutput(junit, html, as_json, library),
    )
    with open_store(library) as store:
        report = Report.load(store, run)
        with _job_runner(report.plan, workers, engine, address) as run_job:
            return run_job(store, settings, running.take_over(store, report), output)


@contextmanager
def _job_runner(
    plan: "Plan", workers: int | None, engine: str, address: str | None
) -> Iterator[Callable[["Store", "Settings", "JobRun", _ReportOutput], int]]:
    """Yield a function that runs the job and returns the exit status.

    Options, secrets and the engine are checked first, so that a mistake stores no run.
    """
    from evoskill.cli.io.progress import ProgressBar
    from evoskill.cli.params import read_secrets
    from evoskill.jobs import cluster, running
    from evoskill.jobs.workers import Engine, LocalWorker

    if address and engine != "ray":
        raise InputError("--address goes with --engine ray")
    secrets = read_secrets(name for task in plan.tasks for name in task.secrets)

    def run_job(store: "Store", settings: "Settings", run: "JobRun", output: _ReportOutput) -> int:
        say_unwrapped(f"Run {run.id}: {run.total - run.done} replays to do.", stderr=True)
        with ProgressBar() as bar:
            resources = running.Means(start_worker, workers, secrets, bar)
            report = running.carry_out(store, settings, run, resources)
        stack.close()  # an engine may hold standard output
        output.write(store, report)
        return 0 if report.run.state == "passed" else FAILED

    with ExitStack() as stack:
        start_worker: Engine = LocalWorker
        if engine == "ray":
            start_worker = stack.enter_context(cluster.connect(address))
        yield run_job


def list_runs(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="Only this job's.")] = None,
    limit: Annotated[
        int, typer.Option(min=1, max=MAX_INTEGER, metavar="N", help="How many.")
    ] = _RUNS_SHOWN,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """List the runs of jobs, the newest first."""
    from evoskill.jobs import shapes

    with open_store(library) as store:
        runs = store.jobs.listing(name, limit)
    if as_json:
        print_json([shapes.brief(run) for run in runs])
    else:
        tables.print_runs(runs)


def show(
    run: RunArgument,
    junit: JunitOption = None,
    html: HtmlOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = None,
) -> None:
    """Show a run's results, or write its reports."""
    from evoskill.jobs.records import Report

    with open_store(library) as store:
        report = Report.load(store, run)
        _ReportOutput(junit, html, as_json, library).write(store, report)


def cancel(run: RunArgument, library: LibraryOption = None) -> None:
    """Stop a run, wherever it is running. Its results are kept."""
    from evoskill.jobs import running

    with open_store(library) as store:
        cancelled = running.cancel(store, run)
    say(f"Cancelled run {cancelled.id} after {cancelled.done} of {cancelled.total} replays.")
    suggest("To go on", f"replay resume {cancelled.id}", library)
