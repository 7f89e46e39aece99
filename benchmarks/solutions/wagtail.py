"""Solutions of the Wagtail tasks."""

from playwright.sync_api import Locator, Page, expect

from benchmarks.solutions.common import Registry, button, fill, follow, link, page_to, row
from benchmarks.tasks.writes import Values

solution = Registry("wagtail")


def _menu(page: Page, menu: str, item: str) -> None:
    button(page, menu).click()
    follow(page, link(page.get_by_role("complementary", name="Sidebar"), item))


def _search(page: Page, text: str) -> None:
    page.get_by_role("main").get_by_role("textbox", name="Search term").fill(text)
    page.wait_for_url(lambda url: "q=" in url)  # the address changes once the results are in


def _filter(page: Page, name: str) -> None:
    button(page, "Show filters").click()
    button(page, name).click()


def _sort(page: Page, heading: str) -> None:
    follow(page, link(page.locator("thead"), heading))


def _row_action(page: Page, record: Locator, action: str) -> None:
    record.get_by_role("button", name="More options").click()
    follow(page, record.get_by_role("link", name=action))


def _more_actions(page: Page, action: str) -> None:
    footer = page.get_by_role("navigation", name="Actions (footer)")
    button(footer, "More actions").click()
    footer.get_by_text(action).click()


def _fill_request(page: Page, v: Values) -> None:
    follow(page, link(page, "Add child page"))
    fill(page, title=v["title"], amount=v["amount"])
    page.locator("[name=department]").select_option(v["department"])
    # A script derives the required slug from the title, after a delay.
    expect(page.locator("[name=slug]")).not_to_have_value("")


def _fill_user(page: Page, v: Values, username: str) -> None:
    fill(page, username=username, email=v["email"])
    fill(page, first_name=v["first_name"], last_name=v["last_name"])
    fill(page, password1=v["password"], password2=v["password"])


def _review(page: Page, v: Values, action: str) -> None:
    follow(page, link(page, v["title"]))
    _more_actions(page, action)
    dialog = page.get_by_role("dialog")
    fill(dialog, comment=v["comment"])
    dialog.locator("[type=submit]").click()


@solution
def draft_request(page: Page, v: Values) -> None:
    _fill_request(page, v)
    button(page, "Save draft").click()


@solution
def submit_request(page: Page, v: Values) -> None:
    _fill_request(page, v)
    _more_actions(page, "Submit to Moderators approval")


@solution
def add_user(page: Page, v: Values) -> None:
    follow(page, link(page, "Add a user"))
    _fill_user(page, v, v["username"])
    page.get_by_role("tab", name="Roles").first.click()
    page.get_by_label(v["group"]).check()
    button(page, "Create").click()


@solution
def add_supplier(page: Page, v: Values) -> None:
    follow(page, link(page, "Suppliers"))
    follow(page, link(page, "Add supplier"))
    fill(page, name=v["name"], city=v["city"], phone=v["phone"])
    button(page, "Save").click()


@solution
def add_redirect(page: Page, v: Values) -> None:
    follow(page, link(page, "Add redirect"))
    fill(page, old_path=v["path"], redirect_link=v["link"])
    button(page, "Create").click()


@solution
def add_collection(page: Page, v: Values) -> None:
    _menu(page, "Settings", "Collections")
    follow(page, link(page, "Add a collection"))
    fill(page, name=v["name"])
    parent = page.locator("option", has_text=v["parent"]).get_attribute("value")
    page.locator("[name=parent]").select_option(parent)
    button(page, "Create").click()


@solution
def username_taken(page: Page, v: Values) -> None:
    follow(page, link(page, "Add a user"))
    _fill_user(page, v, v["taken"])
    follow(page, button(page, "Create"))
    page.get_by_text("already exists").wait_for()
    _fill_user(page, v, v["username"])
    button(page, "Create").click()


@solution
def change_amount(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["title"]), v["title"]))
    fill(page, amount=v["amount"])
    button(page, "Save draft").click()


@solution
def change_email(page: Page, v: Values) -> None:
    _search(page, v["username"])
    _row_action(page, row(page, v["username"]), "Edit")
    fill(page, email=v["email"])
    button(page, "Save").click()


@solution
def deactivate_user(page: Page, v: Values) -> None:
    _row_action(page, page_to(page, v["username"]), "Edit")
    page.locator("[name=is_active]").uncheck()
    button(page, "Save").click()


@solution
def change_phone(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["name"]), v["name"]))
    fill(page, phone=v["phone"])
    button(page, "Save").click()


@solution
def delete_supplier(page: Page, v: Values) -> None:
    page_to(page, v["name"]).get_by_role("checkbox").check()
    follow(page, page.get_by_role("link", name="Delete selected"))
    button(page, "Yes, delete").click()


@solution
def change_redirect(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["path"]), v["path"]))
    fill(page, redirect_link=v["link"])
    button(page, "Save").click()


@solution
def approve_request(page: Page, v: Values) -> None:
    _review(page, v, "Approve with comment")


@solution
def request_changes(page: Page, v: Values) -> None:
    _review(page, v, "Request changes")


@solution
def search_users(page: Page, v: Values) -> None:
    _search(page, v["last_name"])
    _sort(page, "Username")


@solution
def filter_users(page: Page, v: Values) -> None:
    _filter(page, "Group")
    page.get_by_role("checkbox", name=v["group"]).check()
    page.wait_for_url(lambda url: "group=" in url)
    _sort(page, "Name")
    _sort(page, "Name")


@solution
def filter_suppliers(page: Page, v: Values) -> None:
    _filter(page, "City")
    fill(page, city=v["city"])
    page.wait_for_url(lambda url: "city=" in url)
    _sort(page, "Credit limit")


@solution
def search_requests(page: Page, v: Values) -> None:
    _search(page, v["item"])
    _sort(page, "Title")


@solution
def search_redirects(page: Page, v: Values) -> None:
    _search(page, v["word"])
    _sort(page, "From")


@solution
def open_group(page: Page, v: Values) -> None:
    _menu(page, "Settings", "Groups")
    link(page, v["group"]).click()


@solution
def open_history(page: Page, v: Values) -> None:
    _menu(page, "Reports", "Workflows")
    follow(page, link(page, v["title"]))
    link(page, "History").click()


@solution
def inspect_supplier(page: Page, v: Values) -> None:
    follow(page, link(page, "Suppliers"))
    _search(page, v["name"])
    _row_action(page, row(page, v["name"]), "Inspect")


@solution
def open_collection(page: Page, v: Values) -> None:
    _menu(page, "Settings", "Collections")
    link(page, v["name"]).click()
