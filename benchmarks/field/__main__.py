"""Measure the quick start on unfamiliar applications, and write results.json and its table."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import manual
from benchmarks.apps import SetupError
from benchmarks.field import packages, results, verify
from benchmarks.field.application import Application, launch
from benchmarks.field.apps import APPLICATIONS
from benchmarks.field.jobs import Job
from benchmarks.field.results import Journal, Measured, Measurement, Trial

Chosen = dict[type[Application], list[Job]]


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=f"{__doc__} A run that was ended goes on, unless the code has changed."
        " To measure another checkout of evoskill, name it in PYTHONPATH.",
        epilog=f"The applications are {', '.join(app.name for app in APPLICATIONS)}.",
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME",
        help="an application or a job; by default, all that have had their first contact",
    )  # fmt: skip
    parser.add_argument("--afresh", action="store_true", help="run finished jobs again")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the libraries there")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--verify", action="store_true", help="check the jobs, with no evoskill")
    mode.add_argument("--first-contact", action="store_true", help="record it as the first contact")
    mode.add_argument("--no-record", action="store_true", help="leave the results as they are")
    options = parser.parse_args(arguments)
    if options.first_contact and options.afresh:
        parser.error("a job that runs again is no first contact")
    return options


def choose(names: Sequence[str]) -> Chosen:
    known = [name for app in APPLICATIONS for name in (app.name, *(job.name for job in app.jobs))]
    if unknown := [name for name in names if name not in known]:
        raise SystemExit(f"Unknown: {', '.join(unknown)}. Choose from {', '.join(known)}.")
    chosen = {
        app: [job for job in app.jobs if not names or app.name in names or job.name in names]
        for app in APPLICATIONS
    }
    return {app: jobs for app, jobs in chosen.items() if jobs}


def permitted(chosen: Chosen, *, named: bool, first_contact: bool) -> Chosen:
    """An application can be met only once, so that must not happen by accident."""
    if first_contact:
        if not named:
            raise SystemExit("Name the application that is to be met.")
        for app in chosen:
            results.require_unmet(app.name)
        return chosen
    met = {app: jobs for app, jobs in chosen.items() if app.name in results.read()}
    if not met or (named and met != chosen):
        unmet = ", ".join(app.name for app in chosen if app not in met)
        raise SystemExit(f"Not met yet: {unmet}. Measure each with --first-contact.")
    return met


def run_verification(chosen: Chosen) -> bool:
    checks, failures = 0, 0
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for application, jobs in chosen.items():
            with application(browser) as app:
                for job in jobs:
                    for values, fault in verify.faults(app, job):
                        checks += 1
                        failures += fault is not None
                        print(f"{'FAULT' if fault else 'ok':7}{job.name} {values}", fault or "")
    print(f"{checks - failures} of {checks} demonstrations are sound")
    return not failures


def print_trial(job: Job, trial: Trial) -> None:
    skill = f"{trial['skill_state']} skill" if trial["skill_state"] else "no skill"
    line = f"{trial['verdict']:7}{job.name} {trial['values']}: {trial['status']}, {skill}"
    if trial["status"] != "success":
        line += f": {trial['reason']}"
    if trial["verdict"] == "wrong":
        line += f" It gave {trial['outcome']}"
    print(line)


def print_lesson(job: Job, measured: Measured) -> None:
    states = ", ".join(skill["state"] for skill in measured["skills"]) or "no candidate"
    print(f"{'':7}{job.name}: learn took {measured['learn_seconds']} s: {states}")
    refusals = [skill["reason"] for skill in measured["skills"] if skill["state"] != "active"]
    for note in dict.fromkeys(filter(None, [*measured["notes"], *refusals])):
        print(f"{'':9}{note}")


def run_measurement(chosen: Chosen, options: argparse.Namespace) -> bool:
    from benchmarks.field import protocol  # late, since --verify runs with no evoskill

    commit = protocol.commit()
    journal = Journal(packages.CACHE / "journal" / protocol.fingerprint())
    print(f"evoskill at {commit}, from {protocol.PACKAGE}")
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    for job in (job for jobs in chosen.values() for job in jobs if options.afresh):
        journal.forget(job.name)
    tallies = {}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for application, jobs in chosen.items():
            app = application(browser)
            waiting = [job for job in jobs if not journal.get(job.name)]
            with app if waiting else nullcontext():
                for job in jobs:
                    if measured := journal.get(job.name):
                        print(f"{'':7}{job.name} ran earlier; --afresh runs it again")
                        for trial in measured["trials"]:
                            print_trial(job, trial)
                    else:
                        report = partial(print_trial, job)
                        measured = protocol.measure(app, job, options.keep, report)
                        journal.put(job.name, measured)
                    print_lesson(job, measured)
            finished = {job.name: kept for job in app.jobs if (kept := journal.get(job.name))}
            tallies[app.name] = results.tally(finished[job.name] for job in jobs)
            if not options.no_record:
                record(app, finished, commit, first_contact=options.first_contact)
    for name, counts in tallies.items():
        print(f"{name}: {results.summary(counts)}")
    if not options.no_record:
        results.publish()
    return not any(counts["wrong"] for counts in tallies.values())


def record(
    app: Application, finished: dict[str, Measured], commit: str, *, first_contact: bool
) -> None:
    if waiting := [job.name for job in app.jobs if job.name not in finished]:
        print(f"{app.name} will be recorded once these have run too: {' '.join(waiting)}")
        return
    app.install()  # for its version, if every job came from the journal
    measurement = Measurement(
        commit=commit,
        date=date.today().isoformat(),
        version=app.version,
        machine=manual.machine(),
        jobs=finished,
    )
    results.record(app.name, app.title, measurement, first_contact=first_contact)


def prefer_pythonpath() -> None:
    """`python -m` puts the current folder first, whose evoskill would hide the one asked for."""
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 1 if a trial was wrong or a demonstration unsound."""
    options = parse(arguments)
    chosen = choose(options.names)
    if options.verify:
        return 0 if run_verification(chosen) else 1
    chosen = permitted(chosen, named=bool(options.names), first_contact=options.first_contact)
    return 0 if run_measurement(chosen, options) else 1


if __name__ == "__main__":
    prefer_pythonpath()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # remove the scratch folders too
    try:
        sys.exit(main())
    except SetupError as error:
        raise SystemExit(str(error)) from None
