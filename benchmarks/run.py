"""Run the benchmark. After a kill, the same command goes on where it was.

python -m benchmarks.run [--quick] [PART ...]
"""

import argparse
import logging
import shlex
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, replace
from datetime import date
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from playwright.sync_api import Error, sync_playwright

from benchmarks import backstage
from benchmarks.apps import SetupError
from benchmarks.apps.install import CACHE
from benchmarks.browser import launch
from benchmarks.inputs import Inputs, digest, environment
from benchmarks.journal import Journal
from benchmarks.miniwob.protocol import measure_page
from benchmarks.plan import MINIWOB, PARTS, QUICK, Plan
from benchmarks.protocol import Protocol
from benchmarks.report import figures, page
from benchmarks.stage import Stage
from evoskill import EvoskillError, agents

_AGENTS = {"local": "LocalAgent", "claude": "ClaudeAgent"}


def measure_part(part: str, plan: Plan, inputs: Inputs, state: Path) -> Any:
    """One application, or MiniWoB++, with a browser of its own."""
    _log()
    backstage.text_model()
    with sync_playwright() as playwright:
        browser = launch(playwright)
        if part == MINIWOB:
            journals = {name: Journal(state / inputs.page(name)) for name in plan.pages}
            return {name: measure_page(name, plan, browser, journals[name]) for name in journals}
        baselines = Journal(state / inputs.baselines(part))
        evoskill = Journal(state / inputs.evoskill(part))
        agent = getattr(agents, _AGENTS[plan.agent])()
        with closing(Stage(part, browser, agent, evoskill, plan.learning)) as stage:
            return Protocol(plan, stage, baselines, evoskill).measure(plan.templates(part))


def measure(plan: Plan, state: Path, jobs: int) -> dict[str, Any]:
    with sync_playwright() as playwright:
        system = environment(plan, launch(playwright).version)
    parts = [*plan.applications, *[MINIWOB] * bool(plan.pages)]
    queue = sorted(parts, key=lambda part: not part.startswith("superset"))  # the longest first
    work = partial(measure_part, plan=plan, inputs=Inputs(plan, system), state=state)

    def apart(part: str) -> Any:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            return process.submit(work, part).result()

    # A pool of processes would go on to its next parts after Ctrl-C.
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(apart, queue) if jobs > 1 else map(work, queue)
        done = dict(zip(queue, results, strict=True))
    measured = {part: done[part] for part in parts}
    scored = measured.pop(MINIWOB, None)
    return {
        "date": date.today().isoformat(),
        "whole": plan == Plan(),
        "jobs": jobs,
        "plan": asdict(plan),
        "environment": system,
        "applications": figures.applications(measured) if measured else None,
        "miniwob": figures.miniwob(scored) if scored else None,
    }


def _log() -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)


def destination(plan: Plan, state: Path) -> tuple[Path, Path]:
    """The results file and the page. Only the whole benchmark replaces the published ones."""
    if plan == Plan():
        return page.RESULTS, page.PAGE
    folder = state / f"results-{digest(asdict(plan))}"
    return folder / page.RESULTS.name, folder / page.PAGE.name


def parse(argv: Sequence[str]) -> tuple[Plan, Path, int, bool]:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.run", description=__doc__.splitlines()[0]
    )
    add, whole = parser.add_argument, Plan()
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all")
    add("--quick", action="store_true", help="a few templates and pages, and two rounds")
    add("--agent", choices=_AGENTS, help="default: local")
    add("--only", nargs="+", metavar="TEXT", help="parts of template ids and page names")
    for name, what in (
        ("rounds", "rounds with learning"),
        ("finals", "final instances of a template"),
        ("unseen", "unseen seeds of a MiniWoB++ page"),
    ):
        most = getattr(whole, name)
        add(f"--{name}", type=int, choices=range(1, most + 1), metavar=f"1..{most}", help=what)
    add("--state", type=Path, default=CACHE / "runs", help="the folder for journals and libraries")
    add("--jobs", type=int, choices=range(1, 5), default=1, help="parts to run side by side")
    add("--publish", action="store_true", help="publish a run with fewer parts, rounds or finals")
    given = vars(parser.parse_args(argv))
    state, base = given.pop("state"), QUICK if given.pop("quick") else whole
    jobs, publish = given.pop("jobs"), given.pop("publish")
    if unknown := set(given["parts"]) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    given |= {name: tuple(given[name] or ()) for name in ("parts", "only")}
    plan = replace(base, **{name: value for name, value in given.items() if value})
    for texts in [(text,) for text in given["only"]] or [plan.only]:
        chosen = replace(plan, only=texts)
        if not chosen.applications and not chosen.pages:
            parser.error(f"no template or page of those parts matches {', '.join(texts)}")
    if publish and replace(plan, parts=PARTS, rounds=whole.rounds, finals=whole.finals) != whole:
        parser.error(
            "--publish goes with whole parts, and no option but --rounds, --finals and --jobs"
        )
    return plan, state, jobs, publish or plan == whole


def main(argv: Sequence[str]) -> int:
    plan, state, jobs, published = parse(argv)
    state.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(state / "run.lock", timeout=0):
            results = measure(plan, state, jobs)
    except Timeout:
        print(f"Another run is using {state}.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        return 130
    except (SetupError, EvoskillError, Error) as error:
        print(f"{error}\nThe same command goes on from here.", file=sys.stderr)
        return 2
    file, document = destination(Plan() if published else plan, state)
    file.parent.mkdir(exist_ok=True)
    command = shlex.join(["python", "-m", "benchmarks.run", *argv])
    page.save({"command": command, "published": published, **results}, file)
    page.generate(file, document)
    print(f"Wrote {file}\n  and {document}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
