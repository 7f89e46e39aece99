"""Superset tasks that change an existing record."""

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import column
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Edited, Removed

TEMPLATES = (
    Template(
        id="superset.rename-chart",
        kind=Kind.EDIT,
        text='Rename the chart "{name}" to "{new_name}".',
        start="/chart/list/",
        steps=(
            'Hover over the row of "{name}"',
            'Click Edit in the row of "{name}"',
            'Type "{new_name}" into Name',
            "Click Save",
        ),
        pools=(
            pool(name=records.CHARTS),
            pool(new_name=[f"Sales in {city}" for city in pools.NEW_CITIES]),
        ),
        writes=(Edited("charts", {"name": "{name}"}, {"name": "{new_name}"}),),
    ),
    Template(
        id="superset.describe-layer",
        kind=Kind.EDIT,
        text='Change the description of the annotation layer "{name}" to "{description}".',
        start="/annotationlayer/list/",
        steps=(
            'Hover over the row of "{name}"',
            'Click Edit in the row of "{name}"',
            'Type "{description}" into Description',
            "Click Save",
        ),
        pools=(
            pool(name=records.LAYERS),
            pool(description=[f"Kept by the {city} team" for city in pools.NEW_CITIES]),
        ),
        writes=(Edited("layers", {"name": "{name}"}, {"descr": "{description}"}),),
    ),
    Template(
        id="superset.set-dashboard-slug",
        kind=Kind.EDIT,
        text='Give the dashboard "{title}" the URL slug "{slug}".',
        start="/dashboard/list/",
        steps=(
            'Type "{title}" into the search box',
            "Press Enter",
            'Hover over the row of "{title}"',
            'Click Edit in the row of "{title}"',
            'Type "{slug}" into URL slug',
            "Click Save",
        ),
        pools=(
            pool(title=column(records.DASHBOARDS, "title")),
            pool(slug=[f"board-{n}" for n in range(110, 140)]),
        ),
        writes=(Edited("dashboards", {"title": "{title}"}, {"slug": "{slug}"}),),
        held_out=True,
    ),
    Template(
        id="superset.delete-chart",
        kind=Kind.RECOVER,
        text='Delete the chart "{name}", typing "{confirmation}" to confirm.',
        start="/chart/list/",
        steps=(
            'Type "{name}" into the search box',
            "Press Enter",
            'Hover over the row of "{name}"',
            'Click Delete in the row of "{name}"',
            'Type "{confirmation}" into the confirmation box',
            "Click Delete in the dialog",
        ),
        pools=(pool(name=records.CHARTS), pool(confirmation=["DELETE"])),
        writes=(Removed("charts", {"name": "{name}"}),),
    ),
)
