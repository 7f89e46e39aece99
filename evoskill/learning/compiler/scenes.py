"""From a recorded screen to the description that a skill keeps of it."""

import re
from collections.abc import Collection

from evoskill.learning.tasks.slots import (
    holds_value,
    to_template,
    to_template_strict,
    without_secrets,
)
from evoskill.model import template
from evoskill.model.redaction import MARKER
from evoskill.model.screen import MESSAGE_ROLES, PROSE_ROLES, Screen
from evoskill.model.target import Scene
from evoskill.model.template import Values
from evoskill.model.text import mentions, plain
from evoskill.model.urls import is_application, path_pattern

_NUMBERED_RECORD = re.compile(r"\D{2,40}\d+")

_MAX_SHAPE, _MAX_HEADINGS, _MAX_LINE = 40, 3, 200


def describe_scene(
    screen: Screen,
    values: Values,
    *,
    naming: Collection[str] = (),
    entered: Collection[str] = (),
    of_record: Collection[str] = (),
    writes: bool = False,
) -> Scene:
    """The scene by which a skill recognises this screen.

    `naming` are the parameters that may name the record here. `entered` are the refs of the fields
    that the run filled in, and `of_record` the texts of the row that led here. `writes` asks for
    the stricter checks that precede a write.
    """
    values = without_secrets(values)
    if not is_application(screen.url):
        return Scene()
    own = {name: values[name] for name in naming if values.get(name)}
    path = path_pattern(screen.url, own)
    headings = [h for h in screen.headings if h and not MARKER.search(h)]
    shows, unshown = [], dict(own)
    for heading in headings or [screen.title]:
        text = to_template(heading, unshown)
        if names := template.names(text):
            in_path = names <= template.names(path)
            shows.append(template.loosen_numbers(_without_kind(text) if in_path else text))
            unshown = {name: value for name, value in unshown.items() if name not in names}
    varies = template.has_slots(path) or bool(own)
    own_texts = [*of_record, *(e.value for e in screen.controls if e.takes_text)] if varies else []
    fixed = [
        heading
        for heading in headings
        if not template.names(to_template(heading, values))
        and not any(len(text) > 2 and mentions(heading, text) for text in own_texts)
    ][:_MAX_HEADINGS]
    if writes and not varies:
        shows += [template.literal(h) for h in fixed[:2] if _NUMBERED_RECORD.fullmatch(h)]
    controls = sorted(control for control in screen.shape if not holds_value(control, values))
    scene = Scene(
        path=path,
        shows=shows,
        headings=[] if shows else [_with_any_numbers(h) for h in fixed],
        shape=[] if headings or varies else controls[:_MAX_SHAPE],
    )
    return _with_record_checks(scene, screen, unshown, entered) if writes else scene


def _without_kind(heading: str) -> str:
    """The template without the word before a record's number: "Bug #17", but "Task #18"."""
    return re.sub(r"^[^\W\d]+(?= #\{\w+\}$)", template.ANYTHING, heading)


def _with_any_numbers(heading: str) -> str:
    """The heading as a template in which any number may change."""
    text = template.literal(heading)
    return template.loosen_numbers(text) if re.search(r"\d", plain(heading)) else text


def _with_record_checks(
    scene: Scene, screen: Screen, unshown: Values, entered: Collection[str]
) -> Scene:
    """The scene, with a field or a line of text for each value that no heading shows."""
    holds: dict[str, str] = {}
    says: list[str] = []
    for name, value in unshown.items():
        fields = (e for e in screen.controls if e.title and e.ref not in entered and not e.column)
        lines = (
            e.name
            for e in screen.shown
            if e.role in PROSE_ROLES - MESSAGE_ROLES and not e.column and e.landmark != "navigation"
        )
        # A caption with a year in it is the field's display of its value.
        fields = (e for e in fields if not re.search(r"\d{4}", e.title))
        if field := next((e for e in fields if e.value == value), None):
            holds[field.title] = template.slot(name)
            continue
        texts = (to_template_strict(line, {name: value}) for line in lines if len(line) < _MAX_LINE)
        if naming := [text for text in texts if template.names(text) and not MARKER.search(text)]:
            says.append(template.loosen_numbers(min(naming, key=len)))
    return scene.but(holds=holds, says=says)
