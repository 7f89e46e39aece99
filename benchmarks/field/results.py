"""What was measured: the journal of finished jobs, results.json, and the manual's table."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict, cast

from filelock import FileLock

from benchmarks import manual
from benchmarks.field import packages
from benchmarks.field.jobs import Values, Verdict

RESULTS = Path(__file__).with_name("results.json")
PAGE, MARK = "first-contact.md", "figures"
Results = dict[str, dict[str, Any]]  # application -> its `title`, `first_contact` and `now`


class Trial(TypedDict):
    values: Values
    verdict: Verdict
    status: str  # the run's, or "raised"
    reason: str
    skill_state: str | None  # of the skill that took part
    outcome: str
    seconds: float


class Lesson(TypedDict):
    skills: list[dict[str, str]]  # each candidate's id, name, kind, state and reason
    notes: list[str]
    learn_seconds: float


class Measured(Lesson):
    trials: list[Trial]


class Measurement(TypedDict):
    commit: str
    date: str
    version: str  # the application's
    machine: str
    jobs: dict[str, Measured]


def _write(path: Path, content: object) -> None:
    """All or nothing, so that a run may be killed at any time."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")
    draft.replace(path)


class Journal:
    """The finished jobs, a file each."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, job: str) -> Measured | None:
        path = self._path(job)
        return cast(Measured, json.loads(path.read_text("utf-8"))) if path.exists() else None

    def put(self, job: str, measured: Measured) -> None:
        _write(self._path(job), measured)

    def forget(self, job: str) -> None:
        self._path(job).unlink(missing_ok=True)

    def _path(self, job: str) -> Path:
        return self._folder / f"{job}.json"


def _lock() -> FileLock:
    """Runs on different applications share the results and the page."""
    packages.CACHE.mkdir(parents=True, exist_ok=True)
    return FileLock(packages.CACHE / "results.lock")


def read() -> Results:
    return cast(Results, json.loads(RESULTS.read_text("utf-8"))) if RESULTS.exists() else {}


def require_unmet(name: str) -> None:
    if name in read():
        raise SystemExit(f"The first contact with {name} is recorded, and there is only one.")


def record(name: str, title: str, measurement: Measurement, *, first_contact: bool) -> None:
    with _lock():
        results = read()
        if first_contact:
            require_unmet(name)
            results[name] = {"title": title, "first_contact": measurement}
        results[name]["now"] = measurement
        _write(RESULTS, results)


def tally(jobs: Iterable[Measured]) -> Counter[str]:
    """The `trials`, each verdict, and of those done, the `success` and the `on_trial`."""
    counts: Counter[str] = Counter()
    for trial in (trial for job in jobs for trial in job["trials"]):
        counts.update(("trials", trial["verdict"]))
        if trial["verdict"] == "done":
            counts["success"] += trial["status"] == "success"
            counts["on_trial"] += trial["skill_state"] == "trial"
    return counts


def _score(counts: Mapping[str, int]) -> str:
    return f"{counts['done']} of {counts['trials']} ({counts['done'] / counts['trials']:.0%})"


def summary(counts: Counter[str]) -> str:
    return (
        f"{_score(counts)} done, {counts['missed']} missed, {counts['wrong']} wrong; of those done,"
        f" {counts['success']} reported success and {counts['on_trial']} used a skill on trial"
    )


def table(results: Results) -> str:
    """A row for each application, in the order in which they were met."""
    rows = []
    for entry in results.values():
        first, now = entry["first_contact"], entry["now"]
        before, after = tally(first["jobs"].values()), tally(now["jobs"].values())
        rows.append([
            f"{entry['title']} {now['version']}", f"`{first['commit']}`",
            _score(before), str(before["wrong"]),
            _score(after), *(str(after[key]) for key in ("wrong", "success", "on_trial")),
        ])  # fmt: skip
    headers = [
        "Application", "Met at", "Done at first contact", "Wrong then",
        "Done now", "Wrong now", "Done, and `success`", "Done by a skill on trial",
    ]  # fmt: skip
    return manual.table(headers, rows)


def publish() -> None:
    with _lock():
        if not (results := read()):
            return
        if (manual.ROOT / "docs" / PAGE).exists():
            manual.publish(PAGE, MARK, table(results))
        else:
            print(table(results))
