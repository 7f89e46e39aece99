"""One side of `learning`. It is a script, so that it can run on an earlier release's source.

python learner.py FOLDER APPLICATION practise|learn TEMPLATE...
"""

import json
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.browser import launch
from benchmarks.journal import Journal
from benchmarks.plan import ROUND_SEEDS, Plan
from benchmarks.stage import Stage
from evoskill.agents import LocalAgent


def main(folder: str, application: str, work: str, *ids: str) -> None:
    plan, journal = Plan(), Journal(Path(folder))
    templates = [template for template in plan.templates(application) if template.id in ids]
    with (
        sync_playwright() as playwright,
        closing(Stage(application, launch(playwright), LocalAgent(), journal, plan.learning)) as at,
    ):
        runs = [journal.once(t.id, partial(at.practice, t, ROUND_SEEDS[0])) for t in templates]
        if work == "learn":
            cost = at.learn("round 1", templates, runs)
            learned = {**cost, **at.inventory()["kinds"]}
            Path(folder, "learned.json").write_text(json.dumps(learned))


if __name__ == "__main__":
    main(*sys.argv[1:])
