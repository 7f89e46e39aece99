"""Wagtail tasks that add a record."""

import hashlib

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import column
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Added, Values, anything


def _is_password(stored: str, values: Values) -> bool:
    _, salt, digest = stored.split("$")  # the fixture's hasher is salted MD5
    return hashlib.md5(f"{salt}{values['password']}".encode()).hexdigest() == digest


NEW_REQUEST_POOLS = (
    pool(title=[f"Whiteboards for {city}" for city in pools.NEW_CITIES]),
    pool(department=records.DEPARTMENTS),
    pools.NEW_AMOUNTS,
)
NEW_REQUEST = Added(
    "requests",
    {
        "title": "{title}",
        "department": "{department}",
        "amount": "{amount}",
        "parent": "Requests",
        "slug": anything,
    },
)
NEW_USER = {
    "username": "{username}",
    "email": "{email}",
    "first_name": "{first_name}",
    "last_name": "{last_name}",
    "password": _is_password,
    "is_active": 1,
}


TEMPLATES = (
    Template(
        id="wagtail.draft-request",
        kind=Kind.FORM,
        text=(
            'Save a draft purchase request "{title}" for the "{department}" department with '
            'the amount "{amount}".'
        ),
        start="/admin/pages/2/",
        steps=(
            "Click Add child page",
            'Type "{title}" into Title',
            'Choose "{department}" in Department',
            'Type "{amount}" into Amount',
            "Click Save draft",
        ),
        pools=NEW_REQUEST_POOLS,
        writes=(NEW_REQUEST,),
    ),
    Template(
        id="wagtail.submit-request",
        kind=Kind.FORM,
        text=(
            'Submit for approval a new purchase request "{title}" for the "{department}" '
            'department with the amount "{amount}".'
        ),
        start="/admin/pages/2/",
        steps=(
            "Click Add child page",
            'Type "{title}" into Title',
            'Choose "{department}" in Department',
            'Type "{amount}" into Amount',
            "Open the menu of more actions beside Save draft",
            "Click Submit for approval",
        ),
        pools=NEW_REQUEST_POOLS,
        writes=(
            NEW_REQUEST,
            Added("approvals", {"title": "{title}", "status": "in_progress"}),
        ),
    ),
    Template(
        id="wagtail.add-user",
        kind=Kind.FORM,
        text=(
            'Add the user "{username}", named "{first_name}" "{last_name}", with the email '
            '"{email}" and the password "{password}", to the group "{group}".'
        ),
        start="/admin/users/",
        steps=(
            "Click Add a user",
            'Type "{username}" into Username',
            'Type "{email}" into Email',
            'Type "{first_name}" into First name',
            'Type "{last_name}" into Last name',
            'Type "{password}" into Password',
            'Type "{password}" into Password confirmation',
            "Open the Roles tab",
            'Tick "{group}"',
            "Click Create",
        ),
        pools=(pools.NEW_PEOPLE, pools.PASSWORDS, pool(group=records.TEAMS)),
        writes=(Added("users", {**NEW_USER, "groups": "{group}"}),),
    ),
    Template(
        id="wagtail.add-supplier",
        kind=Kind.FORM,
        text='Add the supplier "{name}" in "{city}" with the phone number "{phone}".',
        start="/admin/",
        steps=(
            "Open Suppliers",
            "Click Add supplier",
            'Type "{name}" into Name',
            'Type "{city}" into City',
            'Type "{phone}" into Phone',
            "Click Save",
        ),
        pools=(pools.NEW_COMPANIES, pools.CITIES, pools.NEW_PHONES),
        writes=(
            Added("office_supplier", {"name": "{name}", "city": "{city}", "phone": "{phone}"}),
        ),
    ),
    Template(
        id="wagtail.add-redirect",
        kind=Kind.FORM,
        text='Add a permanent redirect from "{path}" to "{link}".',
        start="/admin/redirects/",
        steps=(
            "Click Add redirect",
            'Type "{path}" into Redirect from',
            'Type "{link}" into the URL to redirect to',
            "Click Create",
        ),
        pools=(
            pool(path=[f"/{city.lower()}/contact" for city in pools.NEW_CITIES]),
            pool(link=[f"https://example.test/offices/{n}" for n in range(10, 40)]),
        ),
        writes=(
            Added(
                "redirects", {"old_path": "{path}", "redirect_link": "{link}", "is_permanent": 1}
            ),
        ),
    ),
    Template(
        id="wagtail.add-collection",
        kind=Kind.FORM,
        text='Add the collection "{name}" inside "{parent}".',
        start="/admin/",
        steps=(
            "Open Settings",
            "Click Collections",
            "Click Add a collection",
            'Type "{name}" into Name',
            'Choose "{parent}" in Parent',
            "Click Create",
        ),
        pools=(
            pool(name=[f"{city} photos" for city in pools.NEW_CITIES]),
            pool(parent=[f"{city} office" for city in records.CITIES]),
        ),
        writes=(Added("collections", {"name": "{name}", "parent": "{parent}"}),),
        held_out=True,
    ),
    Template(
        id="wagtail.username-taken",
        kind=Kind.RECOVER,
        text=(
            'Add a user named "{first_name}" "{last_name}" with the email "{email}" and the '
            'password "{password}", as "{taken}" or, if that is taken, as "{username}".'
        ),
        start="/admin/users/",
        steps=(
            "Click Add a user",
            'Type "{taken}" into Username',
            'Type "{email}" into Email',
            'Type "{first_name}" into First name',
            'Type "{last_name}" into Last name',
            'Type "{password}" into Password',
            'Type "{password}" into Password confirmation',
            "Click Create",
            'Type "{username}" into Username',
            'Type "{password}" into Password',
            'Type "{password}" into Password confirmation',
            "Click Create",
        ),
        pools=(pools.NEW_PEOPLE, pools.PASSWORDS, pool(taken=column(records.PEOPLE, "username"))),
        writes=(Added("users", NEW_USER),),
    ),
)
