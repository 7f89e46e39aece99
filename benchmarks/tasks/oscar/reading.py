"""Oscar tasks that write nothing: filtering, sorting and navigating."""

from benchmarks.apps import records
from benchmarks.tasks import pools
from benchmarks.tasks.pools import column, listed
from benchmarks.tasks.screens import At, Lists
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Values

# Some of Oscar's tables keep their headings in the body.
ROWS = "table tr:has(td)"


def _orders_of_customers(values: Values) -> list[str]:
    suffix = f".{values['last_name'].lower()}"
    return listed(records.ORDERS, "number", lambda row: row["customer"].endswith(suffix), "total")


def _orders_of_products(values: Values) -> list[str]:
    return [
        order["number"]
        for order in reversed(records.ORDERS)  # newest first
        if order["product"].startswith(values["word"]) and order["status"] == values["status"]
    ]


TEMPLATES = (
    Template(
        id="oscar.search-products",
        kind=Kind.FILTER,
        text='List the products with "{word}" in their title, by UPC from low to high.',
        start="/dashboard/catalogue/",
        steps=(
            'Type "{word}" into Product title',
            "Click Search",
            "Click the UPC heading",
        ),
        pools=(pool(word=records.GOODS),),
        screen=Lists(
            "/dashboard/catalogue/",
            lambda v: listed(records.PRODUCTS, "title", lambda r: v["word"] in r["title"], "upc"),
            ROWS,
        ),
    ),
    Template(
        id="oscar.search-customers",
        kind=Kind.FILTER,
        text='List the customers with the last name "{last_name}", by email from Z to A.',
        start="/dashboard/users/",
        steps=(
            'Type "{last_name}" into Name',
            "Click Search",
            "Click the Email heading",
            "Click the Email heading again",
        ),
        pools=(pools.LAST_NAMES,),
        screen=Lists(
            "/dashboard/users/",
            lambda v: listed(
                records.PEOPLE,
                "email",
                lambda r: r["last_name"] == v["last_name"],
                "email",
                reverse=True,
            ),
            ROWS,
        ),
    ),
    Template(
        id="oscar.search-orders",
        kind=Kind.FILTER,
        text='List the orders of customers with the last name "{last_name}", lowest total first.',
        start="/dashboard/orders/",
        steps=(
            "Click Advanced search",
            'Type "{last_name}" into Customer name',
            "Click Search in the dialog",
            "Click the Total heading",
        ),
        pools=(pools.LAST_NAMES,),
        screen=Lists("/dashboard/orders/", _orders_of_customers, ROWS),
    ),
    Template(
        id="oscar.search-reviews",
        kind=Kind.FILTER,
        text='List the reviews that mention "{word}", lowest score first.',
        start="/dashboard/reviews/",
        steps=(
            'Type "{word}" into Keyword',
            "Click Search",
            "Click the Score heading",
        ),
        pools=(pool(word=records.GOODS),),
        screen=Lists(
            "/dashboard/reviews/",
            lambda v: listed(records.REVIEWS, "title", lambda r: v["word"] in r["title"], "score"),
            ROWS,
        ),
    ),
    Template(
        id="oscar.search-partners",
        kind=Kind.FILTER,
        text='List the partners with "{word}" in their name, from Z to A.',
        start="/dashboard/partners/",
        steps=(
            'Type "{word}" into Name',
            "Click Search",
            "Click the Name heading",
            "Click the Name heading again",
        ),
        pools=(pool(word=records.BRANDS),),
        screen=Lists(
            "/dashboard/partners/",
            lambda v: listed(
                records.COMPANIES, "name", lambda r: v["word"] in r["name"], "name", reverse=True
            ),
            ROWS,
        ),
        held_out=True,
    ),
    Template(
        id="oscar.advanced-search",
        kind=Kind.RECOVER,
        text=(
            'Use the advanced search to list the "{status}" orders for products whose name '
            'starts with "{word}".'
        ),
        start="/dashboard/orders/",
        steps=(
            "Click Advanced search",
            'Type "{word}" into Product name',
            'Choose "{status}" in Status',
            "Click Search in the dialog",
        ),
        pools=(pool(word=records.MATERIALS), pool(status=["Pending", "Processing", "Shipped"])),
        screen=Lists("/dashboard/orders/", _orders_of_products, ROWS),
    ),
    Template(
        id="oscar.open-order",
        kind=Kind.NAVIGATE,
        text='Open the details of order "{number}".',
        start="/dashboard/",
        steps=(
            "Open Fulfilment",
            "Click Orders",
            'Type "{number}" into Order number',
            "Press Enter",
        ),
        pools=(pool(number=column(records.ORDERS, "number")),),
        screen=At("/dashboard/orders/{number}/"),
    ),
    Template(
        id="oscar.open-customer",
        kind=Kind.NAVIGATE,
        text='Open the profile of the customer "{email}".',
        start="/dashboard/",
        steps=(
            "Open the Customers menu",
            "Click Customers in the menu",
            'Type "{email}" into Email',
            "Click Search",
            'Click View in the row of "{email}"',
        ),
        pools=(pool(email=column(records.PEOPLE, "email")),),
        screen=At("/dashboard/users/{id}/", "users", {"email": "{email}"}),
    ),
    Template(
        id="oscar.open-range-products",
        kind=Kind.NAVIGATE,
        text='Open the product list of the range "{name}".',
        start="/dashboard/",
        steps=(
            "Open Catalogue",
            "Click Ranges",
            'Open Actions in the row of "{name}"',
            "Click Edit products",
        ),
        pools=(pool(name=records.RANGES),),
        screen=At("/dashboard/ranges/{id}/products/", "ranges", {"name": "{name}"}),
    ),
    Template(
        id="oscar.open-partner",
        kind=Kind.NAVIGATE,
        text='Open the page that manages the partner "{name}".',
        start="/dashboard/",
        steps=(
            "Open Fulfilment",
            "Click Partners",
            'Type "{name}" into Name',
            "Click Search",
            'Click "{name}"',
        ),
        pools=(pools.COMPANIES,),
        screen=At("/dashboard/partners/{id}/", "partners", {"name": "{name}"}),
        held_out=True,
    ),
)
