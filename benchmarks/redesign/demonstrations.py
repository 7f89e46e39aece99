"""Each task as a person would show it on the old release. Nothing is shown on the new one."""

from playwright.sync_api import Page, expect

from benchmarks.solutions import oscar as oscar4
from benchmarks.solutions.common import Registry, button, fill, follow, link, page_to, row
from benchmarks.tasks.writes import Values

wagtail, admin, oscar = Registry("wagtail"), Registry("admin"), Registry("oscar")


def _submit(page: Page, name: str) -> None:
    follow(page, button(page, name))


def _more_actions(page: Page) -> None:
    page.locator("footer .dropdown-toggle").click()


@wagtail
def add_supplier(page: Page, v: Values) -> None:
    follow(page, link(page, "Snippets"))
    follow(page, link(page, "Suppliers"))
    follow(page, link(page, "Add supplier"))
    fill(page, name=v["name"], city=v["city"], phone=v["phone"])
    _submit(page, "Save")


@wagtail
def add_user(page: Page, v: Values) -> None:
    follow(page, link(page, "Add a user"))
    fill(page, **{name: v[name] for name in ("username", "email", "first_name", "last_name")})
    fill(page, password1=v["password"], password2=v["password"])
    page.locator(".tab-nav").get_by_text("Roles").click()
    page.get_by_label(v["group"]).check()
    _submit(page, "Add user")


@wagtail
def submit_request(page: Page, v: Values) -> None:
    follow(page, page.get_by_text("Add child page").first)
    fill(page, title=v["title"])
    page.locator("[name=department]").select_option(v["department"])
    fill(page, amount=v["amount"])
    expect(page.locator("[name=slug]")).not_to_have_value("")
    _more_actions(page)
    _submit(page, "Submit for moderation")


@wagtail
def change_amount(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["title"]), v["title"]))
    fill(page, amount=v["amount"])
    _submit(page, "Save draft")


@wagtail
def change_email(page: Page, v: Values) -> None:
    page.locator("#id_q").fill(v["username"])
    page.keyboard.press("End")  # the list listens for keys
    page.wait_for_url(lambda url: "q=" in url)
    expect(page.locator("tbody tr")).to_have_count(1)
    row(page, v["username"]).locator(".title").hover()
    follow(page, row(page, v["username"]).get_by_text("Edit", exact=True))
    fill(page, email=v["email"])
    _submit(page, "Save")


@wagtail
def delete_supplier(page: Page, v: Values) -> None:
    page_to(page, v["name"]).hover()
    row(page, v["name"]).get_by_role("checkbox").check()
    follow(page, link(page, "Delete suppliers"))
    _submit(page, "Yes, delete")


@wagtail
def approve_request(page: Page, v: Values) -> None:
    follow(page, link(page, v["title"]))
    _more_actions(page)
    page.get_by_text("Approve with comment").click()
    fill(page.locator(".modal"), comment=v["comment"])
    follow(page, page.locator(".modal [type=submit]"))


@wagtail
def open_group(page: Page, v: Values) -> None:
    button(page, "Settings").click()
    follow(page, link(page, "Groups"))
    follow(page, link(page, v["group"]))


def _search(page: Page, text: str) -> None:
    fill(page, q=text)
    _submit(page, "Search")


def _open_user(page: Page, username: str) -> None:
    _search(page, username)
    follow(page, link(page, username))


@admin
def add_group(page: Page, v: Values) -> None:
    follow(page, link(page, "Groups"))
    follow(page, link(page, "Add group"))
    fill(page, name=v["name"])
    _submit(page, "Save")


@admin
def add_user(page: Page, v: Values) -> None:  # noqa: F811
    follow(page, link(page, "Add user"))
    fill(page, username=v["username"], password1=v["password"], password2=v["password"])
    _submit(page, "Save")


@admin
def change_email(page: Page, v: Values) -> None:  # noqa: F811
    _open_user(page, v["username"])
    fill(page, email=v["email"])
    _submit(page, "Save")


@admin
def deactivate_user(page: Page, v: Values) -> None:
    number = 1
    while not link(page, v["username"]).count():
        number += 1
        follow(page, link(page.locator(".paginator"), str(number)))
    follow(page, link(page, v["username"]))
    page.locator("[name=is_active]").uncheck()
    _submit(page, "Save")


@admin
def delete_user(page: Page, v: Values) -> None:
    _open_user(page, v["username"])
    follow(page, link(page, "Delete"))
    _submit(page, "Yes, I’m sure")


@admin
def delete_group(page: Page, v: Values) -> None:
    row(page, v["name"]).get_by_role("checkbox").check()
    page.locator("[name=action]").select_option(label="Delete selected groups")
    _submit(page, "Go")
    _submit(page, "Yes, I’m sure")


@admin
def search_users(page: Page, v: Values) -> None:
    _search(page, v["last_name"])
    follow(page, link(page.locator("thead"), "First name"))


@admin
def filter_users(page: Page, v: Values) -> None:
    follow(page, link(page, v["group"]))


def _fulfilment(page: Page, item: str) -> None:
    page.locator("a.dropdown-toggle", has_text="Fulfilment").click()
    follow(page, link(page.locator(".dropdown.open"), item))


@oscar
def add_partner(page: Page, v: Values) -> None:
    _fulfilment(page, "Partners")
    follow(page, link(page, "Create new partner"))
    fill(page, name=v["name"])
    _submit(page, "Save")


@oscar
def open_order(page: Page, v: Values) -> None:
    _fulfilment(page, "Orders")
    fill(page, order_number=v["number"])
    _submit(page, "Search")


# The other Oscar tasks are done on both releases alike.
DEMONSTRATIONS = oscar4.solution | wagtail | admin | oscar
