"""The Surface of a Playwright page."""

import sys
from collections.abc import Iterator, Sequence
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
from evoskill.surfaces.browser.downloads import save_download
from evoskill.surfaces.browser.fence import Fence
from evoskill.surfaces.browser.inputs import send_input
from evoskill.surfaces.browser.network import Network
from evoskill.surfaces.browser.new_tabs import NewTabs
from evoskill.surfaces.browser.pages import dialogs_left_open
from evoskill.surfaces.browser.pictures import picture_of
from evoskill.surfaces.browser.scripts import call, library
from evoskill.surfaces.browser.sockets import Sockets
from evoskill.surfaces.browser.tabs import listen
from evoskill.surfaces.browser.traffic import Traffic
from evoskill.surfaces.browser.waiting import STILL, TICK, WaitingPage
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


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise SurfaceError(error.message.splitlines()[0]) from None


class BrowserSurface(WaitingPage):
    """A page and the tabs that it opens, read and driven through Playwright."""

    def __init__(self, page: Page, timeout: float) -> None:
        super().__init__(page, timeout)
        self._stack, self._bodies = ExitStack(), Bodies()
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
                self.pause(TICK * 3)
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
            return self._settle(0 if briefly else STILL, ready)
        finally:
            self._capture.muted = False
