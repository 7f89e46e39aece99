"""Taking secrets, personal data and hosts out of a skill, and saying what went.

What a step enters becomes a parameter, so the skill still does its job. What is only checked
becomes a wildcard. No rule can tell a person's name from a button's, so fixed values are listed
for whoever shares the file.
"""

import re
from dataclasses import dataclass, field
from itertools import groupby

from evoskill.language import wording
from evoskill.model import template
from evoskill.model.credentials import tokens_in
from evoskill.model.redaction import MARKER
from evoskill.model.requests.names import names_secret, says_change
from evoskill.model.requests.reply import ReplyShape
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.spelling import as_date, as_number
from evoskill.model.target import Target
from evoskill.model.text import CJK, quote, whole, words
from evoskill.model.write import WriteSpec
from evoskill.store.exchange.hosts import PLACEHOLDER, HostPlaceholders
from evoskill.store.exchange.walk import Place, field_of, rewrite, texts

_SECRET_KINDS = ("secret", "token")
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
# Fields that hold our own terms, and no text from a page.
_STRUCTURAL_FIELDS = (
    "kind", "role", "risk", "button", "modifiers", "seek", "must", "placement", "cause", "method",
    "calls", "each", "output", "fingerprint", "origin", "separator", "encodings", "download_type",
    "compare", "form", "mark",
)  # fmt: skip
# Fields that are no templates, so that a sensitive text is dropped whole.
_LITERAL_FIELDS = (
    "column", "frame", "test_id", "dom_id", "field", "look", "neighbours", "rivals", "shape",
    "choices", "pattern", "verdicts", "proposer", "followed_by", "blanks",
)  # fmt: skip
# Fields by which a list and its columns are found. They are no templates, and may look like hosts.
_LIST_FIELDS = ("name", "heading", "headings", "part", "follows", "markup")
# Fields that hold paths into a reply, and those that hold kinds of request, which end in a hash.
_PATH_FIELDS, _KIND_FIELDS = (
    ("keys", "counts", "empties", "errors", "binds"),
    ("background", "incidental"),
)
# Fields in which even a short example is replaced, since they are only hints.
_HINT_FIELDS = (
    "neighbours", "rivals", "shape", "pitfalls", "section", "href", "look", "dom_id", "untraced",
    "followed_by",
)  # fmt: skip
# What names a persisted query or a server's action. It is the same for every user.
_OPERATION_HASH = re.compile(r"(?<!\S)(#[\w+/=-]+|[0-9a-f]{16,}|[A-Za-z0-9]{32,})(?![^\s,])")
_CAPITALISED = re.compile(r"(?<![\w{])[^\W\d_]{2,}(?:[ -][^\W\d_]{2,})*")
_BEFORE_NAME = r"\b(?:by|to|for|from|with|of) "
_ENTERING_KINDS = ("fill", "select", "upload", "navigate")
_RECORD_ROLES = ("link", "option", "menuitem", "treeitem", "clickable")
_SHORT_EXAMPLE = 4  # characters


@dataclass
class Scrubbed:
    """A skill that is ready to share, and a report on it."""

    skill: Skill
    removed: list[str]
    """What went and from where, without the values."""
    kept: list[str]
    """Fixed values that the skill needs, and that may still be personal."""


def scrub(skill: Skill, placeholders: HostPlaceholders | None = None) -> Scrubbed:
    """The skill without secrets, personal data and hosts. One export shares its `placeholders`."""
    placeholders = placeholders or HostPlaceholders()
    placeholders.add_hosts_of(skill)
    return _Scrubber(skill, placeholders).run()


def _where(place: Place) -> str:
    return f"step {int(place[1]) + 1}" if place[0] == "steps" else str(place[0])


def _sensitive_parts(text: str, *, dotted: bool = False) -> dict[str, str]:
    """Each sensitive part of a text, with its kind. A `dotted` name only looks like a host."""
    parts = {found[0]: str(found.lastgroup) for found in _SENSITIVE.finditer(text)}
    parts = {part: kind for part, kind in parts.items() if not (dotted and kind == "host")}
    return parts | dict.fromkeys(tokens_in(text), "token")


def _proper_names(text: str, labels: set[str]) -> list[str]:
    """The runs of capitalised words, such as "Grace Hopper", unlike "Changes Saved"."""

    def is_name(word: str) -> bool:
        is_ours = word.casefold() in labels or word.endswith("ed") or says_change(word)
        return word.istitle() and not is_ours

    phrases = (phrase.split() for phrase in _CAPITALISED.findall(text))
    runs = ([*run] for phrase in phrases for named, run in groupby(phrase, is_name) if named)
    return [" ".join(run) for run in runs if len(run) > 1]


def _entered_texts(step: SkillStep) -> list[str]:
    """The fixed parts of what a step enters, answers in dialogs, and finds its target by."""
    templates = [step.value] if step.kind in _ENTERING_KINDS else []
    templates += [dialog.answer for dialog in step.dialogs]
    if step.target:
        templates += step.target.templates()
    return [part for text in templates for part in template.parse(text) if isinstance(part, str)]


def _dummy_example(example: str) -> str:
    """A made-up example of the same sort and length, since retrieval judges a value by those."""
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
    """The state of scrubbing one skill."""

    skill: Skill
    placeholders: HostPlaceholders
    removed: dict[str, dict[str, None]] = field(default_factory=dict)
    """By what was removed, the places where, as an ordered set."""
    new_parameters: dict[str, Parameter] = field(default_factory=dict)
    """By value, the new parameter that takes its place."""

    def run(self) -> Scrubbed:
        skill = self.skill
        if skill.source_run:
            self._note_removal("the id of the run that it was learned from")
        steps = [
            self._step_without_context(step, f"step {n}") for n, step in enumerate(skill.steps, 1)
        ]
        trigger = skill.trigger
        if trigger:
            trigger = trigger.but(hit=self._target_without_context(trigger.hit, "trigger"))
        bare = skill.but(source_run="", steps=steps, trigger=trigger, parameters=[])
        bare = rewrite(bare, self._without_hosts, self.placeholders.hide)
        self._parameterise_entries(bare)
        bare = bare.but(steps=[self._with_clean_names(s, at) for at, s in enumerate(bare.steps)])
        clean = rewrite(bare, self._clean, self._clean_key)
        clean = clean.but(
            steps=[s.but(writes=[w.carrying(w.fields) for w in s.writes]) for s in clean.steps],
            parameters=[
                *map(self._masked_parameter, skill.parameters),
                *self.new_parameters.values(),
            ],
        )
        report = [f"{what} ({', '.join(at)})" if at else what for what, at in self.removed.items()]
        return Scrubbed(clean, report, _fixed_values(clean))

    def _note_removal(self, what: str, where: str = "") -> None:
        places = self.removed.setdefault(what, {})
        if where:
            places[where] = None

    def _step_without_context(self, step: SkillStep, where: str) -> SkillStep:
        shape = [c for c in step.scene.shape if c.partition(":")[0] not in _RECORD_ROLES]
        if shape != step.scene.shape:
            self._note_removal("other text of the recorded screens", where)
        target = self._target_without_context(step.target, where)
        hover = self._target_without_context(step.hover, where)
        drop = step.drop and step.drop.but(
            target=self._target_without_context(step.drop.target, where)
        )
        return step.but(target=target, hover=hover, drop=drop, scene=step.scene.but(shape=shape))

    def _target_without_context(self, target: Target | None, where: str) -> Target | None:
        """The target without surrounding text that it can do without: that may name any record."""
        if target is None:
            return None
        own = set() if template.has_slots(target.name) else set(words(target.name or target.label))
        trimmed = target.but(
            rivals=[rival for rival in target.rivals if own & set(words(rival))],
            neighbours=target.neighbours if "neighbours" in target.must else [],
            section=target.section if "section" in target.must else "",
        )
        if trimmed != target:
            self._note_removal("other text of the recorded screens", where)
        return trimmed

    def _without_hosts(self, place: Place, text: str) -> str:
        hidden = self.placeholders.hide(text)
        if hidden != text:
            for name in PLACEHOLDER.findall(hidden):
                self._note_removal(f"a host, now {name}.invalid", _where(place))
        return hidden

    def _parameterise_entries(self, skill: Skill) -> None:
        """Add a parameter for each sensitive value that a step enters or looks for."""
        for step in skill.steps:
            for text in _entered_texts(step):
                for value, kind in _sensitive_parts(text).items():
                    self._add_parameter(value, kind)
            if not step.value or template.names(step.value):
                continue
            target = step.target or Target(role="")
            secret = wording.SECRET_NAME.search(f"{target.name} {target.label} {target.field}")
            if step.kind == "upload":
                self._add_parameter(template.show(step.value), "file")
            elif step.kind == "fill" and (secret or step.login):
                self._add_parameter(template.show(step.value), "secret")

    def _add_parameter(self, value: str, kind: str) -> None:
        taken = {p.name for p in (*self.skill.parameters, *self.new_parameters.values())}
        names = (kind, *(f"{kind}_{n}" for n in range(2, len(taken) + 2)))
        name = next(name for name in names if name not in taken)
        if value not in self.new_parameters and value.strip():
            secret = kind in _SECRET_KINDS
            example = "" if secret else _dummy_example(value)
            self.new_parameters[value] = Parameter(name=name, example=example, secret=secret)
            self._note_removal(f"{_NOUNS[kind]} that it entered, which a task must now give", name)

    def _clean(self, place: Place, text: str) -> str | None:
        """The text to keep at this place, or None to drop it."""
        name = field_of(place)
        if name in _STRUCTURAL_FIELDS:
            return text
        if name == "fields" and not template.has_slots(text) and names_secret(str(place[-1])):
            self._note_removal(_NOUNS["secret"], _where(place))
            return None
        slots = self._slots(name)
        if name in _PATH_FIELDS:
            return text if self._is_plain_path(text, place) else None
        if name in _KIND_FIELDS:
            request = text.rpartition(" ")[0]
            return text if self._in_template(request, place, slots) == request else None
        if name == "operation":
            pieces = enumerate(_OPERATION_HASH.split(text))
            return "".join(
                piece if at % 2 else self._in_template(piece, place, slots, dotted=True)
                for at, piece in pieces
            )
        if name == "notices":
            return self._clean_notice(text, place, slots)
        if "rows" in place and name in _LIST_FIELDS:
            found = self._replace(text, place, {}, dotted=True)
            return text if found == template.literal(text) else "removed"
        if name in _LITERAL_FIELDS:
            if self._replace(text, place, slots) == template.literal(text):
                return text
            return "removed" if name == "column" else None
        return self._in_template(text, place, slots)

    def _in_template(
        self, text: str, place: Place, slots: dict[str, str], *, dotted: bool = False
    ) -> str:
        return "".join(
            self._replace(part, place, slots, dotted=dotted)
            if isinstance(part, str)
            else template.slot(*part)
            for part in template.parse(text)
        )

    def _clean_notice(self, text: str, place: Place, slots: dict[str, str]) -> str | None:
        """A notice is dropped where a wildcard could make a refusal look familiar."""
        clean = self._in_template(text, place, slots)
        targets = (step.target.name for step in self.skill.steps if step.target)
        for name in _proper_names(clean, set(words(" ".join([self.skill.task, *targets])))):
            self._note_removal("names in what the page said", _where(place))
            clean = re.sub(f"({_BEFORE_NAME}){re.escape(name)}", rf"\1{template.ANYTHING}", clean)
            if name in clean:
                return None
        return clean if clean == text or words(template.show(clean)) else None

    def _with_clean_names(self, step: SkillStep, index: int) -> SkillStep:
        """The step without private text in the names of its requests' and replies' fields."""
        place = ("steps", index)
        return step.but(writes=[self._write_with_clean_names(w, place) for w in step.writes])

    def _write_with_clean_names(self, write: WriteSpec, place: Place) -> WriteSpec:
        slots, names = self._slots("fields"), {}
        for name in write.fields:
            text = name if template.has_slots(name) else template.literal(name)
            clean = self._in_template(text, place, slots, dotted=True)
            names[name] = name if clean == text else clean
        return write.but(
            fields={names[name]: text for name, text in write.fields.items()},
            encodings={names[name]: how for name, how in write.encodings.items() if name in names},
            reply=write.reply and self._reply_with_plain_paths(write.reply, place),
        )

    def _reply_with_plain_paths(self, reply: ReplyShape, place: Place) -> ReplyShape:
        def plain(texts: dict[str, str]) -> dict[str, str]:
            return {path: text for path, text in texts.items() if self._is_plain_path(path, place)}

        return reply.but(verdicts=plain(reply.verdicts), echoes=plain(reply.echoes))

    def _is_plain_path(self, path: str, place: Place) -> bool:
        """A path with private text in it is one record's, and no reply for another has it."""
        clean = self._replace(path, place, self._slots("keys"), dotted=True)
        return clean == template.literal(path)

    def _slots(self, name: str) -> dict[str, str]:
        """By value, the parameter that replaces it in the field `name`.

        A short or one-word example, such as "Open", may be a label too, and goes only from hints.
        """
        examples = {
            form: p.name
            for p in self.skill.parameters
            for example in (p.example, *p.examples)
            if len(example.strip()) > 1 and not p.pinned
            if name in _HINT_FIELDS or (len(example) > _SHORT_EXAMPLE and not example.isalpha())
            for form in (example, " ".join(words(example)) or example)
        }
        return examples | {
            value: parameter.name for value, parameter in self.new_parameters.items()
        }

    def _replace(
        self, text: str, place: Place, slots: dict[str, str], *, dotted: bool = False
    ) -> str:
        """The text as a template: `slots` become parameters, other sensitive parts wildcards."""
        found = _sensitive_parts(text, dotted=dotted)
        found |= {marker[0]: "secret" for marker in MARKER.finditer(text)}
        forms = sorted({*slots, *found}, key=len, reverse=True)
        if not forms:
            return template.literal(text)
        alternatives = "|".join(f"({re.escape(f) if f in found else whole(f)})" for f in forms)
        pieces, end = [], 0
        for hit in re.finditer(alternatives, text, re.I):
            form = forms[(hit.lastindex or 1) - 1]
            if form not in self.new_parameters:
                what = "example values" if form in slots else _NOUNS[found[form]]
                self._note_removal(what, _where(place))
            replacement = template.slot(slots[form]) if form in slots else template.ANYTHING
            if form not in slots and place[0] in ("task", "wordings", "directions"):
                self._add_parameter(form, found[form])  # a task's text has no wildcards
                replacement = template.slot(self.new_parameters[form].name)
            pieces += [template.literal(text[end : hit.start()]), replacement]
            end = hit.end()
        return "".join(pieces) + template.literal(text[end:])

    def _clean_key(self, key: str) -> str:
        for value, kind in _sensitive_parts(key, dotted=True).items():
            self._note_removal(_NOUNS[kind], "the name of a field")
            key = key.replace(value, "removed")
        return key

    def _masked_parameter(self, parameter: Parameter) -> Parameter:
        def mask(example: str) -> str:
            if parameter.secret or wording.SECRET_NAME.search(parameter.name):
                return ""
            if (
                parameter.pinned
                and not _sensitive_parts(example)
                and self.placeholders.hide(example) == example
            ):
                return example
            items = example.split(parameter.separator) if parameter.separator else [example]
            return parameter.separator.join(map(_dummy_example, items))

        others = list(dict.fromkeys(filter(None, map(mask, parameter.examples))))
        masked = parameter.but(example=mask(parameter.example), examples=others)
        if masked != parameter:
            self._note_removal("example values", parameter.name)
        return masked


def _fixed_values(skill: Skill) -> list[str]:
    kept = [f"{quote(p.example)} ({p.name})" for p in skill.parameters if p.pinned]
    for place, text in texts(skill):
        is_value = place[2:] == ("value",)
        entered = is_value and skill.steps[int(place[1])].kind in ("fill", "select")
        of_record = "row" in place[:-2] and place[-1] == "text"
        if (
            entered or of_record or field_of(place) in ("shows", "caption")
        ) and not template.has_slots(text):
            kept.append(f"{quote(template.show(text))} ({_where(place)})")
    said = [*(skill.notices or []), *((skill.otherwise and skill.otherwise.notices) or [])]
    notices = (text for text in said if words(template.show(template.forget(text))))
    return kept + [f"{quote(template.show(text), 300)} (notices)" for text in notices]
