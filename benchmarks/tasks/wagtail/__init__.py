"""Wagtail: an office's purchase requests, approvals, suppliers and accounts."""

from benchmarks.tasks.wagtail import changes, forms, reading

TEMPLATES = (*forms.TEMPLATES, *changes.TEMPLATES, *reading.TEMPLATES)
