"""Directus, a Vue application over a REST API, holding a product catalogue."""

import json
import os
import re
from pathlib import Path
from typing import Any
from urllib.request import Request

from playwright.sync_api import Locator, Page, expect

from benchmarks.apps.database import Schema
from benchmarks.field import packages
from benchmarks.field.application import DIRECT, PASSWORD, Application
from benchmarks.field.gestures import button, leaf_to
from benchmarks.field.jobs import Job, Values, Write, added, edited, record, removed
from benchmarks.field.records import PRODUCTS, SUPPLIERS

VERSION, NODE = "11.17.4", "nodejs=22.22.3"
EMAIL, TOKEN = "admin@example.com", "token-for-seeding"
CATEGORIES = ("Furniture", "Kitchen", "Lighting", "Décor", "Storage & Hooks")
LIST = "/admin/content/products"


def _control(page: Page, field: str) -> Locator:
    return page.locator(f'.field[data-field="{field}"]')


def _row(within: Page | Locator, name: str) -> Locator:
    exactly = re.compile(rf"^\s*{re.escape(name)}\s*$")
    page = within if isinstance(within, Page) else within.page
    return within.locator("tr.table-row").filter(has=page.locator("td", has_text=exactly))


def _search(page: Page, name: str) -> Locator:
    """The product's row, once the list is narrowed to it."""
    page.locator("tr.table-row").first.wait_for()
    page.locator(".search-input").click()
    page.locator(".search-input input").fill(name)
    expect(page.locator("tr.table-row")).to_have_count(1, timeout=20_000)
    return _row(page, name)


def _open(row: Locator, name: str) -> None:
    row.get_by_text(name, exact=True).click()
    expect(_control(row.page, "name").locator("input")).to_have_value(name, timeout=20_000)


def _save(page: Page) -> None:
    page.locator(".header-bar").get_by_role("button", name="check", exact=True).click()
    page.wait_for_url(f"**{LIST}")


def create_product(page: Page, values: Values) -> None:
    page.locator(f'.header-bar a[href$="{LIST}/+"]').click()
    _control(page, "name").locator("input").fill(values["name"])
    _control(page, "category").locator(".v-input").click()
    page.locator(".v-menu-content").get_by_text(values["category"], exact=True).click()
    _control(page, "supplier").get_by_text("Select an item").click()
    drawer = page.locator(".v-drawer")
    _row(drawer, values["supplier"]).click()
    drawer.get_by_role("button", name="check", exact=True).click()
    drawer.wait_for(state="detached")
    _control(page, "stock").locator("input").fill(values["stock"])
    _save(page)


def created(values: Values) -> list[Write]:
    columns = {"category": _code(values["category"]), "supplier": values["supplier"]}
    return [
        added("products", values["name"], stock=int(values["stock"]), discontinued=0, **columns)
    ]


def set_stock(page: Page, values: Values) -> None:
    _open(_search(page, values["name"]), values["name"])
    _control(page, "stock").locator("input").fill(values["stock"])
    _save(page)


def discontinue(page: Page, values: Values) -> None:
    top = page.locator("tr.table-row").first

    def turn() -> None:
        shown = top.text_content() or ""
        button(page.locator(".v-pagination"), "chevron_right").click()
        expect(top).not_to_have_text(shown, timeout=20_000)

    top.wait_for()
    _open(leaf_to(_row(page, values["name"]), turn), values["name"])
    _control(page, "discontinued").get_by_role("checkbox").click()
    _save(page)


def delete_product(page: Page, values: Values) -> None:
    row = _search(page, values["name"])
    row.get_by_role("checkbox").click()
    page.locator(".header-bar").get_by_role("button", name="delete", exact=True).click()
    button(page.locator(".v-card"), "Delete").click()
    row.wait_for(state="detached")


def read_barcode(page: Page, values: Values) -> Values:
    _open(_search(page, values["name"]), values["name"])
    return {"barcode": _control(page, "barcode").locator("input").input_value()}


def _code(category: str) -> str:
    return category.split()[0].lower()


JOBS = (
    Job(
        "directus-create",
        "Add the product {name} in the category {category}, from {supplier}, with {stock} in stock",
        LIST, create_product, ("name", "category", "supplier", "stock"),
        [
            ("Pine Ladder", "Furniture", "Baltic Timber", "14"),
            ("Crème Vase no. 3", "Décor", "Établissements Roy", "8"),
            ("Sailor's Peg Rail", "Storage & Hooks", "Alder & Sons", "65"),
            ("Paper Lantern (large)", "Lighting", "Casa Muñoz", "1200"),
        ],
        writes=created,
    ),
    Job(
        "directus-set-stock",
        "Set the stock of the product {name} to {stock}",
        LIST, set_stock, ("name", "stock"),
        [
            ("Maple Lamp", "240"), ("Slate Café Tray", "315"),
            ("Birch Shelf, Tall", "0"), ("Wool Coat Hook", "1050"),
        ],
        writes=lambda values: [edited("products", values["name"], stock=int(values["stock"]))],
    ),
    Job(
        "directus-discontinue",
        "Mark the product {name} as discontinued",
        LIST, discontinue, ("name",),
        [("Linen Bowl",), ("Maple Café Tray",), ("Walnut Shelf, Tall",),
         ("Wool Stool",)],
        writes=lambda values: [edited("products", values["name"], discontinued=1)],
    ),
    Job(
        "directus-delete",
        "Delete the product {name}",
        LIST, delete_product, ("name",),
        [("Copper Stool",), ("Brass Café Tray",), ("Linen Shelf, Tall",),
         ("Walnut Coat Hook",)],
        writes=lambda values: [removed("products", values["name"])],
    ),
    Job(
        "directus-read-barcode",
        "Find the barcode of the product {name}",
        LIST, read_barcode, ("name",),
        [("Oak Clock",), ("Wool Café Tray",), ("Ash Shelf, Tall",),
         ("Copper Coat Hook",)],
        answers=lambda values, seeded: {
            "barcode": record(seeded, "products", values["name"])["barcode"]
        },
    ),
)  # fmt: skip


def _field(name: str, kind: str, interface: str, **meta: object) -> dict[str, Any]:
    return {"field": name, "type": kind, "meta": {"interface": interface, "width": "half", **meta}}


KEY = {
    **_field("id", "integer", "input", hidden=True, readonly=True),
    "schema": {"is_primary_key": True, "has_auto_increment": True},
}
CHOICES = {"choices": [{"text": name, "value": _code(name)} for name in CATEGORIES]}
COLLECTIONS = {
    "suppliers": [KEY, _field("name", "string", "input", required=True)],
    "products": [
        KEY,
        _field("name", "string", "input", required=True),
        _field("category", "string", "select-dropdown", options=CHOICES, display="labels",
               display_options=CHOICES),
        _field("supplier", "integer", "select-dropdown-m2o", special=["m2o"],
               display="related-values", display_options={"template": "{{name}}"}),
        _field("stock", "integer", "input"),
        _field("barcode", "string", "input"),
        _field("discontinued", "boolean", "boolean", special=["cast-boolean"])
        | {"schema": {"default_value": False}},
    ],
}  # fmt: skip


class Directus(Application):
    name, title, version, jobs = "directus", "Directus", VERSION, JOBS
    schema = Schema(
        views={
            "products": """
                SELECT p.id, p.name, category, s.name AS supplier, stock, barcode, discontinued
                FROM products p LEFT JOIN suppliers s ON s.id = p.supplier""",
            "directus_users": "SELECT id, email AS name, role, status FROM directus_users",
        },
        covered=("products", "directus_users"),
        # A preset is the search and the layout that the user last had in a list.
        bookkeeping=tuple(
            f"directus_{t}" for t in ("activity", "revisions", "sessions", "presets")
        ),
    )

    def install(self) -> None:
        node = packages.conda("directus/node", NODE)
        self._path = {"PATH": f"{node / 'bin'}{os.pathsep}{os.environ['PATH']}"}

        def build(folder: Path) -> None:
            # Two modules are compiled, with Node's own headers. Optimising them takes minutes.
            flags = {
                "npm_config_nodedir": str(node),
                "CPATH": str(node / "include"),
                "LIBRARY_PATH": str(node / "lib"),
                "CFLAGS": "-O0",
                "CXXFLAGS": "-O0",
            }
            (folder / "package.json").write_text('{"private": true}')
            for command in (
                ["install", "--ignore-scripts", "--no-audit", "--no-fund", f"directus@{VERSION}"],
                ["rebuild", "--build-from-source", "sqlite3", "isolated-vm"],
            ):
                packages.run(["npm", *command], folder=folder, variables=self._path | flags)

        modules = packages.cached("directus/npm", [NODE, VERSION], build) / "node_modules"
        # The `directus` command itself would first look for an update.
        self._cli = [node / "bin" / "node", modules / "@directus/api/dist/cli/run.js"]

    def _variables(self) -> dict[str, str]:
        return self._path | {
            "HOST": "127.0.0.1",
            "PORT": str(self.port),
            "PUBLIC_URL": self.url,
            "SECRET": "only-for-the-benchmark-on-loopback",
            "DB_CLIENT": "sqlite3",
            "DB_FILENAME": str(self.data / self.database_file),
            "ADMIN_EMAIL": EMAIL,
            "ADMIN_PASSWORD": PASSWORD,
            "ADMIN_TOKEN": TOKEN,
            "TELEMETRY": "false",
            "PRESSURE_LIMITER_ENABLED": "false",  # it answers 503 when the machine is busy
            "LOG_LEVEL": "warn",
        }

    def serve(self) -> None:
        self.start([*self._cli, "start"], self.answers_at("/server/ping"), self._variables())

    def seed(self) -> None:
        for folder in ("uploads", "extensions"):
            (self.data / folder).mkdir()
        (self.data / "package.json").write_text("{}")
        packages.run([*self._cli, "bootstrap"], folder=self.data, variables=self._variables())
        self.serve()
        for name, fields in COLLECTIONS.items():
            meta = {"display_template": "{{name}}"}
            self._post(
                "collections", {"collection": name, "meta": meta, "schema": {}, "fields": fields}
            )
        relation = {"collection": "products", "field": "supplier"}
        self._post("relations", relation | {"related_collection": "suppliers"})
        self._post("items/suppliers", [{"name": name} for name in SUPPLIERS])
        products = [
            {
                "name": name,
                "category": CHOICES["choices"][n % len(CATEGORIES)]["value"],
                "supplier": n * 3 % len(SUPPLIERS) + 1,
                "stock": 11 + n * 37 % 180,
                "barcode": f"50{n * 7919 % 90000 + 10000}-{n % 7}",
            }
            for n, name in enumerate(PRODUCTS)
        ]
        self._post("items/products", products)

    def _post(self, path: str, body: object) -> None:
        headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
        request = Request(f"{self.url}/{path}", json.dumps(body).encode(), headers)
        DIRECT.open(request, timeout=120).close()

    def log_in(self, page: Page) -> None:
        page.goto(f"{self.url}/admin/login")
        page.get_by_placeholder("Email").fill(EMAIL)
        page.get_by_placeholder("Password").fill(PASSWORD)
        button(page, "Sign In").click()
        # Naming a project's owner instead would report that to the maker.
        button(page, "Remind Later").click()
