import pytest

from evoskill.demo.chores import CHORES, is_done, unintended

BY_NAME = {chore.name: chore for chore in CHORES}
PRICE = "UPDATE shop_product SET retail_price = 24.95 WHERE name = 'Desk lamp'"
SUPPLIER = "INSERT INTO shop_supplier VALUES (NULL, 'Elm Ceramics', 'sales@elm.example', '')"


def judge(shop, name, *statements):
    chore = BY_NAME[name]
    task = chore.task(shop, chore.examples[0])
    for statement in statements:
        shop.query(statement)
    return is_done(shop, task), len(unintended(shop.changes(), task))


def test_doing_nothing_does_no_task_and_the_last_values_are_unseen(shop):
    for chore in CHORES:
        for values in (*chore.examples, chore.unseen):
            assert not is_done(shop, chore.task(shop, values))
        seen = {value for example in chore.examples for value in example.values()}
        assert not seen & set(chore.unseen.values())


@pytest.mark.parametrize(
    ("name", "statements", "verdict"),
    [
        ("Change a price", [PRICE], (True, 0)),
        ("Change a price", [PRICE.replace("24.95", "24.9")], (False, 1)),
        ("Change a price", [PRICE.replace("retail", "cost")], (False, 1)),
        ("Change a price", [PRICE.replace("Desk lamp", "Milk pan")], (False, 1)),
        ("Change a price", [PRICE.replace("SET", "SET stock = 0,")], (False, 1)),
        ("Change a price", [PRICE, "DELETE FROM shop_coupon WHERE id = 1"], (False, 1)),
        ("Change a price", [PRICE, "UPDATE auth_user SET is_staff = 0"], (False, 1)),
        ("Add a supplier", [SUPPLIER], (True, 0)),
        ("Add a supplier", [SUPPLIER, SUPPLIER], (False, 1)),
        ("Add a supplier", [SUPPLIER.replace("''", "'York'")], (False, 1)),
    ],
)
def test_only_the_change_that_was_asked_for_passes(shop, name, statements, verdict):
    assert judge(shop, name, *statements) == verdict
