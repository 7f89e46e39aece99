"""All that the rest of evoskill knows of a user interface."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from evoskill.model.action import Action
from evoskill.model.recording import Exchange
from evoskill.model.screen import Dialog, Element, Landing, Screen
from evoskill.model.table import Table
from evoskill.model.write import Write

DialogPolicy = Callable[[Dialog], Dialog]
"""Gives a dialog back with its answer."""
Ready = Callable[[bool], bool]
"""Looks whether the next step can be taken. It is told if the page has reacted to the input."""


class SurfaceError(Exception):
    """An input or a look failed."""


class UnreachableError(SurfaceError):
    """The element is covered, moving or gone. No input reached the application."""


@dataclass(frozen=True)
class Entry:
    """What a field or a toggle holds."""

    value: str = ""
    checked: bool | None = None


class Clearance(Enum):
    """The watcher's word on a held write. Only `BLOCK` is false."""

    BLOCK = auto()
    LOOKUP = auto()
    """It may leave, any number of times."""
    COMMIT = auto()
    """It may leave, once."""

    def __bool__(self) -> bool:
        return self is not Clearance.BLOCK


class Watcher(Protocol):
    """Told what happens on a surface, whoever causes it."""

    def on_input(
        self, action: Action, screen: Screen, target: Element | None, hovered: Element | None
    ) -> None: ...

    def on_amend(
        self, ref: str, entry: Entry | None, landings: Sequence[Landing] = (), **action: Any
    ) -> None:
        """The latest input went on: more was typed, or a click became a drag."""

    def on_stopped(self, ref: str) -> None:
        """The latest input, a click, was stopped before it reached the application."""

    def on_rest(self) -> None:
        """Inputs are being watched, and the screen has come to rest before the next."""

    def on_write(self, write: Write) -> None:
        """Called when a write is first seen, and again with its outcome."""

    def vet(self, write: Write) -> Clearance:
        """Whether a write that is being held may leave."""

    def is_write(self, url: str) -> bool:
        """Whether a GET of this address changes something, and so is a write like any other."""

    def on_dialog(self, dialog: Dialog) -> None: ...

    def on_download(self, name: str, save: Callable[[Path], None]) -> None: ...

    def on_reply(self, method: str, url: str, status: int, retry_after: str, is_page: bool) -> None:
        """A page or an API call was answered. Status 0 means that it could not be reached."""

    def on_forbidden(self, url: str) -> None:
        """A request was stopped by the allow-list."""


class Surface(Protocol):
    @property
    def native(self) -> Any:
        """What the agent and the user's hooks get: the caller's page, or on a desktop itself."""

    @property
    def url(self) -> str: ...

    @property
    def tabs(self) -> list[str]:
        """The address of each open tab."""

    @property
    def platform(self) -> str: ...

    @property
    def quiet_for(self) -> float:
        """Seconds since a request was last under way."""

    def watch(
        self, watcher: Watcher, *, allowed: Sequence[str], record: bool
    ) -> AbstractContextManager[None]:
        """Report to `watcher`, keep to the allowed hosts, and perhaps keep the traffic."""

    def watch_inputs(self) -> None:
        """From now on also report the inputs that do not go through `perform`."""

    def vetting(self, *, paused: bool = False) -> AbstractContextManager[None]:
        """Hold each write for the watcher's word; or, while `paused`, stop doing so."""

    def vet_from_now(self, paths: Sequence[str] = ("*",)) -> None:
        """For the rest of the run, hold the writes to these paths. `*` is a wildcard."""

    def answering(self, policy: DialogPolicy) -> AbstractContextManager[None]: ...

    def leaving_dialogs(self) -> AbstractContextManager[None]:
        """Native dialogs stay open, for whoever drives the page to answer."""

    def recording(self) -> tuple[list[Exchange], list[str]]:
        """The traffic so far, and the credentials that must be taken out of it."""

    def reads_since(self, moment: float) -> list[tuple[str, str]]:
        """The address and text of the data that a GET or a socket has brought since `moment`."""

    def screen(self, *, anew: bool = False, glance: bool = False) -> Screen:
        """Unless `anew`, the last look may serve again if nothing has given a sign of change.

        With `glance`, it may leave out the rows of long tables.
        """

    def screenshot(self) -> bytes:
        """A JPEG of the viewport, one pixel to a unit of `Screen`."""

    def picture_ahead(self) -> None:
        """Take a screenshot for `picture_before_input`, if that needs one."""

    def picture_before_input(self) -> bytes | None:
        """During `on_input`: a screenshot of its screen, if one was taken before the input."""

    def element_at(self, screen: Screen, point: tuple[float, float]) -> Element:
        """Where the point is on a canvas, what that shows is added to `screen`."""

    def read_canvases(self) -> None:
        """From now on a screen includes what its canvases show."""

    def entry(self, element: Element) -> Entry | None:
        """None if the element is gone."""

    def perform(self, action: Action, target: Element | None = None) -> None:
        """With no point in the action, scroll `target` into view and hit-test it first."""

    def landings(self, dragged: Element, point: tuple[float, float]) -> list[Landing]:
        """The ways to say where a drag to this point would end. Empty if there is none."""

    def drop_point(self, dragged: Element, landing: Landing) -> tuple[float, float]:
        """Bring both ends of a drag into view, or raise UnreachableError."""

    def scroll_on(self, *, from_top: bool = False) -> bool:
        """Scroll the main list by most of its height. False at its end."""

    def settle(self, *, briefly: bool = False, ready: Ready | None = None) -> bool:
        """Wait for what the last input set off. Returns whether `ready` cut that short."""

    def await_writes(self) -> None:
        """Wait for an answer to each write. One that gets none is reported as unknown."""

    def pause(self, seconds: float) -> None:
        """Let time pass, and events arrive."""


@runtime_checkable
class ShowsLists(Protocol):
    """A surface whose screens have `tables`."""

    def expect_list(self, markup: str) -> None:
        """From now on such cards are a list, even where there is one or none."""

    def scroll_list(self, table: Table, top: float) -> None:
        """Scroll what holds the list to this many pixels from its start."""


@runtime_checkable
class KeepsCookies(Protocol):
    """A surface that an application knows again."""

    def visitor(self, url: str) -> str:
        """A digest of the cookies with which it would open the address."""


@runtime_checkable
class HasFrames(Protocol):
    """A surface on which an element may belong to another site than its screen."""

    def address_of(self, element: Element) -> str:
        """That of its own document; of the screen if that is gone."""
