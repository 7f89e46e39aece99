"""Superset tasks that write nothing: filtering, sorting and navigating."""

from benchmarks.apps import records
from benchmarks.tasks.pools import column
from benchmarks.tasks.screens import At, Lists
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Values

ROWS = "tr.ant-table-row"  # leaves out the row that Ant Design adds to measure columns


def _dashboards(values: Values) -> list[str]:
    """The matching titles in Superset's default order, which is newest first."""
    published = values["status"] == "Published"
    rows = [row for row in reversed(records.DASHBOARDS) if row["published"] == published]
    return [row["title"] for row in rows if values["word"] in row["title"]]


# So few rows match that many results are in order already; those would not test the sorting.
UNSORTED = [
    choice
    for choice in (
        {"word": city, "status": status}
        for city in records.CITIES
        for status in ("Published", "Draft")
    )
    if _dashboards(choice) != sorted(_dashboards(choice))
]

TEMPLATES = (
    Template(
        id="superset.search-charts",
        kind=Kind.FILTER,
        text='List the charts with "{word}" in their name, from A to Z.',
        start="/chart/list/",
        steps=(
            'Type "{word}" into the search box',
            "Press Enter",
            "Click the Name heading",
        ),
        pools=(pool(word=records.TOPICS),),
        screen=Lists(
            "/chart/list/",
            lambda v: sorted(name for name in records.CHARTS if v["word"] in name),
            ROWS,
        ),
    ),
    Template(
        id="superset.filter-dashboards",
        kind=Kind.FILTER,
        text=(
            'List the dashboards with "{word}" in their name and the status "{status}", from '
            "A to Z."
        ),
        start="/dashboard/list/",
        steps=(
            'Type "{word}" into the search box',
            "Press Enter",
            'Choose "{status}" in Status',
            "Click the Name heading",
        ),
        pools=(UNSORTED,),
        screen=Lists("/dashboard/list/", lambda v: sorted(_dashboards(v)), ROWS),
    ),
    Template(
        id="superset.open-dashboard",
        kind=Kind.NAVIGATE,
        text='Open the dashboard "{title}".',
        start="/chart/list/",
        steps=(
            "Open Dashboards",
            'Type "{title}" into the search box',
            "Press Enter",
            'Click "{title}"',
        ),
        pools=(pool(title=column(records.DASHBOARDS, "title")),),
        screen=At("/superset/dashboard/{id}/", "dashboards", {"title": "{title}"}),
    ),
    Template(
        id="superset.open-annotations",
        kind=Kind.NAVIGATE,
        text='Open the annotations of the layer "{name}".',
        start="/dashboard/list/",
        steps=(
            "Hover over Settings",
            "Click Annotation layers",
            'Type "{name}" into the search box',
            "Press Enter",
            'Click "{name}"',
        ),
        pools=(pool(name=records.LAYERS),),
        screen=At("/annotationlayer/{id}/annotation", "layers", {"name": "{name}"}),
    ),
)
