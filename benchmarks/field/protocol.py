"""The quick start: one demonstration, `mark(True)`, `learn()`, then unseen values with no agent."""

import hashlib
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import evoskill
from benchmarks.field.application import SETTLE_MS, Application
from benchmarks.field.jobs import Job, Outcome, Values, judge
from benchmarks.field.results import Lesson, Measured, Trial
from evoskill import Episode, Library, RunResult, Task

PACKAGE = Path(evoskill.__file__).parent
SHOWINGS = 2  # a demonstration that failed teaches nothing, so one more try is no second example


def commit() -> str:
    """The commit of the evoskill that is imported, with a + if its files have changed since."""

    def git(*arguments: str) -> str:
        command = ["git", *arguments]
        return subprocess.run(command, cwd=PACKAGE, capture_output=True, text=True).stdout.strip()

    if not shutil.which("git") or not git("ls-files", "__init__.py"):
        return "unknown"
    return git("rev-parse", "--short", "HEAD") + ("+" if git("status", "--porcelain", ".") else "")


def fingerprint() -> str:
    """A digest of the imported evoskill and of the jobs, so that no run resumes other code's."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*")) + sorted(Path(__file__).parent.glob("*/**/*")):
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


def measure(
    app: Application, job: Job, keep: Path | None, report: Callable[[Trial], None]
) -> Measured:
    """Teach the job and try it. The libraries stay in a folder of `keep`, if that is given."""
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(tempfile.mkdtemp(prefix=f"{job.name}-", dir=keep) if keep else scratch)
        lesson = _teach(app, job, home / "library")
        trials = []
        for number, values in enumerate(job.trials, 1):
            # A copy each, since a trial changes the confidence and the state of its skill.
            copy = shutil.copytree(home / "library", home / f"trial-{number}")
            trials.append(_try(app, job, values, copy, lesson))
            report(trials[-1])
    return {**lesson, "trials": trials}


def _yes(request: object) -> bool:
    return True


def _run(
    app: Application, job: Job, values: Values, library: Library, agent: Callable[[Episode], None]
) -> tuple[RunResult | Exception, Outcome]:
    """An exception of evoskill's is a result too: the database still says what was done."""
    task = Task(job.text.format(**values), url=app.url + job.start, params=values)
    result: RunResult | Exception
    answers = {}
    with app.fresh_page() as page:
        try:
            result = library.wrap(agent, approve=_yes).run(task, page=page)
            answers = {name: v for name, v in result.outputs.items() if name != "downloads"}
        except Exception as error:
            result = error
    return result, app.outcome(answers)


def _teach(app: Application, job: Job, folder: Path) -> Lesson:
    example, notes = job.example, []

    def demonstrate(episode: Episode) -> None:
        answers = job.demonstrate(episode.page, example)
        episode.page.wait_for_timeout(SETTLE_MS)
        episode.finish(True, outputs=answers or {})

    for _ in range(SHOWINGS):
        shutil.rmtree(folder, ignore_errors=True)
        with Library(folder) as library:
            result, got = _run(app, job, example, library, demonstrate)
            if isinstance(result, Exception):
                notes.append(f"The demonstration raised {result!r}")
            elif not got.matches(job.wanted(example, app.seeded)):
                notes.append(f"The demonstration gave {got}: {result.reason}")
            else:
                return _learn(library, result, notes)
    return Lesson(skills=[], notes=notes, learn_seconds=0)


def _learn(library: Library, shown: RunResult, notes: list[str]) -> Lesson:
    started, skills = time.monotonic(), []
    try:
        shown.mark(True)
        report = library.learn(approve=_yes)
    except Exception as error:
        notes = [*notes, f"Learning raised {error!r}"]
    else:
        notes = [*notes, *(note.why for note in report.notes)]
        skills = [
            {key: getattr(skill, key) for key in ("id", "name", "kind", "state", "reason")}
            for skill in report.skills
        ]
    return Lesson(skills=skills, notes=notes, learn_seconds=round(time.monotonic() - started, 1))


def _try(app: Application, job: Job, values: Values, folder: Path, lesson: Lesson) -> Trial:
    started = time.monotonic()
    with Library(folder) as library:
        result, got = _run(app, job, values, library, lambda episode: None)
    if isinstance(result, Exception):
        status, reason, used = "raised", repr(result), []
    else:
        status, reason, used = result.status, result.reason, result.skills
    served = {s["state"] for s in lesson["skills"] if s["id"] in used} - {"rejected"}
    return Trial(
        values=values,
        verdict=judge(job.wanted(values, app.seeded), got, claimed=status == "success"),
        status=status,
        reason=reason,
        skill_state="trial" if "trial" in served else min(served, default=None),
        outcome=str(got),
        seconds=round(time.monotonic() - started, 1),
    )
