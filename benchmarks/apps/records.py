"""What the applications are seeded with. The tasks draw their values from the same records."""

import random
from itertools import product
from typing import Any

Record = dict[str, Any]

ADMIN = {"username": "admin", "email": "admin@example.test", "password": "bench-pass-1"}


def words(text: str) -> list[str]:
    return text.split()


# No word of a list contains another, so a search for one finds exactly its records.
FIRST_NAMES = words("Amara Boris Chloe Dmitri Elena Farid Greta Hugo Ingrid Jonas Keiko Lucas")
LAST_NAMES = words(
    "Abbott Brandt Castillo Dubois Eriksen Fischer Gupta Horvat Ivanov Jensen Kowalski Larsen"
)
CITIES = words("Antwerp Bergen Cork Dresden Espoo Florence Geneva Haarlem Izmir Krakow Lyon Malmo")
BRANDS = words("Alder Birch Cedar Dogwood Fennel Ginkgo Hazel Juniper Laurel Maple Nutmeg Poplar")
TRADES = words("Freight Paper Catering Textiles Hardware")
EQUIPMENT = words(
    "Laptops Monitors Chairs Desks Printers Headsets Cameras Routers Tablets Lockers Scanners "
    "Projectors"
)
GOODS = words("Kettle Lantern Blanket Teapot Basket Mirror Candle Pillow Vase Clock Stool Tray")
ROOMS = words("Bathroom Bedroom Garden Hallway Kitchen")
MATERIALS = words("Copper Walnut Linen Marble Bamboo")
TOPICS = words(
    "Revenue Margin Returns Refunds Shipping Traffic Payroll Stock Churn Signups Discounts Budget"
)
REGIONS = words("North South East West Central")
TEAMS = words(
    "Accounts Auditors Buyers Designers Facilities Helpdesk Lawyers Marketing Planners "
    "Recruiters Support Trainers"
)
DEPARTMENTS = words("Finance Legal Operations Research Sales")


def _pairs(left: list[str], right: list[str], count: int) -> list[tuple[str, str]]:
    """Pair every left word equally often, in a fixed order that no column is sorted by."""
    share = count // len(left)
    pairs = [
        (word, right[(i * 5 + j) % len(right)])
        for (i, word), j in product(enumerate(left), range(share))
    ]
    # Of the generator's methods, only random() is promised to stay the same across versions.
    generator = random.Random(left[0] + right[0])
    return sorted(pairs, key=lambda _: generator.random())


PEOPLE: list[Record] = [
    {
        "username": f"{first}.{last}".lower(),
        "first_name": first,
        "last_name": last,
        "email": f"{first}.{last}@example.test".lower(),
        "team": TEAMS[i % len(TEAMS)],
    }
    for i, (last, first) in enumerate(_pairs(LAST_NAMES, FIRST_NAMES, 60))
]
COMPANIES: list[Record] = [
    {
        "name": f"{brand} {trade}",
        "city": CITIES[i % len(CITIES)],
        "phone": f"555-01{i:02d}",
        "credit_limit": 1000 + i * 37 % 60 * 100,
    }
    for i, (brand, trade) in enumerate(_pairs(BRANDS, TRADES, 60))
]
REQUESTS: list[Record] = [
    {
        "title": f"{item} for {city}",
        "department": DEPARTMENTS[i % len(DEPARTMENTS)],
        "amount": 100 + i * 10,
        "in_review": i % 10 == 3,
    }
    for i, (item, city) in enumerate(_pairs(EQUIPMENT, CITIES, 120))
]
REDIRECTS: list[Record] = [
    {
        "old_path": f"/{city}/{topic}".lower(),
        "link": f"https://example.test/archive/{i * 37 % 120 + 100}",
    }
    for i, (city, topic) in enumerate(_pairs(CITIES, TOPICS, 120))
]
PRODUCTS: list[Record] = [
    {
        "title": f"{material} {item}",
        "upc": str(700100 + i * 37 % 60),
        "sku": f"SKU-{i + 100}",
        "price": 10 + i,
        "stock": 20 + i,
    }
    for i, (item, material) in enumerate(_pairs(GOODS, MATERIALS, 60))
]
ORDERS: list[Record] = [
    {
        "number": f"{4100 + i % 12}{i // 12}7",
        "customer": PEOPLE[i]["username"],
        "product": PRODUCTS[i * 7 % 60]["title"],
        "total": PRODUCTS[i * 7 % 60]["price"],
        "status": ("Pending", "Processing", "Shipped")[i // 12 % 3],
    }
    for i in range(60)
]
REVIEWS: list[Record] = [
    {
        "title": f"My new {item['title']}",
        "product": item["title"],
        "author": PEOPLE[i]["username"],
        "score": 1 + MATERIALS.index(item["title"].split()[0]) * 2 % 5,
    }
    for i, item in enumerate(PRODUCTS)
]
RANGES = [f"{material} collection" for material in MATERIALS] + [f"{c} picks" for c in CITIES]
CHARTS = [f"{topic} {region}" for topic, region in _pairs(TOPICS, REGIONS, 60)]
DASHBOARDS: list[Record] = [
    {"title": f"{city} {period}", "published": period in ("daily", "monthly", "yearly")}
    for city, period in _pairs(CITIES, words("daily weekly monthly quarterly yearly"), 60)
]
LAYERS = [
    f"{brand} {event}" for brand, event in _pairs(BRANDS, words("launches outages audits"), 36)
]


def export() -> dict[str, Any]:
    """The records as JSON data, for seed scripts, which run in another environment."""
    return {name.lower(): value for name, value in globals().items() if name.isupper()}
