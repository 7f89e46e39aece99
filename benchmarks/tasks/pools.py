"""Values that several templates draw from. Those called new are in no application's seed."""

from collections.abc import Callable, Iterable

from benchmarks.apps import records
from benchmarks.apps.records import Record, words
from benchmarks.tasks.template import pool

NEW_BRANDS = words(
    "Aspen Bramble Clover Elder Heather Larch Myrtle Olive Rowan Sorrel Thistle Willow"
)
NEW_CITIES = words("Aarhus Basel Cadiz Delft Evora Ghent Kaunas Leeds Nantes Porto Turin Zagreb")
NEW_GOODS = words("Apron Bowl Carafe Doormat Funnel Grater Hamper Jug Ladle Napkin Platter Whisk")
_FIRST = words("Maya Nils Olga Pavel Quinn Rosa Samir Tessa Umar Vera Wendel Yara")
_LAST = words("Moreau Novak Okafor Petrov Quist Rossi Sato Tanaka Ulrich Varga Weber Young")
_LOGINS = [f"{first}.{last}".lower() for first, last in zip(_FIRST, _LAST, strict=True)]


def column(rows: Iterable[Record], name: str) -> list[str]:
    return [str(row[name]) for row in rows]


def listed(
    rows: Iterable[Record],
    show: str,
    keep: Callable[[Record], bool],
    by: str,
    reverse: bool = False,
) -> list[str]:
    """The `show` column of a filtered and sorted list."""
    return column(sorted(filter(keep, rows), key=lambda row: row[by], reverse=reverse), show)


NEW_PEOPLE = pool(
    first_name=_FIRST,
    last_name=_LAST,
    username=_LOGINS,
    email=[f"{login}@example.test" for login in _LOGINS],
)
NEW_COMPANIES = pool(name=[f"{brand} Supplies" for brand in NEW_BRANDS])
PASSWORDS = pool(password=[f"{brand.lower()}-gate-47" for brand in NEW_BRANDS])
NEW_PHONES = pool(phone=[f"555-01{n}" for n in range(60, 100)])
# Seeded amounts end in 0, so setting one of these is always a change.
NEW_AMOUNTS = pool(amount=range(215, 4000, 130))

CITIES = pool(city=records.CITIES)
COMPANIES = pool(name=column(records.COMPANIES, "name"))
LAST_NAMES = pool(last_name=records.LAST_NAMES)
USERNAMES = pool(username=column(records.PEOPLE, "username"))
