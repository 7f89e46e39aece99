"""The edit generators: one function for each kind of repair, listed in `GENERATORS`.

A generator is given one step of a failed run. It yields (score, atomic skill) for each repair of
its kind that might help there, and nothing if it does not apply.
"""

from collections.abc import Callable, Iterator
from typing import Any

from rapidfuzz import fuzz

from evoskill.language import wording
from evoskill.learning.blame import symptoms
from evoskill.learning.compiler.targets import describe_target
from evoskill.learning.proposers.repair.failed_run import FailedRun, SuspectStep
from evoskill.learning.proposers.repair.ranking import same_use
from evoskill.learning.tasks.slots import to_template
from evoskill.model import template
from evoskill.model.screen import TOGGLE_ROLES, Element, Screen
from evoskill.model.skill import Seek, Skill, SkillStep
from evoskill.model.text import mentions, plain, words
from evoskill.model.trajectory import Cause
from evoskill.providers.text_encoder import similarities
from evoskill.runtime.locate import pagination

# The score of a generator's best edit. "Unsuspected" means that no symptom suggests its cause.
_SCORES = {
    "replace_text": 1.1,
    "accept_dialog": 1.1,
    "correct_value": 1.1,
    "other_record": 1.1,
    "uncover": 1.15,
    "required_field": 0.95,
    "optional_field": 0.5,
    "wait": 0.9,
    "wait_unsuspected": 0.4,
    "wait_until_enabled": 1.2,
    "dismiss": 1.05,
    "finish": 1.5,  # times the button's intent score
    "scroll": 1.5,
    "scroll_unsuspected": 0.7,
}
# What a score is multiplied by if no symptom suggests the edit's cause.
_UNSUSPECTED = {"other_control": 0.7, "missing_field": 0.8, "dismiss": 0.5}
# What a score is multiplied by for each better edit of the same generator.
_DECAY = {
    "other_control": 0.9, "opener": 0.9, "other_record": 0.8, "finish": 0.8, "dismiss": 0.7,
    "scroll": 0.7,
}  # fmt: skip
# How many elements or guesses a generator tries.
_LIMITS = {
    "other_control": 4, "hidden_control": 2, "tabs": 4, "other_record": 3, "finish": 3,
    "dismiss": 2, "scroll": 2, "disabled": 2,
}  # fmt: skip
# What a missing field's score is multiplied by, for each way of setting it.
_ENTRY_FACTORS = {
    "tick": 1,
    "option_in_task": 1.2,
    "only_other_option": 0.8,
    "fill": 0.7,
    "fill_name_similarity": 0.8,  # added to "fill", times the similarity of name and caption
    "overwrite": 0.7,
}
_RESEMBLES = 0.7  # below this intent score, a hidden control is only a guess
_HIDDEN_PENALTY, _HIDDEN_GUESS_PENALTY = 0.05, 0.25
_SUBMIT_BONUS = 0.1  # in choosing which buttons may finish the task
_EXITS = (wording.DECLINE, wording.CLOSE, wording.RETREAT, wording.AFFIRM)

ScoredSkill = tuple[float, Skill]


def replace_text(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Replace a field's text, where the agent's typing was added to it."""
    step = suspect.step
    typed, field = step.action.text or "", step.target
    if step.action.kind != "type" or step.value == typed:
        return
    if field and field.takes_text and field.value:
        value = to_template(typed, failed.values)
        for _, new in failed.steps_on(step.screen, [field], kind="fill", value=value):
            if template.names(new.value):
                skill = failed.builder.at(step, "instead", [new], "missing step")
                yield _SCORES["replace_text"], skill


def accept_dialog(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Accept the confirmation that the step dismissed."""
    step = suspect.step
    accepted = [
        dialog.but(message=to_template(dialog.message, failed.values), accepted=True)
        for dialog in step.dialogs
        if dialog.kind == "confirm" and not dialog.accepted
    ]
    if accepted and step.target:
        for _, new in failed.steps_on(step.screen, [step.target], dialogs=accepted):
            yield (
                _SCORES["accept_dialog"],
                failed.builder.at(step, "instead", [new], "missing step"),
            )


def correct_value(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Enter the task's value, where the agent mistyped it."""
    step, field = suspect.step, suspect.step.target
    if step.action.kind not in ("type", "fill") or not (field and field.takes_text):
        return
    if name := symptoms.misread(failed.run, step, failed.values):
        for _, new in failed.steps_on(step.screen, [field], kind="fill", value=template.slot(name)):
            yield _SCORES["correct_value"], failed.builder.at(step, "instead", [new], "misread")


def use_other_record(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Use the same control in the row that the task names, wherever that row is."""
    step = suspect.step
    hit, screen = step.target, step.screen
    if not suspect.can_be_retargeted or hit is None or "wrong record" not in suspect.causes:
        return
    in_row = [e for e in screen.elements if e.row == hit.row and e.is_control] if hit.row else []
    intent_words = set(words(template.forget(to_template(step.action.intent, failed.values))))
    # In the wrong row the agent may also have missed the control, which only a hover shows.
    hit = max([hit, *in_row], key=lambda e: len(intent_words.intersection(words(e.title))) // 2)
    meant = [name for name, value in failed.values.items() if mentions(step.action.intent, value)]
    # A guess is a parameter, and the text in this row that stands where its value should.
    if texts := [cell.text for cell in screen.cells(hit) if cell.text]:
        guesses = [(name, text) for text in texts for name in meant or failed.values]
        guesses.sort(key=lambda guess: -_form_similarity(guess[1], failed.values[guess[0]]))
    else:
        guesses = [(name, hit.title) for name in meant]
    seek: list[Seek] = []
    if hit.scrolls:
        seek.append("scroll")
    if pagination.next_page(screen, 0):
        seek.append("page")
    for rank, (name, text) in enumerate(guesses[: _LIMITS["other_record"]]):
        # Describe the control as if the row that was hit had been the one asked for.
        target = describe_target(screen, hit, {name: text})
        target = target.but(neighbours=[], rivals=[], test_id="", dom_id="")
        if target.parameters:
            fields = {"kind": "click", **failed.builder.same_input(step)}
            new = SkillStep(target=target, seek=seek, **fields)
            score = _SCORES["other_record"] * _DECAY["other_record"] ** rank
            yield score, failed.builder.at(step, "instead", [new], "wrong record")


def _form_similarity(a: str, b: str) -> float:
    """How alike two texts are in their characters and in their form: "Ada 12" has "Aaa 99"."""

    def form(char: str) -> str:
        if char.isdigit():
            return "9"
        if char.isupper():
            return "A"
        return "a" if char.isalpha() else char

    a, b = (f"{''.join(map(form, text))} {text}" for text in (a, b))
    return fuzz.ratio(a, b) / 100


def use_other_control(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Give the same input to another control, in view or not."""
    if not suspect.can_be_retargeted:
        return
    step, causes = suspect.step, suspect.causes
    hit, screen = step.target, step.screen
    meant = symptoms.controls_named(screen, step.action.intent)
    candidates = [
        e for e in screen.controls
        if (e.title or e.look) and (not e.covered or e in meant)
        and (not hit or e.ref != hit.ref)
        and same_use(step, e) and failed.allows(e, step)
    ]  # fmt: skip
    scores = failed.intent_scores(step, candidates)
    best = sorted(candidates, key=lambda e: -scores[e.ref])[: _LIMITS["other_control"]]
    suspected = not causes or causes & {"look-alike", "off screen", "overlay"}
    factor = 1 if suspected else _UNSUSPECTED["other_control"]
    same_input = failed.builder.same_input(step)
    for rank, (e, new) in enumerate(failed.steps_on(screen, best, **same_input)):
        cause: Cause = "off screen" if e.offscreen else "look-alike"
        score = scores[e.ref] * factor * _DECAY["other_control"] ** rank
        yield score, failed.builder.at(step, "instead", [new], cause)


def open_container(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Open a menu, tab or section, and use a control that was hidden in it."""
    if not suspect.can_be_retargeted:
        return
    step, screen = suspect.step, suspect.step.screen
    hidden = [
        e
        for e in screen.elements
        if e.hidden and e.title and same_use(step, e) and failed.allows(e, step)
    ]
    scores = failed.intent_scores(step, hidden)
    best = sorted(hidden, key=lambda e: -scores[e.ref])[: _LIMITS["hidden_control"]]
    for e, use in failed.steps_on(screen, best, **failed.builder.same_input(step)):
        penalty = _HIDDEN_PENALTY if scores[e.ref] > _RESEMBLES else _HIDDEN_GUESS_PENALTY
        for rank, (_, opening) in enumerate(failed.steps_on(screen, _openers(screen, e))):
            score = (scores[e.ref] - penalty) * _DECAY["opener"] ** rank
            yield score, failed.builder.at(step, "instead", [opening, use], "off screen")


def _openers(screen: Screen, hidden: Element) -> list[Element]:
    """Of the controls before `hidden`: the nearest closed one, the likeliest tabs, the nearest."""
    at = screen.elements.index(hidden)
    before = [e for e in reversed(screen.elements[:at]) if e.is_control and not e.hidden]
    closed = [e for e in before if e.expanded is False]
    tabs = [e for e in before if (e.role == "tab" or "#" in e.href) and not e.current]
    wanted = plain(f"{hidden.section} {hidden.title}")
    tabs.sort(key=lambda e: -fuzz.partial_ratio(plain(e.title), wanted))
    return list({e.ref: e for e in (*closed[:1], *tabs[: _LIMITS["tabs"]], *before[:1])}.values())


def uncover_control(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Close a message that covers the intended control, if it is there, and use the control."""
    if not suspect.can_be_retargeted:
        return
    step, screen = suspect.step, suspect.step.screen
    named = symptoms.controls_named(screen, step.action.intent)
    covered = [e for e in named if e.covered and same_use(step, e)]
    for control, use in failed.steps_on(screen, covered[:1], **failed.builder.same_input(step)):
        exits = [
            e for e in screen.controls
            if e.layer not in ("", control.layer, *failed.form_layers) and not e.covered
            and wording.CLOSE.search(e.name)
        ]  # fmt: skip
        for _, close in failed.steps_on(screen, exits[:1], optional=True):
            yield _SCORES["uncover"], failed.builder.at(step, "instead", [close, use], "overlay")


def set_missing_field(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Set a field that was left out before a submit. No value is ever made up."""
    step = suspect.step
    of_form = step.sent or step.effect.errors or (step.target and step.target.form)
    if not (suspect.may_submit and of_form):
        return
    errors = plain(" ".join(step.effect.errors))
    for e in step.screen.controls:
        if not e.title or e.column or not failed.allows(e):
            continue
        required = e.required or "*" in e.title or plain(e.title) in errors
        score = _SCORES["required_field" if required else "optional_field"]
        if "missing step" not in suspect.causes:
            score *= _UNSUSPECTED["missing_field"]
        for fields, factor in _entries(failed, e):
            for _, new in failed.steps_on(step.screen, [e], **fields):
                yield score * factor, failed.builder.at(step, "before", [new], "missing step")


def _entries(failed: FailedRun, e: Element) -> Iterator[tuple[dict[str, Any], float]]:
    """Each way to set the field: the fields of a skill step, and a factor for its score."""
    if e.role in TOGGLE_ROLES and not e.checked:
        yield {"kind": "check"}, _ENTRY_FACTORS["tick"]
    task_text = failed.task_text.lower()
    for option in e.options:
        if option != e.value and len(option) > 1 and mentions(task_text, option.lower()):
            value = to_template(option, failed.values)
            yield {"kind": "select", "value": value}, _ENTRY_FACTORS["option_in_task"]
    if len(e.options) == 2 and e.value == e.options[0] and e.required:
        value = template.literal(e.options[1])
        yield {"kind": "select", "value": value}, _ENTRY_FACTORS["only_other_option"]
    if e.takes_text and not e.readonly and e.input != "password":
        for name in failed.unused_values:
            similarity = similarities(failed.encoder, name.replace("_", " "), [e.title])[0]
            factor = _ENTRY_FACTORS["fill"] + _ENTRY_FACTORS["fill_name_similarity"] * similarity
            if e.value:
                factor *= _ENTRY_FACTORS["overwrite"]
            yield {"kind": "fill", "value": template.slot(name)}, factor


def wait_after(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Wait after the step, before the agent looks at the screen again."""
    step = suspect.step
    may_load = suspect.may_submit or step.action.kind in ("fill", "hover")
    if may_load and not step.sent and step.target and step.target.is_control:
        score = _SCORES["wait" if "not ready" in suspect.causes else "wait_unsuspected"]
        yield score, failed.builder.at(step, "after", [SkillStep(kind="wait")], "not ready")


def wait_until_enabled(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Wait after an entry for a button that the page disables while it checks the entry."""
    step = suspect.step
    buttons = symptoms.disabled_after(failed.run, step)[: _LIMITS["disabled"]]
    screen = failed.run.screen_after(step.index)
    for _, new in failed.steps_on(screen, buttons, kind="wait", until_enabled=True):
        yield _SCORES["wait_until_enabled"], failed.builder.at(step, "after", [new], "not ready")


def dismiss_overlay(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Close a notice that blocked the step's screen, whenever it appears."""
    if symptoms.is_blocked(suspect.step.screen):
        factor = 1 if "overlay" in suspect.causes else _UNSUSPECTED["dismiss"]
        for score, skill in dismissals(failed, suspect.step.screen):
            yield score * factor, skill


def dismissals(failed: FailedRun, screen: Screen) -> Iterator[ScoredSkill]:
    """Skills that close a notice on this screen. One about terms needs the task to mention them."""
    exits = [
        e for e in screen.controls
        if e.layer and e.layer not in failed.form_layers and not e.covered and failed.allows(e)
        and any(pattern.search(e.name) for pattern in _EXITS)
    ]  # fmt: skip
    exits.sort(key=lambda e: bool(wording.AFFIRM.search(e.name)))  # "Close" before "OK"
    best = exits[: _LIMITS["dismiss"]]
    for rank, (e, new) in enumerate(failed.steps_on(screen, best, optional=True)):
        texts = [o.name for o in screen.shown if o.layer == e.layer and not o.is_control and o.name]
        if not wording.TERMS.search(" ".join(texts)) or wording.TERMS.search(failed.task_text):
            score = _SCORES["dismiss"] * _DECAY["dismiss"] ** rank
            yield score, failed.builder.on_sight(screen, texts[:1], [new])


def click_to_finish(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Click a button such as Save, where the agent stopped one click short."""
    step, final = suspect.step, failed.run.final
    if not suspect.is_last or step.sent:
        return
    meant = step.screen.named(step.action.intent) if step.action.intent else []
    if meant and step.target not in meant:
        return  # it missed its target, and that is what needs repair
    last = step.target.ref if step.target else ""
    buttons = [
        e
        for e in final.controls
        if e.role == "button" and e.title and e.ref != last and not (e.covered or e.column)
        if failed.allows(e) and not wording.RETREAT.search(e.title)
    ]
    finish = step.but(action=step.action.but(intent="save, confirm"), screen=final)
    scores = failed.intent_scores(finish, buttons)
    buttons.sort(key=lambda e: -scores[e.ref] - _SUBMIT_BONUS * e.submits)
    for rank, (e, new) in enumerate(failed.steps_on(final, buttons[: _LIMITS["finish"]])):
        score = _SCORES["finish"] * scores[e.ref] * _DECAY["finish"] ** rank
        yield score, failed.builder.at(step, "after", [new], "missing step")


def scroll_into_view(failed: FailedRun, suspect: SuspectStep) -> Iterator[ScoredSkill]:
    """Scroll to a control that the task mentions, where the agent stopped without seeing it."""
    if not suspect.is_last:
        return
    unseen = symptoms.out_of_sight(failed.run)[: _LIMITS["scroll"]]
    best = _SCORES["scroll" if "off screen" in suspect.causes else "scroll_unsuspected"]
    for rank, (_, new) in enumerate(failed.steps_on(failed.run.final, unseen, kind="scroll")):
        score = best * _DECAY["scroll"] ** rank
        yield score, failed.builder.at(suspect.step, "after", [new], "off screen")


# Between edits of equal score, this order decides.
GENERATORS: list[Callable[[FailedRun, SuspectStep], Iterator[ScoredSkill]]] = [
    replace_text,
    accept_dialog,
    correct_value,
    use_other_record,
    use_other_control,
    open_container,
    uncover_control,
    set_missing_field,
    wait_until_enabled,
    wait_after,
    dismiss_overlay,
    click_to_finish,
    scroll_into_view,
]
