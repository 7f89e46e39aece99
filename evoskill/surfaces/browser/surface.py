"""The Surface of a Playwright page."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from functools import partial
from hashlib import sha256
from time import monotonic
from typing import Any

from playwright.sync_api import CDPSession, Download, Error, Frame, Page
from playwright.sync_api import Dialog as NativeDialog

from evoskill.model.action import Action
from evoskill.model.recording import Exchange
from evoskill.model.screen import Dialog, Element, Landing, Screen
from evoskill.model.table import Table
from evoskill.model.urls import is_application
from evoskill.surfaces.browser import bridge
from evoskill.surfaces.browser.bodies import Bodies
from evoskill.surfaces.browser.capture import Capture
from evoskill.surfaces.browser.checkpoint import Checkpoint
from evoskill.surfaces.browser.clock import PageClock
from evoskill.surfaces.browser.downloads import save_download
from evoskill.surfaces.browser.fence import Fence
from evoskill.surfaces.browser.frames import Frames
from evoskill.surfaces.browser.inputs import send_input
from evoskill.surfaces.browser.network import Network
from evoskill.surfaces.browser.new_tabs import NewTabs
from evoskill.surfaces.browser.pages import dialogs_left_open
from evoskill.surfaces.browser.pictures import picture_of
from evoskill.surfaces.browser.scripts import call, library
from evoskill.surfaces.browser.sockets import Sockets
from evoskill.surfaces.browser.tabs import Tabs, listen
from evoskill.surfaces.browser.traffic import Traffic
from evoskill.surfaces.browser.wire import Wire
from evoskill.surfaces.browser.workers import ServiceWorkers
from evoskill.surfaces.protocol import (
    DialogPolicy,
    Entry,
    Ready,
    SurfaceError,
    UnreachableError,
    Watcher,
)

_TICK, _INSTANT = 0.01, 0.002
_UNASKED = 0.1  # seconds for which a wait takes it on trust that the page lives
_STILL = 0.04  # no change in the document for this long means that it has reacted
_RESTLESS = 0.6  # a page with a clock or an animation never is still
_LOOKS = 6  # and on a slow machine, one that is merely drawing answers few looks in that time
_LONG_POLL = 3  # a read that takes longer is not waited for
_CHATTY = 12  # nor, after this long, a page that never stops asking


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise SurfaceError(error.message.splitlines()[0]) from None


class BrowserSurface:
    """A page and the tabs that it opens, read and driven through Playwright."""

    def __init__(self, page: Page, timeout: float) -> None:
        self._tabs, self._frames, self._timeout = Tabs(page), Frames(), timeout
        self._clock = PageClock()
        self._stack, self._bodies = ExitStack(), Bodies()
        self._acted = self._sent = monotonic()
        """When the latest input began, and when it had been delivered."""
        self._answered = monotonic()
        self._touched: Element | None = None
        self._tabs_due = 0
        self._picture = ("", b"")
        self._ahead = ("", b"")
        """A picture for the next input, and the page's `appearance` while it was taken."""

    @property
    def native(self) -> Any:
        return bridge.unwrap(self._tabs.first)

    @property
    def url(self) -> str:
        return self._tabs.active.url

    @property
    def tabs(self) -> list[str]:
        return [page.url for page in self._tabs.open]

    @property
    def platform(self) -> str:
        browser = self._tabs.first.context.browser
        return f"web, Chromium {browser.version if browser else 'unknown'}, {sys.platform}"

    @property
    def quiet_for(self) -> float:
        if self._sockets.waiting_since(monotonic() - self._timeout):
            return 0
        since_frame = monotonic() - self._sockets.last_answer
        return min(since_frame, self._network.quiet_for(long_poll=self._timeout))

    @contextmanager
    def watch(self, watcher: Watcher, *, allowed: Sequence[str], record: bool) -> Iterator[None]:
        context = self._tabs.first.context
        self._watcher, self._fence = watcher, Fence(allowed)
        permits, wait = self._fence.permits, self._wait_in_handler
        self._wire, self._capture = Wire(records=record), Capture(self._tabs, watcher)
        self._network = Network(self._tabs, watcher, self._bodies, wait)
        self._sockets = Sockets(self._wire, watcher, permits, self._clock)
        self._checkpoint = Checkpoint(
            self._network, self._wire, watcher, permits, wait, self._clock
        )
        self._workers = ServiceWorkers(self._checkpoint.attach_worker, wait)
        self._traffic = Traffic(context, self._bodies)
        self._wire.handlers["form"] = self._network.forms.submitted
        self._wire.handlers["download"] = self._traffic.expect_download
        self._wire.handlers["start"] = self._traffic.keep_start
        self._checkpoint.main_frame = lambda: self._tabs.targets.get(self._tabs.active, "")
        self._checkpoint.on_holding = NewTabs(self._stack, self._tabs, self._checkpoint).hold
        with self._stack as stack:
            with _translated():
                self._tabs.follow(stack, self._attach)
                self._network.follow(stack)
                self._fence.enforce(stack, context, watcher.on_forbidden)
            if record:
                self._network.on_request = self._traffic.expect
                self._network.on_flight = self._traffic.note_flight
                self._sockets.on_exchange = self._traffic.add
                self._traffic.follow(stack)
            yield

    def _attach(self, page: Page, session: CDPSession) -> None:
        opened: list[Dialog] = []
        ours = partial(self._tabs.owns, page)

        def opening(event: dict[str, Any]) -> None:
            opened.append(Dialog(kind=event["type"], message=event["message"]))

        def closed(event: dict[str, Any]) -> None:
            if opened and ours():
                answer = {"accepted": event["result"], "answer": event["userInput"]}
                self._watcher.on_dialog(opened.pop().but(**answer))

        def downloading(download: Download) -> None:
            if ours():
                self._traffic.downloaded(download.url, download.suggested_filename)
                save = partial(save_download, download)
                self._watcher.on_download(download.suggested_filename, save)

        def tab_due(event: dict[str, Any]) -> None:
            if ours():
                self._tabs_due = len(self._tabs.open) + 1

        def guard(own: CDPSession) -> None:
            self._checkpoint.attach(self._stack, own, ours)
            self._bodies.attach(self._stack, own)
            own.send("Page.enable")
            self._sockets.belongs(own, page)
            self._wire.attach(self._stack, own, ours, partial(self._tabs.is_alive, page))

        def guard_frame(frame: Frame) -> None:
            """A frame of another site has a process of its own, and so needs a session too."""
            if frame.parent_frame is not None and frame not in guarded:
                own = self._tabs.open_session(self._stack, page, frame)
                guarded.add(frame)
                guard(own)

        guarded: set[Frame] = set()
        listen(self._stack, page, "framenavigated", guard_frame)
        for frame in page.frames:
            with suppress(Error):  # it shares the page's session
                guard_frame(frame)
        self._capture.attach(self._stack, page, session)
        # Seen over CDP: a Playwright listener would change how the agent's dialogs are answered.
        listen(self._stack, session, "Page.javascriptDialogOpening", opening)
        listen(self._stack, session, "Page.javascriptDialogClosed", closed)
        listen(self._stack, session, "Page.windowOpen", tab_due)
        listen(self._stack, page, "download", downloading)
        guard(session)
        self._sockets.follow(self._stack, page, ours)
        self._workers.follow(self._stack, page.context, session)
        # Unlike a script that is evaluated, this one is compiled once for all documents.
        session.send("Page.addScriptToEvaluateOnNewDocument", {"source": library()})

    def watch_inputs(self) -> None:
        with _translated():
            self._bodies.keep()
            self._tabs.adopts_strays = True
            self._capture.start(self._stack)
        self._watcher.on_rest()

    def vetting(self, *, paused: bool = False) -> AbstractContextManager[None]:
        return self._checkpoint.holding(everything=not paused)

    def vet_from_now(self, paths: Sequence[str] = ("*",)) -> None:
        self._checkpoint.hold_from_now(paths)

    @contextmanager
    def answering(self, policy: DialogPolicy) -> Iterator[None]:
        def answer(native: NativeDialog) -> None:
            dialog = policy(Dialog.model_validate({"kind": native.type, "message": native.message}))
            if dialog.accepted:
                native.accept(dialog.answer)
            else:
                native.dismiss()

        with ExitStack() as stack:
            listen(stack, self._tabs.active, "dialog", answer)
            yield

    def leaving_dialogs(self) -> AbstractContextManager[None]:
        return dialogs_left_open(self._tabs.first.context)

    def recording(self) -> tuple[list[Exchange], list[str]]:
        with suppress(SurfaceError):
            self._wait(lambda: self._traffic.fetching > 0, 1.5)
        exchanges, tokens = self._traffic.result()
        return exchanges, [*tokens, *self._frames.passwords]

    def visitor(self, url: str) -> str:
        with _translated():
            cookies = self._tabs.first.context.cookies(url)
        return sha256(repr(sorted((c["name"], c["value"]) for c in cookies)).encode()).hexdigest()

    def reads_since(self, moment: float) -> list[tuple[str, str]]:
        return self._network.reads_since(moment) + self._sockets.reads_since(moment)

    def screen(self, *, anew: bool = False, glance: bool = False) -> Screen:
        for tries_left in reversed(range(20)):
            self._await_page()
            page = self._tabs.active
            try:
                with _translated():
                    return self._frames.read(page, self._tabs.index(page), anew=anew, glance=glance)
            except SurfaceError as error:
                if not tries_left or not any(w in str(error) for w in ("navigat", "closed")):
                    raise
                self.pause(_TICK * 3)
        raise AssertionError

    def screenshot(self) -> bytes:
        page, stamp = self._tabs.active, None
        if not self._network.navigating:
            with suppress(Error):
                stamp = call(page.main_frame, "stamp", "picture")
        if stamp is None or stamp != self._picture[0]:
            with _translated():
                jpeg = picture_of(page)
            self._picture = (stamp or "", jpeg)
        return self._picture[1]

    def picture_ahead(self) -> None:
        if self._network.navigating or not is_application(self.url):
            return
        with _translated():
            frame = self._tabs.active.main_frame
            if (look := call(frame, "appearance")) == self._ahead[0]:
                return
            jpeg = BrowserSurface.screenshot(self)  # a subclass's may be of an earlier moment
            if call(frame, "appearance") == look:
                self._ahead = (look, jpeg)

    def picture_before_input(self) -> bytes | None:
        look, jpeg = self._ahead
        return jpeg if look and look == self._capture.look else None

    def element_at(self, screen: Screen, point: tuple[float, float]) -> Element:
        with _translated():
            return self._frames.element_at(self._tabs.active, screen, point)

    def landings(self, dragged: Element, point: tuple[float, float]) -> list[Landing]:
        with suppress(Error, UnreachableError):
            return self._frames.landings(dragged, point)
        return []

    def drop_point(self, dragged: Element, landing: Landing) -> tuple[float, float]:
        with _translated():
            return self._frames.drop_point(dragged, landing)

    def address_of(self, element: Element) -> str:
        with suppress(UnreachableError):
            return self._frames.of(element).url
        return self.url

    def entry(self, element: Element) -> Entry | None:
        self._await_page()
        with suppress(Error, UnreachableError):
            if held := call(self._frames.of(element), "entry", element.ref):
                return Entry(**held)
        return None

    def perform(self, action: Action, target: Element | None = None) -> None:
        page = self._tabs.active
        self._acted, self._touched, self._capture.muted = monotonic(), target, True
        try:
            with _translated():
                if not self._browse(page, action):
                    if self._capture.on and (action.point or action.kind in ("type", "press")):
                        call(page.main_frame, "mute")  # or the page would report our own input
                    send_input(page, self._frames, action, target, self._await_requests)
        except SurfaceError as error:
            # A pop-up's own button may close it before the click has returned.
            if not (page.is_closed() and self._tabs.open) or isinstance(error, UnreachableError):
                self._capture.muted = False
                raise
        finally:
            self._sent = monotonic()

    def _browse(self, page: Page, action: Action) -> bool:
        wait: dict[str, Any] = {"timeout": self._timeout * 1000, "wait_until": "domcontentloaded"}
        if action.url and not self._fence.permits(action.url):
            raise SurfaceError(f"{action.url} is outside the allowed domains")
        match action.kind:
            case "navigate":
                page.goto(action.url or "", **wait)
            case "back":
                page.go_back(**wait)
            case "forward":
                page.go_forward(**wait)
            case "reload":
                page.reload(**wait)
            case "new_tab":
                opened = page.context.new_page()
                self._wait(lambda: opened not in self._tabs.sessions, self._timeout)
                self._tabs.switch(opened)
                opened.goto(action.url or "about:blank", **wait)
            case "switch_tab":
                self._tabs.switch(self._tabs.at(action.tab or 0))
                self._tabs.active.bring_to_front()
            case "close_tab":
                closing = page if action.tab is None else self._tabs.at(action.tab)
                if closing == self._tabs.first:
                    raise SurfaceError("the first tab belongs to the caller, and stays open")
                closing.close()
            case "wait":
                self.pause(action.seconds)
            case "read" | "ask_human":
                pass
            case _:
                return False
        return True

    def scroll_on(self, *, from_top: bool = False) -> bool:
        self._acted = monotonic()
        with _translated():
            frames = [frame for frame in self._tabs.active.frames if frame.url]
            moved = any(call(frame, "scrollOn", from_top) for frame in frames)
        self._sent = monotonic()
        return moved

    def expect_list(self, markup: str) -> None:
        self._frames.expect_list(markup)

    def scroll_list(self, table: Table, top: float) -> None:
        self._acted = monotonic()
        with _translated():
            frame = self._frames.of(Element(ref=table.ref, role="list"))
            call(frame, "scrollList", {"ref": table.ref, "top": top})
        self._sent = monotonic()

    def settle(self, *, briefly: bool = False, ready: Ready | None = None) -> bool:
        try:
            return self._settle(0 if briefly else _STILL, ready)
        finally:
            self._capture.muted = False

    def _settle(self, still: float, ready: Ready | None = None) -> bool:
        """Until the action's requests are over, and the document has been `still` for so long."""
        began = calm_since = monotonic()
        touched, self._touched, looks = self._touched, None, 0
        is_unread = follows_input = began - self._sent < _TICK
        is_entry = bool(ready and touched and (touched.input or touched.checked is not None))
        if still and follows_input:  # a page that is about to leave cannot be asked
            self._wait(lambda: not self._network.navigating, _INSTANT if is_entry else _TICK)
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
            self._settle(_STILL)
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
            self.pause(min(_TICK * 6, max(_INSTANT * 2, (monotonic() - began) / 25)))
            waited = True
        return waited

    def _tick(self, waiting_since: float) -> None:
        """Asking less often as a wait grows leaves the processor to the page."""
        self.pause(min(_TICK * 6, max(_TICK, (monotonic() - waiting_since) / 25)))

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
