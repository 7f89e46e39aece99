"""What a call to a model cost, by the setting `prices` or else by the table in genai-prices."""

import logging
import re
from contextlib import suppress
from functools import cache

from evoskill.model.trajectory import Usage
from evoskill.providers.claude_models import is_bedrock
from evoskill.settings import Price, Settings

# Counting an unknown model as free would switch the cost cap off.
_ASSUMED = Price(input=10, output=50)
_PLATFORM = re.compile(r"^.*anthropic\.(?=claude-)|-v\d+(:\d+)?$|@.*$")
_DATE = re.compile(r"-\d{4}-?\d\d-?\d\d$")


def priced(
    settings: Settings, model: str, *, fresh: int, output: int, read: int = 0, written: int = 0
) -> Usage:
    """Input tokens are `fresh`, `read` from the prompt cache, or `written` to it."""
    tokens = fresh, output, read, written
    if given := _given(settings, model):
        cost = _cost_at(given, *tokens)
    elif listing := _listing(model):
        cost = _listed_cost(*listing, *tokens)
    else:
        _warn_once(assumption(settings, model))
        cost = _cost_at(_ASSUMED, *tokens)
    return Usage(input_tokens=fresh + read + written, output_tokens=output, cost=cost)


def assumption(settings: Settings, model: str) -> str:
    """What to tell the user if the model's price is a guess, or else nothing."""
    if _given(settings, model) or _listing(model):
        return ""
    return (
        f"No price is known for {model}, so it counts as ${_ASSUMED.input:g} and "
        f"${_ASSUMED.output:g} a million tokens, which may be far too much. "
        "Set `prices`, or upgrade genai-prices."
    )


def _plain(model: str) -> str:
    """The name without its date, and without what Bedrock or Vertex add."""
    return _DATE.sub("", _PLATFORM.sub("", model))


def _given(settings: Settings, model: str) -> Price | None:
    names = model, _DATE.sub("", model), _plain(model)
    return next((settings.prices[name] for name in names if name in settings.prices), None)


def _cost_at(price: Price, fresh: int, output: int, read: int, written: int) -> float:
    read_price = price.input / 10 if price.cache_read is None else price.cache_read
    write_price = price.input * 1.25 if price.cache_write is None else price.cache_write
    cost = fresh * price.input + output * price.output + read * read_price + written * write_price
    return cost / 1e6


@cache
def _listing(model: str) -> tuple[str, str | None] | None:
    """The name and the provider under which the table has a price for the model."""
    platform = "aws" if is_bedrock(model) else "google" if "@" in model else None
    for listing in (
        (model.rpartition("/")[2] if platform else model, platform),
        (_plain(model), None),
    ):
        with suppress(LookupError):
            if _listed_cost(*listing, 1000, 1000, 0, 0):  # some entries have no price
                return listing
    return None


def _listed_cost(
    name: str, provider: str | None, fresh: int, output: int, read: int, written: int
) -> float:
    import genai_prices  # it reads its own table, and fetches none unless asked to

    usage = genai_prices.Usage(
        input_tokens=fresh + read + written,
        output_tokens=output,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    return float(genai_prices.calc_price(usage, name, provider_id=provider).total_price)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger("evoskill").warning(message)
