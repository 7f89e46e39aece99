"""Generalise a draft: keep only what a second passing run confirms.

One run cannot show whether a heading belongs to the record, or whether a "2" is the parameter.
"""

from collections.abc import Iterator
from dataclasses import replace

from evoskill.learning.compiler.align import (
    aligned,
    common_template,
    extra_optional_steps,
    is_renamed,
    numbered_alike,
)
from evoskill.learning.compiler.composite import Draft, with_parameters
from evoskill.learning.compiler.list_reads import common_listing
from evoskill.learning.compiler.searching import ways_of
from evoskill.learning.tasks.slots import without_secrets
from evoskill.model import template
from evoskill.model.requests.reply import ReplyShape
from evoskill.model.risk import Risk, highest, risk_of
from evoskill.model.skill import ENTRIES, Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.write import Write, WriteSpec


def generalise_with(draft: Draft, other: Draft) -> Draft:
    """`draft` without the checks that `other` disproves, and with its optional steps.

    Where the two runs did different things, the result is marked as `disproved`.
    """
    if len({any(step.each for step in d.skill.steps) for d in (draft, other)}) > 1:
        return draft  # a list of one item shows no loop
    merger, skill = _Merger(draft, other), draft.skill
    steps, writes = list(skill.steps), list(draft.writes)
    pairs = list(aligned(skill.steps, other.skill.steps))
    for i, j in pairs:
        steps[i], writes[i] = merger.step(i, j)
    matched = {i for i, _ in pairs}
    entries = [
        i
        for i, step in enumerate(skill.steps)
        if template.names(step.value) & draft.ambiguous_parameters
    ]
    settled = {
        n
        for n in draft.ambiguous_parameters
        if draft.values[n] != other.values.get(n) and matched >= set(entries)
    }
    for i, step in reversed(list(extra_optional_steps(skill.steps, other.skill.steps))):
        steps.insert(i, step)
        writes.insert(i, [])
    merged = skill.but(
        steps=steps,
        task=merger.agreed(skill.task, other.skill.task) or skill.task,
        postcondition=merger.scene(skill.postcondition, other.skill.postcondition),
        notices=merger.notices(skill.notices, other.skill.notices),
        background=sorted({*skill.background, *other.skill.background}),
        incidental=sorted({*skill.incidental, *other.skill.incidental, *merger.incidental}),
    )
    kept = merged.postcondition
    proof = (
        skill.visible_proof
        and other.skill.visible_proof
        and kept.parameters >= skill.postcondition.parameters
    )
    merged = with_parameters(merged.but(visible_proof=proof), draft.values)
    # A run with other values confirms a constant if it entered the same, and else disproves it.
    differs = (draft.values, draft.slot_examples) != (other.values, other.slot_examples)
    confirmed = differs and len(matched) == len(skill.steps)
    merger.compare_outcomes()
    suspicion, disproved = draft.suspected_constant, draft.disproved
    if merger.contradiction is not None:
        suspicion, disproved = merger.contradiction, True
    elif confirmed and not disproved:
        suspicion = ""
    return replace(
        draft, skill=merged, writes=writes,
        ambiguous_parameters=draft.ambiguous_parameters - settled,
        suspected_constant=suspicion, disproved=disproved,
    )  # fmt: skip


def without_screen_checks(skill: Skill) -> Skill:
    """The same steps without the checks that may fit only one example. For a sandbox only."""

    def step(old: SkillStep) -> SkillStep:
        target = old.target
        if target and target.row and not target.parameters:
            target = target.but(row=[])
        return old.but(scene=Scene(path=old.scene.path), target=target, changes=False)

    return skill.but(steps=[step(s) for s in skill.steps], postcondition=Scene())


def interpretations(draft: Draft) -> Iterator[Draft]:
    """The draft, then one variant for each ambiguous entry, in which that entry is a constant."""
    yield draft
    steps = draft.skill.steps
    for i in reversed(range(len(steps))):
        if names := template.names(steps[i].value) & draft.ambiguous_parameters:
            constant = steps[i].but(
                value=template.literal(template.render(steps[i].value, draft.values))
            )
            unsure = {template.slot(name) for name in names}
            fixed = [
                step.but(
                    writes=[
                        w.carrying({k: v for k, v in w.fields.items() if v not in unsure})
                        for w in step.writes
                    ]
                )
                for step in (*steps[:i], constant, *steps[i + 1 :])
            ]
            yield replace(draft, skill=draft.skill.but(steps=fixed))


class _Merger:
    """Combines the corresponding parts of two drafts.

    It also collects the kinds of `incidental` writes, and a `contradiction`: a sentence
    about something that the two runs did differently.
    """

    def __init__(self, ours: Draft, theirs: Draft) -> None:
        self._ours, self._theirs = ours, theirs
        self.incidental: set[str] = set()
        self.contradiction: str | None = None

    def agreed(self, a: str, b: str) -> str | None:
        """The template that describes both runs, if there is one.

        One run takes the 34 of "Thread 34" for a coincidence. "Thread 35" in the next is none.
        """
        if (either := self._either(a, b)) is not None:
            return either
        ours, theirs = _with_short_values(a, self._ours), _with_short_values(b, self._theirs)
        return ours if ours == theirs else None

    def _either(self, a: str, b: str) -> str | None:
        """Whichever of the two templates describes both runs."""
        if a == b or template.matches(a, _example(b, self._theirs), self._theirs.values):
            return a
        return b if template.matches(b, _example(a, self._ours), self._ours.values) else None

    def compare_outcomes(self) -> None:
        """Note a contradiction if the runs end in different writes, or make different choices."""
        a, b = self._ours.skill, self._theirs.skill
        if a.writes and b.writes and not self.contradiction:
            x, y = a.writes[-1], b.writes[-1]
            fixed = [
                k for k, v in x.fields.items() if not template.has_slots(v + y.fields.get(k, "{*}"))
            ]
            if not self._same_call(x, y) or any(x.fields[k] != y.fields[k] for k in fixed):
                self.contradiction = f"The passing runs end in different writes ({x}, {y})."
        if odd := sorted(_choices(a).keys() ^ _choices(b).keys()):
            choice = (_choices(a) | _choices(b))[odd[0]]
            self.contradiction = self.contradiction or f"Only one passing run would {choice}."

    def _shared(self, a: str, b: str) -> str | None:
        """The template that describes both runs, or else one with a wildcard that does."""
        return self.agreed(a, b) or common_template(a, b)

    def _common(self, ours: list[str], theirs: list[str]) -> list[str]:
        """Those of our texts that the other run has too, generalised where they must be."""
        kept = []
        for a in ours:
            same = [text for b in theirs if (text := self.agreed(a, b)) is not None]
            same_slots = [b for b in theirs if template.names(b) == template.names(a)]
            if same:
                kept.append(same[0])
            elif same_slots and (common := common_template(a, same_slots[0])):
                kept.append(common)
        return kept

    def notices(self, ours: list[str] | None, theirs: list[str] | None) -> list[str] | None:
        """Those of either run, with a wildcard where two differ only in the record's own text."""
        if ours is None:
            return None
        own, other = (
            [next(iter(self._common([text], rest)), text) for text in texts]
            for texts, rest in ((ours, theirs or []), (theirs or [], ours))
        )
        return list(dict.fromkeys([*own, *other]))

    def _common_fields(self, ours: dict[str, str], theirs: dict[str, str]) -> dict[str, str]:
        agreed = {k: self.agreed(v, theirs[k]) for k, v in ours.items() if k in theirs}
        return {name: text for name, text in agreed.items() if text is not None}

    def _path(self, a: str | None, b: str | None) -> str | None:
        """The path with a wildcard for each segment that differs. None if the depths differ."""
        if a is None or b is None or a.count("/") != b.count("/"):
            return None
        pairs = zip(a.split("/"), b.split("/"), strict=True)
        return "/".join(x if x == y else self.agreed(x, y) or template.ANYTHING for x, y in pairs)

    def scene(self, a: Scene, b: Scene, *, guards: bool = False) -> Scene:
        """What both scenes have.

        One that `guards` a write keeps its record checks, even those that the other run fails.
        """
        shows = []
        for text in a.shows:
            if common := self._common([text], b.shows):
                shows += common
            elif guards:
                shows.append(text)
        return Scene(
            path=self._path(a.path, b.path),
            query=self._common_fields(a.query, b.query),
            headings=self._common(a.headings, b.headings),
            shows=shows,
            says=self._common(a.says, b.says),
            holds=self._common_fields(a.holds, b.holds),
            shape=[control for control in a.shape if control in b.shape],
        )

    def target(self, a: Target, b: Target) -> Target:
        """`a` without the attributes and cells that differ in `b`."""
        row = [
            cell.but(text=text)
            for cell in a.row
            for counterpart in b.row
            if counterpart.column == cell.column
            and (text := self._shared(cell.text, counterpart.text))
        ]
        names_record = any(template.names(cell.text) for cell in row) or template.names(a.name)
        if a.parameters and b.parameters and not names_record:
            row = a.row
        name, must = self.agreed(a.name, b.name), list(a.must)
        if name is None:
            name = common_template(a.name, b.name)
        if name is None and a.column and a.column == b.column:  # the record's own text
            name, must = template.ANYTHING, [*{*must, "column"}]
        aliases = a.aliases
        if name is None and not (a.column or a.row) and numbered_alike(a.name, b.name):
            name = template.loosen_numbers(a.name)
        elif is_renamed(a, b):
            aliases = [*dict.fromkeys([*aliases, b.name or b.label])]
            b = b.but(label=a.label)
        varying = {
            attribute: ""
            for attribute in ("test_id", "dom_id", "field", "look", "href", "section", "label")
            if self._either(getattr(a, attribute), getattr(b, attribute)) is None
        }
        return a.but(
            **varying, row=row, aliases=aliases, name=a.name if name is None else name,
            must=[attribute for attribute in must if attribute not in varying],
        )  # fmt: skip

    def step(self, i: int, j: int) -> tuple[SkillStep, list[Write]]:
        """Our step `i` combined with their step `j`, and the recorded writes that it declares."""
        a, b = self._ours.skill.steps[i], self._theirs.skill.steps[j]
        value = self.agreed(a.value, b.value)
        elsewhere = a.drop and b.drop and a.drop.target.name != b.drop.target.name
        if elsewhere or (a.kind in ENTRIES and (value is None or a.checked != b.checked)):
            self.contradiction = f"One passing run would {a.describe()}, another {b.describe()}."
        rows = a.rows and b.rows and common_listing(a.rows, b.rows)
        if a.rows and a.output == b.output and rows is None:
            self.contradiction = f"One passing run would {a.describe()}, another {b.describe()}."
        dialogs = [
            x.but(message=self._shared(x.message, y.message) or x.message)
            for x, y in zip(a.dialogs, b.dialogs, strict=False)
        ]
        ours, theirs = self._ours.writes[i], self._theirs.writes[j][: len(b.writes)]
        specs, writes = self._writes(a, ours[: len(a.writes)], b, theirs)
        writes = [*writes, *(w for w in ours[len(a.writes) :] if w.identity not in self.incidental)]
        guards = any(step.writes for step in (b, *self._ours.skill.steps[i:]))
        changes = (a.changes or b.changes) if a.kind == "fill" else (a.changes and b.changes)
        merged = a.but(
            value=a.value if value is None else value,
            target=a.target and b.target and self.target(a.target, b.target),
            scene=self.scene(a.scene, b.scene, guards=guards), hover=a.hover or b.hover,
            **ways_of([a, b]), changes=changes, masked=a.masked or b.masked,
            optional_writes=max(a.optional_writes, b.optional_writes, key=len),
            read_back=a.read_back and b.read_back, dialogs=dialogs + a.dialogs[len(dialogs) :],
            writes=specs, risk=highest([a.risk, b.risk]), rows=rows or a.rows,
        )  # fmt: skip
        if a.target and a.target.parameters and merged.target and not merged.target.parameters:
            self.contradiction = f"Only one passing run would {a.describe()}."
        return merged, writes

    def _writes(
        self, a: SkillStep, ours: list[Write], b: SkillStep, theirs: list[Write]
    ) -> tuple[list[WriteSpec], list[Write]]:
        """The step's write specs, and the recorded write of each.

        A minor write that only one run sent becomes incidental: allowed, but not required.
        """
        if not ours and not any(self._ours.writes):  # an imported run shows no requests
            return b.writes, theirs
        unmatched, specs, writes = list(zip(b.writes, theirs, strict=True)), [], []
        for spec, write in zip(a.writes, ours, strict=True):
            same = (pair for pair in unmatched if self._same_call(spec, pair[0]))
            if counterpart := next(same, None):
                unmatched.remove(counterpart)
                specs.append(self._spec(spec, counterpart[0]))
                writes.append(write)
            elif spec.fields or len(ours) == 1:
                specs.append(spec)
                writes.append(write)
            else:
                self.incidental.add(write.identity)
        self.incidental |= {
            write.identity
            for spec, write in unmatched
            if (a.kind == "fill" or not spec.fields)
            and risk_of("", [write.wording]) is not Risk.IRREVERSIBLE
        }
        return specs, writes

    def _same_call(self, a: WriteSpec, b: WriteSpec) -> bool:
        same = (a.method, a.operation) == (b.method, b.operation)
        return same and self._same_endpoint(a.path, b.path)

    def _same_endpoint(self, a: str, b: str) -> bool:
        """Whether two paths differ in one segment at most, which is not the last."""
        merged = self._path(a, b)
        if merged is None or merged == a:
            return merged is not None
        new_wildcards = merged.count(template.ANYTHING) - a.count(template.ANYTHING)
        return new_wildcards <= 1 and not merged.rstrip("/").endswith(template.ANYTHING)

    def _spec(self, a: WriteSpec, b: WriteSpec) -> WriteSpec:
        if a.fields and b.fields:
            fields = self._common_fields(a.fields, b.fields)
        else:
            fields = a.fields or b.fields
        path = self._path(a.path, b.path) or a.path
        encodings = {k: how for k, how in (b.encodings | a.encodings).items() if k in fields}
        return a.but(
            path=path, fields=fields, encodings=encodings, partial=a.partial or b.partial,
            reply=self._reply(a.reply, b.reply), reread=max(a.reread, b.reread),
        )  # fmt: skip

    def _reply(self, a: ReplyShape | None, b: ReplyShape | None) -> ReplyShape | None:
        if not (a and b and a.status == b.status):
            return a or b
        if a.keys and b.keys:
            keys = [key for key in a.keys if key in b.keys]
            verdicts = dict(a.verdicts.items() & b.verdicts.items())
        else:
            keys, verdicts = a.keys or b.keys, a.verdicts or b.verdicts
        return ReplyShape(
            status=a.status,
            message=self.agreed(a.message, b.message) or "",
            location=self._path(a.location, b.location),
            keys=keys,
            verdicts=verdicts,
            query=a.query if a.query == b.query else None,
            empties=[path for path in a.empties if path in b.empties],
            counts=[path for path in a.counts if path in b.counts],
            echoes=self._common_fields(a.echoes, b.echoes),
            errors=sorted({*a.errors, *b.errors}),
            complaint=a.complaint or b.complaint,
        )


def _choices(skill: Skill) -> dict[str, str]:
    """By name, the ticks and choices that no value of the task decides."""
    return {
        step.target.name or step.target.label: step.describe()
        for step in skill.steps
        if step.kind in ("check", "select") and step.target and not step.login
        if not step.target.parameters and not template.names(step.value)
    }


def _with_short_values(text: str, draft: Draft) -> str:
    """The template with a slot for each of the draft's values that its fixed text has."""
    return "".join(
        template.generalise(part, without_secrets(draft.values), respelled=False)
        if isinstance(part, str)
        else template.slot(*part)
        for part in template.parse(text)
    )


def _example(text: str, draft: Draft) -> str:
    """The template filled in with the draft's values, and with "0" for each wildcard."""
    parts = []
    for part in template.parse(text):
        if isinstance(part, str):
            parts.append(part)
        elif part.name in "#*":
            parts.append("0")
        else:
            parts.append(template.render(template.slot(*part), draft.slot_examples | draft.values))
    return "".join(parts)
