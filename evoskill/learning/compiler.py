"""Compiling a passing run into a parameterised composite skill."""

import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import PurePath
from urllib.parse import quote as url_quote
from urllib.parse import quote_plus

from evoskill.learning import constants, declaring, deriving, looping, outcomes
from evoskill.learning.cleaning import clean
from evoskill.learning.describing import (
    Unlearnable,
    describe_scene,
    describe_target,
    general,
    is_lone,
    placed_target,
    public,
)
from evoskill.learning.kinds import Kind, is_secret
from evoskill.learning.moves import Move
from evoskill.model import lists, template
from evoskill.model.screen import Screen
from evoskill.model.skill import ENTRIES, ITEM, Condition, Parameter, Seek, Skill, SkillStep
from evoskill.model.spelling import as_number, same_entry
from evoskill.model.target import Target
from evoskill.model.template import Values
from evoskill.model.text import mentions, whole
from evoskill.model.trajectory import Run
from evoskill.model.urls import origin_of, path_of, query_of, rebase
from evoskill.model.write import Write
from evoskill.runtime import paging, reading

_LONG_LIST = 10


@dataclass(frozen=True)
class Draft:
    """A candidate, with the example that it was made from."""

    skill: Skill
    values: dict[str, str]
    writes: list[list[Write]]
    """For each step, the writes that it declares."""
    doubtful: frozenset[str] = frozenset()
    """Parameters whose value was entered twice, one time perhaps by coincidence."""
    suspicion: str = ""
    """Why a constant that it enters may really depend on the task."""
    disproved: bool = False
    """Another passing run entered something else there."""
    readings: dict[str, str] = field(default_factory=dict)
    """Examples for the slots that no parameter fills: what it read, and a loop's item."""


def compile_run(
    run: Run,
    kind: Kind,
    values: dict[str, str],
    origin: str,
    *,
    constant: Collection[str] | None = None,
    branching: bool = True,
) -> Draft:
    """Given the `constant` entries, any other that a screen showed is taken to be read there."""
    listed = [p for p in kind.parameters if p.separator]
    given, lone = values, [p.name for p in listed if len(lists.items_of(p.name, values)) == 1]
    values = {name: value for name, value in values.items() if name not in lone}
    moves = outcomes.readings(run, clean(run, values, branching=branching))
    if constant is not None:
        moves = deriving.with_copies(run, moves, values, constant)
    if not moves:
        raise Unlearnable("It has no steps: the task needed nothing done, or nothing was seen.")
    used = [v for v in public(values).values() if v]
    if twice := next((v for v in used if used.count(v) > 1), None):
        raise Unlearnable(
            f"Two of its parameters were both {twice!r}, so their places cannot be told apart.",
            "Run the task once with values that differ.",
        )
    writes = [
        [write for write in move.writes if not _is_incidental(write, move, moves[i + 1 :])]
        for i, move in enumerate(moves)
    ]
    declared = {write.id for step_writes in writes for write in step_writes}
    incidental = {w.signature for move in moves for w in move.writes if w.id not in declared}
    steps = to_steps(moves, values, run.origin, writes, " ".join([kind.text, *kind.directions]))
    deriving.order_dates(steps, values)
    deriving.split_dates(steps, values)
    readings = deriving.readings_used(moves, steps)
    constants.check_dates(steps, values)
    constants.check_ranking(kind.text, moves, steps)
    postcondition, visible_proof = outcomes.postcondition(run, moves, values)
    background = {w.signature for step in run.steps for w in step.writes if w.background}
    skill = Skill(
        kind="composite", origin=origin, task=kind.text, directions=list(kind.directions),
        steps=steps, postcondition=postcondition, visible_proof=visible_proof,
        background=sorted(background - {w.signature for w in run.writes}),
        incidental=sorted(incidental), fingerprint=fingerprint([m.step.screen for m in moves]),
        proposer="compilation", source_run=run.id,
    )  # fmt: skip
    doubtful, suspicion = _doubtful(steps, values), constants.suspicion(run, moves, steps)
    for parameter in listed:
        skill, values = _with_list(skill, parameter, values, given)
        readings |= {ITEM: given.get(f"{parameter.name}.0", "")}
    if len(skill.steps) < len(steps):  # a loop's first turn stands for the rest
        start = next(i for i, step in enumerate(skill.steps) if step.each)
        end = start + sum(bool(step.each) for step in skill.steps)
        writes = writes[:end] + writes[end + len(steps) - len(skill.steps) :]
    skill = with_parameters(skill.but(parameters=list(kind.parameters)), values)
    return Draft(skill, values, writes, doubtful, suspicion, readings=readings)


def _with_list(
    skill: Skill, parameter: Parameter, values: dict[str, str], given: dict[str, str]
) -> tuple[Skill, dict[str, str]]:
    """A list stays one only where the skill loops over it, or enters it whole."""
    name = parameter.name
    whole_list = lists.without_items(values, [name]) | {name: given.get(name, "")}
    has_loop = any(step.each for step in skill.steps)
    if not has_loop and (looped := looping.with_loop(skill, parameter, given)):
        return looped, whole_list
    items = {k: v for k, v in given.items() if k not in whole_list}
    if not any(item in step.needs for item in items for step in skill.steps):
        return skill, whole_list
    spelled = template.generalise(given[name], items, respelled=False)
    task = skill.task.replace(template.slot(name), spelled)
    return skill.but(task=task), {k: v for k, v in values.items() if k != name}


def _is_incidental(write: Write, move: Move, later: list[Move]) -> bool:
    """An autosave or a look-up: sent while typing, with the real submit still to come."""
    to_come = [path_of(w.url) for other in later for w in other.writes]
    if move.kind != "fill" or not to_come:
        return False
    echoes = any(
        text and (move.text.startswith(text) or move.text in text) for text in write.data.values()
    )
    return echoes or path_of(write.url) in to_come


def with_parameters(skill: Skill, values: Values) -> Skill:
    """A value that steers no step and names no record holds the skill to that very value."""
    steering = {n for step in skill.steps for text in step.uses() for n in template.names(text)}
    steering |= next((s for s in skill.steps if not s.login), skill.steps[0]).scene.parameters
    known = {parameter.name: parameter for parameter in skill.parameters if not parameter.secret}
    parameters = [
        Parameter(name=name, secret=True)
        if is_secret(value)
        else _exemplified(known.get(name, Parameter(name=name)), value).but(
            pinned=skill.kind == "composite" and name not in steering
        )
        for name, value in values.items()
    ]
    return skill.but(parameters=parameters)


def _exemplified(parameter: Parameter, value: str) -> Parameter:
    others = (parameter.example, *parameter.examples) if parameter.examples else ()
    return parameter.but(example=value, examples=[text for text in others if text != value])


def fingerprint(screens: list[Screen]) -> str:
    controls = sorted({control for screen in screens for control in screen.shape})
    return sha256("\n".join(controls).encode()).hexdigest()[:16]


def _doubtful(steps: list[SkillStep], values: Values) -> frozenset[str]:
    entries = [name for s in steps if s.kind in ENTRIES for name in template.names(s.value)]
    commonplace = {n for n, v in values.items() if len(v) <= 3 or as_number(v) is not None}
    return frozenset(name for name in commonplace if entries.count(name) > 1)


def to_steps(
    moves: list[Move], values: Values, origin: str, writes: list[list[Write]], wording: str
) -> list[SkillStep]:
    steps = [to_step(move, values, origin) for move in moves]
    risks = declaring.risks(moves, writes, values)
    uses = [{n for text in step.uses() for n in template.names(text)} for step in steps]
    in_login = True
    since = 0
    for i, (move, step) in enumerate(zip(moves, steps, strict=True)):
        screen = move.paged_from or move.step.screen
        # A value names the record once it has been used to get here, or if no step enters it.
        last_click = max((j for j in range(i) if moves[j].kind not in ENTRIES), default=-1)
        naming = set().union(*uses[: last_click + 1]) | (set(values) - set().union(*uses))
        if step.target and step.target.row:
            naming -= step.target.parameters
        entered = {m.target.ref for m in moves[:i] if m.target and m.kind in ENTRIES}
        picked = [
            m for m, s in zip(moves[:i], steps, strict=False) if s.target and s.target.parameters
        ]
        of_record = {c.text for m in picked if m.target for c in m.step.screen.cells(m.target)}
        scene = describe_scene(
            screen,
            values,
            naming=naming,
            entered=entered,
            of_record=of_record,
            writes=bool(writes[i]),
        )
        if writes[i]:
            own = {*entered, move.target.ref if move.target else ""}
            scene = scene.but(holds=constants.standing(screen, wording, own) | scene.holds)
        if i:
            scene = scene.but(query=_awaited(moves[i - 1].step.screen, screen, values))
        if move.target and move.target.title and constants.builds_on(move, wording):
            scene = scene.but(holds=scene.holds | {move.target.title: general(move.kept, values)})
        in_login = in_login and (screen.is_login or move.optional)
        submit = next((m for j, m in enumerate(moves) if j > i and writes[j]), None)
        steps[i] = step.but(
            scene=scene if step.kind != "navigate" else constants.departure(step, screen),
            login=in_login and not move.optional and _logs_in(moves),
            risk=risks[i],
            writes=[declaring.declare(w, values, moves[since : i + 1]) for w in writes[i]],
            read_back=step.kind in ENTRIES and submit is not None and _still_holds(move, submit),
        )
        if steps[i].login:
            steps[i] = _from_anywhere(steps[i])
        since = i + 1 if writes[i] else since
    for i, step in enumerate(steps):
        if step.tentative:  # where it is accepted, it will be as its fallback was
            reply = next(later.writes[0].reply for later in steps[i + 1 :] if later.writes)
            steps[i] = step.but(writes=[write.but(reply=reply) for write in step.writes])
    return steps


def _awaited(previous: Screen, screen: Screen, values: Values) -> dict[str, str]:
    """A list that follows its filter puts that into the address, often a moment later."""
    if path_of(previous.url) != path_of(screen.url):
        return {}
    known, values = query_of(previous.url), public(values)
    new = {k: general(v, values) for k, v in query_of(screen.url).items() if v and k not in known}
    return {name: text if is_lone(text) else template.ANYTHING for name, text in new.items()}


def _from_anywhere(step: SkillStep) -> SkillStep:
    """A log-in screen stands in for any page, and leads back to it."""
    writes = [w.but(reply=w.reply and w.reply.but(location=None)) for w in step.writes]
    return step.but(scene=step.scene.but(path=None), writes=writes)


def _logs_in(moves: list[Move]) -> bool:
    """Whether logging in is a preamble. Where it is the whole task, it is not to be skipped."""
    return not all(move.step.screen.is_login for move in moves)


def _still_holds(entry: Move, submit: Move) -> bool:
    field = entry.target and submit.step.screen.element(entry.target.ref)
    if not field:
        return False
    if entry.kind == "check":
        return field.checked == entry.checked
    return field.input == "password" or same_entry(field.value, entry.text, masked=entry.masked)


def to_step(move: Move, values: Values, origin: str) -> SkillStep:
    """What the move does. What must hold around it is added by `to_steps`."""
    step, action, element = move.step, move.step.action, move.target
    screen, here = step.screen, origin_of(step.screen.url)
    reads = move.kind == "read"
    target = placed_target(screen, element) if element and move.nth else None
    if target:
        target = target.but(nth=template.slot(move.nth))
    elif element:
        target = describe_target(screen, element, values, reading=reads)
    hover = None
    with suppress(Unlearnable):  # the pointer may merely have passed over it
        hover = describe_target(*move.hover, values) if move.hover else None
    inputs = move.kind in ("click", "press")
    elsewhere = here != origin and here.startswith("http") and move.kind != "navigate"
    dialogs = [
        d.but(message=_question(d.message, move, values), answer=general(d.answer, values))
        for d in step.dialogs
    ]
    return SkillStep(
        kind=move.kind, target=target, value=_value(move, values, origin), checked=move.checked,
        button=action.button, count=action.count if inputs else 1,
        modifiers=action.modifiers if inputs else [], masked=move.masked, tab=screen.tab,
        origin=here if elsewhere else "", hover=hover, seek=_seek(move, target),
        optional=move.optional, changes=_changes(move), dialogs=dialogs,
        downloads=bool(step.downloads), output=action.name or "", pattern=action.pattern,
        choices=action.choices, when=Condition(refused=True) if move.fallback else None,
        tentative=template.loosen_numbers(general(move.tentative, public(values))),
    )  # fmt: skip


def _question(message: str, move: Move, values: Values) -> str:
    """The record's own number may vary. A count may not: "Delete 250?" is another question."""
    screen = move.step.screen
    record = " ".join(
        [screen.url, *(c.text for c in screen.cells(move.target))] if move.target else []
    )

    def loosen(number: re.Match[str]) -> str:
        is_own = number[1] or (len(number[2]) > 2 and mentions(record, number[2]))
        return number[1] + template.ID if is_own else number[0]

    return re.sub(r"(#?)(?<![\w{.])(\d+)\b", loosen, general(message, public(values)))


def _changes(move: Move) -> bool:
    if move.kind not in ("click", "press") or move.optional or not move.after.elements:
        return False
    focuses = move.kind == "click" and move.target is not None and bool(move.target.input)
    return not focuses and move.step.screen.state != move.after.state


def _seek(move: Move, target: Target | None) -> list[Seek]:
    """The next record that is asked for may lie further down, or on a later page."""
    element, screen = move.target, move.step.screen
    if (
        element is None
        or target is None
        or not (target.parameters or target.row or move.paged_from)
    ):
        return []
    if move.nth:
        return ["page"]
    long_list = len(screen.rows) >= _LONG_LIST and (element.offscreen or move.scrolled)
    in_pages = element.row and element.role != "option" and paging.next_page(screen, 0)
    ways: dict[Seek, object] = {
        "scroll": element.scrolls or long_list,
        "page": move.paged_from or in_pages,
    }
    return [way for way, applies in ways.items() if applies]


def _value(move: Move, values: Values, origin: str) -> str:
    if move.kind == "press":
        return template.literal(move.text)
    if move.kind == "read" and move.target and move.step.value:
        text = move.target.value if move.target.input else move.target.name
        around = template.generalise(text, {reading.OUTPUT: move.step.value}, respelled=False)
        return "" if is_lone(around) else around
    if move.kind == "upload":
        return "\n".join(_file(name, values) for name in move.text.split("\n"))
    if move.kind == "navigate":
        return _address(
            rebase(move.text, "") if origin_of(move.text) == origin else move.text, values
        )
    return general(move.text, values)


def _file(name: str, values: Values) -> str:
    for parameter, value in values.items():
        if name in (value, PurePath(value).name):
            return template.slot(parameter)
    if PurePath(name).is_absolute():
        return template.literal(name)
    raise Unlearnable(
        f"It uploaded {name}, and a browser does not tell where a file came from.",
        "Give the file's path as a parameter of the task.",
    )


def _address(url: str, values: Values) -> str:
    text = template.literal(url)
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        forms = {url_quote(value, safe=""), quote_plus(value), template.literal(value)} - {""}
        pattern = rf"(?<=[/=])(?:{'|'.join(map(whole, forms))})(?=[/&?#]|$)" if forms else "(?!)"
        text = re.sub(pattern, template.slot(name, "url").replace("\\", "\\\\"), text)
    return text
