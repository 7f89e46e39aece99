"""Measure adaptation to redesigns, and write results.json and the figures in docs/redesigns.md."""

import argparse
import json
import logging
import os
import platform
import shutil
from contextlib import closing
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import backstage, manual
from benchmarks.apps import SetupError
from benchmarks.apps.install import CACHE
from benchmarks.browser import launch
from benchmarks.journal import Journal
from benchmarks.redesign import figures
from benchmarks.redesign.pairs import PAIRS
from benchmarks.redesign.protocol import SETTINGS, Measurement

RESULTS = Path(__file__).with_name("results.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=f"{__doc__} A run that was ended goes on.")
    parser.add_argument("--pairs", nargs="+", choices=list(PAIRS), default=list(PAIRS))
    parser.add_argument(
        "--fresh", choices=["all", "redesign"],
        help="forget an earlier run: all of it, or all but what was learned on the old release",
    )  # fmt: skip
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    results = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for name in options.pairs:
            home = CACHE / "redesign" / name
            if options.fresh:
                shutil.rmtree(home if options.fresh == "all" else home / "run", ignore_errors=True)
            journals = Journal(home / "taught"), Journal(home / "run")
            measurement = Measurement(PAIRS[name], browser, *journals)
            with closing(measurement.origin):
                measured = measurement.measure()
            results[name] = figures.summary(measured) | {
                "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
                "encoder": backstage.text_model(),
                "settings": SETTINGS,
            }
            RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    manual.publish("redesigns.md", "figures", figures.tables(results))
    if missed := figures.misses(results):
        raise SystemExit(f"The target is missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        raise SystemExit(str(error)) from None
