"""Installing into the cache. Nothing is installed on the system, so no service is started."""

import hashlib
import json
import logging
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from filelock import FileLock

from benchmarks.apps.install import SetupError, find_uv

HERE = Path(__file__).parent
CACHE = (HERE.parents[1] / ".cache").resolve() / "field"
PINS, PROJECTS = HERE / "pins", HERE / "projects"
Command = Sequence[str | Path]

logger = logging.getLogger(__name__)


def run(
    command: Command, *,
    folder: Path | None = None, variables: Mapping[str, str] | None = None, given: str = "",
) -> str:  # fmt: skip
    """The output of a command that must succeed. `given` is its input."""
    try:
        finished = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **(variables or {})},
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    except FileNotFoundError:
        raise SetupError(f"This application needs {command[0]}, which is not installed") from None
    if finished.returncode:
        ending = "\n".join((finished.stdout + finished.stderr).splitlines()[-25:])
        raise SetupError(f"`{' '.join(map(str, command))[:200]}` failed:\n{ending}")
    return finished.stdout


def cached(name: str, inputs: Sequence[object], build: Callable[[Path], object]) -> Path:
    """A folder of the cache, built anew if it is missing, unfinished or made from other inputs."""
    folder = CACHE / name
    stamp = folder / "finished"
    # What is built may hold absolute paths.
    digest = hashlib.sha256(json.dumps([folder, *inputs], default=str).encode()).hexdigest()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not stamp.exists() or stamp.read_text() != digest:
            logger.info("Preparing %s", name)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            stamp.write_text(digest)
    return folder


def pinned(name: str, package: str) -> str:
    """The version of a package in pins/NAME.txt."""
    return dict(line.split("==") for line in (PINS / f"{name}.txt").read_text().split())[package]


def python(name: str) -> Path:
    """The interpreter of an environment with the packages of pins/NAME.txt."""
    pins = PINS / f"{name}.txt"

    def build(folder: Path) -> None:
        interpreter = folder / "bin" / "python"
        if uv := find_uv():
            run([*uv, "venv", "--python", sys.executable, folder])
            run([*uv, "pip", "install", "--python", interpreter, "-r", pins])
        else:
            run([sys.executable, "-m", "venv", folder])
            run([interpreter, "-m", "pip", "install", "--no-compile", "-r", pins])

    folder = cached(f"{name}/venv", [sys.version_info[:2], pins.read_text()], build)
    return folder / "bin" / "python"


def conda(name: str, *packages: str) -> Path:
    """The prefix of an environment with these packages of conda-forge."""

    def build(folder: Path) -> None:
        channel = ("--override-channels", "--channel", "conda-forge")
        run(["micromamba", "create", "--yes", "--prefix", folder / "env", *channel, *packages])

    return cached(name, packages, build) / "env"


def debian(name: str, *packages: str) -> Path:
    """A root into which these packages, and the libraries that the system lacks, are unpacked.

    The versions are those of the system's Debian release: its archive keeps only the newest
    security update of each, so an exact pin would soon name nothing.
    """

    def build(root: Path) -> None:
        plan = run(["apt-get", "install", "--simulate", "--no-install-recommends", *packages])
        libraries = re.findall(r"^Inst (lib(?!apache|apr)\S+)", plan, re.M)
        run(["apt-get", "download", *{*packages, *libraries}], folder=root)
        versions = {}
        for archive in list(root.glob("*.deb")):
            package, version = run(["dpkg-deb", "--show", archive]).split()
            versions[package] = version
            run(["dpkg-deb", "--extract", archive, root])
            archive.unlink()
        (root / "versions.json").write_text(json.dumps(versions))
        _repoint_links(root)

    return cached(name, packages, build)


def _repoint_links(root: Path) -> None:
    """Have each link lead to its target in `root`, or else to the one on the system."""
    for path in [path for path in root.rglob("*") if path.is_symlink()]:
        installed = Path(os.path.normpath("/" / path.parent.relative_to(root) / path.readlink()))
        unpacked = root / installed.relative_to("/")
        path.unlink()
        path.symlink_to(unpacked if os.path.lexists(unpacked) else installed)


def debian_version(root: Path, package: str, series: str) -> str:
    """The maker's version of an unpacked package, such as 1.39.17. It must be of that series."""
    packaged: str = json.loads((root / "versions.json").read_text())[package]
    version = re.split(r"[-+~]", packaged.split(":")[-1])[0]
    if not f"{version}.".startswith(f"{series}."):
        raise SetupError(f"The jobs need {package} {series}, as in Debian 12; apt has {version}")
    return version
