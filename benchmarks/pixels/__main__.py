"""python -m benchmarks.pixels browser|desktop [TASK ...] [--afresh]"""

import json
import shutil
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path
from typing import Any

from benchmarks import manual
from benchmarks.pixels.protocol import CONDITIONS, measure

RESULTS = Path(__file__).with_name("results.json")
WORK = Path(__file__).parents[2] / ".cache" / "benchmarks" / "pixels"
TARGET = 0.85


def table(outcomes: dict[str, Any]) -> tuple[str, bool]:
    """A task that was not learned counts as four replays that did not complete."""
    replays = [outcome[c] for outcome in outcomes.values() for c in CONDITIONS if c in outcome]
    done, total = sum(r["completed"] for r in replays), len(outcomes) * len(CONDITIONS)
    wrong = sum(bool(r["wrong_writes"]) for r in replays)
    false = sum(r["status"] == "success" and not r["completed"] for r in replays)

    def word(outcome: dict[str, Any], condition: str) -> str:
        if not outcome["learned"]:
            return "not learned"
        replay = outcome[condition]
        return "wrong write" if replay["wrong_writes"] else "yes" if replay["completed"] else "no"

    rows = [[name, *(word(outcome, c) for c in CONDITIONS)] for name, outcome in outcomes.items()]
    text = manual.table(["Task", *map(str.capitalize, CONDITIONS)], rows)
    text += (
        f"\n\nCompleted: **{done} of {total} ({done / total:.0%})**. Wrong writes: **{wrong}**. "
        f"False successes: **{false}**."
    )
    return text, done >= TARGET * total and not (wrong or false)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("ground", choices=["browser", "desktop"])
    parser.add_argument("tasks", nargs="*", help="measure only these, and publish nothing")
    parser.add_argument("--afresh", action="store_true", help="forget an unfinished run")
    given = parser.parse_args()
    journal = WORK / f"{given.ground}.json"
    resumes = journal.exists() and not (given.afresh or given.tasks)
    outcomes = json.loads(journal.read_text()) if resumes else {}
    with import_module(f"benchmarks.pixels.{given.ground}").open_ground() as ground:
        if unknown := set(given.tasks) - set(ground.names):
            parser.error(f"there is no task {min(unknown)}: use {', '.join(ground.names)}")
        for name in (name for name in given.tasks or ground.names if name not in outcomes):
            shutil.rmtree(folder := WORK / given.ground / name, ignore_errors=True)
            outcomes[name] = measure(ground, name, folder)
            print(name, json.dumps(outcomes[name], ensure_ascii=False), flush=True)
            if not given.tasks:
                journal.write_text(json.dumps(outcomes))
    text, reached = table(outcomes)
    if given.tasks:
        print(text)
    else:
        results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        RESULTS.write_text(json.dumps(results | {given.ground: outcomes}, indent=1) + "\n")
        manual.publish("pixels.md", given.ground, text)
        journal.unlink()
    raise SystemExit(not reached)


main()
