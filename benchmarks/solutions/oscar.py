"""Solutions of the Oscar tasks."""

import re

from playwright.sync_api import Locator, Page

from benchmarks.solutions.common import Registry, button, fill, follow, link, page_to, row
from benchmarks.tasks.writes import Values

solution = Registry("oscar")


def _menu(page: Page, menu: str, item: str) -> None:
    page.get_by_role("button", name=menu).click()
    follow(page, link(page.locator(".dropdown-menu.show"), item))


def _search(page: Page, **fields: str) -> None:
    fill(page, **fields)
    follow(page, button(page, "Search"))


def _sort(page: Page, heading: str) -> None:
    follow(page, link(page.locator("th"), heading))


def _tab(page: Page, anchor: str) -> None:
    page.locator(f'a[href="#{anchor}"]').click()


def _choose(page: Page, name: str, option: str) -> None:
    """Select2 hides each select behind a widget of its own."""
    page.locator(f'select[name="{name}"] + .select2:visible').click()
    page.locator(".select2-results").get_by_text(re.compile(rf"^\s*{option}\s*$")).click()


def _row_action(page: Page, record: Locator, action: str) -> None:
    button(record, "Actions").click()
    follow(page, link(record, action))


def _save(page: Page) -> None:
    follow(page, button(page, "Save"))


def _new_product(page: Page, v: Values, upc: str) -> None:
    follow(page, button(page, "New Product"))
    fill(page, title=v["title"], upc=upc)
    _tab(page, "product_category")
    _choose(page, "productcategory_set-0-category", v["category"])
    _save(page)


def _set_stock(page: Page, field: str, value: str) -> None:
    _tab(page, "product_stock")
    fill(page, **{f"stockrecords-0-{field}": value})
    _save(page)


@solution
def add_product(page: Page, v: Values) -> None:
    _new_product(page, v, v["upc"])


@solution
def add_partner(page: Page, v: Values) -> None:
    _menu(page, "Fulfilment", "Partners")
    follow(page, link(page, "Create new partner"))
    fill(page, name=v["name"])
    _save(page)


@solution
def add_category(page: Page, v: Values) -> None:
    follow(page, link(page, "Create new category"))
    fill(page, name=v["name"])
    _save(page)


@solution
def add_range(page: Page, v: Values) -> None:
    _menu(page, "Catalog", "Ranges")
    follow(page, link(page, "Create new range"))
    fill(page, name=v["name"])
    page.locator("[name=includes_all_products]").check()
    _save(page)


@solution
def add_order_note(page: Page, v: Values) -> None:
    _search(page, order_number=v["number"])
    _tab(page, "notes")
    fill(page, message=v["note"])
    button(page, "Save note").click()


@solution
def add_product_type(page: Page, v: Values) -> None:
    follow(page, link(page, "Create new product type"))
    fill(page, name=v["name"])
    page.locator("[name=requires_shipping]").uncheck()
    _save(page)


@solution
def upc_taken(page: Page, v: Values) -> None:
    _new_product(page, v, v["taken"])
    page.get_by_text("already exists").wait_for()
    fill(page, upc=v["upc"])
    _save(page)


@solution
def postcode_refused(page: Page, v: Values) -> None:
    _search(page, name=v["name"])
    follow(page, link(page, v["name"]))
    fill(page, line1=v["street"], postcode=v["invalid"])
    _choose(page, "country", v["country"])
    _save(page)
    page.get_by_text("is not valid").wait_for()
    fill(page, postcode=v["postcode"])
    _save(page)


@solution
def change_price(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["title"]), v["title"]))
    _set_stock(page, "price", v["price"])


@solution
def change_stock(page: Page, v: Values) -> None:
    _search(page, title=v["title"])
    _row_action(page, row(page, v["title"]), "Edit")
    _set_stock(page, "num_in_stock", v["count"])


@solution
def hide_product(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["title"]), v["title"]))
    page.locator("[name=is_public]").uncheck()
    _save(page)


@solution
def advance_order(page: Page, v: Values) -> None:
    follow(page, link(page_to(page, v["number"]), "View"))
    page.locator("#order_status_form select").select_option(v["status"])
    button(page, "Change status").click()


@solution
def reject_review(page: Page, v: Values) -> None:
    _row_action(page, page_to(page, v["title"]), "Edit")
    _choose(page, "status", v["status"])
    _save(page)


@solution
def deactivate_customer(page: Page, v: Values) -> None:
    page_to(page, v["email"]).get_by_role("checkbox").check()
    page.get_by_label("Make inactive").check()
    button(page, "Go").click()


@solution
def search_products(page: Page, v: Values) -> None:
    _search(page, title=v["word"])
    _sort(page, "UPC")


@solution
def search_customers(page: Page, v: Values) -> None:
    _search(page, name=v["last_name"])
    _sort(page, "Email address")
    _sort(page, "Email address")


@solution
def search_orders(page: Page, v: Values) -> None:
    link(page, "Advanced Search").click()
    dialog = page.get_by_role("dialog")
    fill(dialog, name=v["last_name"])
    follow(page, button(dialog, "Search"))
    _sort(page, "Total inc tax")


@solution
def search_reviews(page: Page, v: Values) -> None:
    _search(page, keyword=v["word"])
    _sort(page, "Score")


@solution
def search_partners(page: Page, v: Values) -> None:
    _search(page, name=v["word"])
    _sort(page, "Name")
    _sort(page, "Name")


@solution
def advanced_search(page: Page, v: Values) -> None:
    link(page, "Advanced Search").click()
    dialog = page.get_by_role("dialog")
    fill(dialog, product_title=v["word"])
    _choose(page, "status", v["status"])
    button(dialog, "Search").click()


@solution
def open_order(page: Page, v: Values) -> None:
    _menu(page, "Fulfilment", "Orders")
    _search(page, order_number=v["number"])


@solution
def open_customer(page: Page, v: Values) -> None:
    _menu(page, "Customers", "Customers")
    _search(page, email=v["email"])
    link(row(page, v["email"]), "View").click()


@solution
def open_range_products(page: Page, v: Values) -> None:
    _menu(page, "Catalog", "Ranges")
    _row_action(page, row(page, v["name"]), "Edit products")


@solution
def open_partner(page: Page, v: Values) -> None:
    _menu(page, "Fulfilment", "Partners")
    _search(page, name=v["name"])
    link(page, v["name"]).click()
