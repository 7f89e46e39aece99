"""Turn operations into skill steps, each with its preconditions, writes and risk."""

import re
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import quote as url_quote
from urllib.parse import quote_plus

from evoskill.learning.compiler import hardcoded_values
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.refusals import Refusals
from evoskill.learning.compiler.scenes import describe_scene
from evoskill.learning.compiler.searching import ways_to_seek
from evoskill.learning.compiler.server_keys import ServerKey, without_keys
from evoskill.learning.compiler.targets import (
    describe_drop,
    describe_target,
    loose_target,
    positional_target,
    without_details,
)
from evoskill.learning.compiler.tracing import Entry
from evoskill.learning.compiler.writes import step_risks, write_specs
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import is_single_slot, to_template, without_secrets
from evoskill.model import template
from evoskill.model.risk import Risk
from evoskill.model.screen import Screen
from evoskill.model.skill import ENTRIES, Condition, SkillStep
from evoskill.model.spelling import same_entry
from evoskill.model.template import Values
from evoskill.model.text import mentions, whole
from evoskill.model.urls import origin_of, path_of, query_of, rebase
from evoskill.model.write import Write
from evoskill.runtime.skills import outputs


def to_steps(
    ops: list[Operation], values: Values, origin: str, writes: list[list[Write]], task_text: str,
    keys: list[ServerKey], refusals: Refusals,
) -> list[SkillStep]:  # fmt: skip
    """One step for each operation. `writes` has, for each, the writes that it must declare."""
    steps = [_step_or_sketch(op, values, origin, refusals) for op in ops]
    asked = template.show(template.forget(task_text))
    risks = step_risks(ops, writes, values, asked)
    inputs = [
        Entry(op, step, op.target) if op.target else None
        for op, step in zip(ops, steps, strict=True)
    ]
    uses = [{n for text in step.uses() for n in template.names(text)} for step in steps]
    in_login = True
    since_write = 0
    for i, (op, step) in enumerate(zip(ops, steps, strict=True)):
        screen = op.paged_from or op.step.screen
        # A value names the record once it has been used to get here, or if no step enters it.
        last_click = max((j for j in range(i) if ops[j].kind not in ENTRIES), default=-1)
        naming = set().union(*uses[: last_click + 1]) | (set(values) - set().union(*uses))
        if step.target and step.target.row:
            naming -= step.target.parameters
        entered = {o.target.ref for o in ops[:i] if o.target and o.kind in ENTRIES}
        picked = [
            o for o, s in zip(ops[:i], steps, strict=False) if s.target and s.target.parameters
        ]
        of_record = {c.text for o in picked if o.target for c in o.step.screen.cells(o.target)}
        scene = describe_scene(
            screen, values, naming=naming, entered=entered, of_record=of_record,
            writes=bool(writes[i]),
        )  # fmt: skip
        if writes[i]:
            own = {*entered, op.target.ref if op.target else ""}
            preset = hardcoded_values.preset_fields(screen, task_text, own)
            scene = scene.but(holds=preset | scene.holds)
        if i:
            scene = scene.but(query=_awaited_query(ops[i - 1].step.screen, screen, values))
        if op.target and op.target.title and hardcoded_values.appends(op, task_text):
            scene = scene.but(holds=scene.holds | {op.target.title: to_template(op.kept, values)})
        if step.kind == "navigate":
            scene = hardcoded_values.required_start(step, screen)
        in_login = in_login and (screen.is_login or op.optional)
        later = (j for j in range(i + 1, len(ops)) if writes[j] or risks[j] is not Risk.READ_ONLY)
        submit = next((ops[j] for j in later), None)
        entries = [*filter(None, inputs[since_write : i + 1])]
        # Each item of a list has its own entries.
        earlier = [e for e in inputs[:since_write] if e and "." not in "".join(e.step.needs)]
        said = f"{asked} {op.target.title if op.target else ''}"
        steps[i] = step.but(
            scene=without_keys(scene, keys),
            login=in_login and not op.optional and _goes_beyond_login(ops),
            risk=risks[i],
            writes=write_specs(
                writes[i], values, entries, op.step.screen, earlier=earlier, keys=keys, asked=said
            ),
            read_back=step.kind in ENTRIES and submit is not None and _still_holds(op, submit),
        )
        if steps[i].login:
            steps[i] = _on_any_path(steps[i])
        if writes[i]:
            since_write = i + 1
    for i, step in enumerate(steps):
        if i and _follows_a_filter(ops[i - 1], ops[i], step):
            steps[i - 1] = steps[i - 1].but(changes=True)
        if step.tentative:  # it was refused, so its fallback shows what an accepting reply is
            reply = next(later.writes[0].reply for later in steps[i + 1 :] if later.writes)
            steps[i] = step.but(writes=[write.but(reply=reply) for write in step.writes])
    return steps


def _awaited_query(previous: Screen, screen: Screen, values: Values) -> dict[str, str]:
    """The query parameters that the last step added. A filter often adds them a moment late."""
    if path_of(previous.url) != path_of(screen.url):
        return {}
    known, values = query_of(previous.url), without_secrets(values)
    new = {
        k: to_template(v, values) for k, v in query_of(screen.url).items() if v and k not in known
    }
    return {name: text if is_single_slot(text) else template.ANYTHING for name, text in new.items()}


def _follows_a_filter(entry: Operation, op: Operation, step: SkillStep) -> bool:
    """Whether `entry` filtered a list, and no check of the next step would wait for the result."""
    if entry.kind != "fill" or entry.target is None or step.kind not in ("click", "check"):
        return False
    if step.scene.query or (step.target and step.target.parameters):
        return False

    def listed(screen: Screen) -> list[object]:
        keys = dict.fromkeys(e.row for e in screen.shown if e.column)
        forms = {e.row for e in screen.controls if e.takes_text}
        return [screen.rows.get(key) for key in keys if key not in forms]

    before, after = entry.first.screen, op.paged_from or op.step.screen
    return before.compares_with(after) and listed(before) != listed(after)


def _on_any_path(step: SkillStep) -> SkillStep:
    """The log-in step without its paths: any page may ask for a log-in, and is returned to."""
    writes = [w.but(reply=w.reply and w.reply.but(location=None, query=None)) for w in step.writes]
    return step.but(scene=step.scene.but(path=None), writes=writes)


def _goes_beyond_login(ops: list[Operation]) -> bool:
    """False where logging in is the whole task, and so must never be skipped."""
    return not all(op.step.screen.is_login for op in ops)


def _still_holds(entry: Operation, submit: Operation) -> bool:
    """Whether the field still showed the entry at the submit, so that it can be read back."""
    field = entry.target and submit.step.screen.element(entry.target.ref)
    if not field or entry.consumed:
        return False
    if entry.kind == "check":
        return field.checked == entry.checked
    if entry.appends:
        return field.value.endswith(entry.text)
    return field.input == "password" or same_entry(field.value, entry.text, masked=entry.masked)


def _step_or_sketch(op: Operation, values: Values, origin: str, refusals: Refusals) -> SkillStep:
    """Of a step that is refused, a draft keeps the kind, the entry and a loose target."""
    with refusals.noting(op.step.index):
        return to_step(op, values, origin)
    return SkillStep(
        kind="click" if op.kind == "drag" else op.kind, value=to_template(op.text, values),
        target=loose_target(op.step.screen, op.target, values) if op.target else None,
        checked=op.checked, tab=op.step.screen.tab, output=op.step.action.name or "",
    )  # fmt: skip


def to_step(op: Operation, values: Values, origin: str) -> SkillStep:
    """The operation's input and target. `to_steps` adds its preconditions, writes and risk."""
    step, action, element = op.step, op.step.action, op.target
    screen, here = step.screen, origin_of(step.screen.url)
    reads = op.kind == "read"
    target = positional_target(screen, element) if element and op.nth else None
    if target:
        target = target.but(nth=template.slot(op.nth))
    elif element:
        opened = None if op.writes else op.after
        target = describe_target(screen, element, values, reading=reads, opened=opened)
    hover = None
    with suppress(Unlearnable):  # the pointer may merely have passed over it
        hover = describe_target(*op.hover, values) if op.hover else None
    inputs = op.kind in ("click", "press")
    elsewhere = here != origin and here.startswith("http") and op.kind != "navigate"
    dialogs = [
        d.but(message=_dialog_template(d.message, op, values), answer=to_template(d.answer, values))
        for d in step.dialogs
    ]
    return SkillStep(
        kind=op.kind, target=target, value=_value(op, values, origin), checked=op.checked,
        button=action.button, count=action.count if inputs else 1,
        modifiers=action.modifiers if inputs else [], masked=op.masked, typing=op.typing,
        consumed=op.consumed, appends=op.appends, beside=op.beside, tab=screen.tab,
        drop=describe_drop(step, values) if op.kind == "drag" else None,
        origin=here if elsewhere else "", hover=hover, seek=ways_to_seek(op, target),
        optional=op.optional, changes=_changes_screen(op), dialogs=dialogs,
        downloads=bool(step.downloads), download_type=next(iter(step.download_types), ""),
        output=action.name or "", pattern=action.pattern, rows=op.rows,
        choices=action.choices, when=Condition(refused=True) if op.fallback else None,
        tentative=template.loosen_numbers(to_template(op.tentative, without_secrets(values))),
    )  # fmt: skip


def _dialog_template(message: str, op: Operation, values: Values) -> str:
    """A dialog's message as a template.

    The record's own number may vary. A count may not: "Delete 250?" is another question.
    """
    screen = op.step.screen
    record = " ".join([screen.url, *(c.text for c in screen.cells(op.target))] if op.target else [])

    def loosen(number: re.Match[str]) -> str:
        is_own = number[1] or (len(number[2]) > 2 and mentions(record, number[2]))
        return number[1] + template.ID if is_own else number[0]

    return re.sub(r"(#?)(?<![\w{.])(\d+)\b", loosen, to_template(message, without_secrets(values)))


def _changes_screen(op: Operation) -> bool:
    """Whether the step should wait for the screen to change."""
    if op.kind not in ("click", "press", "drag") or op.optional or not op.after.elements:
        return False
    focuses = op.kind == "click" and op.target is not None and bool(op.target.input)
    # A click on plain text may only close a pop-up, which another time is not open.
    is_text = op.target is not None and op.target.role in ("heading", "text")
    dismisses = is_text and not (op.step.effect.appeared or op.step.effect.navigated or op.writes)
    changed = op.step.screen.state != op.after.state
    if not op.step.screen.compares_with(op.after):
        changed = bool(op.step.effect.appeared or op.step.effect.navigated)
    return not (focuses or dismisses) and changed


def _value(op: Operation, values: Values, origin: str) -> str:
    """The template for `SkillStep.value`. For a read, it is the text around the output."""
    if op.kind == "press":
        return template.literal(op.text)
    if op.kind == "read" and op.target and op.step.value:
        text = op.target.value if op.target.input else op.target.name
        around = template.generalise(text, {outputs.OUTPUT: op.step.value}, respelled=False)
        return "" if is_single_slot(around) else around
    if op.kind == "upload":
        return "\n".join(_file_template(name, values) for name in op.text.split("\n"))
    if op.kind == "navigate":
        return _url_template(
            rebase(op.text, "") if origin_of(op.text) == origin else op.text, values
        )
    text = to_template(op.text, values)
    return without_details(text, op.target.options) if op.target and op.kind == "select" else text


def _file_template(name: str, values: Values) -> str:
    for parameter, value in values.items():
        if name in (value, PurePath(value).name):
            return template.slot(parameter)
    if PurePath(name).is_absolute():
        return template.literal(name)
    raise Unlearnable(
        f"It uploaded {name}, and a browser does not tell where a file came from.",
        "Give the file's path as a parameter of the task.",
    )


def _url_template(url: str, values: Values) -> str:
    text = template.literal(url)
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        forms = {url_quote(value, safe=""), quote_plus(value), template.literal(value)} - {""}
        pattern = rf"(?<=[/=])(?:{'|'.join(map(whole, forms))})(?=[/&?#]|$)" if forms else "(?!)"
        text = re.sub(pattern, template.slot(name, "url").replace("\\", "\\\\"), text)
    return text
