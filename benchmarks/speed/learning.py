"""`learn` in a sandbox, against an earlier release on the same runs. It needs the git history."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.apps import RELEASES
from benchmarks.plan import Plan
from benchmarks.speed.ratio import Ratio, publish

RELEASE = "805a405"
EVERY = 3
"""Of an application's templates in the rounds, every third is taken."""
_ROOT = Path(__file__).resolve().parents[2]


def unpacked(folder: Path) -> Path:
    """The release's source, with this checkout's installed applications."""
    archive, tree = folder / "release.tar", folder / "release"
    subprocess.run(["git", "archive", "-o", archive, RELEASE], cwd=_ROOT, check=True)
    shutil.unpack_archive(archive, tree)
    (tree / ".cache").symlink_to(_ROOT / ".cache")
    return tree


def work(tree: Path, folder: Path, application: str, what: str) -> None:
    ids = [t.id for t in Plan().templates(application) if not t.held_out][::EVERY]
    script = Path(__file__).with_name("learner.py")
    command = [sys.executable, "-P", script, folder, application, what, *ids]
    subprocess.run(command, cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, check=True)


def learned(tree: Path, runs: Path, application: str) -> Counter[str]:
    """What it costs that source to learn from a copy of the runs, and the skills that it admits."""
    copy = shutil.copytree(runs, runs.with_name(f"{runs.name}-{tree.name}"))
    work(tree, copy, application, "learn")
    result = json.loads((copy / "learned.json").read_text())
    print(application, tree.name, result, flush=True)
    return Counter(result)


def main() -> None:
    then, now = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        release = unpacked(Path(name))
        for application in Plan().applications:
            runs = Path(name, RELEASES[application].name)
            work(release, runs, application, "practise")
            then += learned(release, runs, application)
            now += learned(_ROOT, runs, application)

    def told(side: Counter[str]) -> str:
        return f"{side['composite']} composite and {side['atomic']} atomic skills"

    figure, against = f"`learn` in a sandbox, for {told(now)}", f"{RELEASE}, for {told(then)}"
    publish("learning", Ratio(figure, now["seconds"], against, then["seconds"], 0.33, unit="s"))
    if now["composite"] < then["composite"]:
        raise SystemExit("Missed: it learned fewer composite skills.")


if __name__ == "__main__":
    main()
