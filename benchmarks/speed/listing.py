"""`evoskill skills list`, against starting Python and importing sqlmodel."""

import os
import subprocess
import sys
from contextlib import closing
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.speed.made_up import made_up, stock
from benchmarks.speed.ratio import Ratio, interleaved, publish
from evoskill.settings import Settings
from evoskill.store.store import Store

_SKILLS, _ROUNDS = 100, 11


def measure(folder: str) -> Ratio:
    library = f"{folder}/library"
    with closing(Store(Settings(library=library))) as store:
        stock(store, made_up(_SKILLS))
    environment = dict(os.environ)
    if environment.pop("PYTHONDONTWRITEBYTECODE", None):  # an installed package is compiled
        environment["PYTHONPYCACHEPREFIX"] = f"{folder}/bytecode"

    def python(*arguments: str) -> bytes:
        return subprocess.check_output([sys.executable, *arguments], env=environment)

    def listing(_: int) -> None:
        if python("-m", "evoskill", "skills", "list", "--library", library).count(b"\n") < _SKILLS:
            raise SystemExit("The listing lacks some skills.")

    sides = [listing, lambda _: python("-c", "import sqlmodel")]
    ours, theirs = interleaved(sides, _ROUNDS, warm_up=1, clock=_time_of_children)
    figure = f"`evoskill skills list` with {_SKILLS} skills, median"
    return Ratio(figure, median(ours), '`python -c "import sqlmodel"`', median(theirs), 2)


def _time_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        publish("listing", measure(scratch))
