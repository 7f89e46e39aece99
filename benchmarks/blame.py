"""How often the right step is blamed, on runs whose faulty step is known by construction.

python -m benchmarks.blame [APPLICATION]
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.sync_api import Error, sync_playwright

from benchmarks import backstage
from benchmarks.apps import RELEASES, Application
from benchmarks.backstage import Run, Step
from benchmarks.browser import Tab, launch
from benchmarks.plan import Plan
from benchmarks.report import page as report
from benchmarks.shelf import approve
from benchmarks.stage import task_of
from benchmarks.tasks import Template
from evoskill import ActResult, Episode, Library
from evoskill.agents import LocalAgent

Action = dict[str, Any]
Fault = Callable[[Episode, Action, Step], Action | None]
"""Is given an action and its step in the passing run, and returns what is done in its place."""

_COVER = """() => document.body.insertAdjacentHTML('beforeend', `<div role=dialog aria-label=Notice
  style="position: fixed; inset: 0; z-index: 99999; background: #0008">Maintenance tonight
  <button onclick="this.parentNode.remove()">Understood</button></div>`)"""


def _look_alike(episode: Episode, action: Action, step: Step) -> Action:
    x, y = action["x"], action["y"]
    others = [
        e
        for e in episode.observe().elements
        if e.role in ("button", "link") and e.title and e.title != step.target.title
        if not (e.offscreen or e.covered or e.disabled)
    ]
    near = min(others, key=lambda e: abs(e.box.centre[0] - x) + abs(e.box.centre[1] - y))
    return action | dict(zip("xy", near.box.centre, strict=True))


def _misread(episode: Episode, action: Action, step: Step) -> Action:
    text = action["text"]
    return action | {"text": text[:-2] + text[-1] + ("7" if text.isdigit() else "q")}


def _overlay(episode: Episode, action: Action, step: Step) -> Action:
    episode.page.evaluate(_COVER)
    return action


def _logged_out(episode: Episode, action: Action, step: Step) -> Action:
    episode.page.context.clear_cookies()
    return action


def _drift(episode: Episode, action: Action, step: Step) -> Action:
    with suppress(Error), episode.page.expect_navigation():
        episode.page.evaluate("url => setTimeout(() => location = url)", episode.task.url)
    return action


def _clicks(step: Step) -> bool:
    return step.action.kind == "click" and step.target.role in ("button", "link")


FAULTS: dict[str, tuple[Fault, Callable[[Step, Run], object]]] = {
    "look-alike": (_look_alike, lambda step, run: _clicks(step)),
    "misread": (_misread, lambda step, run: step.action.kind == "fill"),
    "missing step": (lambda *_: None, lambda step, run: step.index < len(run.steps) - 1),
    "overlay": (_overlay, lambda step, run: _clicks(step)),
    "expired log-in": (_logged_out, lambda step, run: _clicks(step) and step.effect.navigated),
    "context drift": (_drift, lambda step, run: not step.screen.url.startswith(f"{run.task.url}?")
                      and step.screen.url != run.task.url),
}  # fmt: skip


def faulty(fault: Fault, at: Step) -> Callable[[Episode], None]:
    """The local agent, with the fault put into its action number `at.index`."""

    def agent(episode: Episode) -> None:
        act, taken = episode.act, iter(range(sys.maxsize))

        def injected(action: Action) -> ActResult:
            instead = fault(episode, action, at) if next(taken) == at.index else action
            return act(instead) if instead else ActResult(status="done")

        episode.act = injected
        LocalAgent()(episode)

    return agent


def measure(name: str) -> dict[str, Any]:
    tally: dict[str, Counter[str]] = {cause: Counter() for cause in FAULTS}
    with (
        Application(name) as app,
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as folder,
        Library(folder, recordings=False, screenshots=False, starter_pack=False) as library,
    ):
        tab = Tab(launch(playwright), app.storage_state())

        def attempt(template: Template, agent: Callable[[Episode], None]) -> Run:
            def check(task: object, page: Any) -> bool:
                return template.check(template.values(0), app.database, page).passed

            app.reset()
            with tab.cleared() as page:
                wrapped = library.wrap(agent, check=check, approve=approve)
                result = wrapped.run(task_of(template, 0, app.url), page=page)
            return backstage.run_of(library, result)

        for template in (t for t in Plan().templates(name) if not t.held_out):
            passing = attempt(template, LocalAgent())
            if not passing.passed or any(s.error or s.source != "agent" for s in passing.steps):
                continue
            for cause, (fault, applies) in FAULTS.items():
                places = [step for step in passing.steps if step.target and applies(step, passing)]
                if not places:
                    continue
                at = random.Random(f"{template.id} {cause}").choice(places)
                if (run := attempt(template, faulty(fault, at))).status != "failed":
                    continue
                found = backstage.diagnose(run, passing)
                right, sure = found.step == at.index, found.high_confidence
                tally[cause].update(
                    failures=1, right=right, named=found.cause == cause, sure=sure,
                    sure_and_right=sure and right,
                )  # fmt: skip
                print(template.id, cause, at.index, found.step, found.cause, sure, flush=True)
    return {"application": name, "faults": tally | {"all": sum(tally.values(), Counter())}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("application", nargs="?", choices=RELEASES, default="oscar4")
    results = measure(parser.parse_args().application)
    report.BLAME.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    report.generate()


if __name__ == "__main__":
    main()
