"""A model's opinion of an unjudged run. It only proposes: a person gives the verdict."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from evoskill.errors import InputError
from evoskill.model.requests.body import flatten
from evoskill.model.screen import Element, Screen
from evoskill.model.text import shorten, squeeze
from evoskill.model.trajectory import Run, Step, Usage
from evoskill.model.write import Write
from evoskill.providers.language_model import language_model
from evoskill.providers.prompts import render
from evoskill.settings import Settings

_MAX_STEPS, _MAX_WRITES, _MAX_FIELDS, _MAX_ELEMENTS, _MAX_TEXT = 120, 30, 80, 300, 300


@dataclass(frozen=True)
class ProposedVerdict:
    """A model's verdict on a run, with its reason and what the call cost."""

    success: bool | None
    """None where the model is unsure."""
    reason: str
    usage: Usage


# The model's answer. It has no docstring, since Pydantic would send that to the model.
class _Opinion(BaseModel):
    evidence: str
    verdict: Literal["success", "failure", "unsure"]


def propose_verdict(settings: Settings, run: Run, screenshot: bytes | None) -> ProposedVerdict:
    """Ask the model that the `judge` setting names. `screenshot` is of the final screen."""
    if settings.judge is None:
        raise InputError('no judge is set: set `judge` to "claude" or "openai"')
    answer = language_model(settings, settings.judge).ask(
        _Opinion,
        system=render("evoskill.learning", "judge.md"),
        text=json.dumps(_record(run), ensure_ascii=False),
        images=[screenshot] if screenshot else [],
    )
    success = {"success": True, "failure": False}.get(answer.value.verdict)
    reason = "".join(filter(str.isprintable, shorten(answer.value.evidence, 500)))
    return ProposedVerdict(success, reason, answer.usage)


def _record(run: Run) -> dict[str, Any]:
    """The run as the model sees it: without the agent's claims and intents, which would bias it."""
    task, final = run.task, run.final
    return {
        "task": {"text": task.text, "directions": task.steps, "values": task.params},
        "steps": _abridged([_step(step) for step in run.steps], _MAX_STEPS),
        "writes": _abridged([_write(write) for write in run.writes], _MAX_WRITES),
        "answer": _outputs(run),
        "not_recorded": run.unrecorded,
        "final_screen": {
            "url": shorten(final.url, _MAX_TEXT),
            "title": shorten(final.title),
            "content": _abridged([_element(e) for e in final.shown if e.title], _MAX_ELEMENTS),
        },
    }


def _step(step: Step) -> dict[str, Any]:
    fields = {
        "did": str(step),
        "on": shorten(step.screen.record(step.target), _MAX_TEXT),
        "value": shorten(step.value or "", _MAX_TEXT),
        "dialogs": [{"said": shorten(d.message), "accepted": d.accepted} for d in step.dialogs],
        "downloads": step.downloads,
        "result": f"refused: {shorten(step.error, _MAX_TEXT)}" if step.error else str(step.effect),
    }
    return {key: value for key, value in fields.items() if value}


def _write(write: Write) -> dict[str, Any]:
    fields = [f"{shorten(name)}={shorten(value, _MAX_TEXT)}" for name, value in write.data.items()]
    return {
        "request": str(write),
        "fields": _abridged(fields, _MAX_FIELDS),
        "reply": str(write.reply or "none"),
        "outcome": write.outcome,
    }


def _element(element: Element) -> str:
    state = element.value if element.checked is None else f"checked: {element.checked}"
    return shorten(f"{element.role}: {element.title}" + (f" [{state}]" if state else ""), _MAX_TEXT)


def _outputs(run: Run) -> dict[str, str]:
    """The run's outputs. One that no screen showed is only a claim, so its value is withheld."""
    seen = squeeze(" ".join(map(_screen_text, [*(step.screen for step in run.steps), run.final])))
    outputs = {name: value for name, value in run.outputs.items() if name != "downloads"}
    return {
        name: shorten(value, _MAX_TEXT) if squeeze(value) in seen else "(on no screen of the run)"
        for name, value in list(flatten(outputs) if outputs else [])[:_MAX_FIELDS]
    }


def _screen_text(screen: Screen) -> str:
    return " ".join([screen.text, *(e.value for e in screen.shown)])


def _abridged(items: list[Any], limit: int) -> list[Any]:
    """At most `limit` items from the start and the end, with a note of how many were left out."""
    if len(items) <= limit:
        return items
    half = limit // 2
    return [*items[:half], f"({len(items) - 2 * half} more left out)", *items[-half:]]
