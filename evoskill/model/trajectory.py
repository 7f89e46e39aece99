"""The record of one run."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from evoskill.language import wording
from evoskill.language.lexicon import lacks_file
from evoskill.model.action import Action
from evoskill.model.alias import Alias
from evoskill.model.base import Data, new_id, now
from evoskill.model.screen import Box, Dialog, Element, Landing, Screen
from evoskill.model.task import Expect, Task
from evoskill.model.text import quote, timeless
from evoskill.model.urls import path_of
from evoskill.model.write import Write

Status = Literal["success", "failed", "unverified", "unknown", "needs_approval"]
RunCode = Literal[
    "", "passed", "marked", "check_failed", "expectation_unmet", "write_refused", "write_unknown",
    "halted", "skill_stopped", "agent_gave_up", "agent_raised", "check_raised", "surface_failed",
    "interrupted", "unproved", "no_skill", "not_found", "ambiguous", "bad_value", "wrong_screen",
    "logged_out", "incomplete", "needs_approval", "limit", "cancelled",
]  # fmt: skip
"""Why a run ended. Empty while it runs, and where a run from before format 0008 did not say."""
Source = Literal["agent", "page", "skill", "guard"]
"""Who acted: the agent through `act`, something driving the page itself, a skill or a guard."""
Cause = Literal[
    "look-alike", "not ready", "wrong record", "off screen", "overlay", "expired log-in",
    "missing step", "context drift", "misread", "environment", "agent error", "skill stopped",
    "unknown",
]  # fmt: skip


class Effect(Data):
    changed: bool = False
    navigated: str = ""
    appeared: list[str] = []
    errors: list[str] = []

    @classmethod
    def between(cls, before: Screen, after: Screen) -> "Effect":
        known = {timeless(e.name) for e in before.shown}
        new = [e for e in after.shown if e.name and timeless(e.name) not in known]
        new.sort(key=lambda e: (e.role == "text" or e.is_control, e.role == "heading"))
        return cls(
            changed=before.state != after.state,
            navigated=after.url if after.url != before.url else "",
            appeared=[e.name for e in new if not e.is_error][:3],
            errors=[e.name for e in new if e.is_error][:5],
        )

    def __str__(self) -> str:
        parts = [f"went to {path_of(self.navigated)}"] if self.navigated else []
        if self.errors:
            parts.append("error " + ", ".join(map(quote, self.errors[:2])))
        elif self.appeared:
            parts.append("showed " + ", ".join(quote(text, 50) for text in self.appeared[:2]))
        return "; ".join(parts) or ("the screen changed" if self.changed else "no effect")


class Read(Data):
    """A GET that a step led to. A link may change something, which only the task can tell."""

    url: str
    status: int
    is_page: bool = False


class Step(Data):
    index: int
    source: Source
    action: Action
    screen: Screen = Screen()
    """As it was just before the action."""
    target: Element | None = None
    hovered: Element | None = None
    """What the pointer rested on to make the target appear."""
    value: str | None = None
    """What the target held afterwards, or what was read."""
    checked: bool | None = None
    landings: list[Landing] = []
    """The ways to say where a drag ended, or a click on no control, the most exact first."""
    effect: Effect = Effect()
    writes: list[Write] = []
    reads: list[Read] = []
    """The first few."""
    reread: float = 0
    """Seconds after its write at which the page, left alone, asked the server again."""
    dialogs: list[Dialog] = []
    downloads: list[str] = []
    download_types: list[str] = []
    """What each download is by its content."""
    error: str = ""
    """Why the action was refused or failed."""
    mismatch: bool = False
    """The error is that the screen was not as a skill or a read expected."""
    skill: str = ""
    seeking: bool = False
    """Paging or scrolling on the way to a target."""
    seconds: float = 0
    pictured_ahead: bool = False
    """For an input on the page itself: its screenshot was taken before it."""

    @property
    def picture_may_be_late(self) -> bool:
        """Earlier releases pictured an input on the page when it was reported, and so after it."""
        return self.source == "page" and not self.pictured_ahead

    @property
    def dismissed(self) -> Dialog | None:
        """The question of the page's that was answered no."""
        return next((d for d in self.dialogs if d.kind == "confirm" and not d.accepted), None)

    @property
    def confirms_harm(self) -> bool:
        """Whether it answers a question that is irreversible, or in a language with no file."""
        asked = [d.message for d in self.dialogs if d.accepted and d.kind == "confirm"]
        if not lacks_file(self.screen.language):
            return any(map(wording.IRREVERSIBLE.search, asked))
        dialog = self.target.dialog if self.target else ""
        is_form = any(e.input for e in self.screen.controls if e.dialog == dialog)
        return bool(asked or (dialog and not is_form))

    @property
    def sent(self) -> list[Write]:
        """The writes that left the browser, without the lookups."""
        return [w for w in self.writes if not w.background and w.outcome != "blocked"]

    def __str__(self) -> str:
        action = self.action
        what = action.key or action.url or action.text
        parts = [action.kind.replace("_", " "), what and quote(what, 50)]
        if self.target:
            parts.append(f"in {self.target}" if what else str(self.target))
        return " ".join(filter(None, parts))


class Signal(Data):
    kind: Literal["task", "step", "screen"]
    detail: str
    step: int | None = None
    region: Box | None = None


class Diagnosis(Data):
    """Which step a failure is blamed on, and why."""

    step: int | None = None
    cause: Cause = "unknown"
    signals: list[Signal] = []
    compared_with: str = ""

    @property
    def high_confidence(self) -> bool:
        agreeing = {s.kind for s in self.signals if s.kind == "task" or s.step == self.step}
        return self.step is not None and len(agreeing) == 3


class Correction(Data):
    """A person's word on a failed run."""

    step: int
    instead: str | None = None
    """The name of the control that the step should have used."""
    element: int | None = None
    """Which control of that name: its index in the step's `screen.elements`."""

    def meant(self, screen: Screen) -> list[Element]:
        """The controls of its step's screen that it may mean."""
        if self.element is not None:
            return screen.elements[self.element : self.element + 1]
        return screen.named(self.instead) if self.instead else []


class Usage(Data):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    """In US dollars."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            cost=self.cost + other.cost,
        )


class Shadow(Data):
    """What a skill would have done in a run that the agent made alone."""

    skill: str
    outcome: Literal["same", "different", "stopped"]
    detail: str = ""
    on_trial: bool = False


class StoredTask(Data):
    """A task with its secrets taken out."""

    text: str
    url: str | None = None
    params: dict[str, Any] = {}
    secret_names: list[str] = []
    expect: Expect | None = None
    steps: list[str] = []

    def to_task(self, secrets: dict[str, str] | None = None) -> Task:
        return Task(self.text, self.url, self.params, secrets or {}, self.expect, self.steps)


class Run(Data):
    id: str = Field(default_factory=new_id)
    task: StoredTask
    origin: str = ""
    written_to: list[str] = []
    """The origins that its writes went to."""
    mode: Literal["live", "sandbox", "recording"] = "live"
    status: Status | Literal["running"] = "running"
    code: RunCode = ""
    reason: str = ""
    judge: Literal["", "check", "expect", "skill", "person"] = ""
    """Whose word the status rests on."""
    claim: bool | None = None
    """What the agent said of its own work."""
    outputs: dict[str, Any] = {}
    agent_calls: int = 0
    skills: list[str] = []
    """The skills that fired."""
    by_shortcut: bool = False
    """Its first step opened an address in place of a skill's first steps."""
    steered_by: list[str] = []
    """The lifted lessons among them."""
    hinted: list[str] = []
    """The skills whose lesson the agent read on their trigger screen."""
    read_hints: bool = False
    """The agent asked for its hints, and so can carry on where a skill has left off."""
    served_by: str = ""
    """The composite skill that did the whole task."""
    begun_by: str = ""
    """The partial skill that did a first part of the task, and handed over."""
    stopped_skill: str = ""
    stopped_step: int | None = None
    """The index of that skill's step that was under way. None before the first, and in a loop."""
    skill_stop: str = ""
    closest: str = ""
    """If no skill took the task: which came closest, and why it did not fit."""
    alias: Alias | None = None
    """The wording by which a skill was reached, where that is not the skill's own."""
    request_id: str = ""
    changed_unseen: bool = False
    """It may have changed something by a write that its steps do not show."""
    usage: Usage = Usage()
    started: datetime = Field(default_factory=now)
    seconds: float = 0
    platform: str = ""
    outage: str = ""
    """The sign that the application or the network was down."""
    on_load: list[str] = []
    """The kinds of lookup that the page sent before the first step."""
    unrecorded: list[str] = []
    """What happened that the steps do not show."""
    shadow: Shadow | None = None
    correction: Correction | None = None
    proposed_verdict: bool | None = None
    proposed_reason: str = ""
    diagnosis: Diagnosis | None = None
    searched: str = ""
    """Names the failure, and the means with which a search for its repair came to nothing."""
    lesson: str = ""
    """What `learn` made of it, in words."""
    taught: list[str] = []
    """The names of the skills that `learn` made of it."""
    studied_with: list[str] = []
    """The circumstances in which `learn` got no proved skill from it. New ones call for a study."""
    steps: list[Step] = []
    final: Screen = Screen()

    @property
    def passed(self) -> bool:
        return self.status == "success"

    @property
    def environment_failed(self) -> bool:
        """The application, the browser or the check broke down, which counts against no skill."""
        broke = self.code in ("surface_failed", "check_raised")
        return not self.passed and (broke or bool(self.outage))

    @property
    def writes(self) -> list[Write]:
        return [write for step in self.steps for write in step.sent]

    @property
    def background(self) -> list[str]:
        """The kinds of request that were never anything but lookups."""
        lookups = (write for step in self.steps for write in step.writes if write.background)
        own = {write.identity for write in lookups if write.sign != "optional"}
        return sorted({*own, *self.on_load} - {write.identity for write in self.writes})

    def screen_after(self, index: int) -> Screen:
        return self.steps[index + 1].screen if index + 1 < len(self.steps) else self.final
