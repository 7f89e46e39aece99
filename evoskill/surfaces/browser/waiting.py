"""Waiting for a page: for its navigations and requests to end, and its document to be still."""

from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from playwright.sync_api import Error, Page

from evoskill.model.screen import Element
from evoskill.surfaces.browser import bridge
from evoskill.surfaces.browser.clock import PageClock
from evoskill.surfaces.browser.frames import Frames
from evoskill.surfaces.browser.network import Network
from evoskill.surfaces.browser.scripts import call
from evoskill.surfaces.browser.sockets import Sockets
from evoskill.surfaces.browser.tabs import Tabs
from evoskill.surfaces.protocol import Ready, SurfaceError, UnreachableError

TICK, _INSTANT = 0.01, 0.002
_UNASKED = 0.1  # seconds for which a wait takes it on trust that the page lives
STILL = 0.04  # no change in the document for this long means that it has reacted
_RESTLESS = 0.6  # a page with a clock or an animation never is still
_LOOKS = 6  # and on a slow machine, one that is merely drawing answers few looks in that time
_LONG_POLL = 3  # a read that takes longer is not waited for
_CHATTY = 12  # nor, after this long, a page that never stops asking


class WaitingPage:
    """The part of a browser surface that waits. `watch` gives it the network and the sockets."""

    _network: Network
    _sockets: Sockets

    def __init__(self, page: Page, timeout: float) -> None:
        self._tabs, self._frames, self._timeout = Tabs(page), Frames(), timeout
        self._clock = PageClock()
        self._acted = self._sent = monotonic()
        """When the latest input began, and when it had been delivered."""
        self._answered = monotonic()
        self._touched: Element | None = None
        self._tabs_due = 0

    @property
    def quiet_for(self) -> float:
        if self._sockets.waiting_since(monotonic() - self._timeout):
            return 0
        since_frame = monotonic() - self._sockets.last_answer
        return min(since_frame, self._network.quiet_for(long_poll=self._timeout))

    def _settle(self, still: float, ready: Ready | None = None) -> bool:
        """Until the action's requests are over, and the document has been `still` for so long."""
        began = calm_since = monotonic()
        touched, self._touched, looks = self._touched, None, 0
        is_unread = follows_input = began - self._sent < TICK
        is_entry = bool(ready and touched and (touched.input or touched.checked is not None))
        if still and follows_input:  # a page that is about to leave cannot be asked
            self._wait(lambda: not self._network.navigating, _INSTANT if is_entry else TICK)
        while monotonic() - began < self._timeout:
            if self._await_page() or (still and self._wait(self._fetching, self._timeout)):
                calm_since, looks, is_unread = monotonic(), 0, follows_input
                continue
            looks += 1
            state = self._document_state(touched, turn=is_entry and bool(still))
            calm = monotonic() - calm_since
            if state is None or not state["loaded"]:
                if calm > _LONG_POLL:
                    break
                self._tick(calm_since)
            elif not (self._network.navigating or (still and self._fetching())):
                asked = max(self._network.last_end, self._sockets.last_answer)
                missing = still - min(state["still"], monotonic() - max(self._sent, asked))
                if missing <= 0 or (calm > _RESTLESS and looks >= _LOOKS):
                    break
                if is_unread and not state["moving"]:
                    is_unread, reading = False, monotonic()
                    reacted = max(asked, reading - state["still"]) > self._acted
                    if self._look_ahead(ready, reacted=reacted):
                        return True
                    missing -= monotonic() - reading
                self.pause(max(missing, _INSTANT))
        return False

    def _look_ahead(self, ready: Ready | None, *, reacted: bool) -> bool:
        """Read the page while waiting to see if it stays still. Whether it need not."""
        page = self._tabs.active
        with suppress(Error, SurfaceError):
            if ready:
                return ready(reacted) and not (self._network.navigating or self._fetching())
            self._frames.read(page, self._tabs.index(page), anew=False)
        return False

    def _await_requests(self) -> bool:
        if waited := self._wait(self._fetching, _LONG_POLL):
            self._settle(STILL)
        return waited

    def _fetching(self) -> bool:
        since = max(self._acted, monotonic() - _LONG_POLL)
        is_asking = self._network.reading_since(since) or self._sockets.waiting_since(since)
        return monotonic() - self._acted < _CHATTY and is_asking

    def _document_state(self, touched: Element | None, *, turn: bool) -> Any:
        """None while it navigates."""
        frame, state = self._tabs.active.main_frame, None
        if touched and touched.frame:
            with suppress(UnreachableError):
                frame = self._frames.of(touched)
        with suppress(Error):
            state = call(frame, "calm", turn)
        if state and state["missed"]:
            raise UnreachableError(f"{touched} moved before the click, which was held back")
        return state

    def _await_page(self) -> bool:
        """Wait out a navigation or a new tab, during which a page cannot be asked anything."""
        waited = self._wait(lambda: len(self._tabs.open) < self._tabs_due, 2)
        self._tabs_due = 0

        def loading() -> bool:
            return self._network.navigating or self._tabs.adopting > 0

        waited |= self._wait(loading, self._timeout)
        if waited and loading():
            with suppress(Error, KeyError):
                self._tabs.sessions[self._tabs.active].send("Page.stopLoading")
            self._network.give_up()
        return waited

    def await_writes(self) -> None:
        with suppress(SurfaceError):  # a browser that is gone gives no answers
            self._wait(lambda: self._network.writing or self._sockets.writing, self._timeout)
        if self._network.writing:
            self._network.give_up()
        if self._sockets.writing:
            self._sockets.give_up()

    def _wait_in_handler(self, busy: Callable[[], bool], seconds: float) -> bool:
        """As `_wait`, for an event that is milliseconds away. A browser that is gone ends it."""
        began, waited = monotonic(), False
        with suppress(Error, SurfaceError):
            while busy() and (spent := monotonic() - began) < seconds:
                self.pause(max(_INSTANT / 2, spent / 10))
                waited = True
        return waited

    def _wait(self, busy: Callable[[], bool], seconds: float) -> bool:
        """Whether there was anything to wait for."""
        began, deadline, waited = monotonic(), self._clock.now() + seconds, False
        while busy() and self._clock.now() < deadline:
            self.pause(min(TICK * 6, max(_INSTANT * 2, (monotonic() - began) / 25)))
            waited = True
        return waited

    def _tick(self, waiting_since: float) -> None:
        """Asking less often as a wait grows leaves the processor to the page."""
        self.pause(min(TICK * 6, max(TICK, (monotonic() - waiting_since) / 25)))

    def pause(self, seconds: float) -> None:
        """Mostly without a word to the browser. Asking it now and then shows that it is there."""
        page = self._tabs.active
        try:
            if monotonic() + seconds - self._answered < _UNASKED:
                bridge.sleep(page, seconds)
            else:
                page.wait_for_timeout(seconds * 1000)
                self._answered = monotonic()
        except Error as error:
            if not (page.is_closed() and self._tabs.open):
                raise SurfaceError(error.message.splitlines()[0]) from None
