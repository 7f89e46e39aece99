"""The condition that a task's wording states, and the one test that it comes to, if any."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

from evoskill.language import conditions
from evoskill.language.conditions import Grammar
from evoskill.language.phrases import VALUE
from evoskill.model import template
from evoskill.model.comparison import is_measure
from evoskill.model.skill import Operator, Parameter, SkillStep
from evoskill.model.spelling import DATE, days_meant, spellings
from evoskill.model.text import QUOTED, mentions, quoted, shorten, squeeze, whole, words

_FIRST, _MAX_VALUES = 0xE000, 0x800
_VALUE = re.compile(VALUE)
_NUMBER = re.compile(r"(?<![A-Za-z\d])-?[$€£¥₹]?\d+(?:[.,']\d+| \d{3}(?!\d))*")
_WITH_SIGN = re.compile(
    rf"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|CHF) ?){VALUE}"
    rf"|{VALUE} ?(?:[%$€£¥元]|(?:USD|EUR|GBP|CHF|dollars|euros)\b)"
)
_HIDDEN = " hidden_words "
"""Stands for words that a step types or clicks. No caption and no threshold is taken from it."""


@dataclass(frozen=True)
class StatedTest:
    """One comparison: "its amount is under 500"."""

    subject: frozenset[str]
    """The words that say which value is meant."""
    operator: Operator
    bounds: tuple[str, ...]
    """Templates for the thresholds."""
    exact: bool
    """The threshold is given as a value, and not in plain words, which may only describe one."""
    owners: frozenset[str]
    """The parameters that name whose value it is."""
    nouns: frozenset[str] = frozenset()
    """What the task calls its records."""
    if_true: str = ""
    if_false: str = ""
    """What the task asks for on either side of the comparison. Empty where that is nothing."""

    def asks(self, holds: bool) -> str:
        return self.if_true if holds else self.if_false


@dataclass(frozen=True)
class StatedCondition:
    """The words of a condition. It has a `test` only if that says all of it."""

    words: str
    test: StatedTest | None = None


def stated_condition(
    texts: Sequence[str], parameters: Sequence[Parameter], steps: Sequence[SkillStep] | None = None
) -> StatedCondition | None:
    """The condition in the templates of a task's text and directions. Values are not searched.

    The `steps` that do the task show which words are only typed or clicked, and whether it writes.
    Without them, whatever may be a condition counts as one.
    """
    writes = steps is None or any(step.commits for step in steps)
    sentences: list[str] = []
    for text in texts:
        if sentences and Grammar.of(text).otherwise.match(text):
            sentences[-1] += f". {text}"  # it goes on with the direction before
        else:
            sentences.append(text)
    wordings = [_Wording(text, parameters, steps or (), writes) for text in sentences]
    found = [condition for wording in wordings if (condition := wording.condition())]
    if not found:
        return None
    tests = {c.test and (c.test.subject, c.test.operator, c.test.bounds) for c in found}
    return found[0] if len(tests) == 1 else StatedCondition(found[0].words)


def has_condition_words(text: str) -> bool:
    """Whether plain text may hold a condition or a comparison."""
    return stated_condition([template.literal(text)], ()) is not None


class _Wording:
    """One template, with a single character in place of each value."""

    def __init__(
        self, text: str, parameters: Sequence[Parameter], steps: Sequence[SkillStep], writes: bool
    ) -> None:
        self._examples = {parameter.name: parameter.example for parameter in parameters}
        self._steps, self._writes, self._values = steps, writes, list[str]()
        self._grammar = Grammar.of(QUOTED.sub(" ", template.show(template.forget(text))))
        text = "".join(
            _VALUE.sub(" ", part) if isinstance(part, str) else self._mask(template.slot(*part))
            for part in template.parse(squeeze(text))
        )
        text = QUOTED.sub(lambda found: self._masked(quoted(found[0])[0]), text)
        text = normalize("NFKC", self._without_labels(text)).replace("’", "'")
        text = re.sub(r"\b([Ii]t)'s\b", r"\1 is", text)
        text = DATE.sub(lambda d: self._masked(d[0]) if days_meant(d[0]) else d[0], text)
        for pattern in (_NUMBER, _WITH_SIGN):
            text = pattern.sub(lambda found: self._masked(found[0]), text)
        text = self._grammar.no_condition.sub(_HIDDEN, text)
        self._text = text if writes else self._grammar.question.sub(_HIDDEN, text)

    def _mask(self, value: str) -> str:
        if len(self._values) == _MAX_VALUES:
            return _HIDDEN
        self._values.append(value)
        return chr(_FIRST + len(self._values) - 1)

    def _masked(self, text: str) -> str:
        return self._mask(self._template(text))

    def _template(self, masked: str) -> str:
        return _VALUE.sub(lambda c: self._values[ord(c[0]) - _FIRST], template.literal(masked))

    def _example(self, masked: str) -> str:
        return template.show(self._template(masked), self._examples)

    def _without_labels(self, text: str) -> str:
        """Hides "Notify me when it ships", where that is a control's name or is typed."""
        for step in self._steps:
            names = [step.target.name, step.target.label] if step.target else []
            typed = [step.value] if step.kind in ("fill", "select") else []
            for label in (template.show(t) for t in (*names, *typed) if step.kind != "read"):
                if len(words(label)) > 1 and label.lower() in text.lower():
                    if has_condition_words(label):
                        text = re.sub(whole(label), _HIDDEN, text, flags=re.I)
                elif typed and label.istitle() and self._grammar.opens.fullmatch(label):
                    text = re.sub(rf"(?<=\w ){whole(label)}", _HIDDEN, text)
        return text

    def condition(self) -> StatedCondition | None:
        text = self._text
        grammar = Grammar.opening(text)
        if grammar and (opening := grammar.opens.search(text)):
            self._grammar = grammar
            return StatedCondition(self._said(opening.start()), self._test(opening))
        fallbacks = {found.end() for found in self._grammar.fallback.finditer(text)}
        unread = next((s for s in conditions.signs_in(text) if s.end() not in fallbacks), None)
        if not unread and self._writes:
            unread = next(self._selections(text), None)
        return StatedCondition(self._said(unread.start())) if unread else None

    def _said(self, start: int) -> str:
        clause = re.split(r"[,;，；。]", self._text[start:].replace(_HIDDEN, "…"))[0]
        return shorten(template.show(self._template(clause)).rstrip("."))

    def _selections(self, text: str) -> Iterator[re.Match[str]]:
        """The comparisons with no "if" that the steps do not leave to the application."""
        patterns = [*(pattern for _, pattern in self._grammar.comparisons), self._grammar.bounded]
        compared = [found for pattern in patterns for found in pattern.finditer(text)]
        for found in compared:
            bounds = [bound for bound in found.groups() if bound]
            measured = all(is_measure(self._example(bound)) for bound in bounds)
            if measured and not all(self._is_entered(bound) for bound in bounds):
                yield found
        for found in self._grammar.selects.finditer(text):
            bounds = _VALUE.findall(text[found.end() :].lstrip()[:1])
            if not any(map(self._is_entered, bounds)):
                yield found
        for found in self._grammar.whose.finditer(text):
            ordered = any(other.start() == found.start(2) for other in compared)
            if not ordered and not self._is_entered(found[2], or_row=not found[1]):
                yield found

    def _is_entered(self, bound: str, *, or_row: bool = False) -> bool:
        """Whether the steps give the threshold to the application, and fix no record themselves."""
        wanted, steps = self._template(bound), [s for s in self._steps if s.kind != "read"]
        targets = [step.target for step in steps if step.target]
        given = [*(step.value for step in steps), *(t.name for t in targets if not t.column)]
        if or_row:
            given += [text for target in targets for text in target.templates()]
        elif any(target.row and not target.parameters for target in targets):
            return False
        if names := template.names(wanted):
            once = all(self._template(self._text).count(template.slot(n)) == 1 for n in names)
            return once and names <= {name for text in given for name in template.names(text)}
        forms = [*spellings(template.show(wanted).strip("$€£¥% "))]
        return any(mentions(text.lower(), form.lower()) for text in given for form in forms)

    def _test(self, opening: re.Match[str]) -> StatedTest | None:
        """The test that the condition is, if the rest of the wording holds no further one."""
        before, rest = self._text[: opening.start()], self._text[opening.end() :]
        grammar = self._grammar
        enders = (grammar.clause_end, grammar.otherwise, grammar.bare_otherwise)
        end = min((e for p in enders if (e := p.search(rest))), key=re.Match.start, default=None)
        clause, after = (rest[: end.start()], rest[end.start() :]) if end else (rest, "")
        if end and not grammar.otherwise.fullmatch(end[0]):
            after = after[len(end[0]) :]
        test = self._comparison(clause)
        sides = _sides(before, after, grammar)
        if test is None or sides is None:
            return None
        remainder = grammar.clause_end.sub(" ", " ".join(sides))
        asked = self._grammar.nothing.sub(" ", remainder)
        further = any(conditions.signs_in(asked)) or grammar.further_test.search(asked)
        if further or any(self._selections(remainder)):
            return None
        if not test.exact and not words(before) and "," in sides[0].strip(" ,"):
            return None  # "If it is Open, New, close it" lists values
        then, otherwise = (
            self._example(side) if _says_anything(grammar.nothing.sub(" ", side)) else ""
            for side in sides
        )
        if self._grammar.refrains.search(then):
            if otherwise:
                return None
            then, otherwise = "", then
        if self._is_negated(clause) != bool(self._grammar.unless.fullmatch(opening[0])):
            then, otherwise = otherwise, then
        naming = (f"{before} {clause[: self._subject_end(clause)]}", sides[0])
        named = (found for text in naming for found in grammar.record.finditer(text))
        nouns = frozenset(word for found in named for word in words(" ".join(found.groups(""))))
        return replace(test, nouns=nouns, if_true=then, if_false=otherwise)

    def _operator(self, clause: str) -> tuple[Operator, re.Match[str]] | None:
        for operator, pattern in self._grammar.comparisons:
            if found := pattern.search(clause):
                return operator, found
        return ("=", found) if (found := self._grammar.equals.search(clause)) else None

    def _subject_end(self, clause: str) -> int:
        found = self._operator(clause)
        return found[1].start() if found else 0

    def _is_negated(self, clause: str) -> bool:
        found = self._operator(clause)
        end = found[1].end() if found and found[0] == "=" else self._subject_end(clause)
        return self._grammar.negation.count(clause[:end]) % 2 == 1

    def _comparison(self, clause: str) -> StatedTest | None:
        if (matched := self._operator(clause)) is None:
            return None
        operator, found = matched
        head, tail = clause[: found.start()], clause[found.end() :].strip()
        bounds, exact = [bound for bound in found.groups() if bound], True
        if operator == "=":
            exact = _VALUE.match(tail) is not None
            bounds, tail = ([tail[0]], tail[1:]) if exact else ([tail], "")
            if not exact and (_VALUE.search(bounds[0]) or not words(bounds[0])):
                return None
        elif not all(is_measure(self._example(bound)) for bound in bounds):
            return None
        owners = [template.names(self._template(value)) for value in _VALUE.findall(head)]
        unread = _VALUE.search(tail) or not all(owners) or _HIDDEN.strip() in clause
        if unread or self._grammar.joins.search(" ".join([head, tail, *bounds])):
            return None
        if re.search(r"[-+*×÷<>=%]", re.sub(r"(?<=\w)-(?=\w)", "", f"{head} {tail}")):
            return None
        said = words(re.sub(r"'s\b|\b\w'", " ", f"{self._grammar.negation.sub(' ', head)} {tail}"))
        return StatedTest(
            frozenset(said) - self._grammar.filler, operator, tuple(map(self._template, bounds)),
            exact, frozenset(name for names in owners for name in names),
        )  # fmt: skip


def _sides(before: str, after: str, grammar: Grammar) -> tuple[str, str] | None:
    """What is asked for if the condition holds, and if not. None if the condition may go on."""
    after = after.strip(" ,;.。")
    otherwise = grammar.otherwise.search(after)
    then, other = (
        (after[: otherwise.start()], after[otherwise.end() :]) if otherwise else (after, "")
    )
    if otherwise and not _says_anything(other):  # "reject it otherwise"
        then, _, other = then.rpartition(",")
        other = other.strip()
        other = other[joined.end() :] if (joined := grammar.joins.match(other)) else other
    opening = re.sub(r"^\W+", "", then)
    goes_on = (joined := grammar.goes_on.match(opening)) and _says_anything(opening[joined.end() :])
    if goes_on or (words(before) and _says_anything(then) and not _is_preamble(before, grammar)):
        return None
    return f"{before} {then}", other


def _is_preamble(before: str, grammar: Grammar) -> bool:
    """Whether the condition starts a sentence or a clause, as in "Open {claim} and, if"."""
    return any(
        not re.search(r"\w", before[end.end() :]) for end in grammar.leads_in.finditer(before)
    )


def _says_anything(masked: str) -> bool:
    return bool(words(masked) or _VALUE.search(masked))
