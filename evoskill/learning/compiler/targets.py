"""From a recorded element to the description that a skill keeps of it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from evoskill.learning.errors import Unlearnable
from evoskill.learning.tasks.slots import (
    holds_value,
    is_single_slot,
    to_template,
    to_template_strict,
    without_secrets,
)
from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.requests.names import says_change
from evoskill.model.screen import Cell, Element, Screen
from evoskill.model.spelling import as_date, as_number
from evoskill.model.target import Attribute, Drop, Target
from evoskill.model.template import Values
from evoskill.model.text import plain, timeless
from evoskill.model.trajectory import Step
from evoskill.model.urls import path_pattern, query_of
from evoskill.runtime.locate.match import compatible_roles, find, same_effect
from evoskill.runtime.locate.surroundings import neighbours, parent_of, place_of

_MAX_RIVALS, _MAX_IDENTIFYING_CELLS = 40, 3


def describe_target(
    screen: Screen, element: Element, values: Values, *, reading: bool = False,
    opened: Screen | None = None,
) -> Target:  # fmt: skip
    """The least specific target that matches only this element, here and with other values.

    With `reading`, the element's text is an output, and so cannot identify it. `opened` is the
    screen that acting on it led to, if that wrote nothing.
    """
    values = without_secrets(values)
    target = _attributes(screen, element, values)
    if reading and not element.input:
        target = target.but(name="" if element.label and not element.column else template.ANYTHING)
        # Where it leads is a part of the answer.
        target = target.but(must=["column"] if element.column else [], href="", look="", rivals=[])
    elif element.column and template.names(target.name):
        target = target.but(must=["column"])
    caption = target.label if target.name and not (reading or element.is_control) else ""
    if caption:  # the text before another text is there by chance, unless it tells two apart
        target = target.but(label="")
    target = target.but(row=_bound_cells(screen, element, values, target, reading))
    if target.row and not reading and _is_record_data(screen, element, target, opened):
        target = target.but(name=template.ANYTHING, rivals=[], must=["column"])
    elif target.row and element.column and not reading and _is_own_number(screen, element, target):
        target = target.but(name=template.loosen_numbers(target.name), must=["column"])
    if target.parameters:
        target = target.but(**dict.fromkeys(_keyed_attributes(screen, element, values), ""))

    def singles_out(candidate: Target) -> bool:
        """Whether it finds the element, and would find no other if the element were gone."""
        found = find(candidate, screen, values)
        hit = found.element is not None and (
            found.element.ref == element.ref or same_effect(found.element, element)
        )
        if not hit or found.state == "ambiguous":
            return False
        others = [
            e for e in screen.elements if e.ref != element.ref and not same_effect(e, element)
        ]
        if {"parent", "place"} & {*candidate.must}:  # those count on it, so its room stays
            others = [e.but(frame="gone") if e.ref == element.ref else e for e in screen.elements]
        return find(candidate, screen.but(elements=others), values).state in ("absent", "hidden")

    fixed = [] if target.row else _identifying_cells(screen, element, values)
    # In a table the row is part of what was meant, even if there happened to be only one.
    # A form that is laid out as a table has no records; a list of editable rows has.
    twins = [e for e in screen.controls if e.column == element.column and e.title == element.title]
    if element.column and fixed and not target.parameters and (not element.input or len(twins) > 2):
        target = target.but(row=fixed[:1])
    if element.column and element.input and element.field and not target.parameters:
        target = target.but(must=["field"])
    attributes = [a for a in get_args(Attribute) if getattr(target, a) or a == "landmark"]
    own = screen.element(element.ref) or element  # a step holds a copy
    tree = to_template_strict(parent_of(screen, own), values)
    if tree or any(e.name == own.name and parent_of(screen, e) == own.name for e in screen.shown):
        in_tree = [target.but(parent=tree, must=[*target.must, "parent"])]
    else:
        in_tree = []
    # Which record is meant may change with the values, so then no fixed row can stand for it.
    options = [target, *(target.but(row=[cell]) for cell in fixed if not target.parameters)]
    options[1:1] = [target.but(label=caption)] * bool(caption)
    options += [target.but(must=[*target.must, a]) for a in attributes if a != "neighbours"]
    options += in_tree
    if place := place_of(screen, own):
        rows = [target.row] if target.row or not fixed else [fixed[:1]]
        options += [target.but(row=r, place=place, must=[*target.must, "place"]) for r in rows]
    options += [target.but(must=[*target.must, "neighbours"])] * ("neighbours" in attributes)
    options += [
        target.but(must=[*target.must, a, b]) for a in attributes for b in attributes if a < b
    ]
    if not target.neighbours and (around := _attributes(screen, own, values).neighbours):
        options.append(target.but(neighbours=around, must=[*target.must, "neighbours"]))
    if chosen := next(filter(singles_out, options), None):
        return chosen
    if screen.truncated:
        raise Unlearnable(
            f"{screen} has too many elements to be sure that only one is {element}.",
            "Have the agent search or filter the list first.",
        )
    raise Unlearnable(f"{element} on {screen} cannot be told from others like it.")


def loose_target(screen: Screen, element: Element, values: Values) -> Target:
    """For a draft: all that is known of the element, though that may fit others too."""
    return _attributes(screen, element, without_secrets(values))


def describe_drop(step: Step, values: Values) -> Drop:
    """Where a drag ends: on what the task names, or in a grid's cell, or else in a lane."""
    for landing in step.landings:
        if (element := step.screen.element(landing.ref)) is None:
            continue
        with suppress(Unlearnable):
            target = describe_target(step.screen, element, values)
            if landing.around or template.names(target.name) or element.column:
                if landing.around and not target.parameters:  # its cards come and go
                    target = target.but(row=[])
                return Drop(target=target, around=landing.around, at=landing.at)
    raise Unlearnable(f"Step {step.index + 1} is a drag to a place that has no name.")


def _is_record_data(screen: Screen, cell: Element, target: Target, opened: Screen | None) -> bool:
    """Whether a cell's text is what this record happens to hold, and no command.

    A command may differ by the record too, as "Enable" and "Disable" do.
    """
    if not cell.column or cell.input or not cell.name or template.names(target.name):
        return False
    if opened is None or Cell(column=cell.column, text=cell.name) not in screen.cells(cell):
        return False
    if any(e.input and (e.row, e.column) == (cell.row, cell.column) for e in opened.controls):
        return True
    texts = [c.text for row in screen.rows.values() for c in row if c.column == cell.column]
    openings = {template.loosen_numbers(template.literal(text)).split(" ")[0] for text in texts}
    is_varied = len(openings) > max(2, len(texts) / 3) and not any(map(says_change, texts))
    return (is_varied or as_number(cell.name) is not None) and cell.role in ("text", "clickable")


def _is_own_number(screen: Screen, link: Element, target: Target) -> bool:
    """Whether it is the record's number, as in "#17": every row has another, in the same words."""
    if link.role == "button" or template.has_slots(target.name) or says_change(link.name):
        return False
    names = [e.name for e in screen.shown if (e.column, e.role) == (link.column, link.role)]
    return any(map(str.isdigit, link.name)) and names.count(link.name) == 1


def _keyed_attributes(screen: Screen, element: Element, values: Values) -> list[str]:
    """The attributes that hold the record's key, as `name="pick[alice]"` does."""
    twins = [
        e
        for e in screen.controls
        if element.column or (element.row and e.row and e.title == element.title)
        if (e.column, e.role) == (element.column, element.role)
        if e.row != element.row
    ]
    return [
        name
        for name in ("field", "dom_id", "test_id")
        if (own := getattr(element, name))
        if holds_value(plain(own), values)
        or (twins and all(getattr(e, name) != own for e in twins))
    ]


def positional_target(screen: Screen, element: Element) -> Target | None:
    """A target that fits the element's counterpart in every row. None if it is in no list."""
    own = [cell for cell in screen.cells(element) if cell.text == element.name]
    if not (own or element.column) or not element.is_control:
        return None
    return Target(
        role=element.role, name=template.ANYTHING if own else template.literal(element.name),
        row=[cell.but(text=template.ANYTHING) for cell in own[:1]], frame=element.frame,
        column=element.column, dialog=template.literal(element.dialog), landmark=element.landmark,
        must=["landmark", "column"],
    )  # fmt: skip


def _attributes(screen: Screen, e: Element, values: Values) -> Target:
    """A target with all that is known of the element, but no row and no required attribute."""

    def as_template(text: str) -> str:
        if MARKER.search(text):
            return ""
        found = to_template_strict(text, values)
        # A task that types DELETE to confirm has not named the Delete button.
        by_chance = e.role == "button" and found.endswith(("|lower}", "|upper}"))
        if by_chance or (e.input and not is_single_slot(found)):
            return template.literal(text)
        return found

    # A control is known by its name; a caption beside that would be claimed but never compared.
    label = "" if e.name and e.is_control else as_template(e.label)
    if (
        e.input
        and (e.field or e.dom_id or e.test_id)
        and template.names(to_template_strict(label, values))
    ):
        label = ""  # no caption, but a line about this very task
    x, y = e.box.centre
    position = (round(x / screen.width, 2), round(y / screen.height, 2)) if screen.width else None
    dialog = as_template(e.dialog)
    if e.dialog and not dialog:  # its title holds a secret
        dialog = "dialog"
    name = as_template(e.name)
    if name and not (e.input or template.names(name)):
        peers = [o.name for o in screen.shown if o.ref != e.ref and _is_peer(o, e)]
        if template.names(short := _naming(e.name, peers, values)) and e.role != "button":
            name = short
    elif template.names(name) and not e.input:
        name = without_details(
            name, [o.name for o in screen.shown if o.ref != e.ref and _is_peer(o, e)]
        )
    return Target(
        role=e.role, name=name, label=label, column=e.column, frame=e.frame,
        dialog=dialog, landmark=e.landmark,
        section=as_template(e.section), test_id=e.test_id, dom_id=e.dom_id, field=e.field,
        href=_href_template(e.href, values), look=e.look,
        icon="" if e.title else e.icon, rivals=_rivals(screen, e),
        neighbours=[text for text in neighbours(screen, e) if not holds_value(text, values)],
        position=position,
    )  # fmt: skip


def without_details(name: str, others: Sequence[str]) -> str:
    """The template for an item of a list, without what each item adds in brackets.

    Among "Bo Lind (bo)" and "Ada Park (ada)", the second is "{name} ({*})".
    """
    match template.parse(name):
        case (template.Slot() as value, str(rest)):
            found = re.fullmatch(r"(\s*[(\[<（])[^{}]+([)\]>）])", rest)
            loose = (
                f"{template.slot(*value)}{found[1]}{template.ANYTHING}{found[2]}" if found else name
            )
            alike = [o for o in others if template.matches(template.forget(loose), o, {})]
            if any(not template.matches(template.forget(name), other, {}) for other in alike):
                return loose
    return name


def _is_peer(a: Element, b: Element) -> bool:
    """Whether two elements may be items of one list."""
    place = (a.role, a.column, a.section, a.landmark) == (b.role, b.column, b.section, b.landmark)
    return place and abs(a.box.x - b.box.x) < 2


def _href_template(href: str, values: Values) -> str:
    if not href.startswith("http") or re.search("#(?!!?/)", href):  # an anchor on this page
        return ""
    pairs = [(k, v) for k, v in query_of(href).items() if not set(k + v) & set("&=⟦")]
    query = "&".join(f"{name}={to_template(value, values)}" for name, value in pairs)
    path = path_pattern(href, values)
    return f"{path}?{query}" if query else path


def _rivals(screen: Screen, element: Element) -> list[str]:
    """The names of the other controls of a like role, first those that share a word with it."""
    if not element.is_control:
        return []
    own = plain(element.title)
    similar = (
        e
        for e in screen.elements
        if e.title and compatible_roles(e.role, element.role) and not e.column
    )
    names = {plain(e.title) for e in similar} - {own}
    return sorted(names, key=lambda n: (set(n.split()).isdisjoint(own.split()), n))[:_MAX_RIVALS]


def _bound_cells(
    screen: Screen, element: Element, values: Values, target: Target, reading: bool
) -> list[Cell]:
    """For each value that the element's row holds, the one cell that says it most exactly."""
    bound, named = [], template.names(target.name) | template.names(target.label)
    cells = [c for c in screen.cells(element) if not MARKER.search(c.text)]
    if element.input or reading:  # what it holds now is not what names its row
        cells = [
            c for c in cells if not element.column or c.column.partition("/")[0] != element.column
        ]
    choices = {e.title for e in screen.controls if e.checked is not None and e.form == element.form}
    if element.submits and not element.column and sum(c.text in choices for c in cells) > 1:
        cells = [c for c in cells if c.text not in choices]  # a form's choices name no record
    templates = [
        cell.but(text=_naming(cell.text, _column(screen, element, cell), values)) for cell in cells
    ]
    templates.sort(key=lambda cell: (not is_single_slot(cell.text), len(cell.text)))
    for cell in templates:
        names = template.names(cell.text)
        # A number alone is a weak name for a record, so it is used only if nothing else is.
        weak = named and all(as_number(values[name]) is not None for name in names)
        if names - named and not weak and (is_single_slot(cell.text) or not named):
            bound.append(cell.but(text=template.loosen_numbers(cell.text)))
            named |= names
    return bound


def _column(screen: Screen, element: Element, own: Cell) -> list[str]:
    """What the other rows have in the place of this cell."""
    rows = (row for key, row in screen.rows.items() if key != element.row)
    return [cell.text for row in rows for cell in row if cell.column == own.column]


def _naming(text: str, others: list[str], values: Values) -> str:
    """The text as a template. A short value counts if it is what the `others` differ in.

    So it is with 34 in "Thread 34", beside "Thread 35".
    """
    strict, loose = to_template_strict(text, values), to_template(text, values)
    if strict == loose or text in others:
        return strict
    shape = template.loosen_numbers(template.forget(loose))
    alike = sum(template.matches(shape, other, {}) for other in others)
    return loose if alike and 2 * alike >= len(others) else strict


def _identifying_cells(screen: Screen, element: Element, values: Values) -> list[Cell]:
    """The cells whose fixed text no other row has, dates last."""
    entered = {e.value for e in screen.elements if e.row == element.row and e.value}
    others = [cell for key, row in screen.rows.items() if key != element.row for cell in row]
    unique = [
        cell
        for cell in screen.cells(element)
        if cell not in others and cell.text == timeless(cell.text) and not MARKER.search(cell.text)
        and (cell.column != element.column or not element.column or cell.text == element.name)
        and not any(plain(c.text) == plain(c.column) for c in screen.cells(element))  # a header
        and cell.text not in entered and (element.column or cell.text != element.name)
        and not (element.role == "button" and element.name in cell.text)
    ]  # fmt: skip
    unique.sort(key=lambda cell: as_date(cell.text) is not None)
    return [cell.but(text=template.literal(cell.text)) for cell in unique[:_MAX_IDENTIFYING_CELLS]]
