"""The pictures of one run. None shows a secret."""

from contextlib import suppress

from evoskill.model.redaction import Redactor
from evoskill.model.screen import CANVAS, Element, Screen
from evoskill.runtime.recording.marks import marked, sketched
from evoskill.runtime.recording.secrets import painted_over, secret_boxes
from evoskill.surfaces.protocol import Surface, SurfaceError

_OPAQUE_ROLES = ("frame", CANVAS)


class Pictures:
    """Takes screenshots, and keeps the latest for when the page cannot be pictured."""

    def __init__(self, surface: Surface, redactor: Redactor) -> None:
        self._surface, self._redactor = surface, redactor
        self._latest: bytes | None = None
        self._shown: Screen | None = None
        """What the latest shows, where that is known."""

    def take(self, raw: bytes | None = None, before: Screen | None = None) -> bytes:
        """A screenshot, or `raw`, which was taken just after the screen `before` was read."""
        if (before is None or before.left_out) and self._redactor.secrets:
            before = self._surface.screen()
        raw = raw or self._surface.screenshot()
        boxes = secret_boxes(before, self._redactor) if before else []
        if self._redactor.secrets:  # the page may have changed while it was pictured
            boxes += secret_boxes(self._surface.screen(), self._redactor)
        self._latest, self._shown = painted_over(raw, boxes), before
        return self._latest

    def before_input(self, screen: Screen) -> bytes | None:
        """Of the input that is being reported with this screen, if one was taken in time."""
        raw = self._surface.picture_before_input()
        if raw is None or not screen.elements:
            return None
        boxes = secret_boxes(screen, self._redactor)
        if self._redactor.secrets:  # such a screen does not say what its frames and canvases show
            boxes += [e.box for e in screen.shown if e.role in _OPAQUE_ROLES]
        self._latest, self._shown = painted_over(raw, boxes), screen
        return self._latest

    def for_person(
        self, screen: Screen | None, target: Element | None, *, anew: bool
    ) -> bytes | None:
        """The page with the control `target` of `screen` marked. It is pictured only if `anew`.

        Where no screenshot shows that control, this is a sketch of its screen.
        """
        if anew:
            with suppress(SurfaceError):
                self.take(before=self._surface.screen() if target else None)
        if not (screen and target and target.box.width):
            return self._latest
        if self._latest and self._shown and (same := _in_view(self._shown, screen, target)):
            return marked(self._latest, same.box)
        return sketched(self._redactor(screen), self._redactor(target))


def _in_view(shown: Screen, screen: Screen, target: Element) -> Element | None:
    """The target as `shown` has it, if that says the same as its own screen."""
    same = shown.element(target.ref)
    if same is None or same.offscreen or same.hidden or shown.state != screen.state:
        return None
    return (
        same if (same.title, shown.record(same)) == (target.title, screen.record(target)) else None
    )
