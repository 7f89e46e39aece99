"""Measure speed, each module in a process of its own, and write the table of docs/speed.md."""

import argparse
import subprocess
import sys

from benchmarks.speed.ratio import MODULES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=", ".join(MODULES))
    asked = parser.parse_args().modules or MODULES
    if unknown := set(asked) - set(MODULES):
        parser.error(f"there is no module {min(unknown)}: choose from {', '.join(MODULES)}")
    failed = [
        name
        for name in asked
        if subprocess.run([sys.executable, "-m", f"{__package__}.{name}"]).returncode
    ]
    if failed:
        raise SystemExit(f"Failed, or missed a target: {', '.join(failed)}")


if __name__ == "__main__":
    main()
