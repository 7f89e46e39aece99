"""Django's admin, whose lists are paged and counted, and are left out where they are empty."""

import pytest

from evoskill import Task


def taught(library, page, shop, task, agent):
    page.context.add_cookies(shop.storage_state()["cookies"])
    library.wrap(agent).run(task, page=page).mark(True)
    report = library.learn()
    assert [skill.state for skill in report.skills] == ["active"], report
    return library.wrap(None)


def cells(page, field):
    return page.locator(f"#result_list .field-{field}").all_inner_texts()


@pytest.mark.long
def test_every_page_of_the_orders(shop, page, library):
    def agent(episode):
        rows = []
        for following in ("2", "3", ""):
            page.wait_for_load_state()
            rows += [{"order": n, "Status": s} for n, s in zip(cells(page, "number"), cells(page, "status"), strict=True)]  # fmt: skip
            if following:
                page.locator(".paginator").get_by_role("link", name=following).click()
        episode.finish(True, outputs={"orders": rows})

    task = Task("List the orders", shop.url + "shop/order/")
    skills = taught(library, page, shop, task, agent)
    shop.query("DELETE FROM shop_order WHERE number < 'SO-1012'")
    result = skills.run(task, page=page)
    stored = shop.query("SELECT number AS 'order', status AS Status FROM shop_order")
    assert result.status == "success", result.reason
    assert sorted(result.outputs["orders"], key=str) == sorted(stored, key=str)
    assert len(stored) == 17


@pytest.mark.long
def test_a_search_with_other_words(shop, page, library):
    def agent(episode):
        page.locator("#searchbar").fill(episode.task.params["word"])
        page.keyboard.press("Enter")
        page.wait_for_url("**/?q=*")
        rows = zip(cells(page, "name"), cells(page, "retail_price"), strict=True)
        episode.finish(
            True, outputs={"products": [{"name": n, "price": float(p)} for n, p in rows]}
        )

    def task(word):
        return Task(
            f"List the products that match {word}", shop.url + "shop/product/", {"word": word}
        )

    skills = taught(library, page, shop, task("pa"), agent)
    for word in ("an", "lamp", "zebra"):
        result = skills.run(task(word), page=page)
        query = "SELECT name, retail_price AS price FROM shop_product WHERE name LIKE ?"
        assert result.status == "success", result.reason
        found = sorted(result.outputs["products"], key=lambda row: row["name"])
        assert found == shop.query(query + " ORDER BY name", f"%{word}%")
