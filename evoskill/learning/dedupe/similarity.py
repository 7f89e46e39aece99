"""How similar two skills are, and whether they do the same thing.

Similarity unpaired settles nothing: one click in twenty steps can be the whole difference between
two tasks. So every step that only one of them has must be known to change nothing.
"""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean

from evoskill.language import wording
from evoskill.language.conditions import HOME
from evoskill.language.lexicon import languages_of, word_set
from evoskill.model import template
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.text import overlap, plain, quote, words
from evoskill.store.exchange.walk import Place, rewrite

SCENE_ALIKE, STEPS_ALIKE = 0.9, 0.85
# The fields of a step that say how it is done or checked, or that are compared separately.
_NOT_IN_SIGNATURE = {"target", "scene", "hover", "seek", "optional", "changes", "masked",
                     "read_back", "risk", "writes", "seek_with", "typing", "drop",
                     "optional_writes", "rows"}  # fmt: skip
# The fields of a list that only say what its example was like.
_HINTS_OF_LIST = {"counters", "filters", "page_size"}
# The fields of a target that say which control it is.
_IDENTITY = {"role", "row", "column", "frame", "dialog", "landmark", "field", "href", "test_id",
             "nth", "parent", "place"}  # fmt: skip
_DISMISSALS = (wording.CLOSE, wording.DECLINE, wording.RETREAT, wording.COOKIES)


@dataclass(frozen=True)
class SkillSimilarity:
    """The result of comparing two skills. `scene` and `steps` are scores from 0 to 1."""

    scene: float
    steps: float
    difference: str
    """What one does and the other does not. Empty if they do the same."""
    other: Skill
    """The second skill, with the first one's names for its parameters."""
    pairs: list[tuple[int, int]]
    """The indexes of the steps that they share."""

    @property
    def objection(self) -> str:
        """Why they cannot be merged. Empty if they can."""
        if self.difference:
            return f"they do different things: {self.difference}"
        if self.scene <= SCENE_ALIKE or self.steps <= STEPS_ALIKE:
            return f"they are {self}, and need over {SCENE_ALIKE:.0%} and {STEPS_ALIKE:.0%}"
        return ""

    def __str__(self) -> str:
        return f"{self.scene:.0%} alike in scene and {self.steps:.0%} in steps"


def compare(skill: Skill, other: Skill) -> SkillSimilarity:
    other = _renamed(other, _parameter_order(skill))
    ours, theirs = ([step_signature(step) for step in s.steps] for s in (skill, other))
    matcher = SequenceMatcher(None, ours, theirs, autojunk=False)
    pairs = [(a + n, b + n) for a, b, size in matcher.get_matching_blocks() for n in range(size)]
    scenes = [(skill.steps[a].scene, other.steps[b].scene) for a, b in pairs]
    if skill.trigger and other.trigger:
        scenes.append((skill.trigger.scene, other.trigger.scene))
    unpaired = [step for i, step in enumerate(skill.steps) if i not in {a for a, _ in pairs}]
    unpaired += [step for i, step in enumerate(other.steps) if i not in {b for _, b in pairs}]
    differences = (
        _purpose_difference(skill, other),
        *(f"only one would {step.describe()}" for step in unpaired if not _changes_nothing(step)),
        *(_write_difference(skill.steps[a], other.steps[b]) for a, b in pairs),
        *(_contradiction(a, b) for a, b in (*scenes, (skill.postcondition, other.postcondition))),
    )
    scene = fmean(_scene_similarity(a, b) for a, b in scenes) if scenes else 0
    return SkillSimilarity(
        scene, matcher.ratio(), next(filter(None, differences), ""), other, pairs
    )


def bucket_key(skill: Skill) -> str:
    """Equal for any two skills that could be merged, so that a library need not try every pair."""
    writing_steps = [(s.kind, len(s.writes)) for s in skill.steps if s.writes and not s.login]
    paths = [template.forget(w.path) for s in skill.steps if not s.login for w in s.writes]
    places = {s.scene.path for s in skill.steps if s.kind == "read"}
    return repr((skill.kind, writing_steps, paths, len(places), len(skill.parameters)))


def _parameter_order(skill: Skill) -> list[str]:
    """The names of the parameters, secrets excepted, in the order of their first use."""
    used = [name for step in skill.steps for name in sorted(step.needs)]
    named = [p.name for p in skill.parameters if not p.secret]
    return [name for name in dict.fromkeys(used) if name in named]


def _renamed(skill: Skill, names: list[str]) -> Skill:
    """The skill with its parameters renamed to `names`, in the order of their first use.

    A name that both skills have is kept: if they use it in different steps, that is a difference.
    """
    declared = {parameter.name for parameter in skill.parameters}
    own = [name for name in _parameter_order(skill) if name not in names]
    new = dict(zip(own, (name for name in names if name not in declared), strict=False))

    def rename(place: Place, text: str) -> str:
        if place[-1] == "each" or (place[0], place[-1]) == ("parameters", "name"):
            return new.get(text, text)
        if not template.names(text) & new.keys():
            return text
        return "".join(
            template.literal(p) if isinstance(p, str) else template.slot(new.get(p[0], p[0]), p[1])
            for p in template.parse(text)
        )

    return rewrite(skill, rename) if new else skill


def _normalised(text: str) -> str:
    return text if template.has_slots(text) else plain(text)


def _target_signature(target: Target | None) -> object:
    """What identifies the target, without the attributes that only help to rank matches."""
    if target is None:
        return None
    title = target.name or target.label
    identifying = _IDENTITY | set(target.must) | (set() if title else {"look", "dom_id"})
    return (
        _normalised(target.name),
        _normalised(target.label),
        target.model_dump(include=identifying),
    )


def step_signature(step: SkillStep) -> str:
    """Equal for two steps that give the same input to the same control and send the same writes."""
    writes = [(write.method, write.path) for write in step.writes]
    targets = [*map(_target_signature, (step.target, step.drop.target if step.drop else None))]
    rows = step.rows and step.rows.model_dump(exclude=_HINTS_OF_LIST)
    return repr((step.model_dump(exclude=_NOT_IN_SIGNATURE), targets, writes, rows))


def _changes_nothing(step: SkillStep) -> bool:
    target = step.target
    if step.login or step.kind in ("wait", "hover"):
        return True
    if step.writes or step.needs or step.dialogs or step.downloads or step.risk.rank or step.when:
        return False
    if step.kind != "click" or target is None:
        return step.kind == "press" and step.value == "Tab" and not step.modifiers
    dismisses = step.optional and any(words.search(target.name) for words in _DISMISSALS)
    navigates = target.landmark == "navigation" and bool(re.fullmatch(r"/[^?#]*", target.href))
    return dismisses or navigates or target.role == "textbox"


def _purpose_difference(a: Skill, b: Skill) -> str | None:
    """How the skills differ in their triggers, parameters or task wording, if they do."""

    def parameter_signatures(skill: Skill) -> set[tuple[object, ...]]:
        return {(p.name, p.secret, p.pinned and p.example, p.separator) for p in skill.parameters}

    def trigger_signature(skill: Skill) -> object:
        trigger = skill.trigger
        rest = trigger and trigger.model_dump(exclude={"scene", "intent", "hit"})
        return trigger and (rest, _normalised(trigger.intent), _target_signature(trigger.hit))

    if a.kind != b.kind or trigger_signature(a) != trigger_signature(b):
        return "they are not set off by the same thing"
    if parameter_signatures(a) != parameter_signatures(b):
        return "they take different values"
    ours, theirs = ([template.gist(text) for text in s.directions] for s in (a, b))
    if theirs and ours != theirs:
        return "their tasks give different directions"
    if a.kind == "composite" and _opposed(a.task, b.task):
        return f"{quote(template.show(a.task))} is not {quote(template.show(b.task))}"
    return None


def _opposed(a: str, b: str) -> bool:
    """Whether two tasks ask for opposites, such as "Enable" and "Disable".

    One toggle serves both, so the steps would not show it.
    """
    a, b = (template.show(template.forget(text)) for text in (a, b))
    codes = HOME | languages_of(a) | languages_of(b)
    undoes = wording.UNDOES.of(codes)
    opposites, prefixes = (word_set(key, codes) for key in ("opposites", "opposite_prefixes"))
    ours, theirs = set(words(a)) - set(words(b)), set(words(b)) - set(words(a))
    return (
        undoes.count(a) != undoes.count(b)
        or re.findall(r"\d+", a) != re.findall(r"\d+", b)
        or any(
            f"{x}/{y}" in opposites or (y.endswith(x) and y.removesuffix(x) in prefixes)
            for one, another in ((ours, theirs), (theirs, ours))
            for x in one
            for y in another
        )
    )


def _write_difference(a: SkillStep, b: SkillStep) -> str | None:
    """How two steps' writes differ in a field, if they do.

    A field that carries a parameter is only a check, and one may lack it. A fixed value must match.
    """
    for ours, theirs in zip(a.writes, b.writes, strict=True):
        if None not in (ours.operation, theirs.operation) and ours.operation != theirs.operation:
            return f"their writes to {template.show(ours.path)} are different operations"
        for name in sorted(ours.fields.keys() | theirs.fields.keys()):
            sent = {write.fields[name] for write in (ours, theirs) if name in write.fields}
            lacking = name not in ours.fields or name not in theirs.fields
            if len(sent) > 1 or (lacking and not template.names(sent.pop())):
                return f"their writes to {template.show(ours.path)} differ in {quote(name)}"
    return None


def _contradiction(a: Scene, b: Scene) -> str | None:
    """Why no screen can fit both scenes, if none can."""
    if None not in (a.path, b.path) and a.path != b.path:
        return f"one is on {template.show(a.path or '')} and one on {template.show(b.path or '')}"
    for ours, theirs in ((a.query, b.query), (a.holds, b.holds)):
        for name in ours.keys() & theirs.keys():
            if ours[name] != theirs[name]:
                return f"they expect different values of {quote(name)}"
    if a.says and b.says and not set(a.says) & set(b.says):
        return f"one expects {quote(template.show(a.says[0]))}, and the other does not"
    return None


def _scene_similarity(a: Scene, b: Scene) -> float:
    """From 0 to 1, by what both scenes describe. A check that only one makes does not count."""
    ours, theirs = ({_normalised(text) for text in (*s.headings, *s.shows)} for s in (a, b))
    scores = []
    if a.path is not None or b.path is not None:
        scores.append(float(a.path == b.path))
    if ours and theirs:
        scores.append(len(ours & theirs) / min(len(ours), len(theirs)))
    if a.shape and b.shape:
        scores.append(overlap(set(a.shape), set(b.shape)))
    return fmean(scores) if scores else 1
