"""Superset: a reporting system's charts, dashboards, annotation layers and accounts."""

from benchmarks.tasks.superset import changes, forms, reading

TEMPLATES = (*forms.TEMPLATES, *changes.TEMPLATES, *reading.TEMPLATES)
