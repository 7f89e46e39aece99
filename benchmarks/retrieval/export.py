"""Make skills.json.gz: each template's skill, compiled from its solution on the real application."""

import gzip
import json
import tempfile
from collections.abc import Iterator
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
from benchmarks.tasks import templates_for
from evoskill import Episode, Library
from evoskill.learning.compiler import compile_run
from evoskill.learning.describing import Unlearnable
from evoskill.learning.kinds import Kind, values_of

APPLICATIONS = ("wagtail7", "oscar4")


def demonstrate(name: str, browser: Browser) -> Iterator[tuple[str, dict[str, Any]]]:
    with (
        Application(name, log="retrieval.log") as app,
        tempfile.TemporaryDirectory() as folder,
        Library(folder, screenshots=False, recordings=False, starter_pack=False) as library,
        browser.new_context(storage_state=app.storage_state(), viewport=VIEWPORT) as context,
    ):
        context.set_default_timeout(15_000)
        page = context.new_page()
        for template in (t for t in templates_for(app.release.family) if t.id in LABELS):

            def solve(episode: Episode, solution: Any = SOLUTIONS[template.id]) -> None:
                solution(episode.page, episode.task.params)

            task = task_of(template, 0, app.url)
            result = library.wrap(solve, approve=approve).run(task, page=page)
            run = backstage.run_of(library, result)
            leave(page)
            app.reset()
            try:
                if result.status != "unverified":
                    raise Unlearnable(result.reason)
                skill = compile_run(run, Kind.of_run(run), values_of(run), run.origin).skill
            except Unlearnable as error:
                print(f"{template.id} is left out: {error}", flush=True)
                continue
            screen = next(step.screen for step in run.steps if step.screen.elements)
            entry = {
                part: json.loads(
                    data.model_dump_json(exclude_defaults=True).replace(app.url, ORIGIN)
                )
                for part, data in (("skill", skill.but(source_run="")), ("screen", screen))
            }
            print(template.id, flush=True)
            yield template.id, entry | {"start": template.start}


def main() -> None:
    export: dict[str, dict[str, Any]] = {"skills": {}, "screens": {}}
    with sync_playwright() as playwright, launch(playwright) as browser:
        for name in APPLICATIONS:
            for template, entry in demonstrate(name, browser):
                export["screens"].setdefault(entry["start"], entry.pop("screen"))
                export["skills"][template] = entry
                EXPORT.write_bytes(gzip.compress(json.dumps(export).encode(), mtime=0))


if __name__ == "__main__":
    main()
