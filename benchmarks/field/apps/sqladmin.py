"""A help desk in SQLAdmin: forms from the server, with Select2 and Flatpickr."""

import json

from playwright.sync_api import Locator, Page

from benchmarks.apps.database import Schema
from benchmarks.field import packages
from benchmarks.field.application import PASSWORD, USER, Application
from benchmarks.field.gestures import button, leaf_to, load
from benchmarks.field.jobs import Job, Values, Write, added, edited, record, removed
from benchmarks.field.records import CITIES, PEOPLE, PRODUCTS

PROJECT = packages.PROJECTS / "sqladmin"
TAGS = ("Inbox", "Refund", "Repair", "Spare parts", "Réclamation", "Q&A")  # each has the first
TICKETS, CUSTOMERS = "/admin/ticket/list", "/admin/customer/list"


def _row(page: Page, name: str) -> Locator:
    return page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))


def _search(page: Page, name: str) -> Locator:
    page.locator("#search-input").fill(name)
    load(button(page, "Search"))
    return _row(page, name)


def open_ticket(page: Page, values: Values) -> None:
    load(page.get_by_role("link", name="New Ticket"))
    page.get_by_label("Subject").fill(values["subject"])
    page.get_by_label("Customer").select_option(label=values["customer"])
    page.get_by_label("Priority").select_option(label=values["priority"])
    page.get_by_label("Due").fill(values["due"])
    page.get_by_role("heading", name="New Ticket").click()  # closes the calendar
    load(button(page, "Save"))


def opened(values: Values) -> list[Write]:
    columns = {name: values[name] for name in ("customer", "priority", "due")}
    return [added("tickets", values["subject"], **columns)]


def tag_ticket(page: Page, values: Values) -> None:
    load(_search(page, values["subject"]).locator("a[href*='/edit/']"))
    page.get_by_label("Tags").select_option(label=[TAGS[0], values["tag"]])
    load(button(page, "Save"))


def delete_ticket(page: Page, values: Values) -> None:
    onward = page.locator(".pagination").get_by_role("link", name="next")
    row = leaf_to(_row(page, values["subject"]), lambda: load(onward))
    row.locator("a[data-bs-target='#modal-delete']").click()
    page.get_by_text("This will permanently delete").wait_for()  # until then the button is dead
    load(page.locator("#modal-delete-button"))


def move_customer(page: Page, values: Values) -> None:
    load(_search(page, values["customer"]).locator("a[href*='/edit/']"))
    page.get_by_label("City").fill(values["city"])
    load(button(page, "Save"))


def read_phone(page: Page, values: Values) -> Values:
    load(_search(page, values["customer"]).locator("a[href*='/details/']"))
    return {"phone": _row(page, "phone").get_by_role("cell").last.inner_text().strip()}


JOBS = (
    Job(
        "sqladmin-create",
        'Open a ticket "{subject}" for {customer}, with the priority {priority}, due on {due}',
        TICKETS, open_ticket, ("subject", "customer", "priority", "due"),
        [
            ("Parcel never arrived", "Grace Castro", "High", "2025-04-17"),
            ("Façade panel is cracked", "Björn Müller", "Urgent", "2025-12-01"),
            ("Can't open invoice #88", "Hana O'Neill", "Low", "2026-02-28"),
            ("Screws & plugs missing", "Jonas Van Dijk", "Normal", "2025-09-10"),
        ],
        writes=opened,
    ),
    Job(
        "sqladmin-tag",
        'Add the tag {tag} to the ticket "{subject}"',
        TICKETS, tag_ticket, ("subject", "tag"),
        [
            ("Damaged Copper Lamp", "Refund"),
            ("Damaged Linen Café Tray", "Réclamation"),
            ("Damaged Birch Shelf, Tall", "Spare parts"),
            ("Damaged Maple Coat Hook", "Q&A"),
        ],
        writes=lambda v: [edited("tickets", v["subject"], tags=f"{TAGS[0]},{v['tag']}")],
    ),
    Job(
        "sqladmin-delete",
        'Delete the ticket "{subject}"',
        TICKETS, delete_ticket, ("subject",),
        [("Damaged Birch Lamp",), ("Damaged Brass Café Tray",),
         ("Damaged Linen Shelf, Tall",), ("Damaged Maple Clock",)],
        writes=lambda values: [removed("tickets", values["subject"])],
    ),
    Job(
        "sqladmin-edit",
        "Change the city of the customer {customer} to {city}",
        CUSTOMERS, move_customer, ("customer", "city"),
        [("Elif Dubois", "Porto"), ("Iñigo Müller", "Malmö"),
         ("Grace O'Neill", "St. John's"), ("Chloé Van Dijk", "Aix-en-Provence")],
        writes=lambda values: [edited("customers", values["customer"], city=values["city"])],
    ),
    Job(
        "sqladmin-read-phone",
        "Find the phone number of the customer {customer}",
        CUSTOMERS, read_phone, ("customer",),
        [("Hana Kowalski",), ("Chloé Adeyemi",), ("Jonas O'Neill",),
         ("Björn Van Dijk",)],
        answers=lambda values, seeded: {
            "phone": record(seeded, "customers", values["customer"])["phone"]
        },
    ),
)  # fmt: skip


class SQLAdmin(Application):
    name, title, jobs = "sqladmin", "SQLAdmin", JOBS
    schema = Schema(
        views={
            "tickets": """
                SELECT t.id, subject AS name, c.name AS customer, priority, due,
                    (SELECT group_concat(name) FROM (
                        SELECT name FROM ticket_tags JOIN tags ON tags.id = tag_id
                        WHERE ticket_id = t.id ORDER BY tag_id)) AS tags
                FROM tickets t LEFT JOIN customers c ON c.id = customer_id"""
        },
        covered=("ticket_tags",),
    )

    def install(self) -> None:
        self._python = packages.python(self.name)
        self.version = packages.pinned(self.name, "sqladmin")

    def seed(self) -> None:
        customers = [
            {"name": name, "city": CITIES[n % len(CITIES)], "phone": f"020 7946 0{100 + n * 11}"}
            for n, name in enumerate(PEOPLE)
        ]
        tickets = [f"Damaged {product}" for product in PRODUCTS[:48]]
        records = json.dumps({"customers": customers, "tags": TAGS, "tickets": tickets})
        packages.run([self._python, PROJECT / "app.py"], folder=self.data, given=records)

    def serve(self) -> None:
        server = [
            *(self._python, "-m", "uvicorn", "app:app", f"--app-dir={PROJECT}"),
            *("--host=127.0.0.1", f"--port={self.port}"),
        ]
        account = {"BENCHMARK_ACCOUNT": f"{USER}:{PASSWORD}"}
        self.start(server, self.answers_at("/admin/login"), account)

    def log_in(self, page: Page) -> None:
        page.goto(f"{self.url}/admin/login")
        page.locator("input[name=username]").fill(USER)
        page.locator("input[name=password]").fill(PASSWORD)
        load(button(page, "Login"))
