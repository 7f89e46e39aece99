"""Taking secrets, personal data and hosts out of a skill, and saying what went.

What a step enters becomes a parameter, so the skill still does its job. What is only checked
becomes a wildcard. No rule can tell a person's name from a button's, so fixed values are listed
for whoever shares the file.
"""

import re
from dataclasses import dataclass, field

from evoskill.model import template, wording
from evoskill.model.credentials import tokens_in
from evoskill.model.redaction import MARKER
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.spelling import as_date, as_number
from evoskill.model.target import Target
from evoskill.model.text import CJK, quote, whole, words
from evoskill.model.write import names_secret
from evoskill.store.exchange.hosts import STAND_IN, HostPlaceholders
from evoskill.store.exchange.walk import Place, field_of, rewrite, texts

_SECRETS = ("secret", "token")
_PATTERNS = {
    "token": r"\b(?:sk|pk|ghp|gho|glpat|xox[a-z])[-_][\w-]{12,}|\bAKIA[A-Z0-9]{16}\b"
    r"|(?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{32,}",
    "address": r"(?i:https?://)(?!app(?:-\d+)?\.invalid)[^\s\"'<>{}]+",
    "email": rf"(?<![A-Za-z0-9.+_-])[A-Za-z0-9.+_-]{{1,64}}@[^\W{CJK}][\w-]*(?:\.[A-Za-z0-9-]+)+",
    "host": r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?![\d.]*\d)|(?<![A-Za-z0-9.-])(?:[a-z0-9-]+\.){1,8}"
    r"(?:com|net|org|edu|gov|io|cn|de|uk|internal|intranet|local|corp|lan)(?![A-Za-z0-9])",
    "number": r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){3,7}(?: ?[A-Z0-9]{1,3})?\b"
    r"|(?<![\d.-])(?!\d{4}-\d\d-\d\d(?!\d))[+(]{0,2}\d(?:[ ()-]{0,2}\d){8,22}[Xx]?(?!\d)",
}
_NOUNS = {
    "secret": "secrets", "token": "tokens", "address": "web addresses", "email": "email addresses",
    "host": "hosts", "number": "phone, card, account or identity numbers", "file": "local files",
}  # fmt: skip
_SENSITIVE = re.compile("|".join(f"(?P<{kind}>{form})" for kind, form in _PATTERNS.items()))
_OURS = ("kind", "role", "risk", "button", "modifiers", "seek", "must", "placement", "cause",
         "method", "calls", "each", "output", "fingerprint", "origin", "separator")  # fmt: skip
_PLAIN = ("column", "frame", "test_id", "dom_id", "field", "look", "neighbours", "rivals", "shape",
          "choices", "pattern", "keys", "verdicts", "background", "incidental",
          "proposer")  # fmt: skip
_HINTS = ("neighbours", "rivals", "shape", "pitfalls", "section", "href", "look", "dom_id")
_ENTRIES = ("fill", "select", "upload", "navigate")
_RECORD_ROLES = ("link", "option", "menuitem", "treeitem", "clickable")


@dataclass
class Scrubbed:
    skill: Skill
    removed: list[str]
    """What went and from where, without the values."""
    kept: list[str]
    """Fixed values that the skill needs, and that may still be personal."""


def scrub(skill: Skill, stand_ins: HostPlaceholders | None = None) -> Scrubbed:
    stand_ins = stand_ins or HostPlaceholders()
    stand_ins.meet(skill)
    return _Scrubber(skill, stand_ins).run()


def _where(place: Place) -> str:
    return f"step {int(place[1]) + 1}" if place[0] == "steps" else str(place[0])


def _found(text: str) -> dict[str, str]:
    """Each sensitive part of a text, with its kind."""
    parts = {found[0]: str(found.lastgroup) for found in _SENSITIVE.finditer(text)}
    return parts | dict.fromkeys(tokens_in(text), "token")


def _lookalike(example: str) -> str:
    """Retrieval judges a value by the example's sort and length, so those are kept."""
    if as_date(example):
        return "2000-01-31"
    if "@" in example:
        return "someone@example.invalid"
    if as_number(example) is not None:
        return re.sub(r"\d+", "1", example.replace(",", ""))
    masked = re.sub(rf"[^\W\d_{CJK}]+", lambda m: "xxx" if m[0][0].islower() else "Xxx", example)
    return re.sub(f"[{CJK}]", "某", re.sub(r"\d+", "1", masked))


@dataclass
class _Scrubber:
    skill: Skill
    stand_ins: HostPlaceholders
    removed: dict[str, dict[str, None]] = field(default_factory=dict)
    asked: dict[str, Parameter] = field(default_factory=dict)
    """By value, the new parameter that takes its place."""

    def run(self) -> Scrubbed:
        skill = self.skill
        if skill.source_run:
            self._note("the id of the run that it was learned from")
        steps = [self._thinned(step, f"step {n}") for n, step in enumerate(skill.steps, 1)]
        trigger = skill.trigger
        if trigger:
            trigger = trigger.but(hit=self._thin(trigger.hit, "trigger"))
        bare = skill.but(source_run="", steps=steps, trigger=trigger, parameters=[])
        bare = rewrite(bare, self._without_hosts, self.stand_ins.hide)
        self._ask_for_entries(bare)
        clean = rewrite(bare, self._clean, self._clean_key)
        clean = clean.but(
            parameters=[*map(self._parameter, skill.parameters), *self.asked.values()]
        )
        said = [f"{what} ({', '.join(at)})" if at else what for what, at in self.removed.items()]
        return Scrubbed(clean, said, _fixed_values(clean))

    def _note(self, what: str, where: str = "") -> None:
        self.removed.setdefault(what, {}).update({where: None} if where else {})

    def _thinned(self, step: SkillStep, where: str) -> SkillStep:
        shape = [c for c in step.scene.shape if c.partition(":")[0] not in _RECORD_ROLES]
        if shape != step.scene.shape:
            self._note("other text of the recorded screens", where)
        target, hover = self._thin(step.target, where), self._thin(step.hover, where)
        return step.but(target=target, hover=hover, scene=step.scene.but(shape=shape))

    def _thin(self, target: Target | None, where: str) -> Target | None:
        """What stood around a control may be anything, such as other records or the user's name."""
        if target is None:
            return None
        own = set() if template.has_slots(target.name) else set(words(target.name or target.label))
        thin = target.but(
            rivals=[rival for rival in target.rivals if own & set(words(rival))],
            neighbours=target.neighbours if "neighbours" in target.must else [],
            section=target.section if "section" in target.must else "",
        )
        if thin != target:
            self._note("other text of the recorded screens", where)
        return thin

    def _without_hosts(self, place: Place, text: str) -> str:
        hidden = self.stand_ins.hide(text)
        for name in STAND_IN.findall(hidden) if hidden != text else ():
            self._note(f"a host, now {name}.invalid", _where(place))
        return hidden

    def _ask_for_entries(self, skill: Skill) -> None:
        for step in skill.steps:
            entered = [step.value] * (step.kind in _ENTRIES) + [d.answer for d in step.dialogs]
            entered += step.target.templates() if step.target else ()
            for text in entered:
                for part in template.parse(text):
                    for value, kind in _found(part).items() if isinstance(part, str) else ():
                        self._ask(value, kind)
            if step.value and not template.names(step.value):
                aim = step.target or Target(role="")
                secret = wording.SECRET_NAME.search(f"{aim.name} {aim.label} {aim.field}")
                if step.kind == "upload" or (step.kind == "fill" and (secret or step.login)):
                    self._ask(
                        template.show(step.value), "file" if step.kind == "upload" else "secret"
                    )

    def _ask(self, value: str, kind: str) -> None:
        taken = {p.name for p in (*self.skill.parameters, *self.asked.values())}
        names = (kind, *(f"{kind}_{n}" for n in range(2, len(taken) + 2)))
        name = next(name for name in names if name not in taken)
        if value not in self.asked and value.strip():
            secret = kind in _SECRETS
            example = "" if secret else _lookalike(value)
            self.asked[value] = Parameter(name=name, example=example, secret=secret)
            self._note(f"{_NOUNS[kind]} that it entered, which a task must now give", name)

    def _clean(self, place: Place, text: str) -> str | None:
        name = field_of(place)
        if name in _OURS:
            return text
        if name == "fields" and not template.has_slots(text) and names_secret(str(place[-1])):
            self._note(_NOUNS["secret"], _where(place))
            return None
        slots = self._slots(name)
        if name in _PLAIN:
            if self._replace(text, place, slots) == template.literal(text):
                return text
            return "removed" if name == "column" else None
        return "".join(
            self._replace(part, place, slots) if isinstance(part, str) else template.slot(*part)
            for part in template.parse(text)
        )

    def _slots(self, name: str) -> dict[str, str]:
        """A short example, such as "Open", is its parameter only where nothing depends on it."""
        examples = {
            form: p.name
            for p in self.skill.parameters
            for example in (p.example, *p.examples)
            if len(example.strip()) > 1 and not p.pinned
            if name in _HINTS or (len(example) > 4 and not example.isalpha())
            for form in (example, " ".join(words(example)) or example)
        }
        return examples | {value: parameter.name for value, parameter in self.asked.items()}

    def _replace(self, text: str, place: Place, slots: dict[str, str]) -> str:
        found = _found(text) | {m[0]: "secret" for m in MARKER.finditer(text)}
        forms = sorted({*slots, *found}, key=len, reverse=True)
        if not forms:
            return template.literal(text)
        either = "|".join(f"({re.escape(f) if f in found else whole(f)})" for f in forms)
        pieces, end = [], 0
        for hit in re.finditer(either, text, re.I):
            form = forms[(hit.lastindex or 1) - 1]
            if form not in self.asked:
                what = "example values" if form in slots else _NOUNS[found[form]]
                self._note(what, _where(place))
            stand_in = template.slot(slots[form]) if form in slots else template.ANYTHING
            if form not in slots and place[0] in ("task", "wordings", "directions"):
                self._ask(form, found[form])  # a task's text has no wildcards
                stand_in = template.slot(self.asked[form].name)
            pieces += [template.literal(text[end : hit.start()]), stand_in]
            end = hit.end()
        return "".join(pieces) + template.literal(text[end:])

    def _clean_key(self, key: str) -> str:
        for value, kind in _found(key).items():
            if kind != "host":  # the name of a nested field looks like one
                self._note(_NOUNS[kind], "the name of a field")
                key = key.replace(value, "removed")
        return key

    def _parameter(self, parameter: Parameter) -> Parameter:
        def mask(example: str) -> str:
            if parameter.secret or wording.SECRET_NAME.search(parameter.name):
                return ""
            if parameter.pinned and not _found(example) and self.stand_ins.hide(example) == example:
                return example
            items = example.split(parameter.separator) if parameter.separator else [example]
            return parameter.separator.join(map(_lookalike, items))

        others = list(dict.fromkeys(filter(None, map(mask, parameter.examples))))
        masked = parameter.but(example=mask(parameter.example), examples=others)
        if masked != parameter:
            self._note("example values", parameter.name)
        return masked


def _fixed_values(skill: Skill) -> list[str]:
    kept = [f"{quote(p.example)} ({p.name})" for p in skill.parameters if p.pinned]
    for place, text in texts(skill):
        entered = place[2:] == ("value",) and skill.steps[int(place[1])].kind in _ENTRIES[:2]
        of_record = "row" in place[:-2] and place[-1] == "text"
        if (entered or of_record or field_of(place) == "shows") and not template.has_slots(text):
            kept.append(f"{quote(template.show(text))} ({_where(place)})")
    return kept
