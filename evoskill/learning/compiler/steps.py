"""A run's moves as a skill's steps, each with what must hold around it."""

import re
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import quote as url_quote
from urllib.parse import quote_plus

from evoskill.learning.compiler import hardcoded_values
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.scenes import describe_scene
from evoskill.learning.compiler.targets import describe_target, positional_target
from evoskill.learning.compiler.writes import step_risks, write_spec
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import is_single_slot, to_template, without_secrets
from evoskill.model import template
from evoskill.model.screen import Screen
from evoskill.model.skill import ENTRIES, Condition, Seek, SkillStep
from evoskill.model.spelling import same_entry
from evoskill.model.target import Target
from evoskill.model.template import Values
from evoskill.model.text import mentions, whole
from evoskill.model.urls import origin_of, path_of, query_of, rebase
from evoskill.model.write import Write
from evoskill.runtime.locate import pagination
from evoskill.runtime.skills import outputs

_LONG_LIST = 10


def to_steps(
    moves: list[Operation], values: Values, origin: str, writes: list[list[Write]], wording: str
) -> list[SkillStep]:
    steps = [to_step(move, values, origin) for move in moves]
    risks = step_risks(moves, writes, values)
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
            scene = scene.but(
                holds=hardcoded_values.preset_fields(screen, wording, own) | scene.holds
            )
        if i:
            scene = scene.but(query=_awaited(moves[i - 1].step.screen, screen, values))
        if move.target and move.target.title and hardcoded_values.builds_on(move, wording):
            scene = scene.but(
                holds=scene.holds | {move.target.title: to_template(move.kept, values)}
            )
        in_login = in_login and (screen.is_login or move.optional)
        submit = next((m for j, m in enumerate(moves) if j > i and writes[j]), None)
        steps[i] = step.but(
            scene=scene
            if step.kind != "navigate"
            else hardcoded_values.required_start(step, screen),
            login=in_login and not move.optional and _logs_in(moves),
            risk=risks[i],
            writes=[write_spec(w, values, moves[since : i + 1]) for w in writes[i]],
            read_back=step.kind in ENTRIES and submit is not None and _still_holds(move, submit),
        )
        if steps[i].login:
            steps[i] = _from_anywhere(steps[i])
        since = i + 1 if writes[i] else since
    for i, step in enumerate(steps):
        if i and _follows_a_filter(moves[i - 1], moves[i], step):
            steps[i - 1] = steps[i - 1].but(changes=True)
        if step.tentative:  # where it is accepted, it will be as its fallback was
            reply = next(later.writes[0].reply for later in steps[i + 1 :] if later.writes)
            steps[i] = step.but(writes=[write.but(reply=reply) for write in step.writes])
    return steps


def _awaited(previous: Screen, screen: Screen, values: Values) -> dict[str, str]:
    """A list that follows its filter puts that into the address, often a moment later."""
    if path_of(previous.url) != path_of(screen.url):
        return {}
    known, values = query_of(previous.url), without_secrets(values)
    new = {
        k: to_template(v, values) for k, v in query_of(screen.url).items() if v and k not in known
    }
    return {name: text if is_single_slot(text) else template.ANYTHING for name, text in new.items()}


def _follows_a_filter(entry: Operation, move: Operation, step: SkillStep) -> bool:
    """The list answered an entry, and nothing in the next step shows whether it has."""
    if entry.kind != "fill" or entry.target is None or step.kind not in ("click", "check"):
        return False
    if step.scene.query or (step.target and step.target.parameters):
        return False

    def listed(screen: Screen) -> list[object]:
        keys = dict.fromkeys(e.row for e in screen.shown if e.column)
        forms = {e.row for e in screen.controls if e.takes_text}
        return [screen.rows.get(key) for key in keys if key not in forms]

    return listed(entry.first.screen) != listed(move.paged_from or move.step.screen)


def _from_anywhere(step: SkillStep) -> SkillStep:
    """A log-in screen stands in for any page, and leads back to it."""
    writes = [w.but(reply=w.reply and w.reply.but(location=None)) for w in step.writes]
    return step.but(scene=step.scene.but(path=None), writes=writes)


def _logs_in(moves: list[Operation]) -> bool:
    """Whether logging in is a preamble. Where it is the whole task, it is not to be skipped."""
    return not all(move.step.screen.is_login for move in moves)


def _still_holds(entry: Operation, submit: Operation) -> bool:
    field = entry.target and submit.step.screen.element(entry.target.ref)
    if not field:
        return False
    if entry.kind == "check":
        return field.checked == entry.checked
    return field.input == "password" or same_entry(field.value, entry.text, masked=entry.masked)


def to_step(move: Operation, values: Values, origin: str) -> SkillStep:
    """What the move does. What must hold around it is added by `to_steps`."""
    step, action, element = move.step, move.step.action, move.target
    screen, here = step.screen, origin_of(step.screen.url)
    reads = move.kind == "read"
    target = positional_target(screen, element) if element and move.nth else None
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
        d.but(message=_question(d.message, move, values), answer=to_template(d.answer, values))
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
        tentative=template.loosen_numbers(to_template(move.tentative, without_secrets(values))),
    )  # fmt: skip


def _question(message: str, move: Operation, values: Values) -> str:
    """The record's own number may vary. A count may not: "Delete 250?" is another question."""
    screen = move.step.screen
    record = " ".join(
        [screen.url, *(c.text for c in screen.cells(move.target))] if move.target else []
    )

    def loosen(number: re.Match[str]) -> str:
        is_own = number[1] or (len(number[2]) > 2 and mentions(record, number[2]))
        return number[1] + template.ID if is_own else number[0]

    return re.sub(r"(#?)(?<![\w{.])(\d+)\b", loosen, to_template(message, without_secrets(values)))


def _changes(move: Operation) -> bool:
    if move.kind not in ("click", "press") or move.optional or not move.after.elements:
        return False
    focuses = move.kind == "click" and move.target is not None and bool(move.target.input)
    return not focuses and move.step.screen.state != move.after.state


def _seek(move: Operation, target: Target | None) -> list[Seek]:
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
    has_pager = screen.drawn or pagination.next_page(screen, 0)  # in pixels it may be out of sight
    in_pages = element.row and element.role != "option" and has_pager
    ways: dict[Seek, object] = {
        "scroll": element.scrolls or long_list,
        "page": move.paged_from or in_pages,
    }
    return [way for way, applies in ways.items() if applies]


def _value(move: Operation, values: Values, origin: str) -> str:
    if move.kind == "press":
        return template.literal(move.text)
    if move.kind == "read" and move.target and move.step.value:
        text = move.target.value if move.target.input else move.target.name
        around = template.generalise(text, {outputs.OUTPUT: move.step.value}, respelled=False)
        return "" if is_single_slot(around) else around
    if move.kind == "upload":
        return "\n".join(_file(name, values) for name in move.text.split("\n"))
    if move.kind == "navigate":
        return _address(
            rebase(move.text, "") if origin_of(move.text) == origin else move.text, values
        )
    return to_template(move.text, values)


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
