"""The records that the shop starts with. They are made up, and the same every time."""

from decimal import Decimal
from itertools import cycle

from evoskill.demo.site.models import Category, Coupon, Customer, Order, Product, Supplier

_PRODUCTS = {
    "Garden": ("Hand trowel", "Seed tray", "Watering can"),
    "Kitchen": ("Bread knife", "Milk pan", "Tea towel"),
    "Lighting": ("Desk lamp", "Paper lantern"),
    "Stationery": ("Ink bottle", "Sketch pad"),
}
_SUPPLIERS = ("Alder Goods", "Brook Paper", "Cinder Works", "Dune Textiles")
_CUSTOMERS = (
    "Amara Osei", "Bruno Keller", "Chen Wei", "Dalia Haddad", "Emil Novak", "Freya Lund",
    "Goran Ilic", "Hana Sato",
)  # fmt: skip
_CITIES = ("Leeds", "Bristol", "York", "Cardiff", "Dundee")


def seed() -> None:
    cities = cycle(_CITIES)
    for title, names in _PRODUCTS.items():
        category = Category.objects.create(name=title)
        for name in names:
            cost = Decimal(len(name)) / 2
            Product.objects.create(
                name=name, category=category, cost_price=cost, retail_price=cost * 2, stock=20
            )
    for name in _SUPPLIERS:
        Supplier.objects.create(name=name, email=_email(name), city=next(cities))
    customers = cycle(
        [Customer.objects.create(name=n, email=_email(n), city=next(cities)) for n in _CUSTOMERS]
    )
    for number in range(1001, 1029):
        Order.objects.create(number=f"SO-{number}", customer=next(customers), status="New")
    for code in ("AUTUMN", "FRIENDS", "STUDENT", "WELCOME", "WINTER"):
        Coupon.objects.create(code=code, percent_off=10, campaign="Regulars")


def _email(name: str) -> str:
    return name.lower().replace(" ", ".") + "@example.com"
