"""What a measurement depends on. Its journal is named after that, and reused until it changes."""

import hashlib
import json
import os
import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import evoskill
from benchmarks import backstage
from benchmarks.plan import MINIWOB, Plan

_MEASURING = (
    "apps", "tasks", "attempt.py", "backstage.py", "browser.py", "cache.py", "journal.py",
    "lesson.py", "plan.py", "protocol.py", "shelf.py", "stage.py", "steps.py", "stopwatch.py",
)  # fmt: skip
_UNUSED_PRODUCT = ("cli", "demo", "jobs", "workflows", "curation", "ui")
_LEARNING_SETTINGS = (
    "search_runs",
    "search_seconds",
    "gate_tasks",
    "gate_repeats",
    "gate_variations",
)
_DEPENDENCIES = ("playwright", "anthropic", "onnxruntime", "chromadb", "rapidfuzz")


def environment(plan: Plan, chromium: str) -> dict[str, Any]:
    return {
        "model": backstage.claude_model() if plan.agent == "claude" else None,
        "text_model": backstage.text_model(),
        "machine": f"{platform.system()}, {_processor()}, {os.cpu_count()} cores",
        "python": platform.python_version(),
        "chromium": chromium,
        "packages": {name: version(name) for name in ("evoskill", *_DEPENDENCIES)},
    }


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()


def digest(*data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


def digest_files(root: Path, without: Iterable[str] = ()) -> str:
    skipped = set(without)
    files = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return digest({
        file.as_posix(): hashlib.sha256((root / file).read_bytes()).hexdigest()
        for file in files
        if file.parts[0] not in skipped
        and not any(part.startswith(".") or part == "__pycache__" for part in file.parts)
    })  # fmt: skip


class Inputs:
    """Names the folder of each journal. The source is read once, at the start of a run."""

    def __init__(
        self,
        plan: Plan,
        environment: dict[str, Any],
        *,
        product: Path = Path(evoskill.__file__).parent,
        harness: Path = Path(__file__).parent,
    ) -> None:
        self._plan = plan
        settings = backstage.settings() | dict(plan.learning)
        for_learning = [settings.pop(name) for name in _LEARNING_SETTINGS]
        self._acting = digest(
            environment,
            settings,
            digest_files(product, (*_UNUSED_PRODUCT, "learning")),
            digest_files(harness, {path.name for path in harness.glob("*")} - set(_MEASURING)),
        )
        self._learning = digest(self._acting, for_learning, digest_files(product / "learning"))
        self._miniwob = digest(self._learning, digest_files(harness / MINIWOB))

    def baselines(self, application: str) -> Path:
        """The baseline arms never learn, and one template's attempts do not affect another's."""
        return Path(application, f"baselines-{digest(self._acting, self._plan.agent)}")

    def evoskill(self, application: str) -> Path:
        plan = self._plan
        taught = [t.id for t in plan.templates(application) if not t.held_out]
        name = digest(self._learning, plan.agent, plan.rounds, taught)
        return Path(application, f"evoskill-{name}")

    def page(self, name: str) -> Path:
        return Path(MINIWOB, f"{name}-{self._miniwob}")
