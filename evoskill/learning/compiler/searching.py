"""The inputs that only looked for a target become the way in which its step seeks it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from evoskill.language import sentences, wording
from evoskill.language.lexicon import languages_of
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.compiler.page_turns import turns_page
from evoskill.learning.compiler.targets import describe_target, positional_target
from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import to_template, without_secrets
from evoskill.model import template
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import ENTRIES, Seek, SkillStep
from evoskill.model.spelling import as_ordinal
from evoskill.model.target import Scene, Target
from evoskill.model.template import Values
from evoskill.model.text import is_telling, words
from evoskill.model.urls import path_of, query_of
from evoskill.runtime.locate import pagination, sections
from evoskill.runtime.locate.match import find, peers

_LONG_LIST = 10
_WAYS: tuple[Seek, ...] = ("scroll", "page", "section")
_STEM = 5  # letters that two forms of one word share


def fold_searches(ops: list[Operation], values: Values, task: str | None = None) -> list[Operation]:
    """The operations, without those that only led through a list to the next one's target.

    Sections are folded only given the `task`, since one that it names is part of the route.
    """
    folded: list[Operation] = []
    for op in ops:
        if not op.nth and not _is_turn(op, folded):
            op = _fold_position(op, folded, values) or _fold_search(op, folded, values, task)
        folded.append(op)
    return folded


def _is_turn(op: Operation, earlier: Sequence[Operation]) -> bool:
    return bool(_turns([*earlier, op]))


def _turns(ops: Sequence[Operation]) -> list[Operation]:
    """The page turns with which `ops` ends."""
    turns: list[Operation] = []
    entered = False
    for op in ops:
        first = (turns[0] if turns else op).step.screen
        is_input = op.kind in ("click", "fill", "select", "press") and not op.writes
        if is_input and turns_page(op.step, op.after, first, entered=entered):
            turns.append(op)
        else:
            turns, entered = [], op.kind in ENTRIES
    return turns


def _fold_position(op: Operation, earlier: list[Operation], values: Values) -> Operation | None:
    """A click on the 5th row, where the task says "5th", becomes one on any position it names."""
    positions = {as_ordinal(v): name for name, v in values.items() if not v.isdigit()}
    listed = _peers(op.step.screen, op) if positions.keys() - {None} else []
    if op.kind != "click" or op.target not in listed:
        return None
    turns, page = _turns(earlier), 1
    for turn in (turn for turn in turns if turn.kind != "press"):
        number = turn.text or (turn.target.name if turn.target else "")
        page = int(number) if number.isdigit() else page + 1
    first = turns[0].step.screen if turns else op.step.screen
    position = (page - 1) * len(_peers(first, op)) + listed.index(op.target) + 1
    if position not in positions:
        return None
    del earlier[len(earlier) - len(turns) :]
    return replace(op, nth=positions[position], paged_from=first, searched=tuple(turns))


def _peers(screen: Screen, op: Operation) -> list[Element]:
    """The elements of `screen` that match the operation's target in the rows of its list."""
    target = positional_target(op.step.screen, op.target) if op.target else None
    return peers(target, screen, {}) if target else []


def _fold_search(
    op: Operation, earlier: list[Operation], values: Values, task: str | None
) -> Operation:
    """The operation with the search that led to it, which is taken off the end of `earlier`."""
    if op.target is None or not earlier:
        return op
    kept = len(earlier)
    if _names_record(op, values):
        kept -= len(_turns(earlier))
    if task is not None:
        kept -= len(_section_search(op, earlier[:kept], values, task))
    search, earlier[kept:] = earlier[kept:], []
    if not search:
        return op
    return replace(op, paged_from=search[0].step.screen, searched=(*search, *op.searched))


def _names_record(op: Operation, values: Values) -> bool:
    target, screen = op.target, op.step.screen
    if target is None:
        return False
    texts = [target.title, *(cell.text for cell in screen.cells(target))]
    if target.row and any(template.names(to_template(t, values)) for t in texts if is_telling(t)):
        return True
    described = _target_by_value(op, values)
    return described is not None and not (target.input and not target.row)


def _target_by_value(op: Operation, values: Values) -> Target | None:
    """The operation's target, if a value of the task says which one it is."""
    with suppress(Unlearnable):
        if op.target and op.target.role not in pagination.CHOICES:
            target = describe_target(op.step.screen, op.target, values, reading=op.kind == "read")
            return target if target.parameters else None
    return None


def _section_search(
    op: Operation, earlier: list[Operation], values: Values, task: str
) -> list[Operation]:
    """The end of `earlier` that opened sections, and paged in them, until the target showed."""
    if not earlier or not _opens_section(earlier[-1], values, task):
        return []
    target, values = _target_by_value(op, values), without_secrets(values)
    if target is None or op.target is None or op.target.dialog != _opener(earlier[-1]).dialog:
        return []
    start = len(earlier)
    opened: list[Operation] = []
    while start and _opens_section(opening := earlier[start - 1], values, task):
        if opened and not _same_family(opening, opened[0]):
            break
        if sections.is_shown(find(target, opening.step.screen, values), opening.step.screen):
            return []  # it passed over one that fits, and so meant this section
        opened.insert(0, opening)
        start -= 1 + len(_turns(earlier[: start - 1]))
    others = op.step.screen.but(elements=[e for e in op.step.screen.elements if e.hidden])
    if find(target, others, values).element:
        return []
    return earlier[start:] if len(opened) > 1 or _is_like_others(opened[0], op) else []


def _opener(op: Operation) -> Element:
    assert op.target is not None
    return sections.declared_at(op.step.screen, op.target) or op.target


def _same_family(a: Operation, b: Operation) -> bool:
    """Whether two controls are sections of one set, unlike a tab and a folder on that tab."""
    ours, theirs = _opener(a), _opener(b)
    if ours.role != theirs.role:
        return False
    nested = ours.expanded is not None or not ours.name
    return nested or any(e.name == theirs.name for e in a.step.screen.controls)


def _opens_section(op: Operation, values: Values, task: str) -> bool:
    """Whether the click opened one of several sections, none of which the task names."""
    screen = op.step.screen
    if op.kind != "click" or op.target is None or op.writes or op.step.dialogs or op.searched:
        return False
    control = _opener(op)
    if not sections.may_open(control) or not sections.is_beside(screen.url, op.after.url):
        return False
    family = sections.declared(screen)
    if all(e.ref != control.ref for e in family):
        family = sections.siblings(screen, control)
        stays = any(e.name == control.name for e in op.after.controls)
        is_menu = control.expanded is not None or any(e.covered for e in op.after.controls)
        same_page = screen.headings[:1] == op.after.headings[:1]
        if not (family and stays and same_page) or is_menu or pagination.is_pager(screen, control):
            return False
    named = template.names(to_template(control.name, values))
    return not named and not _names_section(task, [control, *family])


def _names_section(task: str, controls: Sequence[Element]) -> bool:
    """Whether the task has a word that sets one section apart, as "supplier" does Suppliers."""

    said = template.show(template.forget(task))
    filler = {word for language in languages_of(said) for word in wording.filler(language)}

    def stems(text: str) -> set[str]:
        own = [word for word in words(text) if word not in filler and not word.isdigit()]
        return {
            word.removesuffix("s")[:_STEM] for word in own if len(word) > 1 or not word.isascii()
        }

    verb = sentences.verb_of(said)  # "Open ticket 7" does not name the tab Open
    asked = stems(said.replace(verb, " ", 1) if len(words(verb)) == 1 else said)
    labels = {e.name: stems(e.name) for e in controls}
    shared = set.intersection(*labels.values()) if len(labels) > 1 else set()
    return any(asked & (label - shared) for label in labels.values())


def _is_like_others(opening: Operation, op: Operation) -> bool:
    """Whether the only section that was opened is like the others, and so was a lucky guess."""
    before, found, target = opening.step.screen, op.step.screen, op.target
    assert target is not None
    shown = {(e.name, found.record(e)) for e in found.shown}
    kind = (target.role, target.column, target.landmark)
    replaced = [e for e in before.shown if (e.name, before.record(e)) not in shown]
    if any((e.role, e.column, e.landmark) == kind for e in replaced):
        return sections.columns(before) == sections.columns(found)
    control = _opener(opening)
    stacked = not any(pagination.in_line(control, e) for e in sections.siblings(before, control))
    return control.expanded is False or (control.role != "tab" and stacked)


def ways_to_seek(op: Operation, target: Target | None) -> list[Seek]:
    """How to look for the target, since another record may lie further down or on a later page."""
    element, screen = op.target, op.step.screen
    if element is None or target is None:
        return []
    if not (target.parameters or target.row or op.paged_from):
        return []
    if op.nth:
        return ["page"]
    has_pager = screen.drawn or pagination.next_page(screen, 0)  # in pixels it may be out of sight
    runs_on = element.row and not has_pager and any(e.row and e.offscreen for e in screen.shown)
    long_list = len(screen.rows) >= _LONG_LIST and (element.offscreen or op.scrolled or runs_on)
    in_pages = element.row and element.role != "option" and has_pager
    paged = "page" in _controls_used(op) if op.searched else op.paged_from
    seek: list[Seek] = []
    if element.scrolls or long_list:
        seek.append("scroll")
    if paged or in_pages:
        seek.append("page")
    return seek


def _controls_used(op: Operation) -> dict[Seek, list[Target]]:
    used: dict[Seek, list[Target]] = {"page": [*op.pagers]} if op.pagers else {}
    for at, move in enumerate(op.searched):
        if move.target and _is_turn(move, op.searched[:at]):
            pagers = used.setdefault("page", [])
            if not move.target.input:
                pagers.append(pagination.as_target(move.target))
        else:
            used.setdefault("section", []).append(sections.as_target(_opener(move)))
    return {way: _distinct(targets) for way, targets in used.items()}


def _distinct(targets: Sequence[Target]) -> list[Target]:
    return [target for at, target in enumerate(targets) if target not in targets[:at]]


def with_searches(ops: Sequence[Operation], steps: list[SkillStep], task: str) -> list[SkillStep]:
    """The steps with the controls of their searches, and with no check of where one ended."""
    result = []
    for at, (op, step) in enumerate(zip(ops, steps, strict=True)):
        used = {way: targets for way, targets in _controls_used(op).items() if targets}
        if "section" in used or _may_be_in_other_section(op, step, ops[:at], task):
            step = step.but(seek=[*step.seek, "section"])
        if at and _is_in_popup(op, ops[at - 1]):
            step = step.but(seek=[way for way in step.seek if way == "scroll"])
        scene = wherever_found(step.scene, op.paged_from or op.step.screen, ops[:at])
        result.append(step.but(seek_with=used, scene=scene))
    return result


def _is_in_popup(op: Operation, previous: Operation) -> bool:
    """Whether `previous` brought the target up beside a list, whose pager is thus not its own."""
    element, before, screen = op.target, previous.step.screen, op.step.screen
    if element is None or element.column or op.paged_from or op.hover:
        return False
    pager, shown = pagination.next_page(screen, 0), {e.ref for e in before.shown}
    if pager is None or pager.ref not in shown or element.ref in shown:
        return False
    return {e.row for e in before.shown} <= {e.row for e in screen.shown}


def _may_be_in_other_section(
    op: Operation, step: SkillStep, earlier: Sequence[Operation], task: str
) -> bool:
    """Whether a value's target was in the section that is open at first, beside closed ones."""
    element, screen = op.target, op.step.screen
    if element is None or step.target is None or not step.target.parameters or op.nth:
        return False
    family = sections.declared(screen)
    if element.role in (*pagination.CHOICES, "tab") or not any(map(sections.is_closed, family)):
        return False
    labels = {e.name for e in family}
    chosen = any(o.kind == "click" and o.target and _opener(o).name in labels for o in earlier)
    above = [e for e in family if not sections.is_closed(e) and e.box.y < element.box.y]
    return bool(above or element.role == "treeitem") and not (
        chosen or _names_section(task, family)
    )


def wherever_found(scene: Scene, screen: Screen, earlier: Sequence[Operation]) -> Scene:
    """The scene of `screen`, without what says on which page or section a search ended."""
    for op in earlier:
        first, found = op.paged_from, op.step.screen
        if first is None or path_of(found.url) != path_of(screen.url):
            continue
        moved = dict(query_of(found.url).items() - query_of(first.url).items())
        own = [h for h in found.headings if h not in first.headings]
        scene = scene.but(
            path=scene.path if path_of(first.url) == path_of(found.url) else None,
            query={name: text for name, text in scene.query.items() if name not in moved},
            headings=[
                t for t in scene.headings if not any(template.matches(t, h, {}) for h in own)
            ],
            shape=[control for control in scene.shape if control in first.shape],
        )
    return scene


def ways_of(steps: Sequence[SkillStep]) -> dict[str, Any]:
    """The fields with which one step seeks in every way that any of these does."""
    used = {way: [t for step in steps for t in step.seek_with.get(way, ())] for way in _WAYS}
    return {
        "seek": [way for way in _WAYS if any(way in step.seek for step in steps)],
        "seek_with": {way: _distinct(targets) for way, targets in used.items() if targets},
    }
