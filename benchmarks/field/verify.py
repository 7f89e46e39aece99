"""Checking the benchmark itself, with no evoskill."""

from collections.abc import Iterator

from playwright.sync_api import Error

from benchmarks.field.application import SETTLE_MS, Application
from benchmarks.field.jobs import Job, Values, judge


def faults(app: Application, job: Job) -> Iterator[tuple[Values, str | None]]:
    """Each set of values, with what is wrong with its demonstration or its judge, if anything."""
    for values in job.values:
        yield values, _fault(app, job, values)


def _fault(app: Application, job: Job, values: Values) -> str | None:
    wanted = job.wanted(values, app.seeded)
    with app.fresh_page() as page:
        page.goto(app.url + job.start)
        page.wait_for_timeout(SETTLE_MS)
        if judge(wanted, idle := app.outcome(), claimed=False) != "missed":
            return f"doing nothing is no miss; it gave {idle}"
        try:
            answers = job.demonstrate(page, values)
        except (Error, AssertionError, LookupError) as error:
            return f"the demonstration raised {error}"
    got = app.outcome(answers)
    return None if got.matches(wanted) else f"wanted {wanted}, and got {got}"
