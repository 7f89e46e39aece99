"""Running the synchronous core on the caller's own event loop.

The core runs in a greenlet that hands each awaitable to the loop.
"""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from sqlalchemy.util import await_only, greenlet_spawn

T = TypeVar("T")


async def run_sync(function: Callable[..., T], *arguments: Any) -> T:
    return await greenlet_spawn(function, *arguments)


def resolve(value: T | Awaitable[T]) -> T:
    """The result of a user's callback, which under `run_sync` may be a coroutine."""
    return await_only(value) if inspect.isawaitable(value) else value


def is_async(thing: object) -> bool:
    if type(thing).__module__.startswith("playwright.async_api"):
        return True
    return inspect.iscoroutinefunction(thing) or (
        callable(thing) and inspect.iscoroutinefunction(type(thing).__call__)
    )
