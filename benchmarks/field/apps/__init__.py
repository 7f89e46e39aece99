"""The applications, each with its five jobs."""

from benchmarks.field.application import Application
from benchmarks.field.apps.directus import Directus

APPLICATIONS: tuple[type[Application], ...] = (Directus,)
