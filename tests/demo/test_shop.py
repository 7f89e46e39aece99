from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from evoskill.demo.shop import Shop
from evoskill.errors import MissingExtraError

fetch = build_opener(ProxyHandler({})).open


def add_category(page, shop, name):
    page.goto(f"{shop.url}shop/category/add/")
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_text("was added successfully").wait_for()


def test_it_asks_for_a_log_in_and_a_csrf_token(shop):
    with fetch(f"{shop.url}shop/product/") as reply:
        assert "/admin/login/" in reply.url
    with pytest.raises(HTTPError, match="403"):
        fetch(f"{shop.url}login/", f"username={shop.username}&password={shop.password}".encode())


def test_a_log_in_outlives_a_reset_and_a_restart_and_the_data_does_not(shop, page):
    page.context.add_cookies(shop.storage_state()["cookies"])
    add_category(page, shop, "Toys")
    assert shop.changes() == [("category", None, {"id": 5, "name": "Toys"})]

    shop.stop()
    with pytest.raises(URLError):
        fetch(shop.url)
    shop.reset()
    assert shop.changes() == []

    shop.start()
    add_category(page, shop, "Games")
    assert shop.query("SELECT name FROM shop_category WHERE id = ?", 5) == [{"name": "Games"}]


def test_without_django_it_names_the_extra(monkeypatch):
    monkeypatch.setattr("evoskill.demo.shop.find_spec", lambda name: None)
    with pytest.raises(MissingExtraError, match=r"\[demo\]"):
        Shop()


def test_a_new_theme_serves_the_same_address_and_log_in():
    with Shop() as shop:
        cookie = "; ".join(f"{c['name']}={c['value']}" for c in shop.storage_state()["cookies"])
        origin = shop.origin
        shop.retheme()
        for path, text in (
            ("", "Overview"),
            ("shop/order/", "New record"),
            ("shop/order/1/change/", "Apply"),
        ):
            with fetch(Request(f"{origin}/admin/{path}", headers={"Cookie": cookie})) as page:
                assert text in page.read().decode()
