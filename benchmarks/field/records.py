"""The made-up names that the seeds share. The same on every run."""

from itertools import product

_MATERIALS = ("Ash", "Birch", "Brass", "Copper", "Linen", "Maple", "Oak", "Slate", "Walnut", "Wool")
_THINGS = ("Bench", "Bowl", "Café Tray", "Clock", "Coat Hook", "Lamp", "Shelf, Tall", "Stool")
_GIVEN = ("Amara", "Björn", "Chloé", "Dmitri", "Elif", "Farid", "Grace", "Hana", "Iñigo", "Jonas")
_FAMILY = ("Adeyemi", "Castro", "Dubois", "Kowalski", "Müller", "O'Neill", "Sato", "Van Dijk")

PRODUCTS = [f"{material} {thing}" for material, thing in product(_MATERIALS, _THINGS)]
PEOPLE = [f"{given} {family}" for given, family in product(_GIVEN, _FAMILY)]
SUPPLIERS = [
    "Alder & Sons", "Baltic Timber", "Casa Muñoz", "Delta Metalworks",
    "Établissements Roy", "Fjord Textiles", "Greystone Ltd.", "Harbour Supply",
]  # fmt: skip
CITIES = ("Aarhus", "Bilbao", "Cork", "Kraków", "Lyon", "São Paulo", "The Hague")
