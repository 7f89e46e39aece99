"""Superset tasks that add a record."""

import hashlib

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Added, Values


def _is_password(stored: str, values: Values) -> bool:
    method, salt, digest = stored.split("$")  # Werkzeug's "scrypt:n:r:p$salt$digest"
    n, r, p = map(int, method.split(":")[1:])
    key = hashlib.scrypt(
        values["password"].encode(), salt=salt.encode(), n=n, r=r, p=p, maxmem=2**27
    )
    return key.hex() == digest


NEW_LAYERS = pool(name=[f"{brand} campaigns" for brand in pools.NEW_BRANDS])


TEMPLATES = (
    Template(
        id="superset.add-layer",
        kind=Kind.FORM,
        text='Add the annotation layer "{name}" with the description "{description}".',
        start="/annotationlayer/list/",
        steps=(
            "Click the button that adds an annotation layer",
            'Type "{name}" into the layer name',
            'Type "{description}" into Description',
            "Click Add",
        ),
        pools=(NEW_LAYERS, pool(description=[f"Events in {city}" for city in pools.NEW_CITIES])),
        writes=(Added("layers", {"name": "{name}", "descr": "{description}"}),),
    ),
    Template(
        id="superset.add-user",
        kind=Kind.FORM,
        text=(
            'Add the active user "{username}", named "{first_name}" "{last_name}", with the '
            'email "{email}", the password "{password}" and the role "{role}".'
        ),
        start="/users/",
        steps=(
            "Click the button that adds a user",
            'Type "{first_name}" into First name',
            'Type "{last_name}" into Last name',
            'Type "{username}" into Username',
            "Tick Is active",
            'Type "{email}" into Email',
            'Choose "{role}" in Roles',
            'Type "{password}" into Password',
            'Type "{password}" into Confirm password',
            "Click Save",
        ),
        pools=(pools.NEW_PEOPLE, pools.PASSWORDS, pool(role=["Alpha", "Gamma"])),
        writes=(
            Added(
                "users",
                {
                    "username": "{username}",
                    "first_name": "{first_name}",
                    "last_name": "{last_name}",
                    "email": "{email}",
                    "password": _is_password,
                    "roles": "{role}",
                    "active": 1,
                },
            ),
        ),
    ),
    Template(
        id="superset.add-role",
        kind=Kind.FORM,
        text='Add the role "{name}" with no permissions.',
        start="/roles/",
        steps=(
            "Click the button that adds a role",
            'Type "{name}" into Role name',
            "Click Save",
        ),
        pools=(pool(name=[f"{city} analysts" for city in pools.NEW_CITIES]),),
        writes=(Added("ab_role", {"name": "{name}"}),),
        held_out=True,
    ),
    Template(
        id="superset.layer-name-taken",
        kind=Kind.RECOVER,
        text='Add an annotation layer named "{taken}" or, if that is taken, "{name}".',
        start="/annotationlayer/list/",
        steps=(
            "Click the button that adds an annotation layer",
            'Type "{taken}" into the layer name',
            "Click Add",
            'Type "{name}" into the layer name',
            "Click Add",
        ),
        pools=(NEW_LAYERS, pool(taken=records.LAYERS)),
        writes=(Added("layers", {"name": "{name}"}),),
    ),
)
