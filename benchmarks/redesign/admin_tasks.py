"""Tasks in Django's admin, whatever its theme. No agent runs them, so they have no steps."""

from functools import partial

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import listed
from benchmarks.tasks.screens import Lists
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.wagtail.forms import NEW_USER
from benchmarks.tasks.writes import Added, Edited, Removed

USERS, GROUPS, ROWS = "/admin/auth/user/", "/admin/auth/group/", "#result_list tbody tr:has(a)"
_task = partial(Template, steps=(), start=USERS)

TEMPLATES = (
    _task(
        id="admin.add-group",
        kind=Kind.FORM,
        text='Add the group "{name}".',
        start="/admin/",
        pools=(pool(name=[f"{city} office" for city in pools.NEW_CITIES]),),
        writes=(Added("auth_group", {"name": "{name}"}),),
    ),
    _task(
        id="admin.add-user",
        kind=Kind.FORM,
        text='Add the user "{username}" with the password "{password}".',
        pools=(pool(username=pools.column(pools.NEW_PEOPLE, "username")), pools.PASSWORDS),
        writes=(Added("users", {k: NEW_USER[k] for k in ("username", "password", "is_active")}),),
    ),
    _task(
        id="admin.change-email",
        kind=Kind.EDIT,
        text='Change the email of the user "{username}" to "{email}".',
        pools=(pools.USERNAMES, pool(email=[f"desk{n}@example.test" for n in range(10, 40)])),
        writes=(Edited("users", {"username": "{username}"}, {"email": "{email}"}),),
    ),
    _task(
        id="admin.deactivate-user",
        kind=Kind.EDIT,
        text='Deactivate the user "{username}".',
        pools=(pools.USERNAMES,),
        writes=(Edited("users", {"username": "{username}"}, {"is_active": 0}),),
    ),
    _task(
        id="admin.delete-user",
        kind=Kind.RECOVER,
        text='Delete the user "{username}".',
        pools=(pools.USERNAMES,),
        writes=(Removed("users", {"username": "{username}"}),),
    ),
    _task(
        id="admin.delete-group",
        kind=Kind.RECOVER,
        text='Delete the group "{name}".',
        start=GROUPS,
        pools=(pool(name=[f"{city} visitors" for city in records.CITIES]),),
        writes=(Removed("auth_group", {"name": "{name}"}),),
    ),
    _task(
        id="admin.search-users",
        kind=Kind.FILTER,
        text='List the users with the last name "{last_name}", by first name from A to Z.',
        pools=(pools.LAST_NAMES,),
        screen=Lists(
            USERS,
            lambda v: listed(
                records.PEOPLE, "username", lambda r: r["last_name"] == v["last_name"], "first_name"
            ),
            ROWS,
        ),
    ),
    _task(
        id="admin.filter-users",
        kind=Kind.FILTER,
        text='List the users in the group "{group}".',
        pools=(pool(group=records.TEAMS),),
        screen=Lists(
            USERS,
            lambda v: listed(
                records.PEOPLE, "username", lambda r: r["team"] == v["group"], "username"
            ),
            ROWS,
        ),
    ),
)
