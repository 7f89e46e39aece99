"""What a call to a model cost."""

import logging
import re
from functools import cache

from evoskill.model.trajectory import Usage
from evoskill.settings import Price, Settings

# List prices of December 2026: input, output and, where it is not a tenth, a read from the cache.
_LIST_PRICES: dict[str, tuple[float, float, float | None]] = {
    "claude-fable-5-1": (10, 50, None),
    "claude-opus-5-6": (4, 20, None),
    "claude-opus-5-5": (4, 20, None),
    "claude-opus-5": (5, 25, None),
    "claude-sonnet-5-6": (2, 10, None),
    "claude-sonnet-5-5": (2, 10, None),
    "claude-sonnet-5": (2, 10, None),
    "claude-sonnet-4-6": (3, 15, None),
    "claude-haiku-4-5": (1, 5, None),
    "gpt-6.2-sol": (2, 10, 0.1),
    "gpt-6.1-sol": (2, 10, 0.1),
    "gpt-6-sol": (2, 10, None),
}
_DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")


def priced(
    settings: Settings, model: str, *, fresh: int, output: int, read: int = 0, written: int = 0
) -> Usage:
    """Input tokens are `fresh`, `read` from the prompt cache, or `written` to it."""
    price = _price(settings, model)
    read_price = price.input / 10 if price.cache_read is None else price.cache_read
    write_price = price.input * 1.25 if price.cache_write is None else price.cache_write
    cost = fresh * price.input + output * price.output + read * read_price + written * write_price
    return Usage(input_tokens=fresh + read + written, output_tokens=output, cost=cost / 1e6)


def _price(settings: Settings, model: str) -> Price:
    undated = _DATE.sub("", model)
    if given := settings.prices.get(model) or settings.prices.get(undated):
        return given
    input_price, output_price, read_price = _LIST_PRICES.get(undated) or _dearest(model)
    return Price(input=input_price, output=output_price, cache_read=read_price)


@cache
def _dearest(model: str) -> tuple[float, float, float | None]:
    """Counting an unknown model as free would switch the cost cap off."""
    price = max(_LIST_PRICES.values(), key=lambda listed: listed[0])
    logging.getLogger("evoskill").warning(
        "No price is known for %s, so it counts as $%g and $%g a million tokens. Set `prices`.",
        model,
        *price[:2],
    )
    return price
