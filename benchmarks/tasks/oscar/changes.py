"""Oscar tasks that change an existing record."""

from benchmarks.apps import records
from benchmarks.tasks.pools import column
from benchmarks.tasks.template import Kind, Template, pool
from benchmarks.tasks.writes import Edited

PRODUCTS = pool(title=column(records.PRODUCTS, "title"))
OPEN_ORDERS = [order for order in records.ORDERS if order["status"] != "Shipped"]
NEXT_STATUS = {"Pending": "Processing", "Processing": "Shipped"}


TEMPLATES = (
    Template(
        id="oscar.change-price",
        kind=Kind.EDIT,
        text='Change the price of "{title}" to "{price}".',
        start="/dashboard/catalogue/",
        steps=(
            'Click "{title}" in the row of "{title}"',
            "Open the Stock and pricing tab",
            'Type "{price}" into Price',
            "Click Save",
        ),
        pools=(PRODUCTS, pool(price=[f"{n}.95" for n in range(11, 50)])),
        writes=(Edited("stock", {"title": "{title}"}, {"price": "{price}"}),),
    ),
    Template(
        id="oscar.change-stock",
        kind=Kind.EDIT,
        text='Set the number in stock of "{title}" to "{count}".',
        start="/dashboard/catalogue/",
        steps=(
            'Type "{title}" into Product title',
            "Click Search",
            'Open Actions in the row of "{title}"',
            "Click Edit",
            "Open the Stock and pricing tab",
            'Type "{count}" into the number in stock',
            "Click Save",
        ),
        pools=(PRODUCTS, pool(count=range(100, 400, 7))),
        writes=(Edited("stock", {"title": "{title}"}, {"num_in_stock": "{count}"}),),
    ),
    Template(
        id="oscar.hide-product",
        kind=Kind.EDIT,
        text='Hide the product "{title}" from the public.',
        start="/dashboard/catalogue/",
        steps=(
            'Click "{title}" in the row of "{title}"',
            "Untick Is public",
            "Click Save",
        ),
        pools=(PRODUCTS,),
        writes=(Edited("products", {"title": "{title}"}, {"is_public": 0}),),
    ),
    Template(
        id="oscar.advance-order",
        kind=Kind.EDIT,
        text='Change the status of order "{number}" to "{status}".',
        start="/dashboard/orders/",
        steps=(
            'Click View in the row of "{number}"',
            'Choose "{status}" in the new order status',
            "Click Change status",
        ),
        pools=(
            pool(
                number=column(OPEN_ORDERS, "number"),
                status=[NEXT_STATUS[order["status"]] for order in OPEN_ORDERS],
            ),
        ),
        writes=(Edited("order_order", {"number": "{number}"}, {"status": "{status}"}),),
    ),
    Template(
        id="oscar.reject-review",
        kind=Kind.EDIT,
        text='Set the status of the review "{title}" to "{status}".',
        start="/dashboard/reviews/",
        steps=(
            'Open Actions in the row of "{title}"',
            "Click Edit",
            'Choose "{status}" in Status',
            "Click Save",
        ),
        pools=(pool(title=column(records.REVIEWS, "title")), pool(status=["Rejected"])),
        writes=(Edited("reviews_productreview", {"title": "{title}"}, {"status": 2}),),
    ),
    Template(
        id="oscar.deactivate-customer",
        kind=Kind.EDIT,
        text='Make the customer "{email}" inactive.',
        start="/dashboard/users/",
        steps=(
            'Tick the box in the row of "{email}"',
            "Tick Make inactive",
            "Click Go",
        ),
        pools=(pool(email=column(records.PEOPLE, "email")),),
        writes=(Edited("users", {"email": "{email}"}, {"is_active": 0}),),
        held_out=True,
    ),
)
