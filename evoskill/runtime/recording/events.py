"""Entering a surface's events in the trajectory."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from evoskill.model import downloads
from evoskill.model.action import Action
from evoskill.model.screen import Dialog, Element, Landing, Screen
from evoskill.model.trajectory import Read, Step
from evoskill.model.urls import origin_of
from evoskill.model.write import Write
from evoskill.runtime.errors import RunHalted
from evoskill.runtime.session import ENTERING, Session
from evoskill.store.files import private_folder
from evoskill.surfaces.protocol import Clearance, Entry, SurfaceError

_OUTAGE_STATUSES = (502, 503, 504)
_MAX_READS = 6  # kept for one step
_REREAD = 0.3, 5
"""Seconds after a write between which a request is the page's own second look."""


class SessionWatcher:
    """The `Watcher` of a run: it records inputs, writes, dialogs and downloads as they come."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._keeps_pictures = bool(session.store and session.settings.screenshots)

    def on_input(
        self, action: Action, screen: Screen, target: Element | None, hovered: Element | None
    ) -> None:
        session = self._session
        if session.user_hook_running:
            return
        picture = session.pictures.before_input(screen) if self._keeps_pictures else None
        step = session.recorder.begin(
            "page", action, screen, target=target, hovered=hovered, pictured_ahead=bool(picture)
        )
        session.firewall.before_input(target)
        session.unseen.before_input(action, target, session.origin, session.origin)
        if picture:
            session.recorder.put_screenshot(step.index, picture)
        session.pending_events += 1
        try:
            session.limits.check(step.index, session.recorder.run.usage)
        except RunHalted as halt:
            session.halt(halt)
        finally:
            session.pending_events -= 1

    def on_rest(self) -> None:
        session, last = self._session, self._session.recorder.last
        uses_act = last is not None and last.source == "agent"  # which takes its own pictures
        if not self._keeps_pictures or uses_act or session.user_hook_running or session.in_request:
            return
        session.pending_events += 1
        try:
            with suppress(SurfaceError):  # the agent has already moved on
                session.surface.picture_ahead()
        finally:
            session.pending_events -= 1

    def on_amend(
        self, ref: str, entry: Entry | None, landings: Sequence[Landing] = (), **action: Any
    ) -> None:
        session = self._session
        last = self._latest_input(ref)
        if last is None:
            return
        if last.action.kind == "upload" and entry:
            action = {"files": entry.value.split("\n")}
        allowed = {k: v for k, v in action.items() if k in Action.model_fields}
        held = {"value": entry.value, "checked": entry.checked} if entry else {}
        session.recorder.amend(
            action=last.action.but(**allowed), landings=[*landings] or last.landings, **held
        )
        if entry and last.action.kind in ENTERING:
            session.firewall.add_values(entry.value)
            # It has been typed by now, but no request need carry it away.
            if why := session.secrets.objection(
                entry.value, lambda: session.origin_at(last.target)
            ):
                session.halt(RunHalted("failed", why))

    def on_stopped(self, ref: str) -> None:
        if self._latest_input(ref):
            self._session.recorder.amend(error="the click was stopped before it reached the page")

    def _latest_input(self, ref: str) -> Step | None:
        """The latest step, if it is an input on the page itself, at `ref`."""
        last = self._session.recorder.last
        if self._session.user_hook_running or last is None:
            return None
        return last if last.source == "page" and last.action.ref == ref else None

    def on_write(self, write: Write) -> None:
        session = self._session
        if write.reply and write.reply.location:
            visited = session.recorder.addresses_before_writing()
            write = write.but(reply=write.reply.coming_from(visited))
        session.firewall.record(write)
        steps = session.recorder.steps[-1:]
        if write.reply and any(own.id == write.id for step in steps for own in step.sent):
            session.written_at = monotonic()
        if session.firewall.has_unknown:  # or an agent that drives the page could send it again
            session.surface.vet_from_now()

    def is_write(self, url: str) -> bool:
        return self._session.firewall.is_link(url)

    def vet(self, write: Write) -> Clearance:
        session = self._session
        session.in_request = True
        try:
            if not session.firewall.vet(write):
                return Clearance.BLOCK
        finally:
            session.in_request = False
        # The firewall has entered it by now, unless it is a lookup.
        sent = (own.id for step in reversed(session.recorder.steps) for own in step.sent)
        return Clearance.COMMIT if write.id in sent else Clearance.LOOKUP

    def on_dialog(self, dialog: Dialog) -> None:
        session = self._session
        if last := session.recorder.last:
            session.recorder.amend(dialogs=[*last.dialogs, dialog])

    def on_download(self, name: str, save: Callable[[Path], None]) -> None:
        session = self._session
        last = session.recorder.last
        if last is None:
            return
        session.recorder.amend(downloads=[*last.downloads, name])
        session.pending_events += 1
        try:
            with TemporaryDirectory(prefix="evoskill-") as folder:
                path = Path(folder, "download")
                keeps = session.store and last.source != "page"  # a page's driver saves its own
                if keeps and session.store:
                    run_id, safe_name = session.recorder.run.id, session.redactor.text(name)
                    path = session.store.runs.download_path(run_id, safe_name)
                    private_folder(path.parent)
                save(path)
                with path.open("rb") as file:
                    found = downloads.type_of(file.read(downloads.HEAD))
            if keeps:
                session.outputs.setdefault("downloads", []).append(str(path))
            types = [*session.recorder.steps[last.index].download_types, found]
            session.recorder.amend(last.index, download_types=types)
        finally:
            session.pending_events -= 1

    def on_reply(self, method: str, url: str, status: int, retry_after: str, is_page: bool) -> None:
        session = self._session
        session.rate_limiter.count(url, status, retry_after)
        self._note_read(method, url, status, is_page)
        last = session.recorder.last
        if is_page:  # reloading the answer to a form would send the form again
            session.page_statuses[url.partition("#")[0]] = status
            session.throttled = status == 429 and not (last and last.writes)
        ours = is_page or origin_of(url) == session.origin
        if ours and (status in _OUTAGE_STATUSES or (status == 0 and is_page)):
            session.recorder.update_run(outage=f"{origin_of(url)} answered {status or 'nothing'}")

    def _note_read(self, method: str, url: str, status: int, is_page: bool) -> None:
        session = self._session
        session.answered_at, last = monotonic(), session.recorder.last
        if last is None or session.user_hook_running:
            return
        if method == "GET" and len(last.reads) < _MAX_READS:
            read = Read(url=url, status=status, is_page=is_page)
            session.recorder.amend(reads=[*last.reads, read])
        delay = session.answered_at - session.written_at
        is_answered = last.sent and all(write.reply for write in last.sent)
        if is_answered and not (is_page or last.reread) and _REREAD[0] < delay < _REREAD[1]:
            session.recorder.amend(reread=round(delay, 1))

    def on_forbidden(self, url: str) -> None:
        session = self._session
        if session.recorder.last:
            session.recorder.amend(error=f"{origin_of(url)} is outside the allowed domains")
