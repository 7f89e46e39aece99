"""Replaying against a recording, with the network closed, and comparing the writes."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from evoskill.learning.compiler.composite import Draft
from evoskill.learning.gate.trials import Ruling
from evoskill.learning.replay import substitute
from evoskill.learning.replay.runner import ConfinedRunner, draft_id
from evoskill.learning.tasks.template import is_secret
from evoskill.model import template
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.recording import Exchange
from evoskill.model.redaction import MARKER, restore
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.model.urls import path_fits, path_pattern
from evoskill.model.write import Write
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.runtime.locate import scenes
from evoskill.surfaces.browser.playback import Playback

_PATIENCE = 3
_ELSEWHERE: dict[str, Any] = {
    "color_scheme": "dark", "device_scale_factor": 1.25, "viewport": {"width": 1152, "height": 720},
}  # fmt: skip
_VOLATILE = re.compile(
    r"\d{10,}|\d\d:\d\d:\d\d|[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{20,}|removed-token|0\.\d{8}", re.I
)


class Rehearsed(NamedTuple):
    run: Run
    missing: list[str]
    """What it asked for beyond the recording."""


def task_with(skill: Skill, source: Run, old: dict[str, str], new: dict[str, str]) -> Task:
    """The recorded task with these values. Secrets were never stored, so stand-ins are used."""
    secrets = {name: f"stand-in/{name}+0Aa" for name, value in old.items() if is_secret(value)}
    secrets |= {name: f"stand-in/{name}+0Aa" for name in source.task.secret_names}
    values, url = new | secrets, _start(source)
    in_text = {n for text in (skill.task, *skill.directions) for n in template.names(text)}
    params = {n: v for n, v in values.items() if n not in secrets or n in in_text}
    return Task(
        template.render(skill.task, values),
        url and restore(substitute.renamed_url(url, old, new), secrets),
        params,
        {name: secret for name, secret in secrets.items() if name not in params},
    )


def _start(run: Run) -> str | None:
    first = run.steps[0].screen.url if run.steps else ""
    return run.task.url or (first if first.startswith("http") else None)


def rehearse(
    arena: ConfinedRunner, task: Task, exchanges: Sequence[Exchange], *, agent: Agent | None = None,
    skills: Sequence[Skill] = (), unproven: Sequence[Skill] = (),
    options: dict[str, Any] | None = None,
) -> Rehearsed:  # fmt: skip
    playback = Playback(exchanges)
    with playback.serving(arena.host.browser()):
        run = arena.replay(
            task, agent, skills, mode="recording", hooks=Hooks(check=lambda task, page: True),
            options={"service_workers": "block", **(options or {})}, unproven=unproven,
            patience=_PATIENCE,
        )  # fmt: skip
    return Rehearsed(run, playback.missing)


def difference(
    expected: Sequence[Write], sent: Sequence[Write], old: dict[str, str], new: dict[str, str]
) -> str:
    """How the writes of a rehearsal differ from the recorded ones, given the new values."""
    if len(sent) != len(expected):
        return f"It sent {len(sent)} writes where the recording has {len(expected)}."
    changed = {name: value for name, value in old.items() if new[name] != value}
    for wanted, write in zip(expected, sent, strict=True):
        if wanted.method != write.method or not path_fits(
            path_pattern(wanted.url, old), write.url, new
        ):
            return f"It sent {write} where the recording has {wanted}."
        for name in sorted(wanted.data.keys() | write.data.keys()):
            then, now = wanted.data.get(name, ""), write.data.get(name, "")
            general = template.generalise(then, changed)
            if changed and not template.names(general):
                continue  # it may be derived from a value; the same values have shown it right
            if template.names(general) and then == now and len(then) < 4:
                continue  # a short value that turns up by chance
            should = template.render(general, new)
            fresh = (_VOLATILE.search(then) and _VOLATILE.search(now)) or "removed-token" in now
            markup = len(should) > 60 and should[0] in "{[<" and fuzz.ratio(should, now) > 85
            if (
                should.split() != now.split()
                and not fresh
                and not markup
                and not MARKER.search(then)
            ):
                return f"{write} carried {name} = {quote(now)}, where {quote(should)} was expected."
    return ""


def without_refusals(exchanges: list[Exchange], source: Run) -> list[Exchange]:
    """A skill leaves out the attempts that were refused, so their replies must not be given."""
    replies = [i for i, exchange in enumerate(exchanges) if exchange.is_write]
    if len(replies) != len(source.writes):
        return exchanges
    refused = {i for i, w in zip(replies, source.writes, strict=True) if w.outcome == "refused"}
    return [exchange for i, exchange in enumerate(exchanges) if i not in refused]


def judge_composite(
    arena: ConfinedRunner, draft: Draft, source: Run, exchanges: list[Exchange]
) -> Ruling:
    skill, old = draft.skill, draft.values
    seen = " ".join(
        screen.text for screen in (*(step.screen for step in source.steps), source.final)
    )
    new = substitute.other_values(skill, old, seen)
    expected = [write for writes in draft.writes for write in writes]
    plans = [("", old, None), ("dark theme, 125% zoom, another viewport", old, _ELSEWHERE)]
    plans[1:1] = [("other values", new, None)] * (new != old)
    trials, rejection = [], ""
    for variation, values, options in plans:
        in_pages = substitute.read_from_pages(skill) | (
            set() if expected else skill.postcondition.parameters
        )
        served = (
            exchanges if values is old else substitute.renamed(exchanges, old, values, in_pages)
        )
        task = task_with(skill, source, old, values)
        run, missing = rehearse(arena, task, served, skills=[skill], options=options)
        declared = {write.signature for write in expected}
        sent = [
            w for w in run.writes if w.signature in declared or w.signature not in skill.incidental
        ]
        problem = run.skill_stop or difference(expected, sent, old, values)
        if not problem and (
            run.served_by != draft_id(skill) or any(w.outcome != "accepted" for w in sent)
        ):
            problem = run.reason if run.status != "success" else "Its writes were not accepted."
        if (
            not problem
            and not expected
            and (unmet := scenes.mismatch(skill.postcondition, run.final, values))
        ):
            problem = f"At its end it {unmet}."
        if problem and missing:
            problem += f" The recording lacks {missing[0]}."
        trials.append(
            Trial(
                task=run.task.text,
                variation=variation,
                passed_with=not problem,
                fired=bool(run.skills),
                detail=problem,
            )
        )
        # A stop under another look is safe, and is only noted. A wrong write never is.
        if problem and (options is None or (sent and not run.skill_stop)):
            rejection = f"Against the recording{variation and f', with {variation}'}: {problem}"
            break
    return Ruling(Evidence(basis="recording", trials=trials, other_values=new != old), rejection)
