"""Skills are data: nothing in one is ever executed as code."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import sha256
from typing import Literal, get_args

from evoskill.language import wording
from evoskill.language.conditions import Operator as Operator
from evoskill.model import template
from evoskill.model.base import Data
from evoskill.model.evidence import Evidence
from evoskill.model.listing import Listing
from evoskill.model.risk import Risk, highest
from evoskill.model.screen import Dialog, Typing
from evoskill.model.target import Drop, Scene, Target
from evoskill.model.template import Values
from evoskill.model.text import quote
from evoskill.model.trajectory import Cause
from evoskill.model.write import WriteSpec

State = Literal[
    "active", "pending", "trial", "suspect", "dormant", "candidate", "rejected", "retired"
]
IN_SERVICE: tuple[State, ...] = ("active", "dormant")
"""A dormant skill is not offered, but still runs, and wakes, when its task or scene comes up."""
OUT_OF_USE: tuple[State, ...] = ("rejected", "retired")
StateCode = Literal["", "rejected_by_person", "retired_by_person"]
"""Why a skill is in its state, where that changes what learning may do with it."""
Seek = Literal["page", "scroll", "section"]
_SEEKING = {"page": "paging", "scroll": "scrolling", "section": "opening tabs and sections"}
ENTRIES = ("fill", "select", "check")
"""The kinds of step that put a value into a form."""
ANY_ORIGIN = "*"
"""The origin of an atomic skill that holds across applications. Such a skill never writes."""
STARTER = "starter-"
"""Begins the id of a skill of the starter pack, which no library holds."""
ITEM = "item"
"""The slot for a list's item, in the steps of a loop."""
COMPARED = "compared"
"""The name of the reading on which a learned decision rests."""
Mistake = Literal[
    "other record", "other control", "same control", "idle click", "too early", "out of view"
]
"""What a lifted lesson mends, on any screen of its application."""
_LIFTED: dict[str, str] = {
    "other record": "When an action lands in another row than that of the record meant: "
    "use that record's row, which may be on a later page.",
    "other control": "When an action misses the control that it names: use that control, "
    "which may be out of view or under a message.",
    "idle click": "When a click lands in a field with nothing left to enter, or closes its own "
    "menu: click the other control of that name.",
    "too early": "When the page has not yet answered a click or a search: wait until it has.",
    "out of view": "When the control for the task's next step is out of view: scroll to it.",
}
_OPERATORS = {"<": "under", "<=": "at most", ">": "over", ">=": "at least", "=": "equal to"}


class Parameter(Data):
    name: str
    example: str = ""
    examples: list[str] = []
    """Values of other runs, where the task's text had to give them."""
    secret: bool = False
    pinned: bool = False
    """No step uses it, so the skill is only known to work for the example."""
    separator: str = ""
    """Makes it a list: this stands between the items in a task's text."""


class Condition(Data):
    """What a branch depends on. Texts are templates, and each one that is given must hold."""

    says: str = ""
    """Text on the screen."""
    value: str = ""
    """A parameter or an earlier reading, which must be `equals`, or pass `compare`."""
    equals: str = ""
    compare: Operator | None = None
    """How `value` is compared with `to`. If the result is not certain, the skill stops."""
    to: list[str] = []
    """The threshold: a number, a date or a text. "between" has two."""
    unit: str = ""
    """The currency or unit that a number must be shown with."""
    refused: bool = False
    """The latest `tentative` write was refused."""
    negated: bool = False

    def templates(self) -> Iterator[str]:
        """What the task must give. A compared value is read on the way."""
        yield from (self.says, "" if self.compare else self.value, self.equals, *self.to)

    def describe(self, values: Values | None = None) -> str:
        parts = ["that was refused"] * self.refused
        if self.says:
            parts.append(f"the screen says {quote(template.show(self.says, values))}")
        if self.compare:
            value, *bounds = (quote(template.show(t, values)) for t in (self.value, *self.to))
            how = _OPERATORS.get(self.compare, self.compare)
            parts.append(f"{value} is {how} {' and '.join(bounds)}")
        elif self.value:
            sides = (quote(template.show(text, values)) for text in (self.value, self.equals))
            parts.append(" is ".join(sides))
        return f"{'unless' if self.negated else 'if'} {' and '.join(parts)}"


class SkillStep(Data):
    """One goal. `value` is a template: the text, option, key, address or file."""

    kind: Literal[
        "click", "hover", "fill", "select", "check", "press", "upload", "navigate", "back",
        "reload", "read", "wait", "scroll", "drag",
    ]  # fmt: skip
    target: Target | None = None
    value: str = ""
    checked: bool = True
    button: Literal["left", "right", "middle"] = "left"
    count: int = 1
    modifiers: list[Literal["Alt", "Control", "Meta", "Shift"]] = []
    masked: bool = False
    """The field rewrites what is typed."""
    typing: Typing = ""
    """By default the text is inserted, and only its last character is a key."""
    appends: bool = False
    """Its text is added after whatever the field holds."""
    consumed: bool = False
    """No field keeps what is typed: it becomes a chip, say, or opens a cell's editor."""
    drop: Drop | None = None
    beside: bool = False
    """The click is not on the target, but on the small box around it, which is no control."""
    read_back: bool = False
    """The entry must still be there at the next write."""
    tab: int = 0
    origin: str = ""
    """Given only where the step is not on the skill's own origin."""
    scene: Scene = Scene()
    """The screen that must be there first."""
    hover: Target | None = None
    seek: list[Seek] = []
    seek_with: dict[Seek, list[Target]] = {}
    """The controls with which runs turned a page, or opened a section, and wrote nothing."""
    optional: bool = False
    login: bool = False
    """Part of logging in, and skipped when that is not asked for."""
    changes: bool = False
    """The screen must change afterwards. After an entry, the list is given time to."""
    until_enabled: bool = False
    """A wait is for its target to be enabled, and not for the screen to change."""
    dialogs: list[Dialog] = []
    writes: list[WriteSpec] = []
    optional_writes: list[WriteSpec] = []
    """Requests of unknown purpose that carry no entry. Each may come once, or never."""
    downloads: bool = False
    download_type: str = ""
    """What the file must be by its content, such as "pdf" or "table"."""
    risk: Risk = Risk.READ_ONLY
    when: Condition | None = None
    """Consecutive steps with one condition are a branch, and it is tested once for them all."""
    requires: Condition | None = None
    """The skill stops here unless this holds: it does not know the other side."""
    each: str = ""
    """A list parameter. Consecutive steps that name it run once for each `{item}`."""
    tentative: str = ""
    """The complaint with which the write may be refused; a later branch then takes over."""
    calls: str = ""
    """The name of an atomic skill, whose current version says how to find the target."""
    output: str = ""
    """What a reading is called. Later steps may use it as they use a parameter."""
    pattern: str | None = None
    choices: list[str] = []
    rows: Listing | None = None
    """Makes the reading a list: every row of this one, over all its pages. It has no target."""

    @property
    def column_names(self) -> list[str]:
        """The keys of the rows that it reads. Empty for a flat list, and for any other step."""
        return self.rows.names if self.rows else []

    def uses(self) -> Iterator[str]:
        """The templates through which a value steers this step."""
        yield "" if self.kind == "read" else self.value
        yield from self.target.templates() if self.target else ()
        yield from self.drop.target.templates() if self.drop else ()
        yield from (dialog.answer for dialog in self.dialogs)
        yield from (text for condition in self.conditions for text in condition.templates())
        yield self.each and template.slot(self.each)

    def checks(self) -> Iterator[str]:
        yield from self.scene.templates()
        yield from self.rows.templates() if self.rows else ()
        yield from (dialog.message for dialog in self.dialogs)
        for write in self.writes:
            yield from (write.path, *write.fields.values())

    @property
    def conditions(self) -> list[Condition]:
        return [condition for condition in (self.when, self.requires) if condition]

    @property
    def commits(self) -> bool:
        """Whether it writes, other than to log in or to search."""
        return bool(self.writes) and not (self.login or self.searches)

    @property
    def is_irreversible(self) -> bool:
        """By its class, or by words that were not known when it was learned."""
        pressed = [self.target.name] if self.target and self.kind == "click" else []
        said = " ".join([*pressed, *(d.message for d in self.dialogs if d.accepted)])
        is_worded = self.writes and wording.IRREVERSIBLE.search(template.forget(said))
        return self.risk is Risk.IRREVERSIBLE or bool(is_worded)

    @property
    def searches(self) -> bool:
        return self.target is not None and bool(wording.SEARCH.search(self.target.name))

    @property
    def server_keys(self) -> set[str]:
        """The slots that the replies to its writes fill."""
        return {name for write in self.writes for name in write.binds}

    @property
    def needs(self) -> set[str]:
        names = {name for text in (*self.uses(), *self.checks()) for name in template.names(text)}
        names -= self.server_keys
        return names - {ITEM} if self.each else names

    def describe(self, values: Values | None = None) -> str:
        target = self.target.describe(values) if self.target else ""
        target = f"beside {target}" if self.beside else target
        value = quote(template.show(self.value, values))
        awaited = f"{target} is enabled" if self.until_enabled else "the screen has changed"
        text = {
            "fill": f"fill {target} with {value}" if target else f"type {value}",
            "drag": f"drag {target} to {self.drop.target.describe(values) if self.drop else ''}",
            "select": f"choose {value} in {target}",
            "check": f"{'tick' if self.checked else 'untick'} {target}",
            "press": f"press {value}" + (target and f" in {target}"),
            "upload": f"give the file {value} to {target}",
            "navigate": f"open {value}",
            "back": "go back",
            "scroll": f"scroll to {target}",
            "read": f"read {self.output} from {target}",
            "wait": f"wait until {awaited}",
        }.get(self.kind, f"{self.kind} {target}".strip())
        if self.rows:
            caption = template.show(self.rows.caption, values)
            where = quote(caption) if caption else "the list"
            text = f"read {self.output} from every row of {where}: {self.rows.describe()}"
        if self.appends:
            text = f"add {value} at the end of {target}"
        if self.seek:
            ways = " or ".join(_SEEKING[s] for s in self.seek)
            text += f", {ways} on until it is there"
        if self.each:
            text += f", for each of {template.show(template.slot(self.each), values)}"
        if self.when:
            text = f"{self.when.describe(values)}, {text}"
        if self.requires:
            stop = self.requires.but(negated=not self.requires.negated)
            text = f"stop {stop.describe(values)}, and else {text}"
        return text + (", if it is there" if self.optional else "")


def needs_of(steps: Iterable[SkillStep]) -> set[str]:
    """The values that these steps use, and do not first read for themselves."""
    needed: set[str] = set()
    read: set[str] = set()
    for step in steps:
        needed |= step.needs - read
        read |= {step.output, *step.server_keys}
    return needed


class Trigger(Data):
    """The moment in an agent's run at which an atomic skill applies."""

    scene: Scene
    action: str = ""
    """The kind of action; empty for any."""
    key: str = ""
    """For a key press, the key or chord; empty for any."""
    intent: str = ""
    """A template for what the action is meant to do."""
    hit: Target | None = None
    """What the action is about to land on, for agents that state no intent."""
    placement: Literal["before", "instead", "after"]
    symptom: Literal["", "covered", "busy"] | Mistake = ""
    """If given, it applies only when an action's control is covered, when the page is at work, or
    when the agent makes that mistake."""


class Ending(Data):
    """What proves success on the other side of a decision. The fields are as in `Skill`."""

    postcondition: Scene = Scene()
    visible_proof: bool = False
    notices: list[str] | None = None


class Skill(Data):
    kind: Literal["atomic", "composite"]
    origin: str
    task: str
    """A template for the text of the task that it was learned on."""
    wordings: list[str] = []
    """Other templates for the same task, from near-copies that were merged into it."""
    directions: list[str] = []
    """Templates for that task's steps."""
    parameters: list[Parameter] = []
    trigger: Trigger | None = None
    steps: list[SkillStep]
    postcondition: Scene = Scene()
    visible_proof: bool = False
    """The postcondition shows the outcome by itself, with more than a passing message."""
    notices: list[str] | None = None
    """Templates for what the page said after the last write. Another notice withholds success."""
    otherwise: Ending | None = None
    """Takes the place of the three fields above when a branch's comparison is false."""
    background: list[str] = []
    """The kinds of request that are lookups."""
    incidental: list[str] = []
    """The kinds of write that may come at any step or never, such as an autosave."""
    holds_frames: bool = False
    """WebSocket frames are checked as other writes are. Otherwise they are only journalled."""
    remainder: list[str] = []
    """Templates for the rest of the route, if the steps do only a first part of the task."""
    pitfalls: list[str] = []
    cause: Cause | None = None
    fingerprint: str = ""
    proposer: str = ""
    source_run: str = ""

    @property
    def risk(self) -> Risk:
        return highest(step.risk for step in self.steps)

    @property
    def is_lifted(self) -> bool:
        """Whether it is a lesson for a kind of mistake, in any task of its application."""
        return self.trigger is not None and self.trigger.symptom in get_args(Mistake)

    @property
    def writes(self) -> list[WriteSpec]:
        return [write for step in self.steps for write in step.writes]

    @property
    def needs(self) -> set[str]:
        """The names of the values without which it cannot start."""
        return needs_of(self.steps)

    def ending_for(self, holds: bool) -> "Skill":
        """The skill with the proof of success that goes with that result of its comparison."""
        return self if holds or self.otherwise is None else self.but(**dict(self.otherwise))

    @property
    def key(self) -> str:
        """Equal for two versions of one skill."""
        pinned = sorted((p.name, p.example) for p in self.parameters if p.pinned)
        start = next((step.scene.path for step in self.steps if not step.login), None)
        # A partial skill stands beside the draft of the whole, which starts on the same page.
        job = (self.task, self.directions, pinned, None if self.remainder else start)
        said = (self.origin, self.describe() if self.trigger else job)
        return sha256(repr(said).encode()).hexdigest()

    @property
    def limit(self) -> str:
        """Such as 'only for n = "34"', if it has pinned parameters. Otherwise it is empty."""
        pinned = [f"{p.name} = {quote(p.example)}" for p in self.parameters if p.pinned]
        return f"only for {' and '.join(pinned)}" if pinned else ""

    def with_limit(self, text: str) -> str:
        """A text about the skill, followed by its `limit` in brackets if it has one."""
        return f"{text} ({self.limit})" if self.limit else text

    def describe(self, values: Values | None = None) -> str:
        """The skill in one sentence."""
        steps = "; ".join(step.describe(values) for step in self.steps)
        if self.remainder:
            steps = "; ".join(filter(None, [steps, "leave the rest to the agent, with a hint"]))
        if self.trigger is None:
            return f"To {self.with_limit(quote(template.show(self.task, values), 200))}: {steps}."
        trigger = self.trigger
        if trigger.symptom == "busy":
            return "When a page says that it is loading: wait until it is done."
        if trigger.symptom == "covered":
            return f"When a prompt covers the control that is meant: {steps}."
        if trigger.symptom in _LIFTED:
            return _LIFTED[trigger.symptom]
        if trigger.symptom and trigger.hit and (right := self.steps[0].target):
            meant, wrong = quote(template.show(trigger.intent, values)), trigger.hit.describe()
            return f"On any screen, for {meant}: use {right.describe()}, and not the {wrong}."
        moment = "first"
        if trigger.intent or trigger.hit:
            meant = quote(template.show(trigger.intent, values))
            action = trigger.hit.describe(values) if trigger.hit and not trigger.intent else meant
            action = f"the key {quote(trigger.key)} ({action})" if trigger.key else action
            moment = f"{'for' if trigger.placement == 'instead' else trigger.placement} {action}"
        return f"On {trigger.scene.describe(values)}, {moment}: {steps}."


class StoredSkill(Data):
    """One immutable version, with what the library has learned about it since."""

    id: str
    name: str
    version: int
    skill: Skill
    content_hash: str
    state: State
    code: StateCode = ""
    reason: str = ""
    evidence: Evidence | None = None
    validated: datetime
    platform: str = ""
    confidence: float = 0
    successes: int = 0
    failures: int = 0
