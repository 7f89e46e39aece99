"""Measure retrieval, and write results.json and the figures in docs/retrieval.md."""

import argparse
import json
import os
import platform
import tempfile
from pathlib import Path

from benchmarks.retrieval import accuracy, page, scale
from evoskill.providers.text_encoder import open_encoder
from evoskill.settings import Settings

RESULTS = Path(__file__).with_name("results.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["accuracy", "scale"])
    parser.add_argument(
        "--tuning", action="store_true", help="print the tuning split's results, and write nothing"
    )
    options = parser.parse_args()
    machine = f"{platform.system()} {platform.machine()} with {os.cpu_count()} cores"
    results = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    for part in (
        ["accuracy"]
        if options.tuning
        else [options.only]
        if options.only
        else ["accuracy", "scale"]
    ):
        with tempfile.TemporaryDirectory() as folder:
            settings = Settings(library=folder)
            open_encoder(settings.encoder)  # a run would go on without it, and mislead
            if part == "scale":
                found = scale.measure(settings, (1_000, 10_000))
            else:
                found = accuracy.measure(
                    settings, ["tuning"] if options.tuning else ["tuning", "test"]
                )
        results[part] = {"encoder": settings.encoder, "machine": machine} | found
        print(json.dumps(found, indent=1, ensure_ascii=False))
        if not options.tuning:
            text = json.dumps(results, indent=1, ensure_ascii=False)
            RESULTS.write_text(text + "\n", encoding="utf-8")
            page.publish(results)


if __name__ == "__main__":
    main()
