"""The releases that only the redesign benchmark uses, and so are not in `RELEASES`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.apps import schemas
from benchmarks.apps.database import Schema
from benchmarks.apps.releases import HERE, RELEASES, Release


@dataclass(frozen=True)
class Variant(Release):
    """Its own folder in projects/ is searched before that of its family."""

    @property
    def sources(self) -> list[Path]:
        return [HERE / "projects" / self.name, *super().sources]


def _variant(of: Release, name: str, **changes: Any) -> Variant:
    return Variant(**vars(of) | changes | {"name": name})


def _respelled(schema: Schema, spellings: dict[str, str]) -> Schema:
    """The same records, from tables and columns that had other names."""

    def respell(text: str) -> str:
        for later, earlier in spellings.items():
            text = text.replace(later, earlier)
        return text

    views = {name: respell(query) for name, query in schema.views.items()}
    return replace(schema, views=views, covered=tuple(map(respell, schema.covered)))


_OWN_SETTINGS = {"DJANGO_SETTINGS_MODULE": "release_settings"}

WAGTAIL7, OSCAR4 = RELEASES["wagtail7"], RELEASES["oscar4"]
WAGTAIL2 = _variant(
    WAGTAIL7,
    "wagtail2",
    variables=_OWN_SETTINGS,
    schema=_respelled(
        schemas.WAGTAIL,
        {
            "wagtailcore_revision": "wagtailcore_pagerevision",
            "r.content": "r.content_json",
            "p.latest_revision_id": "(SELECT max(id) FROM wagtailcore_pagerevision "
            "WHERE page_id = p.id)",
            "w.object_id": "w.page_id",
        },
    ),
)
OSCAR2 = _variant(
    OSCAR4,
    "oscar2",
    schema=_respelled(
        schemas.OSCAR,
        {
            ", meta_title, meta_description": "",
            "meta_title, meta_description,": "",
            " price,": " price_excl_tax AS price,",
        },
    ),
)
DJANGO5 = replace(
    WAGTAIL7,
    name="django5",
    family="admin",
    schema=Schema(
        views={"users": schemas.WAGTAIL.views["users"]},
        covered=("auth_user", "auth_user_groups"),
        bookkeeping=("django_*",),
    ),
)
UNFOLD = _variant(DJANGO5, "unfold", variables=_OWN_SETTINGS)
