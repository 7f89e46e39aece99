"""Prove that every task can be done, and that doing nothing does none of them.

python -m benchmarks.verify [PART ...]
"""

import argparse
import logging
import sys
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from playwright.sync_api import Browser, BrowserContext, Error, Page, Request, sync_playwright

from benchmarks.apps import RELEASES, Application, SetupError
from benchmarks.browser import VIEWPORT, fresh_page, launch, leave
from benchmarks.miniwob.demonstrations import demonstrate
from benchmarks.miniwob.pages import Server, reward, utterance
from benchmarks.plan import DEMONSTRATION_SEEDS, MINIWOB, PARTS, Plan
from benchmarks.solutions import SOLUTIONS
from benchmarks.tasks import Template, templates_for
from benchmarks.tasks.screens import Lists

PATIENCE = 20  # seconds for one action, or for its effect to show


def prove(app: Application, page: Page, template: Template, seed: int) -> str | None:
    """Return what is wrong with one instance, if anything."""
    app.reset()
    values = template.values(seed)
    try:
        page.goto(app.url + template.start)
        if isinstance(template.screen, Lists):  # an empty page would fail for the wrong reason
            page.locator(template.screen.rows).filter(visible=True).first.wait_for()
        idle = template.check(values, app.database, page, patience=0)
        if idle.completed or idle.wrong_writes:
            return f"doing nothing gave {idle}"
        SOLUTIONS[template.id](page, values)
        template.check(values, app.database, page, patience=PATIENCE)
        page.wait_for_timeout(300)  # the result must last: no late write, no list in between
        verdict = template.check(values, app.database, page)
        return None if verdict.passed else f"the solution gave {verdict}"
    except Error as error:
        return f"the solution stopped at {page.url}: {error.message[:600]}"
    finally:
        leave(page)


def watch_for_leaks(context: BrowserContext) -> set[str]:
    """Return a set that fills with the URLs outside loopback that pages try to load."""
    leaks: set[str] = set()

    def note(request: Request) -> None:
        url = urlsplit(request.url)
        outside = url.scheme in ("http", "https") and url.hostname != "127.0.0.1"
        if outside and request.failure != "csp":  # the page's own policy stopped it unsent
            leaks.add(request.url)

    context.on("requestfinished", note)
    context.on("requestfailed", note)
    return leaks


def verify(name: str, seeds: Sequence[int], only: Sequence[str]) -> bool:
    templates = templates_for(RELEASES[name].family)
    templates = [t for t in templates if not only or any(part in t.id for part in only)]
    proved = 0
    with Application(name) as app, sync_playwright() as playwright, launch(playwright) as browser:
        context = browser.new_context(storage_state=app.storage_state(), viewport=VIEWPORT)
        context.set_default_timeout(PATIENCE * 1000)
        leaks = watch_for_leaks(context)
        page = context.new_page()
        for template in templates:
            started = time.monotonic()
            problems = {seed: p for seed in seeds if (p := prove(app, page, template, seed))}
            proved += not problems
            seconds = time.monotonic() - started
            print(f"{'FAIL' if problems else 'ok':4} {template.id:32} {seconds:5.1f} s", flush=True)
            for seed, problem in problems.items():
                print(f"     seed {seed}: {problem}", flush=True)
    for url in sorted(leaks):
        print(f"FAIL a page requested {url}")
    print(
        f"{name}: {proved} of {len(templates)} templates proved on seeds {list(seeds)}, "
        f"{len(leaks)} requests outside loopback"
    )
    return proved == len(templates) > 0 and not leaks


def prove_page(browser: Browser, name: str, url: str) -> str | None:
    with fresh_page(browser) as page:
        page.goto(url)
        if reward(page) is not None:
            return "doing nothing ended the episode"
        try:
            demonstrate(name, page, utterance(page))
        except (Error, ValueError) as error:
            return f"the demonstration stopped: {str(error)[:600]}"
        return None if reward(page) == 1 else f"the demonstration's reward was {reward(page)}"


def verify_miniwob(only: Sequence[str]) -> bool:
    names, proved = Plan(only=tuple(only)).pages, 0
    with Server() as server, sync_playwright() as playwright, launch(playwright) as browser:
        for name in names:
            found = {n: prove_page(browser, name, server.url(name, n)) for n in DEMONSTRATION_SEEDS}
            problems = {seed: problem for seed, problem in found.items() if problem}
            proved += not problems
            print(f"{'FAIL' if problems else 'ok':4} {name}", flush=True)
            for seed, problem in problems.items():
                print(f"     seed {seed}: {problem}", flush=True)
    print(f"{MINIWOB}: {proved} of {len(names)} pages proved")
    return proved == len(names) > 0


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.verify", description=__doc__.splitlines()[0]
    )
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; default: all"
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="TEXT", help="parts of template ids and page names"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        results = [
            verify_miniwob(arguments.only)
            if name == MINIWOB
            else verify(name, arguments.seeds, arguments.only)
            for name in arguments.parts or PARTS
        ]
    except SetupError as error:
        print(error, file=sys.stderr)
        return 2
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
