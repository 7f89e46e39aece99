"""Install, migrate and seed a release. Each stage is kept until its inputs change."""

import hashlib
import importlib.util
import json
import logging
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from benchmarks.apps import records
from benchmarks.apps.database import copy_database
from benchmarks.apps.releases import Release

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "benchmarks"
DATABASE = "db.sqlite3"

logger = logging.getLogger(__name__)


class SetupError(RuntimeError):
    """An application could not be installed, started or logged in to."""


def tail(log: Path) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-25:])


def find_uv() -> list[str] | None:
    if path := shutil.which("uv"):
        return [path]
    return [sys.executable, "-m", "uv"] if importlib.util.find_spec("uv") else None


class Installation:
    """The cached files of one release."""

    def __init__(self, release: Release, cache: Path = CACHE) -> None:
        self.release = release
        self.home = cache.resolve() / release.name
        self.python = self.home / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
        self.seeded = self.home / "seeded" / DATABASE

    def ensure(self) -> None:
        """Run the stages that are missing, unfinished or out of date."""
        files = sorted(p for folder in self.release.sources for p in folder.rglob("*.py"))
        # A virtual environment and Superset's seed both hold absolute paths.
        place = f"{self.home} {sys.version_info[:2]}"
        stages = (
            ("venv", self._install, [place, self.release.pins.read_text()]),
            ("migrated", self._migrate, [p.read_text() for p in files if p.name != "seed.py"]),
            ("seeded", self._seed, [json.dumps(records.export()), *(p.read_text() for p in files)]),
        )
        self.home.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256()  # cumulative, so that redoing a stage redoes the later ones
        with FileLock(self.home / "setup.lock"):
            for name, build, inputs in stages:
                digest.update(json.dumps(inputs).encode())
                folder = self.home / name
                stamp = folder / "finished"
                if stamp.exists() and stamp.read_text() == digest.hexdigest():
                    continue
                logger.info("%s: preparing %s", self.release.name, name)
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                build(folder)
                stamp.write_text(digest.hexdigest())

    def environment(self, data: Path) -> dict[str, str]:
        """The variables of a process that keeps its database and other files in `data`."""
        return {
            # The user's own Superset settings would take the place of ours.
            **{k: v for k, v in os.environ.items() if not k.startswith("SUPERSET")},
            **self.release.variables,
            "PYTHONPATH": os.pathsep.join(map(str, self.release.sources)),
            "BENCHMARK_DATA": str(data),
            "SUPERSET_HOME": str(data),
        }

    def _install(self, folder: Path) -> None:
        pins = self.release.pins
        if uv := find_uv():
            self._run([*uv, "venv", "--python", sys.executable, folder])
            self._run([*uv, "pip", "install", "--python", self.python, "-r", pins])
        else:
            self._run([sys.executable, "-m", "venv", folder])
            self._run([self.python, "-m", "pip", "install", "--no-compile", "-r", pins])

    def _migrate(self, folder: Path) -> None:
        for command in self.release.migrate:
            self._run([self.python, *command], folder)

    def _seed(self, folder: Path) -> None:
        copy_database(self.home / "migrated" / DATABASE, folder / DATABASE)
        (folder / "records.json").write_text(json.dumps(records.export()))
        self._run([self.python, "-m", "seed"], folder)

    def _run(self, command: Sequence[str | Path], data: Path | None = None) -> None:
        log = self.home / "setup.log"
        with log.open("w") as output:
            finished = subprocess.run(
                command,
                cwd=data or self.home,
                env=self.environment(data) if data else None,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        if finished.returncode:
            raise SetupError(f"Setting up {self.release.name} failed; {log} ends:\n{tail(log)}")
