"""Wagtail tasks that write nothing: filtering, sorting and navigating."""

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import column, listed
from benchmarks.tasks.screens import At, Lists
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.wagtail.changes import IN_REVIEW
from benchmarks.tasks.writes import Values


def _team(values: Values) -> list[str]:
    members = [row for row in records.PEOPLE if row["team"] == values["group"]]
    members.sort(key=lambda row: (row["last_name"], row["first_name"]), reverse=True)
    return column(members, "username")


TEMPLATES = (
    Template(
        id="wagtail.search-users",
        kind=Kind.FILTER,
        text='List the users with the last name "{last_name}", by username from Z to A.',
        start="/admin/users/",
        steps=(
            'Type "{last_name}" into the search box',
            "Click the Username heading",
        ),
        pools=(pools.LAST_NAMES,),
        screen=Lists(
            "/admin/users/",
            lambda v: listed(
                records.PEOPLE,
                "username",
                lambda r: r["last_name"] == v["last_name"],
                "username",
                reverse=True,
            ),
        ),
    ),
    Template(
        id="wagtail.filter-users",
        kind=Kind.FILTER,
        text='List the users in the group "{group}", by last name from Z to A.',
        start="/admin/users/",
        steps=(
            "Open the filters",
            "Click Group",
            'Tick "{group}"',
            "Click the Name heading",
            "Click the Name heading again",
        ),
        pools=(pool(group=records.TEAMS),),
        screen=Lists(
            "/admin/users/",
            _team,
        ),
    ),
    Template(
        id="wagtail.filter-suppliers",
        kind=Kind.FILTER,
        text='List the suppliers in "{city}", lowest credit limit first.',
        start="/admin/snippets/office/supplier/",
        steps=(
            "Open the filters",
            "Click City",
            'Type "{city}" into City',
            "Click the Credit limit heading",
        ),
        pools=(pools.CITIES,),
        screen=Lists(
            "/admin/snippets/office/supplier/",
            lambda v: listed(
                records.COMPANIES, "name", lambda r: r["city"] == v["city"], "credit_limit"
            ),
        ),
    ),
    Template(
        id="wagtail.search-requests",
        kind=Kind.FILTER,
        text='List the requests for "{item}", by title from A to Z.',
        start="/admin/pages/2/",
        steps=(
            'Type "{item}" into the search box above the list',
            "Click the Title heading",
        ),
        pools=(pool(item=records.EQUIPMENT),),
        screen=Lists(
            "/admin/pages/2/",
            lambda v: listed(records.REQUESTS, "title", lambda r: v["item"] in r["title"], "title"),
        ),
    ),
    Template(
        id="wagtail.search-redirects",
        kind=Kind.FILTER,
        text='List the redirects that mention "{word}", by their source path from Z to A.',
        start="/admin/redirects/",
        steps=(
            'Type "{word}" into the search box',
            "Click the From heading",
        ),
        pools=(pool(word=[city.lower() for city in records.CITIES]),),
        screen=Lists(
            "/admin/redirects/",
            lambda v: listed(
                records.REDIRECTS,
                "old_path",
                lambda r: v["word"] in r["old_path"],
                "old_path",
                reverse=True,
            ),
        ),
        held_out=True,
    ),
    Template(
        id="wagtail.open-group",
        kind=Kind.NAVIGATE,
        text='Open the settings of the group "{group}".',
        start="/admin/",
        steps=(
            "Open Settings",
            "Click Groups",
            'Click "{group}"',
        ),
        pools=(pool(group=records.TEAMS),),
        screen=At("/admin/groups/edit/{id}/", "auth_group", {"name": "{group}"}),
    ),
    Template(
        id="wagtail.open-history",
        kind=Kind.NAVIGATE,
        text='Open the history of the request "{title}", which is awaiting approval.',
        start="/admin/",
        steps=(
            "Open Reports",
            "Click Workflows",
            'Click "{title}"',
            "Click History",
        ),
        pools=(IN_REVIEW,),
        screen=At("/admin/pages/{id}/history/", "requests", {"title": "{title}"}),
    ),
    Template(
        id="wagtail.inspect-supplier",
        kind=Kind.NAVIGATE,
        text='Open the read-only details of the supplier "{name}".',
        start="/admin/",
        steps=(
            "Open Suppliers",
            'Type "{name}" into the search box',
            'Open the more options menu in the row of "{name}"',
            "Click Inspect",
        ),
        pools=(pools.COMPANIES,),
        screen=At(
            "/admin/snippets/office/supplier/inspect/{id}/", "office_supplier", {"name": "{name}"}
        ),
    ),
    Template(
        id="wagtail.open-collection",
        kind=Kind.NAVIGATE,
        text='Open the settings of the collection "{name}".',
        start="/admin/",
        steps=(
            "Open Settings",
            "Click Collections",
            'Click "{name}"',
        ),
        pools=(pool(name=[f"{city} office" for city in records.CITIES]),),
        screen=At("/admin/collections/{id}/", "collections", {"name": "{name}"}),
        held_out=True,
    ),
)
