"""Oscar tasks that add a record."""

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import column
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Added, anything

NEW_PRODUCTS = (
    pool(title=[f"Enamel {item}" for item in pools.NEW_GOODS]),
    pool(upc=range(810200, 810260)),
    pool(category=records.ROOMS),
)
NEW_PRODUCT = Added(
    "products",
    {
        "title": "{title}",
        "upc": "{upc}",
        "categories": "{category}",
        "type": "Homeware",
        "is_public": 1,
        "is_discountable": 1,
    },
)


TEMPLATES = (
    Template(
        id="oscar.add-product",
        kind=Kind.FORM,
        text='Add the product "{title}" with the UPC "{upc}" in the category "{category}".',
        start="/dashboard/catalogue/",
        steps=(
            "Click New product",
            'Type "{title}" into Title',
            'Type "{upc}" into UPC',
            "Open the Categories tab",
            'Choose "{category}" in Category',
            "Click Save",
        ),
        pools=NEW_PRODUCTS,
        writes=(NEW_PRODUCT,),
    ),
    Template(
        id="oscar.add-partner",
        kind=Kind.FORM,
        text='Add the fulfilment partner "{name}".',
        start="/dashboard/",
        steps=(
            "Open Fulfilment",
            "Click Partners",
            "Click Create new partner",
            'Type "{name}" into Name',
            "Click Save",
        ),
        pools=(pools.NEW_COMPANIES,),
        writes=(Added("partners", {"name": "{name}"}),),
    ),
    Template(
        id="oscar.add-category",
        kind=Kind.FORM,
        text='Add the top-level category "{name}".',
        start="/dashboard/catalogue/categories/",
        steps=(
            "Click Create new category",
            'Type "{name}" into Name',
            "Click Save",
        ),
        pools=(pool(name=[f"{city} gifts" for city in pools.NEW_CITIES]),),
        writes=(Added("categories", {"name": "{name}", "depth": 1, "is_public": 1}),),
    ),
    Template(
        id="oscar.add-range",
        kind=Kind.FORM,
        text='Add a range "{name}" that includes all products.',
        start="/dashboard/",
        steps=(
            "Open Catalogue",
            "Click Ranges",
            "Click Create new range",
            'Type "{name}" into Name',
            "Tick Includes all products",
            "Click Save",
        ),
        pools=(pool(name=[f"{brand} sale" for brand in pools.NEW_BRANDS]),),
        writes=(
            Added("ranges", {"name": "{name}", "includes_all_products": 1, "is_public": anything}),
        ),
    ),
    Template(
        id="oscar.add-order-note",
        kind=Kind.FORM,
        text='Add the note "{note}" to order "{number}".',
        start="/dashboard/orders/",
        steps=(
            'Type "{number}" into Order number',
            "Press Enter",
            "Open the Notes tab",
            'Type "{note}" into Message',
            "Click Save note",
        ),
        pools=(
            pool(number=column(records.ORDERS, "number")),
            pool(note=[f"Deliver to the {city} depot" for city in pools.NEW_CITIES]),
        ),
        writes=(Added("order_notes", {"number": "{number}", "message": "{note}"}),),
    ),
    Template(
        id="oscar.add-product-type",
        kind=Kind.FORM,
        text='Add a product type "{name}" that needs no shipping.',
        start="/dashboard/catalogue/product-types/",
        steps=(
            "Click Create new product type",
            'Type "{name}" into Name',
            "Untick Requires shipping",
            "Click Save",
        ),
        pools=(pool(name=[f"{brand} gift card" for brand in pools.NEW_BRANDS]),),
        writes=(Added("product_types", {"name": "{name}", "track_stock": 1}),),
        held_out=True,
    ),
    Template(
        id="oscar.upc-taken",
        kind=Kind.RECOVER,
        text=(
            'Add the product "{title}" in the category "{category}" with the UPC "{taken}" '
            'or, if that is taken, "{upc}".'
        ),
        start="/dashboard/catalogue/",
        steps=(
            "Click New product",
            'Type "{title}" into Title',
            'Type "{taken}" into UPC',
            "Open the Categories tab",
            'Choose "{category}" in Category',
            "Click Save",
            'Type "{upc}" into UPC',
            "Click Save",
        ),
        pools=(*NEW_PRODUCTS, pool(taken=column(records.PRODUCTS, "upc"))),
        writes=(NEW_PRODUCT,),
    ),
    Template(
        id="oscar.postcode-refused",
        kind=Kind.RECOVER,
        text=(
            'Give the partner "{name}" the address "{street}" in "{country}" with the '
            'postcode "{invalid}" or, if that is refused, "{postcode}".'
        ),
        start="/dashboard/partners/",
        steps=(
            'Type "{name}" into Name',
            "Click Search",
            'Click "{name}"',
            'Type "{street}" into the first line of the address',
            'Type "{invalid}" into Postcode',
            'Choose "{country}" in Country',
            "Click Save",
            'Type "{postcode}" into Postcode',
            "Click Save",
        ),
        pools=(
            pools.COMPANIES,
            pool(street=[f"12 Rue {city}" for city in pools.NEW_CITIES]),
            pool(country=["France"]),
            pool(invalid=range(7501, 7521), postcode=range(75001, 75021)),
        ),
        writes=(
            Added(
                "partner_addresses",
                {"name": "{name}", "line1": "{street}", "postcode": "{postcode}", "country": "FR"},
            ),
        ),
        held_out=True,
    ),
)
