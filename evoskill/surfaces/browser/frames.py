"""One screen out of a page's frames, and the way from an element back to its frame."""

from contextlib import suppress
from typing import Any

from playwright.sync_api import ElementHandle, Error, Frame, Page

from evoskill.model.screen import Element, Landing, Screen
from evoskill.surfaces.browser.scripts import call
from evoskill.surfaces.protocol import UnreachableError

Point = tuple[float, float]
_MAX_FRAMES = 20
_OUTWARD = """(holder, [x, y]) => {
  const box = holder.getBoundingClientRect(), style = getComputedStyle(holder);
  x += box.x + holder.clientLeft + parseFloat(style.paddingLeft);
  y += box.y + holder.clientTop + parseFloat(style.paddingTop);
  const shown = Math.min(box.width, box.height) > 1 &&
    holder.checkVisibility({visibilityProperty: true});
  return {x, y, shown, clear: holder.getRootNode().elementFromPoint(x, y) === holder};
}"""


def merge(snapshots: list[dict[str, Any]], tab: int) -> Screen:
    top, *others = snapshots
    for other in others:
        top["elements"] += other["elements"]
        top["rows"] |= other["rows"]
        top["tables"] += other["tables"]
        top["captions"] += other["captions"]
        top["truncated"] |= other["truncated"]
    return Screen.model_validate(top | {"tab": tab})


class Frames:
    def __init__(self) -> None:
        self._by_document: dict[str, Frame] = {}
        self._stamp, self._latest = "", Screen()
        self._inner: dict[Frame, str | None] = {}
        """The stamp of each inner frame at the latest look. None if it was not shown."""
        self._list = ""
        self._glance = False
        self.passwords: set[str] = set()
        """What the pages themselves have put into password fields."""

    def expect_list(self, markup: str) -> None:
        if markup != self._list:
            self._list, self._stamp = markup, ""

    def read(self, page: Page, tab: int, *, anew: bool, glance: bool = False) -> Screen:
        """Unless `anew`, a page that has given no sign of change is not read again."""
        is_alike = tab == self._latest.tab and glance == self._glance
        known = self._stamp if not anew and is_alike and self._inner_frames_rest(page) else ""
        answer = self._snapshot(page.main_frame, known, glance=glance)
        if "snapshot" in answer:
            self._stamp = ""
            self._latest = self._with_frames(page, answer["snapshot"], tab)
            self._stamp, self._glance = answer["stamp"], glance
        return self._latest

    def _snapshot(self, frame: Frame, known: str, *, glance: bool = False) -> Any:
        asked = {"known": known, "list": self._list, "glance": glance}
        answer = call(frame, "snapshotUnless", asked) or {"snapshot": None}
        self.passwords.update(answer.get("passwords") or ())
        return answer

    def _inner_frames_rest(self, page: Page) -> bool:
        if [frame for frame in page.frames[1:_MAX_FRAMES] if frame.url] != list(self._inner):
            return False
        with suppress(Error):
            shown = ((frame, then) for frame, then in self._inner.items() if then is not None)
            return all(call(frame, "stamp", "screen") == then for frame, then in shown)
        return False

    def _with_frames(self, page: Page, top: dict[str, Any] | None, tab: int) -> Screen:
        snapshots = [self._noted(page.main_frame, top)]
        width, height = snapshots[0]["width"], snapshots[0]["height"]
        # A frame that has not begun to load has no document, and asking it would hang.
        self._inner = {frame: "" for frame in page.frames[1:_MAX_FRAMES] if frame.url}
        for frame in list(self._inner):
            with suppress(Error):
                if (origin := self._outward(frame, (0, 0))) is None:
                    self._inner[frame] = None
                    continue
                answer = self._snapshot(frame, "")
                snapshots.append(self._noted(frame, answer["snapshot"]))
                self._inner[frame] = answer["stamp"]
                for box in (it["box"] for k in ("tables", "captions") for it in snapshots[-1][k]):
                    box[0], box[1] = box[0] + origin[0], box[1] + origin[1]
                for element in snapshots[-1]["elements"]:
                    box = element["box"]
                    box[0], box[1] = box[0] + origin[0], box[1] + origin[1]
                    if not (0 <= box[0] + box[2] / 2 < width and 0 <= box[1] + box[3] / 2 < height):
                        element["offscreen"] = True
        return merge(snapshots, tab)

    def _noted(self, frame: Frame, snapshot: dict[str, Any] | None) -> dict[str, Any]:
        if snapshot is None:
            raise Error("the page navigated while it was read")
        if snapshot["elements"]:
            self._by_document[_document(snapshot["elements"][0]["ref"])] = frame
        return snapshot

    def of(self, element: Element) -> Frame:
        frame = self._by_document.get(_document(element.ref))
        if frame is None or frame.is_detached():
            raise UnreachableError(f"{element} is gone")
        return frame

    def handle(self, element: Element) -> ElementHandle:
        found = self.of(element).evaluate_handle(
            "ref => window.__evoskill?.elementOf(ref)", element.ref
        )
        if (handle := found.as_element()) is None:
            raise UnreachableError(f"{element} is gone")
        return handle

    def aim(self, element: Element, *, press: bool) -> Point:
        """A point of the viewport at which an input reaches the element, or a blank beside it."""
        frame = self.of(element)
        asked = {"ref": element.ref, "press": press, "beside": element.role == "blank"}
        aimed = call(frame, "aim", asked)
        if not aimed or "problem" in aimed:
            raise UnreachableError(f"{element} {aimed['problem'] if aimed else 'is gone'}")
        point = self._outward(frame, (aimed["x"], aimed["y"]), must_be_clear=True)
        if point is None:
            raise UnreachableError(f"{element} is covered")
        return point

    def landings(self, dragged: Element, point: Point) -> list[Landing]:
        frame = self.of(dragged)
        left, top = self._outward(frame, (0, 0)) or (0, 0)
        asked = {"ref": dragged.ref, "x": point[0] - left, "y": point[1] - top}
        return [Landing(**landing) for landing in call(frame, "landings", asked) or ()]

    def drop_point(self, dragged: Element, landing: Landing) -> Point:
        frame = self.of(dragged)
        found = call(frame, "dropPoint", {"dragged": dragged.ref, **landing.model_dump()})
        point: Point | None = found and self._outward(frame, (found["x"], found["y"]))
        if point is None:
            raise UnreachableError(f"the place to drop {dragged} is not in view with it")
        return point

    def element_at(self, page: Page, screen: Screen, point: Point) -> Element:
        frame: Frame | None = page.main_frame
        while frame is not None:
            left, top = self._outward(frame, (0, 0)) or (0, 0)
            element = screen.element(call(frame, "subjectAt", [point[0] - left, point[1] - top]))
            if element is None:
                break
            if element.role != "frame":
                return element
            frame = self.handle(element).content_frame()
        return Element(role="blank")

    @staticmethod
    def _outward(frame: Frame, point: Point, *, must_be_clear: bool = False) -> Point | None:
        while (parent := frame.parent_frame) is not None:
            holder = frame.frame_element()
            outer = holder.evaluate(_OUTWARD, list(point))
            holder.dispose()
            if not outer["shown"] or (must_be_clear and not outer["clear"]):
                return None
            frame, point = parent, (outer["x"], outer["y"])
        return point


def _document(ref: str) -> str:
    return ref.partition("-")[0]
