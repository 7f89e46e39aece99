"""What an agent asks `episode.act` to do, and what it is told back."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from evoskill.errors import InputError
from evoskill.model.base import Data, explain

Kind = Literal[
    "click", "hover", "drag", "mouse_down", "mouse_up", "scroll", "type", "press", "fill",
    "select", "check", "upload", "navigate", "back", "forward", "reload", "new_tab", "switch_tab",
    "close_tab", "wait", "read", "ask_human",
]  # fmt: skip

_NEEDS_TARGET = {"click", "hover", "drag", "fill", "select", "check", "upload", "read"}
_NEEDS: dict[str, tuple[str, ...]] = {
    "type": ("text",), "fill": ("text",), "select": ("text",), "ask_human": ("text",),
    "press": ("key",), "navigate": ("url",), "switch_tab": ("tab",), "upload": ("files",),
    "read": ("name",), "drag": ("to_x", "to_y"),
}  # fmt: skip


class Action(Data):
    """One input. A target is a point (`x`, `y`, in CSS pixels of the viewport) or a `ref`."""

    model_config = ConfigDict(allow_inf_nan=False)

    kind: Kind
    x: float | None = None
    y: float | None = None
    ref: str | None = None
    """An element of the latest observation."""
    intent: str = ""
    """What the action is for, such as the label that the agent means to click."""
    expect: str = ""
    """The effect that the agent predicts. Text in quotes should be on the screen afterwards."""

    text: str | None = Field(None, max_length=100_000)
    key: str | None = None
    """A key or a chord, as Playwright spells it: "Enter", "Control+a"."""
    button: Literal["left", "right", "middle"] = "left"
    count: int = Field(1, ge=1, le=100)
    modifiers: list[Literal["Alt", "Control", "Meta", "Shift"]] = []
    dialog: Literal["accept", "dismiss"] | None = None
    """The answer to a native dialog that this action opens; `text` answers a prompt."""
    checked: bool = True
    files: list[str] | None = None
    url: str | None = None
    tab: int | None = Field(None, ge=0)
    dx: float = 0
    dy: float = 0
    to_x: float | None = None
    to_y: float | None = None
    seconds: float = Field(0, ge=0, le=300)
    """How long to wait, or to hold a key."""
    name: str | None = None
    """The output that a read fills."""
    pattern: str | None = None
    choices: list[str] = []

    @model_validator(mode="after")
    def _complete(self) -> Self:
        missing = [name for name in _NEEDS.get(self.kind, ()) if getattr(self, name) is None]
        if (self.x is None) != (self.y is None):
            missing.append("both x and y")
        elif self.kind in _NEEDS_TARGET and not self.has_target:
            missing.append("x and y, or ref")
        if missing:
            raise ValueError(f"{self.kind} needs {' and '.join(missing)}")
        return self

    @property
    def has_target(self) -> bool:
        return self.ref is not None or self.x is not None

    @property
    def point(self) -> tuple[float, float] | None:
        return None if self.x is None or self.y is None else (self.x, self.y)


def as_action(given: Action | Mapping[str, Any]) -> Action:
    try:
        return Action.model_validate(given)
    except ValidationError as error:
        raise InputError(f"bad action: {explain(error)}") from None


class ActResult(Data):
    """What came of an action."""

    status: Literal["done", "redirected", "refused"]
    reason: str = ""
    """Why it was refused, or what a skill did in its place."""
    effect: str = ""
    """What changed, in words for the agent."""
    value: str | None = None
    """What was read, or what the person answered."""
    hint: str = ""
    """Lessons for the screen that the action led to."""
    stop: bool = False
    """The run is over: every later action will be refused."""

    @property
    def ok(self) -> bool:
        return self.status != "refused"

    def __str__(self) -> str:
        said = " ".join(filter(None, (self.reason, self.effect, self.value, self.hint)))
        return f"{self.status}: {said}" if said else self.status
