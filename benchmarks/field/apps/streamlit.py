"""An order desk written in Streamlit, which sends everything over one binary WebSocket."""

import sqlite3
from contextlib import closing

from playwright.sync_api import Page, expect

from benchmarks.apps.database import Schema
from benchmarks.field import packages
from benchmarks.field.application import Application
from benchmarks.field.gestures import button, leaf_to, link
from benchmarks.field.jobs import Job, Values, Write, added, edited, record, removed
from benchmarks.field.records import CITIES, PEOPLE, PRODUCTS

ORDERS = 46
TABLES = """
    CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT UNIQUE, city TEXT, points INTEGER);
    CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT UNIQUE, price REAL, listed INTEGER);
    CREATE TABLE orders (id INTEGER PRIMARY KEY, name TEXT UNIQUE, customer TEXT, product TEXT,
        quantity INTEGER, due TEXT, status TEXT);
"""


def _settle(page: Page) -> None:
    """Wait for the script's run to end."""
    expect(page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning", timeout=20_000
    )


def _go_to(page: Page, title: str) -> None:
    link(page.get_by_test_id("stSidebarNav"), title).click()
    page.get_by_role("heading", name=title).wait_for()
    _settle(page)


def _choose(page: Page, label: str, option: str) -> None:
    page.get_by_role("combobox", name=label).click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option, exact=True).click()


def place_order(page: Page, values: Values) -> None:
    _go_to(page, "New order")
    _choose(page, "Customer", values["customer"])
    _choose(page, "Product", values["product"])
    page.get_by_role("spinbutton", name="Quantity").fill(values["quantity"])
    page.get_by_test_id("stDateInput").get_by_role("spinbutton").first.click()
    page.keyboard.type(values["due"].replace("-", ""))
    page.get_by_role("heading", name="New order").click()  # closes the calendar
    button(page, "Place order").click()
    page.get_by_text("was placed.").wait_for()


def placed(values: Values) -> list[Write]:
    columns = values | {"quantity": int(values["quantity"]), "status": "open"}
    return [added("orders", f"SO-{1001 + ORDERS}", **columns)]


def ship_order(page: Page, values: Values) -> None:
    position = page.get_by_test_id("stCaptionContainer")

    def turn() -> None:
        shown = position.inner_text()
        button(page, "Next").click()
        expect(position).not_to_have_text(shown, timeout=20_000)
        _settle(page)

    position.wait_for()
    row = page.get_by_test_id("stHorizontalBlock").filter(has_text=values["order"])
    button(leaf_to(row, turn), "Ship").click()
    page.get_by_text("was shipped.").wait_for()


def set_price(page: Page, values: Values) -> None:
    _go_to(page, "Products")
    _choose(page, "Product", values["product"])
    page.get_by_role("spinbutton", name="Price").fill(values["price"])
    button(page, "Save").click()
    page.get_by_text("was saved.").wait_for()


def _find_customer(page: Page, name: str) -> None:
    _go_to(page, "Customers")
    page.get_by_role("textbox", name="Search by name").fill(name)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name=name).wait_for()
    _settle(page)


def delete_customer(page: Page, values: Values) -> None:
    _find_customer(page, values["customer"])
    button(page, "Delete").click()
    button(page.get_by_role("dialog"), "Yes, delete").click()
    page.get_by_text("was deleted.").wait_for()


def read_points(page: Page, values: Values) -> Values:
    _find_customer(page, values["customer"])
    metric = page.get_by_test_id("stMetric").filter(has_text="Loyalty points")
    return {"points": metric.get_by_test_id("stMetricValue").inner_text().strip()}


JOBS = (
    Job(
        "streamlit-place-order",
        "Place an order of {quantity} {product} for {customer}, due on {due}",
        "/", place_order, ("customer", "product", "quantity", "due"),
        [
            ("Grace Castro", "Oak Lamp", "4", "2025-03-14"),
            ("Björn Müller", "Slate Café Tray", "25", "2025-11-30"),
            ("Hana O'Neill", "Birch Shelf, Tall", "2", "2026-01-09"),
            ("Jonas Van Dijk", "Wool Coat Hook", "150", "2025-08-21"),
        ],
        writes=placed,
    ),
    Job(
        "streamlit-ship",
        "Ship the order {order}",
        "/", ship_order, ("order",),
        [("SO-1014",), ("SO-1019",), ("SO-1033",), ("SO-1045",)],
        writes=lambda values: [edited("orders", values["order"], status="shipped")],
    ),
    Job(
        "streamlit-set-price",
        "Set the price of {product} to {price}",
        "/", set_price, ("product", "price"),
        [("Maple Clock", "64.75"), ("Linen Café Tray", "18.90"),
         ("Oak Shelf, Tall", "1249"), ("Copper Coat Hook", "7.05")],
        writes=lambda values: [edited("products", values["product"], price=float(values["price"]))],
    ),
    Job(
        "streamlit-delete",
        "Delete the customer {customer}",
        "/", delete_customer, ("customer",),
        [("Hana Kowalski",), ("Iñigo Müller",), ("Jonas O'Neill",),
         ("Hana Van Dijk",)],
        writes=lambda values: [removed("customers", values["customer"])],
    ),
    Job(
        "streamlit-read-points",
        "Find how many loyalty points {customer} has",
        "/", read_points, ("customer",),
        [("Elif Castro",), ("Chloé Dubois",), ("Farid O'Neill",),
         ("Dmitri Van Dijk",)],
        answers=lambda values, seeded: {
            "points": str(record(seeded, "customers", values["customer"])["points"])
        },
    ),
)  # fmt: skip


class Streamlit(Application):
    name, title, jobs, schema = "streamlit", "Streamlit", JOBS, Schema(views={})

    def install(self) -> None:
        self._python = packages.python(self.name)
        self.version = packages.pinned(self.name, "streamlit")

    def seed(self) -> None:
        customers = [
            (name, CITIES[n % len(CITIES)], 100 + n * 53 % 870) for n, name in enumerate(PEOPLE)
        ]
        products = [(name, 9.5 + n * 13 % 140) for n, name in enumerate(PRODUCTS)]
        orders = [
            (f"SO-{1001 + n}", PEOPLE[n * 7 % 48], PRODUCTS[n * 11 % 80], 1 + n % 6, "2025-02-03")
            for n in range(ORDERS)
        ]
        with closing(sqlite3.connect(self.data / self.database_file)) as database, database:
            database.executescript(TABLES)
            database.executemany("INSERT INTO customers VALUES (NULL, ?, ?, ?)", customers)
            database.executemany("INSERT INTO products VALUES (NULL, ?, ?, 1)", products)
            database.executemany("INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, 'open')", orders)

    def serve(self) -> None:
        server = [
            *(self._python, "-m", "streamlit", "run", packages.PROJECTS / self.name / "app.py"),
            "--server.address=127.0.0.1",
            f"--server.port={self.port}",
            "--server.headless=true",
            "--server.fileWatcherType=none",
            "--browser.gatherUsageStats=false",
            "--client.toolbarMode=viewer",  # as for anyone but its developer
        ]
        self.start(server, self.answers_at("/_stcore/health"))

    def log_in(self, page: Page) -> None:
        """It has no accounts. The first visit makes it import its libraries."""
        page.goto(self.url)
        button(page, "Next").wait_for(timeout=120_000)
