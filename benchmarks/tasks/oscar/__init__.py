"""Oscar: a shop's products, partners, orders and reviews."""

from benchmarks.tasks.oscar import changes, forms, reading

TEMPLATES = (*forms.TEMPLATES, *changes.TEMPLATES, *reading.TEMPLATES)
