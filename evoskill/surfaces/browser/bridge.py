"""An asynchronous page for the synchronous core, which runs under `awaiting.run_sync`.

Event handlers get a greenlet each, which is how Playwright's own synchronous API behaves.
"""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from greenlet import greenlet
from playwright.sync_api import Error

from evoskill.surfaces.awaiting import resolve, run_sync

_tasks: set["asyncio.Task[None]"] = set()  # the loop itself keeps no task alive


def blocking(owner: object, handler: Callable[[Any, str], None]) -> Callable[[Any, str], None]:
    """Let a binding's handler call Playwright, as an event's handler can."""

    def call(source: Any, text: str) -> None:
        if isinstance(owner, _Blocking):
            handler(source, text)
        else:
            greenlet(handler).switch(source, text)

    return call


def soon(owner: object, work: Callable[[], object]) -> None:
    """Start `work`, which calls Playwright, as if it handled an event. Its failure is no fault."""

    def quietly() -> None:
        with suppress(Error):
            work()

    loop = asyncio.get_running_loop()
    if isinstance(owner, _Blocking):
        _tasks.add(task := loop.create_task(run_sync(quietly)))
        task.add_done_callback(_tasks.discard)
    else:
        loop.call_soon(lambda: greenlet(quietly).switch())


def sleep(owner: Any, seconds: float) -> None:
    """Let events arrive. Unlike `wait_for_timeout`, this costs no round trip to the driver."""
    run: Callable[[Any], object] = resolve if isinstance(owner, _Blocking) else owner._sync
    run(asyncio.sleep(seconds))


class _Blocking:
    """An object of Playwright's async API, with the manners of its sync twin."""

    def __init__(self, target: Any) -> None:
        self._target = target
        self._handlers: dict[Any, Any] = {}

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._target, name)
        if not inspect.ismethod(member):
            return wrap(resolve(member))

        def blocking(*arguments: Any, **options: Any) -> Any:
            given = [self._handler(a) if inspect.isfunction(a) else unwrap(a) for a in arguments]
            if name == "remove_listener":
                self._handlers.pop(arguments[1], None)
            return wrap(resolve(member(*given, **options)))

        return blocking

    def _handler(self, function: Callable[..., Any]) -> Any:
        async def handler(*arguments: Any) -> Any:
            return await run_sync(function, *map(wrap, arguments))

        # Playwright passes a handler as many arguments as its signature takes.
        handler.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        return self._handlers.setdefault(function, handler)

    def __enter__(self) -> Any:
        return wrap(resolve(self._target.__aenter__()))

    def __exit__(self, *raised: Any) -> None:
        resolve(self._target.__aexit__(*raised))

    def __eq__(self, other: object) -> bool:
        return bool(self._target == unwrap(other))

    def __hash__(self) -> int:
        return hash(self._target)


def wrap(value: Any) -> Any:
    module = type(value).__module__
    if module.startswith(("playwright.async_api", "playwright._impl._async_base")):
        return _Blocking(value)
    if isinstance(value, list):
        return [wrap(item) for item in value]
    if isinstance(value, dict) and "frame" in value:  # the source of a binding's call
        return {key: wrap(item) for key, item in value.items()}
    return value


def unwrap(value: Any) -> Any:
    return value._target if isinstance(value, _Blocking) else value
