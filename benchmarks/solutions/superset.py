"""Solutions of the Superset tasks."""

import re

from playwright.sync_api import Locator, Page, expect

from benchmarks.solutions.common import Registry, button, fill, link, row
from benchmarks.tasks.writes import Values

solution = Registry("superset")


def _rows(page: Page) -> Locator:
    return page.locator("tr.ant-table-row")


def _search(page: Page, text: str) -> None:
    _rows(page).first.wait_for()
    box = page.get_by_placeholder("Type a value")
    box.fill(text)
    box.press("Enter")
    _rows(page).filter(has_not_text=text).first.wait_for(state="detached")
    _rows(page).first.wait_for()


def _page_to(page: Page, text: str) -> None:
    _rows(page).first.wait_for()
    while not row(page, text).count():
        top = _rows(page).first.get_by_role("link").first
        shown = top.inner_text()
        page.get_by_title("Next Page").click()
        expect(top).not_to_have_text(shown, timeout=30_000)
        top.wait_for()


def _choose(page: Page, name: str, option: str) -> None:
    # The input lies under the placeholder, which passes clicks on to it.
    page.get_by_role("combobox", name=name, exact=True).click(force=True)
    page.locator(".ant-select-item-option:visible").get_by_text(option, exact=True).click()


def _sort(page: Page, heading: str) -> None:
    page.get_by_role("columnheader", name=heading).click()


def _row_dialog(page: Page, text: str, action: str) -> Locator:
    row(page, text).hover()
    button(row(page, text), action).click()
    return page.get_by_role("dialog")


def _edit_dialog(page: Page, text: str) -> Locator:
    """The dialog fetches its record after opening, and overwrites anything typed before that."""
    record = re.compile(r"/api/v1/(chart|dashboard|annotation_layer)/\d+")
    with page.expect_response(record) as reply:
        dialog = _row_dialog(page, text, "edit")
    reply.value.finished()
    page.wait_for_timeout(500)
    return dialog


def _add_dialog(page: Page, thing: str) -> Locator:
    _rows(page).first.wait_for()
    button(page, f"plus {thing}").click()
    return page.get_by_role("dialog")


@solution
def add_layer(page: Page, v: Values) -> None:
    dialog = _add_dialog(page, "Annotation layer")
    fill(dialog, name=v["name"], descr=v["description"])
    button(dialog, "Add").click()


@solution
def add_user(page: Page, v: Values) -> None:
    dialog = _add_dialog(page, "User")
    dialog.get_by_label("First name").fill(v["first_name"])
    dialog.get_by_label("Last name").fill(v["last_name"])
    dialog.get_by_label("Username").fill(v["username"])
    dialog.get_by_label("Is active?").check()
    dialog.get_by_label("Email").fill(v["email"])
    _choose(page, "roles", v["role"])
    dialog.get_by_placeholder("Enter the user's password").fill(v["password"])
    dialog.get_by_placeholder("Confirm the user's password").fill(v["password"])
    button(dialog, "Save").click()


@solution
def add_role(page: Page, v: Values) -> None:
    dialog = _add_dialog(page, "Role")
    dialog.get_by_label("Role Name").fill(v["name"])
    button(dialog, "Save").click()


@solution
def layer_name_taken(page: Page, v: Values) -> None:
    dialog = _add_dialog(page, "Annotation layer")
    fill(dialog, name=v["taken"])
    button(dialog, "Add").click()
    page.get_by_text("must be unique").wait_for()
    fill(dialog, name=v["name"])
    button(dialog, "Add").click()


@solution
def rename_chart(page: Page, v: Values) -> None:
    _page_to(page, v["name"])
    dialog = _edit_dialog(page, v["name"])
    dialog.get_by_role("textbox", name="Name").fill(v["new_name"])
    button(dialog, "Save").click()


@solution
def describe_layer(page: Page, v: Values) -> None:
    _page_to(page, v["name"])
    dialog = _edit_dialog(page, v["name"])
    fill(dialog, descr=v["description"])
    button(dialog, "Save").click()


@solution
def set_dashboard_slug(page: Page, v: Values) -> None:
    _search(page, v["title"])
    dialog = _edit_dialog(page, v["title"])
    dialog.get_by_placeholder("A readable URL").fill(v["slug"])
    button(dialog, "Save").click()


@solution
def delete_chart(page: Page, v: Values) -> None:
    _search(page, v["name"])
    dialog = _row_dialog(page, v["name"], "delete")
    dialog.get_by_role("textbox").fill(v["confirmation"])
    button(dialog, "Delete").click()


@solution
def search_charts(page: Page, v: Values) -> None:
    _search(page, v["word"])
    _sort(page, "Name")


@solution
def filter_dashboards(page: Page, v: Values) -> None:
    _search(page, v["word"])
    _choose(page, "Status", v["status"])
    _sort(page, "Name")


@solution
def open_dashboard(page: Page, v: Values) -> None:
    button(page, "Dashboards").click()
    page.get_by_role("columnheader", name="Status").wait_for()
    _search(page, v["title"])
    link(page, v["title"]).click()


@solution
def open_annotations(page: Page, v: Values) -> None:
    page.get_by_role("menuitem", name="Settings").hover()
    page.get_by_text("Annotation Layers").click()
    page.get_by_role("columnheader", name="Description").wait_for()
    _search(page, v["name"])
    link(page, v["name"]).click()
