"""What a surface shows at one moment."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal, NamedTuple

from evoskill.language import wording
from evoskill.model.base import Data
from evoskill.model.looks import DRAWN
from evoskill.model.table import Table
from evoskill.model.text import plain, quote, timeless

PROSE_ROLES = frozenset({"text", "heading", "status", "alert", "error"})
MESSAGE_ROLES = frozenset({"status", "alert", "error"})
CANVAS = "canvas"
"""The `frame` of what is seen on a canvas."""
TOGGLE_ROLES = frozenset({"checkbox", "radio", "switch"})
_LOG_IN_FORMS = (["current-password", "username"], ["current-password", "email"])
Typing = Literal["", "inserted", "keys"]
"""
- `inserted`: at once and with no key, which leaves a page's suggestions closed.
- `keys`: the page cancels each key and enters the character itself, so nothing else will do.
"""


class Box(NamedTuple):
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


def enclosing(boxes: Iterable[Box]) -> Box | None:
    boxes = [box for box in boxes if box.width and box.height]
    if not boxes:
        return None
    left, top = min(b.x for b in boxes), min(b.y for b in boxes)
    right, bottom = max(b.x + b.width for b in boxes), max(b.y + b.height for b in boxes)
    return Box(left, top, right - left, bottom - top)


class Cell(Data):
    column: str
    text: str


class Caption(Data):
    """Text that is drawn, and is no element's name or value, such as a placeholder."""

    text: str
    box: Box


class Landing(Data):
    """Where a drag ended, by an element of the screen on which it began."""

    ref: str
    around: bool = False
    """Not on the element, but in the largest box around it that does not hold what is dragged."""
    at: tuple[float, float] = (0.5, 0.5)
    """The point, as fractions of that box."""


class Element(Data):
    """A control, or a piece of text."""

    ref: str = ""
    """Names the element for as long as its document lives."""
    role: str
    name: str = ""
    label: str = ""
    """The caption beside it, where that is not its name."""
    box: Box = Box()
    frame: str = ""
    dialog: str = ""
    layer: str = ""
    """Shared by the elements of one dialog, banner or other thing that floats over the page."""
    landmark: str = ""
    section: str = ""
    row: str = ""
    """The key in `Screen.rows` of the row or card that holds it."""
    column: str = ""
    test_id: str = ""
    dom_id: str = ""
    field: str = ""
    form: str = ""
    href: str = ""
    rel: str = ""
    """How a link's page relates to this one, such as "next"."""
    look: str = ""
    """What its icon is drawn from."""
    icon: str = ""
    """What the markup calls its icon."""
    indent: int = 0
    """Pixels from its left edge to its text, if it may be an item of a tree."""
    input: str = ""
    """How it takes a value: "text", "password", "date", "rich", "code", "select" and so on."""
    typing: Typing = ""
    """How it got its text."""
    autocomplete: str = ""
    """What the page says that the field is for, such as "current-password"."""
    invalid: bool = False
    numeric: bool = False
    max_length: int = 0
    value: str = ""
    options: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    """What the page submits for each of `options`, or for the element itself if it is a choice."""
    checked: bool | None = None
    expanded: bool | None = None
    current: bool = False
    focused: bool = False
    disabled: bool = False
    dimmed: bool = False
    """Only its style says that it is disabled."""
    readonly: bool = False
    required: bool = False
    submits: bool = False
    hidden: bool = False
    offscreen: bool = False
    covered: bool = False
    scrolls: bool = False
    """It lies in a scroller of its own, not just in the page's."""

    @property
    def is_control(self) -> bool:
        return self.role not in PROSE_ROLES and self.role not in (
            "frame",
            "canvas",
            "image",
            "blank",
        )

    @property
    def takes_text(self) -> bool:
        return self.input not in ("", "select", "file")

    @property
    def is_multiline(self) -> bool:
        return self.input in ("textarea", "rich", "code")

    @property
    def icon_name(self) -> str:
        """Its icon in words. A drawing's hash is none."""
        return self.icon or ("" if self.look.startswith(("drawn ", DRAWN)) else self.look)

    @property
    def is_error(self) -> bool:
        worded = self.role in MESSAGE_ROLES and wording.ERROR.search(self.name)
        return self.role == "error" or bool(worded)

    @property
    def complaint(self) -> str:
        """Words for a field that the page has marked invalid. An empty one may only be new."""
        return f"{self.title or 'A field'} is invalid" if self.invalid and self.value else ""

    @property
    def held(self) -> str:
        """Its value, or for a toggle its state."""
        return self.value if self.checked is None else "ticked" if self.checked else "unticked"

    @property
    def title(self) -> str:
        return self.name or self.label

    @property
    def caption(self) -> str:
        """Its title, or else the words of its icon."""
        return self.title or self.icon.replace("_", " ")

    def __str__(self) -> str:
        if self.role == "blank":
            return "a spot with no control"
        if self.icon and not self.title:
            return f"the {self.role} with the icon {quote(self.icon)}"
        return f"{self.role} {quote(self.title)}" if self.title else f"an unnamed {self.role}"


class Screen(Data):
    url: str = ""
    title: str = ""
    language: str = ""
    """As the page declares it."""
    width: int = 0
    height: int = 0
    tab: int = 0
    elements: list[Element] = []
    rows: dict[str, list[Cell]] = {}
    tables: list[Table] = []
    """Its lists, with every row that is drawn, also where it is `truncated`."""
    messages: list[str] = []
    """The latest messages that its page has shown, also those that have gone."""
    captions: list[Caption] = []
    busy: bool = False
    truncated: bool = False
    """There were more elements than are kept, so a match cannot be proved unique."""
    drawn: bool = False
    """It was made from a screenshot, and lacks what is scrolled away."""
    unsure: list[str] = []
    """Texts that may have been misread."""
    left_out: str = ""
    """Given for a glance, which lacks tables, captions, and the rows of which this is a digest."""
    in_login: bool = False
    """It is a further page of a log-in, such as the one that asks for a code."""

    @property
    def shown(self) -> list[Element]:
        return [e for e in self.elements if not e.hidden]

    @property
    def controls(self) -> list[Element]:
        return [e for e in self.elements if e.is_control and not e.hidden]

    @property
    def headings(self) -> list[str]:
        return [e.name for e in self.shown if e.role == "heading" and e.landmark != "navigation"]

    @property
    def errors(self) -> list[str]:
        said = [e.name for e in self.shown if e.is_error]
        return said + [e.complaint for e in self.shown if e.complaint]

    @property
    def text(self) -> str:
        return "\n".join(e.name for e in self.shown if e.name)

    @property
    def focus(self) -> Element | None:
        return next((e for e in reversed(self.elements) if e.focused), None)

    @property
    def is_login(self) -> bool:
        passwords = [e for e in self.controls if e.input == "password"]
        if self.in_login or len(passwords) != 1:
            return self.in_login or (not passwords and self._asks_only_who)
        form = [e for e in self.controls if e.takes_text and e.form == passwords[0].form]
        return sorted(e.autocomplete for e in form) in _LOG_IN_FORMS or any(
            e.role == "button" and wording.LOG_IN.search(e.name) for e in self.controls
        )

    @property
    def _asks_only_who(self) -> bool:
        """Whether it is the first page of a log-in that asks for the password on the next."""
        fields = [e.autocomplete for e in self.controls if e.takes_text]
        return fields == ["username"] and any(map(wording.LOG_IN.search, self.headings))

    @property
    def subjects(self) -> list[str]:
        """The texts that say what it is about."""
        fields = (e.title for e in self.controls if e.input)
        places = (text for e in self.shown for text in (e.column, e.section, e.dialog))
        menu = (e.name for e in self.controls if e.landmark == "navigation" or e.role == "tab")
        return [*dict.fromkeys([self.title, *self.headings, *fields, *places, *menu])]

    @property
    def shape(self) -> set[str]:
        """The controls that make this kind of screen, without the records that it lists."""
        return {
            f"{e.role}:{plain(e.name)}"
            for e in self.controls
            if e.name and not e.column and not any(c.isdigit() for c in e.name)
        }

    @property
    def state(self) -> str:
        """Equal for two screens that say the same, whatever the clock, focus and scrolling."""
        said = [
            (e.role, timeless(e.name), e.value, e.checked, e.expanded, e.current, e.disabled)
            for e in self.shown
        ]
        whole = (self.url, self.tab, said, *filter(None, [self.left_out]))
        return blake2b(repr(whole).encode(), digest_size=8).hexdigest()

    def compares_with(self, other: "Screen") -> bool:
        """A glance and a whole screen differ even where the page has not changed."""
        return bool(self.left_out) == bool(other.left_out)

    def element(self, ref: str) -> Element | None:
        return next((e for e in self.elements if e.ref == ref), None)

    def named(self, name: str) -> list[Element]:
        return [e for e in self.elements if e.is_control and plain(e.title) == plain(name)]

    def cells(self, element: Element) -> list[Cell]:
        return self.rows.get(element.row, [])

    def record(self, element: Element | None) -> str:
        """Which record an action on `element` concerns, in words."""
        cells = [c.text for c in self.cells(element) if "/" not in c.column] if element else []
        return " | ".join(cells[:4] or self.headings[:2])

    def __str__(self) -> str:
        return quote(" / ".join(self.headings[:2]) or self.title or self.url)


class Dialog(Data):
    """A native alert, confirm or prompt, and the answer that it got."""

    kind: Literal["alert", "confirm", "prompt", "beforeunload"]
    message: str
    accepted: bool = False
    answer: str = ""
