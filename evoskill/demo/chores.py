"""The demo's tasks, and what each must do to the database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation

from evoskill.demo.shop import Change, Shop
from evoskill.model.task import Task

Values = Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Chore:
    """A kind of task. Its texts hold `{placeholders}`."""

    name: str
    text: str
    start: str = ""
    steps: tuple[str, ...]
    examples: tuple[Values, Values]
    """The first is run live, and the sandbox gets both."""
    unseen: Values
    table: str
    record: Values = field(default_factory=dict)
    """Picks out the record to change. Empty where one is to be added."""
    sets: Values

    def task(self, shop: Shop, values: Values) -> Task:
        steps = [step.format_map(values) for step in self.steps]
        return Task(self.text.format_map(values), shop.url + self.start, values, steps=steps)

    def describes(self, task: Task) -> bool:
        return (
            task.values.keys() == self.unseen.keys()
            and self.text.format_map(task.values) == task.text
        )

    def asks_for(self, change: Change, values: Values) -> bool:
        """Is this the change that the task wants, and no more?"""
        table, then, now = change
        if table != self.table or now is None or (then is None) == bool(self.record):
            return False
        wanted = {k: v.format_map(values) for k, v in {**self.record, **self.sets}.items()}
        if then is None:
            stray = any(value for k, value in now.items() if k not in (*wanted, "id"))
        else:
            stray = any(now[k] != then[k] for k in now if k not in self.sets)
        return not stray and all(_same(now[k], value) for k, value in wanted.items())


def _same(stored: object, wanted: str) -> bool:
    try:
        return (
            stored == wanted if isinstance(stored, str) else Decimal(str(stored)) == Decimal(wanted)
        )
    except InvalidOperation:
        return False


def is_done(shop: Shop, task: Task) -> bool:
    """The database has changed as the task asks, and in no other way."""
    changes = shop.changes()
    return len(changes) == 1 and not unintended(changes, task)


def unintended(changes: list[Change], task: Task) -> list[Change]:
    chore = next(chore for chore in CHORES if chore.describes(task))
    wanted = next((change for change in changes if chore.asks_for(change, task.values)), None)
    return [change for change in changes if change is not wanted]


CHORES = (
    Chore(
        name="Add a supplier",
        text='Add the supplier "{name}" with the email "{email}"',
        steps=(
            "Open Suppliers",
            "Click Add supplier",
            'Type "{name}" into Name',
            'Type "{email}" into Email',
            "Click Save",
        ),
        examples=(
            {"name": "Elm Ceramics", "email": "sales@elm.example"},
            {"name": "Fjord Glass", "email": "office@fjord.example"},
        ),
        unseen={"name": "Gorse Candles", "email": "hello@gorse.example"},
        table="supplier",
        sets={"name": "{name}", "email": "{email}"},
    ),
    Chore(
        name="Correct the stock",
        text='Set the stock of "{product}" to "{count}"',
        start="shop/product/",
        steps=(
            'Type "{product}" into the search box',
            "Press Enter",
            'Click "{product}"',
            'Type "{count}" into Stock',
            "Click Save",
        ),
        examples=({"product": "Milk pan", "count": "35"}, {"product": "Seed tray", "count": "64"}),
        unseen={"product": "Ink bottle", "count": "112"},
        table="product",
        record={"name": "{product}"},
        sets={"stock": "{count}"},
    ),
    Chore(
        name="End a coupon",
        text='Switch off the coupon "{code}"',
        start="shop/coupon/",
        steps=('Click "{code}"', "Untick Active", "Click Save"),
        examples=({"code": "AUTUMN"}, {"code": "STUDENT"}),
        unseen={"code": "WINTER"},
        table="coupon",
        record={"code": "{code}"},
        sets={"active": "0"},
    ),
    Chore(
        name="Change a price",
        text='Change the price of "{product}" to "{price}"',
        start="shop/product/",
        steps=('Click "{product}"', 'Type "{price}" into Price', "Click Save"),
        examples=(
            {"product": "Desk lamp", "price": "24.95"},
            {"product": "Bread knife", "price": "17.45"},
        ),
        unseen={"product": "Hand trowel", "price": "13.75"},
        table="product",
        record={"name": "{product}"},
        sets={"retail_price": "{price}"},
    ),
    Chore(
        name="Add a category",
        text='Add the product category "{name}"',
        start="shop/category/",
        steps=("Click Add", 'Type "{name}" into Name', "Click Save"),
        examples=({"name": "Bathroom"}, {"name": "Toys"}),
        unseen={"name": "Camping"},
        table="category",
        sets={"name": "{name}"},
    ),
    Chore(
        name="Note a phone number",
        text='Change the phone number of the customer "{customer}" to "{phone}"',
        start="shop/customer/",
        steps=('Click "{customer}"', 'Type "{phone}" into Phone', "Click Save"),
        examples=(
            {"customer": "Chen Wei", "phone": "0113 496 0142"},
            {"customer": "Freya Lund", "phone": "0117 496 0377"},
        ),
        unseen={"customer": "Emil Novak", "phone": "0131 496 0815"},
        table="customer",
        record={"name": "{customer}"},
        sets={"phone": "{phone}"},
    ),
    Chore(
        name="Update an order",
        text='Set the status of the order "{order}" to "{status}"',
        start="shop/order/",
        steps=('Click "{order}"', 'Choose "{status}" in Status', "Click Save"),
        examples=(
            {"order": "SO-1014", "status": "Shipped"},
            {"order": "SO-1005", "status": "Packed"},
        ),
        unseen={"order": "SO-1002", "status": "On hold"},
        table="order",
        record={"number": "{order}"},
        sets={"status": "{status}"},
    ),
    Chore(
        name="Create a coupon",
        text='Create the coupon "{code}" for "{percent}" percent off in the campaign "{campaign}"',
        start="shop/coupon/",
        steps=(
            "Click Add coupon",
            'Type "{code}" into Code',
            'Type "{percent}" into Percent off',
            "Click Save",
        ),
        examples=(
            {"code": "BLOOM", "percent": "15", "campaign": "Spring fair"},
            {"code": "PENCIL", "percent": "25", "campaign": "Back to school"},
        ),
        unseen={"code": "LANTERN", "percent": "30", "campaign": "Dark evenings"},
        table="coupon",
        sets={
            "code": "{code}",
            "percent_off": "{percent}",
            "campaign": "{campaign}",
            "active": "1",
        },
    ),
)
