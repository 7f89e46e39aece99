"""Fill a migrated Oscar database."""

from datetime import UTC, datetime, timedelta
from typing import Any

import django
from django.apps import apps
from django.db import transaction
from harness import load_records


def create(model: str, **fields: Any) -> Any:
    return apps.get_model(model).objects.create(**fields)


def seed_catalogue(records: dict[str, Any]) -> dict[str, Any]:
    """Return the stock records by product title."""
    partners = [create("partner.Partner", name=company["name"]) for company in records["companies"]]
    homeware = create("catalogue.ProductClass", name="Homeware")
    rooms = [apps.get_model("catalogue.Category").add_root(name=name) for name in records["rooms"]]
    for name in records["ranges"]:
        create("offer.Range", name=name)
    stock = {}
    for item, partner in zip(records["products"], partners, strict=True):
        product = create(
            "catalogue.Product", title=item["title"], upc=item["upc"], product_class=homeware
        )
        product.categories.add(rooms[len(stock) % len(rooms)])
        stock[item["title"]] = create(
            "partner.StockRecord",
            product=product,
            partner=partner,
            partner_sku=item["sku"],
            price=item["price"],
            num_in_stock=item["stock"],
        )
    return stock


def seed_orders(records: dict[str, Any], users: dict[str, Any], stock: dict[str, Any]) -> None:
    for day, row in enumerate(records["orders"]):
        item, total = stock[row["product"]], row["total"]
        order = create(
            "order.Order",
            number=row["number"],
            user=users[row["customer"]],
            status=row["status"],
            site_id=1,
            currency="GBP",
            total_incl_tax=total,
            total_excl_tax=total,
            date_placed=datetime(2025, 1, 6, 12, tzinfo=UTC) + timedelta(days=day),
        )
        prices = {
            f"{price}_{tax}_tax": total
            for price in ("unit_price", "line_price", "line_price_before_discounts")
            for tax in ("incl", "excl")
        }
        order.lines.create(
            product=item.product,
            title=item.product.title,
            upc=item.product.upc,
            stockrecord=item,
            partner=item.partner,
            partner_name=item.partner.name,
            partner_sku=item.partner_sku,
            num_allocated=0,
            **prices,
        )


def seed() -> None:
    records = load_records()
    accounts = apps.get_model("auth.User").objects
    accounts.create_superuser(**records["admin"])
    users = {}
    for person in records["people"]:
        del person["team"]
        users[person["username"]] = accounts.create_user(**person)
    for code, name in (("GB", "United Kingdom"), ("IE", "Ireland"), ("FR", "France")):
        create(
            "address.Country",
            iso_3166_1_a2=code,
            name=name,
            printable_name=name,
            is_shipping_country=True,
        )
    stock = seed_catalogue(records)
    seed_orders(records, users, stock)
    for review in records["reviews"]:
        create(
            "reviews.ProductReview",
            product=stock[review["product"]].product,
            user=users[review["author"]],
            title=review["title"],
            score=review["score"],
            body="It arrived on time.",
        )


if __name__ == "__main__":
    django.setup()
    with transaction.atomic():
        seed()
