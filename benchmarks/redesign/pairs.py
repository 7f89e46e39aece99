"""The pairs of releases, each with the tasks that were chosen for it before any run."""

from dataclasses import dataclass, replace

from playwright.sync_api import Page

from benchmarks import tasks
from benchmarks.apps import Database, Release
from benchmarks.apps.other_releases import DJANGO5, OSCAR2, OSCAR4, UNFOLD, WAGTAIL2, WAGTAIL7
from benchmarks.redesign import admin_tasks
from benchmarks.tasks.screens import At
from benchmarks.tasks.writes import Values


@dataclass(frozen=True)
class Pair:
    title: str
    old: Release
    new: Release
    templates: tuple[tasks.Template, ...]


class _AtGroup(At):
    """Wagtail 2 keeps a group's settings at another address."""

    def problem(self, values: Values, database: Database, page: Page) -> str | None:
        earlier = At(self.path.replace("edit/", ""), self.table, self.where)
        return earlier.problem(values, database, page) and super().problem(values, database, page)


def _chosen(family: str, names: str) -> tuple[tasks.Template, ...]:
    usable = {template.id: template for template in tasks.TEMPLATES if not template.held_out}
    group = usable["wagtail.open-group"]
    usable[group.id] = replace(group, screen=_AtGroup(**vars(group.screen)))
    return tuple(usable[f"{family}.{name}"] for name in names.split())


PAIRS = {
    "admin": Pair("Django admin to Unfold", DJANGO5, UNFOLD, admin_tasks.TEMPLATES),
    "wagtail": Pair(
        "Wagtail 2.16 to 7.4",
        WAGTAIL2,
        WAGTAIL7,
        _chosen(
            "wagtail",
            "add-supplier add-user submit-request change-amount change-email delete-supplier "
            "approve-request open-group",
        ),
    ),
    "oscar": Pair(
        "Oscar 2.1 to 4.2 (control)",
        OSCAR2,
        OSCAR4,
        _chosen(
            "oscar",
            "add-partner add-category hide-product advance-order search-products open-order",
        ),
    ),
}
