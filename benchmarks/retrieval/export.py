"""Add to skills.json.gz the skills that it lacks, each compiled from a run on its application."""

import argparse
import gzip
import json
import tempfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks import backstage
from benchmarks.apps import Application
from benchmarks.browser import VIEWPORT, launch, leave
from benchmarks.retrieval.corpus import EXPORT, ORIGIN
from benchmarks.retrieval.queries import LABELS
from benchmarks.shelf import approve
from benchmarks.solutions import SOLUTIONS
from benchmarks.stage import task_of
from benchmarks.tasks import TEMPLATES, Template
from evoskill import Episode, Library
from evoskill.learning.compiler.composite import compile_run
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.template import TaskTemplate, values_of
from evoskill.model.base import Data
from evoskill.model.template import extract
from evoskill.model.trajectory import Run
from evoskill.settings import Settings
from evoskill.store.store import Store

APPLICATIONS = ("wagtail7", "oscar4")
_LABELLED = [template for template in TEMPLATES if template.id in LABELS]
Source = Iterator[tuple[Template, Run]]


def demonstrations() -> Source:
    with sync_playwright() as playwright, launch(playwright) as browser:
        for name in APPLICATIONS:
            yield from _demonstrate(name, browser)


def _demonstrate(name: str, browser: Browser) -> Source:
    with (
        Application(name, log="retrieval.log") as app,
        tempfile.TemporaryDirectory() as folder,
        Library(folder, screenshots=False, recordings=False, starter_pack=False) as library,
        browser.new_context(storage_state=app.storage_state(), viewport=VIEWPORT) as context,
    ):
        context.set_default_timeout(15_000)
        page = context.new_page()
        for template in (t for t in _LABELLED if t.family == app.release.family):

            def solve(episode: Episode, solution: Any = SOLUTIONS[template.id]) -> None:
                solution(episode.page, episode.task.params)

            task = task_of(template, 0, app.url)
            result = library.wrap(solve, approve=approve).run(task, page=page)
            leave(page)
            app.reset()
            if result.status == "unverified":  # with no check, the best that an agent's run gets
                yield template, backstage.run_of(library, result)


def passing_runs(libraries: list[str]) -> Source:
    for library in libraries:
        with closing(Store(Settings(library=library), create=False)) as store:
            for run in store.runs.summaries(status="success"):
                for template in _LABELLED if run.agent_calls else ():
                    if extract(template.text, run.task.text):
                        yield template, store.runs.get(run.id)


def _portable(data: Data, run: Run) -> Any:
    return json.loads(data.model_dump_json(exclude_defaults=True).replace(run.origin, ORIGIN))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="*", help="take the runs from these, and start nothing")
    libraries = parser.parse_args().libraries
    export: dict[str, dict[str, Any]] = {"skills": {}, "screens": {}}
    if EXPORT.exists():
        export = json.loads(gzip.decompress(EXPORT.read_bytes()))
    for template, run in passing_runs(libraries) if libraries else demonstrations():
        if template.id in export["skills"]:
            continue
        try:
            skill = compile_run(run, TaskTemplate.of_run(run), values_of(run), run.origin).skill
        except Unlearnable as error:
            print(f"A run of {template.id} is left out: {error}")
            continue
        screen = next(step.screen for step in run.steps if step.screen.elements)
        export["screens"].setdefault(template.start, _portable(screen, run))
        entry = {"skill": _portable(skill.but(source_run=""), run), "start": template.start}
        export["skills"][template.id] = entry
        EXPORT.write_bytes(gzip.compress(json.dumps(export).encode(), mtime=0))
    print(f"{len(export['skills'])} of {len(LABELS)} labelled templates have a skill")


if __name__ == "__main__":
    main()
