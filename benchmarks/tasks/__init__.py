"""The task templates. Their solutions are in `benchmarks.solutions`, which nothing here imports.

Steps hold one action each and put values, and only values, in double quotes. They name a row as
`in the row of "x"` and leave it to the reader to page through a table until that row shows.
"""

from benchmarks.tasks import oscar, superset, wagtail
from benchmarks.tasks.template import VARIETY, Instance, Kind, Template, Verdict

__all__ = ["TEMPLATES", "VARIETY", "Instance", "Kind", "Template", "Verdict", "templates_for"]

TEMPLATES: tuple[Template, ...] = (*wagtail.TEMPLATES, *oscar.TEMPLATES, *superset.TEMPLATES)


def templates_for(family: str) -> list[Template]:
    return [template for template in TEMPLATES if template.family == family]
