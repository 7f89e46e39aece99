"""What a finished task looks like, and where its outputs are read."""

import re
from collections.abc import Sequence

from evoskill.learning.cleaning import Move
from evoskill.learning.describing import Unlearnable, describe_scene, general, public
from evoskill.model import template, wording
from evoskill.model.action import Action
from evoskill.model.redaction import MARKER
from evoskill.model.screen import MESSAGE_ROLES, Element, Screen
from evoskill.model.spelling import as_number
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import mentions, quote
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import query_of
from evoskill.model.write import TOKEN_NAME


def postcondition(run: Run, moves: Sequence[Move], values: Values) -> tuple[Scene, bool]:
    """The final scene, and whether it proves the outcome without the help of a reply."""
    values, final = public(values), run.final
    work = [move for move in moves if not move.step.screen.is_login]
    writes = [move for move in work if move.writes]
    before = (writes[-1] if writes else (work or moves)[0]).step.screen
    scene = describe_scene(final, values, naming=values).but(shape=[])
    known = {e.name for e in before.shown}
    new = [
        e
        for e in final.shown
        if e.name not in known and not MARKER.search(e.name) and len(e.name) < 300
    ]
    valued = [e for e in new if template.names(general(e.name, values)) and e.role != "heading"]
    messages = [e for e in new if e.role in MESSAGE_ROLES]
    lasting = [e for e in valued if e.role not in MESSAGE_ROLES and not e.layer and not e.input]
    # A new row may well be on another page next time, so it is the last resort.
    proved_by_reply = any(
        w.reply and (w.reply.status != 200 or w.reply.fields) for m in writes[-1:] for w in m.writes
    )
    said = max(
        valued if not proved_by_reply else [e for e in valued if not e.column],
        key=lambda e: (e in lasting and not proved_by_reply, not e.column, len(e.name)),
        default=None,
    )
    said = said or next(iter(messages), None)
    says = [template.loosen_numbers(general(said.name, values))] if said else []
    shown = said in lasting or any(
        template.show(s, values) not in before.headings for s in scene.shows
    )
    if writes:
        return scene.but(says=says), shown
    query = {
        name: general(value, values)
        for name, value in query_of(final.url).items()
        if query_of(before.url).get(name) != value and not TOKEN_NAME.search(name) and "⟦" not in value
        and (len(value) < 30 or template.names(general(value, values)))
    }  # fmt: skip
    scene = scene.but(says=says, query=query)
    arrived = (
        scene.path != describe_scene(before, values, naming=values).path
        or final.headings != before.headings
    )
    gained = any(move.kind == "read" or move.step.downloads for move in moves)
    return scene, bool(arrived or query or shown or gained or not work) and not asks_for_change(
        run.task.text
    )


def asks_for_change(text: str) -> bool:
    """A skill that sent nothing has no proof for a task that begins "Delete" or "Add"."""
    opening = re.sub(r"^(?:please |请)", "", text, flags=re.I)
    verb = opening.split()[0] if opening[:1].isascii() else opening[:8]
    changing = (wording.IRREVERSIBLE, wording.COSTLY, wording.CHANGE)
    return any(pattern.search(verb) for pattern in changing)


def readings(run: Run, moves: list[Move]) -> list[Move]:
    """The moves, with a read for each output that the agent reported without `act`."""
    moves = list(moves)
    read = {move.step.action.name for move in moves if move.kind == "read"}
    for name, value in run.outputs.items():
        if name in read or name == "downloads":
            continue
        screens = [
            (len(moves), run.final),
            *reversed([(i, m.step.screen) for i, m in enumerate(moves)]),
        ]
        for position, screen in screens:
            if element := _source(screen, str(value)):
                action = Action(
                    kind="read", ref=element.ref, name=name, pattern=_pattern(str(value))
                )
                step = Step(
                    index=len(run.steps),
                    source="agent",
                    action=action,
                    screen=screen,
                    target=element,
                    value=str(value),
                )
                moves.insert(position, Move("read", step, screen))
                break
        else:
            raise Unlearnable(
                f"Its output {name} = {quote(str(value))} is not in one place on any screen, "
                "so a skill could not return it.",
                "Report outputs as the screen spells them, or read them with the `read` action.",
            )
    return moves


def _source(screen: Screen, value: str) -> Element | None:
    def text(element: Element) -> str:
        return element.value if element.input else element.name

    exact = [e for e in screen.shown if text(e) == value]
    found = exact or [e for e in screen.shown if mentions(text(e), value)]
    return found[0] if len(found) == 1 else None


def _pattern(value: str) -> str | None:
    if as_number(value) is not None:
        return r"[$€£¥]?\s*-?[\d,]+(\.\d+)?"
    return r"\S+@\S+" if re.fullmatch(r"\S+@\S+", value) else None
