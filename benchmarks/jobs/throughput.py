"""Time one job on one worker and on two, and put the table in docs/jobs.md."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median
from time import monotonic

from benchmarks import manual
from evoskill.model.evidence import Evidence
from evoskill.settings import Settings
from evoskill.store.exchange.format import read_skill
from evoskill.store.store import Store

HERE = Path(__file__).parent


def measure(workers: int) -> tuple[int, float, float]:
    """The replays, the seconds of the whole command, and the median seconds of a replay."""
    with tempfile.TemporaryDirectory() as library:
        with closing(Store(Settings(library=library))) as store:
            skill = read_skill(HERE / "add-supplier.yaml").skill
            store.skills.add(skill, Evidence(basis="sandbox"), "active")
        command = [sys.executable, "-m", "evoskill", "replay", "run", str(HERE / "job.yaml")]
        command += ["--library", library, "--workers", str(workers), "--json"]
        began = monotonic()
        ran = subprocess.run(command, stdout=subprocess.PIPE)
        seconds = monotonic() - began
    if ran.returncode:
        raise SystemExit(f"The job failed on {workers} workers: {ran.stdout.decode()[:2000]}")
    cases = json.loads(ran.stdout)["cases"]
    return len(cases), seconds, median(case["result"]["seconds"] for case in cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", action="store_true", help="leave docs/jobs.md as it is")
    only_print = parser.parse_args().print
    lines = [
        "| Workers | Replays | Whole command | Replays a minute | Median run |",
        "|--:|--:|--:|--:|--:|",
    ]
    with tempfile.TemporaryDirectory() as cache:
        if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):  # an installed package is compiled
            os.environ["PYTHONPYCACHEPREFIX"] = cache
        warm_up = "import evoskill.cli.main, evoskill.jobs.worker_main"
        subprocess.run([sys.executable, "-c", warm_up], check=True)
        for workers in (1, 2):
            replays, seconds, typical = measure(workers)
            rate = 60 * replays / seconds
            lines.append(
                f"| {workers} | {replays} | {seconds:.1f} s | {rate:.0f} | {typical:.2f} s |"
            )
    table = "\n".join([*lines, "", f"Measured on {manual.machine()}."])
    if only_print:
        print(table)
    else:
        manual.publish("jobs.md", "throughput", table)


if __name__ == "__main__":
    main()
