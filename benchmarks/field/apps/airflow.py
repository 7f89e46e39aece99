"""Apache Airflow's React interface. Only the API server runs, so a triggered run stays queued."""

import json
import shutil

from playwright.sync_api import Locator, Page, expect

from benchmarks.apps.database import Schema
from benchmarks.field import packages
from benchmarks.field.application import PASSWORD, USER, Application
from benchmarks.field.gestures import button, leaf_to, link
from benchmarks.field.jobs import Job, Values, added, edited, record

SYSTEMS = ("billing", "crm", "finance", "hr", "logistics", "marketing", "sales", "support")
STAGES = ("archive", "primary", "replica")


def _row(page: Page, name: str) -> Locator:
    return page.get_by_role("row").filter(has=page.get_by_text(name, exact=True))


def _search(page: Page, placeholder: str, name: str) -> None:
    with page.expect_response(lambda reply: "pattern=" in reply.url):
        page.get_by_placeholder(placeholder).fill(name)


def _save(page: Page) -> None:
    button(page.get_by_role("dialog"), "Save").click()
    page.get_by_role("dialog").wait_for(state="hidden")


def add_variable(page: Page, values: Values) -> None:
    button(page, "Add Variable").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Key").fill(values["key"])
    dialog.get_by_label("Value").fill(values["value"])
    dialog.get_by_label("Description").fill(values["description"])
    _save(page)


def resize_pool(page: Page, values: Values) -> None:
    _search(page, "Search Pools", values["pool"])
    expect(button(page, "Edit Pool")).to_have_count(1, timeout=20_000)
    button(page, "Edit Pool").click()
    page.get_by_role("dialog").get_by_label("Slots").fill(values["slots"])
    _save(page)


def pause_dag(page: Page, values: Values) -> None:
    cards = page.get_by_test_id("dag-card")
    top = cards.first.get_by_role("link").first

    def turn() -> None:
        shown = top.inner_text()
        button(page, "next page").click()
        expect(top).not_to_have_text(shown, timeout=20_000)

    top.wait_for()
    card = leaf_to(cards.filter(has=link(page, values["dag"])), turn)
    with page.expect_response(lambda reply: reply.request.method == "PATCH"):
        card.get_by_test_id("toggle-pause").click()


def trigger_dag(page: Page, values: Values) -> None:
    _search(page, "Search Dags", values["dag"])
    link(page, values["dag"]).click()
    page.get_by_role("heading", name=values["dag"]).wait_for()
    page.get_by_test_id("trigger-dag-button").click()
    dialog = page.get_by_role("dialog")
    field = dialog.get_by_role("group").filter(has_text="Region")  # its label is tied to nothing
    field.get_by_role("textbox").fill(values["region"])
    button(dialog, "Trigger").click()
    dialog.wait_for(state="hidden")


def read_host(page: Page, values: Values) -> Values:
    _search(page, "Search Connections", values["connection"])
    expect(page.locator("tbody tr")).to_have_count(1, timeout=20_000)
    row = _row(page, values["connection"])
    row.wait_for()
    headings = [text.strip() for text in page.locator("thead th").all_inner_texts()]
    return {"host": row.locator("td").nth(headings.index("Host")).inner_text()}


JOBS = (
    Job(
        "airflow-add-variable",
        'Add the variable {key} with the value "{value}" and the description "{description}"',
        "/variables", add_variable, ("key", "value", "description"),
        [
            ("report_owner", "Karin Brandt", "Who signs the weekly report"),
            ("office_city", "São Paulo", "Shown in the footer, in full"),
            ("export.path", "/srv/exports/2025 Q1", "Finance's share (read-only)"),
            ("VAT_RATE", "0.21", "Taux de TVA appliqué"),
        ],
        writes=lambda v: [added("variable", v["key"], value=v["value"], about=v["description"])],
    ),
    Job(
        "airflow-resize-pool",
        "Give the pool {pool} {slots} slots",
        "/pools", resize_pool, ("pool", "slots"),
        [("finance_workers", "24"), ("support_workers", "40"),
         ("billing_workers", "1"), ("marketing_workers", "256")],
        writes=lambda values: [edited("pool", values["pool"], slots=int(values["slots"]))],
    ),
    Job(
        "airflow-pause",
        "Pause the DAG {dag}",
        "/dags", pause_dag, ("dag",),
        [("logistics_events_load",), ("marketing_orders_report",),
         ("support_invoices_load",), ("hr_orders_export",)],
        writes=lambda values: [edited("dag", values["dag"], is_paused=1)],
    ),
    Job(
        "airflow-trigger",
        "Trigger the DAG {dag} for the region {region}",
        "/dags", trigger_dag, ("dag", "region"),
        [
            ("sales_orders_report", "Bavaria"),
            ("finance_invoices_export", "Île-de-France"),
            ("hr_events_report", "New South Wales"),
            ("support_accounts_load", "Hawke's Bay"),
        ],
        writes=lambda values: [added("dag_run", values["dag"], region=values["region"])],
    ),
    Job(
        "airflow-read-host",
        "Find the host of the connection {connection}",
        "/connections", read_host, ("connection",),
        [("sales_replica",), ("logistics_archive",), ("billing_primary",),
         ("support_replica",)],
        answers=lambda values, seeded: {
            "host": record(seeded, "connection", values["connection"])["host"]
        },
    ),
)  # fmt: skip


class Airflow(Application):
    name, title, jobs = "airflow", "Airflow", JOBS
    schema = Schema(
        views={
            "variable": "SELECT id, key AS name, val AS value, description AS about FROM variable",
            "pool": "SELECT pool AS name, * FROM slot_pool",
            "connection": "SELECT conn_id AS name, * FROM connection",
            "dag": "SELECT dag_id AS id, dag_id AS name, is_paused FROM dag",
            "dag_run": "SELECT id, dag_id AS name, conf ->> 'region' AS region FROM dag_run",
        },
        covered=("slot_pool",),
        bookkeeping=("log", "task_instance"),  # a run is made together with its task instances
    )

    def install(self) -> None:
        self._cli = packages.python(self.name).with_name("airflow")
        self.version = packages.pinned(self.name, "apache-airflow")

    def _variables(self) -> dict[str, str]:
        return {
            "AIRFLOW_HOME": str(self.data),
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__API_AUTH__JWT_SECRET": "only-for-the-benchmark-on-loopback" * 2,
            "AIRFLOW__CORE__DAGS_FOLDER": str(self.data / "dags"),
            "AIRFLOW__CORE__FERNET_KEY": "",  # so that the judge can read a variable
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__DAGBAG_IMPORT_TIMEOUT": "300",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USER}:admin",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.data / "passwords.json"),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{self.data / self.database_file}",
        }

    def seed(self) -> None:
        shutil.copytree(packages.PROJECTS / self.name, self.data / "dags")
        names = [f"{system}_{stage}" for system in SYSTEMS for stage in STAGES]
        files = {
            "passwords": {USER: PASSWORD},
            "variables": {f"{name}_retries": str(n % 5) for n, name in enumerate(SYSTEMS)},
            "pools": {
                f"{name}_workers": {"slots": 8 + n, "description": f"For the {name} team"}
                for n, name in enumerate(SYSTEMS)
            },
            "connections": {
                name: {"conn_type": "generic", "host": f"db{n * 7 % 60 + 11}.example.invalid"}
                for n, name in enumerate(names)
            },
        }
        for name, content in files.items():
            (self.data / f"{name}.json").write_text(json.dumps(content))
        imports = [f"{name} import {name}.json" for name in ("variables", "pools", "connections")]
        for command in ("db migrate", "dags reserialize", *imports):
            arguments = [self._cli, *command.split()]
            packages.run(arguments, folder=self.data, variables=self._variables())
        (self.data / "airflow.cfg").unlink(missing_ok=True)  # it holds this folder's path

    def serve(self) -> None:
        server = [self._cli, "api-server", "--host=127.0.0.1", f"--port={self.port}", "--workers=1"]
        self.start(server, self.answers_at("/api/v2/version"), self._variables())

    def log_in(self, page: Page) -> None:
        page.goto(f"{self.url}/auth/login")
        page.locator("input[name=username]").fill(USER)
        page.locator("input[name=password]").fill(PASSWORD)
        page.locator("button[type=submit]").click()
        link(page, "Dags").first.wait_for()
