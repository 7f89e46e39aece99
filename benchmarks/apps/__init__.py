"""Real applications, each in its own environment: `with Application("oscar4") as app: ...`."""

from benchmarks.apps.application import Application
from benchmarks.apps.database import Change, Database
from benchmarks.apps.install import SetupError
from benchmarks.apps.releases import RELEASES, Release

__all__ = ["RELEASES", "Application", "Change", "Database", "Release", "SetupError"]
