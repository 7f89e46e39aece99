"""Finding each entry of a run in the commit that carries it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from evoskill.language import wording
from evoskill.language.locales import convention_of
from evoskill.learning.compiler.operations import Operation
from evoskill.learning.tasks.slots import is_single_slot, to_template, to_template_strict
from evoskill.model import template
from evoskill.model.requests.body import INSIDE, last_name
from evoskill.model.requests.encodings import Encoding, is_encoded, moment_of, text_of
from evoskill.model.requests.identity import OPERATION_NAME
from evoskill.model.requests.names import (
    is_identifier,
    is_plain_word,
    is_shallow,
    says_change,
    selectors,
    spaced,
)
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import SkillStep
from evoskill.model.spelling import (
    DATE_ORDERS,
    days_meant,
    numbers_meant,
    same_entry,
    spell,
    spellings,
)
from evoskill.model.template import Values
from evoskill.model.text import words
from evoskill.model.write import Write
from evoskill.runtime.writes.allowance import choice_of

_MIN_DISTINCTIVE = 4  # a shorter value turns up in other fields by chance
_ON, _OFF = ("true", "on", "1", "yes"), ("false", "off", "0", "no")
_SWITCHED = ("true", "false", "on", "off")
_STATE = re.compile("status|state|decision|mode", re.I)
_POSITIONAL = ("", "args", "params", "arguments", "event")
_DECIMAL: dict[str, Encoding] = {".": "decimal point", ",": "decimal comma"}
_STEM = 4  # letters that a label's word and a field's name must share


@dataclass(frozen=True)
class Entry:
    """An input since the previous write, with the step that it became."""

    op: Operation
    step: SkillStep
    element: Element


class Trace:
    """What one write must carry. `screen` is the one on which it was sent.

    The `placed` entries are in another write, so here only a field of their name is theirs. So it
    is with the `earlier` ones, from before the previous write, which a review step carries on.
    """

    def __init__(
        self, write: Write, values: Values, entries: Sequence[Entry], screen: Screen,
        placed: Sequence[Entry] = (), earlier: Sequence[Entry] = (),
    ) -> None:  # fmt: skip
        self._values, self._screen, self._placed = values, screen, [*placed, *earlier]
        # Redaction does not tell in which encoding a secret was sent.
        self._sent = {name: text for name, text in write.arguments.items() if "⟦" not in text}
        self._entries = [e for e in entries if e.op.kind in ("fill", "select", "check", "upload")]
        self._touched = {entry.element.field for entry in entries} - {""}
        self._is_form = not self._touched.isdisjoint(write.fields)
        self._fields: dict[str, str] = {}
        self._encodings: dict[str, Encoding] = {}
        self._sources: dict[str, Entry] = {}
        self._destinations = _destinations(entries)
        self._trace_texts()
        missed = [entry for entry in entries if not self._trace_entry(entry)]
        self.missed = [entry for entry in missed if entry in self._entries]
        """The entries that were not found."""
        for entry in earlier:
            if entry.op.kind in ("fill", "select") or (
                entry.op.kind == "check" and entry.op.checked
            ):
                self._trace_entry(entry)
        self._drop_derived()
        self._pin_constants([entry for entry in missed if entry not in self._entries])

    def declared(self) -> tuple[dict[str, str], dict[str, Encoding]]:
        """The fields and their encodings, by names that hold for another record too."""
        general = {name: self._general_name(name) for name in self._fields}
        taken = list(general.values())
        names = {old: new if taken.count(new) == 1 else old for old, new in general.items()}
        is_list = {n for n in general if re.search(r"\.\d+\}$", self._fields[n])}
        names |= {name: name for name in is_list}  # a loop joins them
        return (
            {names[name]: text for name, text in self._fields.items()},
            {names[name]: how for name, how in self._encodings.items()},
        )

    # Values that are sent as they were given

    def _trace_texts(self) -> None:
        typed = {e.op.text for e in self._entries if e.op.text and e.op.kind != "upload"}
        for name, sent in self._sent.items():
            text, is_named = to_template(sent, self._values), name in self._touched
            if is_single_slot(text) or (sent in typed and (is_named or not self._is_form)):
                if is_named or len(sent) >= _MIN_DISTINCTIVE:
                    self._fields[name] = text
                elif name in (likely := self._likeliest(sent)):
                    # Where several fields have it, one of them must.
                    self._fields.setdefault(template.ANYTHING if likely[1:] else name, text)
            elif not name.startswith("?"):
                self._trace_inside(name, sent, typed)

    def _likeliest(self, short: str) -> list[str]:
        """The fields with a short text: those named like its entry, or else all but the ids."""
        if self._is_form:
            return []
        same = [name for name, text in self._sent.items() if text == short]
        own = [entry.element for entry in self._entries if entry.op.text == short]
        named = [name for name in same if any(_resembles(name, element) for element in own)]
        if named or any(entry.element in own for entry in self._placed):
            return named
        return [
            name for name in same if not (own and last_name(name).lower().endswith("id"))
        ] or same

    def _trace_inside(self, name: str, sent: str, typed: set[str]) -> None:
        """A value in markup, or among other text."""
        bare = text_of(sent)
        text = to_template(bare, self._values)
        if bare != sent.strip() and bare and (is_single_slot(text) or bare in typed):
            self._fields[name], self._encodings[name] = text, "markup"
            return
        for item in (part.strip() for part in re.split(r"[,;|\n]", sent)):
            if item in typed and is_single_slot(own := to_template(item, self._values)):
                self._fields[name], self._encodings[name] = own, "item"
                return
        is_address = last_name(name) in ("url", "path", "relative_url")
        for slot in sorted(template.names(text)):
            value = self._values[slot]
            is_ours = len(value) >= _MIN_DISTINCTIVE and (
                is_address or any(value in text for text in typed)
            )
            if is_ours and template.slot(slot) in text:
                self._fields[name] = f"{template.ANYTHING}{template.slot(slot)}{template.ANYTHING}"
                if bare != sent.strip():
                    self._encodings[name] = "markup"
                return

    def _drop_derived(self) -> None:
        """A slug beside the name that it was made from is the application's own affair."""
        for name, text in list(self._fields.items()):
            derived = re.fullmatch(r"(\{[^{}]+)\|(?:lower|upper|slug)\}", text)
            if derived and f"{derived[1]}}}" in self._fields.values() and name not in self._touched:
                del self._fields[name]
                self._encodings.pop(name, None)

    # Entries that are sent in another form

    def _trace_entry(self, entry: Entry) -> bool:
        op, element = entry.op, entry.element
        if op.kind == "upload":
            return self._encoded(entry, "file")
        if op.kind == "fill":
            return self._trace_fill(entry)
        if op.kind == "check" and not (op.checked and _code_of(entry) not in (None, *_ON)):
            return self._trace_switch(entry)
        code = _code_of(entry)
        if code is not None and code != (op.text or element.title):
            plain = {n for n, text in self._fields.items() if not template.has_slots(text)}
            spelled = {n for n, text in self._fields.items() if "|" in text}
            free = self._sent.keys() - (self._fields.keys() - plain - spelled)
            if name := self._pick(entry, lambda sent: sent == code, free):
                self._note(name, choice_of(entry.step), "option", entry)
                return True
        found = self._is_traced(entry, choice_of(entry.step))
        for name, source in self._sources.items():
            # The example's code was its name in other letters, which another's need not quite be.
            is_choice = source is entry and not element.column and name not in self._encodings
            if is_choice and re.fullmatch(r"\{[^{}]+\|(?:lower|upper|slug)\}", self._fields[name]):
                self._encodings[name] = "code"
        return found

    def _trace_fill(self, entry: Entry) -> bool:
        text, wanted = entry.op.text, entry.step.value
        if not self._is_traced(entry, wanted):
            if days_meant(template.show(wanted, self._values)):
                return self._encoded(entry, "day") or self._encoded(entry, "midnight")
            same = self._pick(entry, lambda sent: same_entry(sent, text, masked=True))
            if not (same and text):
                return bool(numbers_meant(text)) and self._encoded(entry, "cents")
            self._note(same, wanted, None, entry)
        for name in (name for name, source in self._sources.items() if source is entry):
            now = self._screen.element(entry.element.ref)
            if name in self._encodings or name == template.ANYTHING:
                continue
            if entry.element.input == "rich":
                self._encodings[name] = "markup"
            elif now and not now.value and self._sent[name] == text and not name[-1].isdigit():
                self._encodings[name] = "item"  # a chip, which another record has beside others
            elif name != entry.element.field and (mark := self._decimal_mark(text, name)):
                self._encodings[name] = _DECIMAL[mark]
        return True

    def _decimal_mark(self, typed: str, name: str) -> str | None:
        """The page's own, by how it read this number, or else by its language."""
        sent = numbers_meant(self._sent[name], ".")
        if (
            "," in self._sent[name]
            or numbers_meant(typed).isdisjoint(sent)
            or not is_single_slot(self._fields[name])
        ):
            return None
        if len(numbers_meant(typed)) > 1:
            return next(mark for mark in _DECIMAL if numbers_meant(typed, mark) == sent)
        if fraction := re.search(r"([.,])(?:\d\d?|\d{4,})\D*$", typed):
            return fraction[1]
        return convention_of(self._screen.language).decimal or None

    def _trace_switch(self, entry: Entry) -> bool:
        checked, field = entry.op.checked, entry.element.field
        if not checked and self._is_form and field and _code_of(entry) in (None, *_ON):
            self._note(field, "false", "off", entry)
            return True
        states = _ON if checked else _OFF
        name = self._pick(entry, lambda sent: sent.lower() in states, named_only=True)
        name = name or self._pick(entry, lambda sent: sent in states[:2])
        if not name and not self._is_form and len(self._sent) == 1:  # "active" may send "paused"
            name = self._pick(entry, lambda sent: sent in _SWITCHED)
        if name:
            self._note(name, template.literal(self._sent[name]), None, entry)
        return bool(name) or (checked and self._is_traced(entry, choice_of(entry.step)))

    def _is_traced(self, entry: Entry, wanted: str) -> bool:
        slots = template.names(wanted)
        found = [
            name
            for name, text in self._fields.items()
            if text == wanted or not slots.isdisjoint(template.names(text))
        ]
        self._sources |= dict.fromkeys(found, entry)
        return bool(found)

    def _encoded(self, entry: Entry, encoding: Encoding) -> bool:
        wanted = entry.step.value
        value = template.show(wanted, self._values)

        def fits(sent: str) -> bool:
            is_now = (
                (moment := moment_of(sent)) and encoding == "day" and moment.second not in (0, 59)
            )
            return not is_now and is_encoded(value, sent, encoding)

        if name := self._pick(entry, fits, named_only=encoding == "cents" and len(value) < 3):
            orders = [
                o
                for o in DATE_ORDERS
                if is_encoded(spell(value, o) or "", self._sent[name], encoding)
            ]
            if len(orders) == 1 and is_single_slot(wanted):  # 25/03 has shown which comes first
                wanted = template.slot(min(template.names(wanted)), orders[0])
            self._note(name, wanted, encoding, entry)
        return bool(name)

    def _pick(
        self, entry: Entry, fits: Callable[[str], bool], among: set[str] | None = None, *,
        named_only: bool = False,
    ) -> str | None:  # fmt: skip
        """The field that fits and is named like the entry's control, or else the only one."""
        free = self._sent.keys() - self._fields.keys() if among is None else among
        found = [name for name, sent in self._sent.items() if name in free and fits(sent)]
        field = entry.element.field
        own = [name for name in found if field and re.sub(r"\.\d+$", "", name) == field]
        named = own or [name for name in found if _resembles(name, entry.element)]
        if not named and (named_only or entry in self._placed or (self._is_form and field)):
            return None
        return (named or found)[0] if own or len(named or found) == 1 else None

    def _note(self, name: str, wanted: str, encoding: Encoding | None, entry: Entry) -> None:
        self._fields[name], self._sources[name] = wanted, entry
        if encoding:
            self._encodings[name] = encoding

    # What says which thing is done

    def _pin_constants(self, clicks: Sequence[Entry]) -> None:
        """`clicks` are those since the previous write, the one that sent this among them."""
        pressed = clicks[-1].element if clicks else Element(role="")
        label = set(words(pressed.title))
        pinned = {*selectors(self._sent), *self._toggled(clicks[:-1]), *self._states(pressed)}
        pinned |= {name for name, sent in self._sent.items() if sent in self._destinations}
        own = {e.field for e in self._screen.controls if e.input}  # as the record had them
        for name, sent in self._sent.items():
            is_word = is_identifier(sent) and is_shallow(name) and "/" not in sent
            is_verb = is_word and (label.intersection(spaced(sent).split()) or _is_order(sent))
            if name in pinned or OPERATION_NAME.search(name) or (is_verb and name not in own):
                self._fields.setdefault(name, template.literal(sent))

    def _toggled(self, clicks: Sequence[Entry]) -> list[str]:
        """The fields that a switch may have set, which does not say what state it is in."""
        toggles = [entry.element for entry in clicks if _may_toggle(entry)]
        states = [
            name for name, sent in self._sent.items() if sent.lower() in (*_ON, *_OFF, "y", "n")
        ]
        named = [name for name in states if any(_resembles(name, element) for element in toggles)]
        plain = [name for name in states if self._sent[name] in _SWITCHED]
        others = [name for name in states if not last_name(name).lower().endswith("id")]
        return (named or plain or others) if toggles else []

    def _states(self, pressed: Element) -> list[str]:
        """What a button with no entries sets, since one button may switch either way."""
        if self._entries:
            return []
        states = [
            name
            for name, sent in self._sent.items()
            if sent in _SWITCHED or (_STATE.search(name) and sent.isalpha())
        ]
        named = [
            name
            for name, sent in self._sent.items()
            if (name in states and _resembles(name, pressed))
            or (is_plain_word(sent.lower()) and _resembles(sent, pressed))
        ]
        return named or states

    def _general_name(self, name: str) -> str:
        """The name without the record's key in it, and without the place of an added item."""
        if name == template.ANYTHING:
            return name
        entry = self._sources.get(name)
        keyed = to_template_strict(name, self._values)
        if entry is None:
            return keyed if template.names(keyed) and self._is_key(name) else name
        element, target = entry.element, entry.step.target
        in_record = bool(target and target.row and target.parameters)
        if in_record and template.names(keyed):
            return keyed
        now = self._screen.element(element.ref)
        is_several = entry.op.kind == "select" and "\n" in entry.op.text
        is_choice = is_several or (entry.op.kind == "check" and entry.op.checked)
        added = now is None or (entry.op.kind == "fill" and not now.value) or is_choice
        if re.sub(r"\.\d+$", "", name) == element.field:
            own = template.literal(element.field)
            own = re.sub(r"\d+", template.ID, own) if in_record else own
            return f"{own}.{template.ID}" if is_choice else own if in_record else name
        index = re.fullmatch(rf"(.*?)([.{INSIDE}])\d+((?:\.\D[^.]*)*)", name)
        if index and last_name(index[1]) not in _POSITIONAL and (added or in_record):
            return template.literal(index[1] + index[2]) + template.ID + template.literal(index[3])
        return name

    def _is_key(self, name: str) -> bool:
        return any(f"[{value}]" in name for value in self._values.values())


def _destinations(inputs: Sequence[Entry]) -> set[str]:
    """The ways to write the fixed place on which something was dropped."""
    drops = (entry.step.drop.target for entry in inputs if entry.step.drop)
    names = [template.show(target.name) for target in drops if not target.parameters]
    return {form for name in names for form in spellings(name)}


def _code_of(entry: Entry) -> str | None:
    """What the page submits for the choice."""
    element = entry.element
    if not element.options:
        return next(iter(element.codes), None)
    codes = dict(zip(element.options, element.codes, strict=False))
    return codes.get(entry.op.text.partition("\n")[0])


def _resembles(name: str, element: Element) -> bool:
    own = {word[:_STEM] for word in spaced(last_name(name)).split() if len(word) > 2}
    said = " ".join([element.title, element.column, spaced(element.field), spaced(element.dom_id)])
    return not own.isdisjoint(word[:_STEM] for word in words(said))


def _is_order(text: str) -> bool:
    """Whether it starts with a verb of change, as "save" and "updateOrder" do."""
    verb = spaced(text).partition(" ")[0]
    is_grave = wording.IRREVERSIBLE.fullmatch(verb) and text != text.title()
    return bool(
        is_grave or (text[0].islower() and says_change(verb) and verb not in ("order", "new"))
    )


def _may_toggle(entry: Entry) -> bool:
    """Whether a click left the same controls there, as on a switch that does not give its state."""
    op = entry.op
    stays = len(op.after.controls) == len(op.step.screen.controls) and op.after.element(
        entry.element.ref
    )
    return op.kind == "click" and not (entry.element.input or entry.element.href) and bool(stays)
