"""Reading a file of `Agent.save_history`, without browser-use."""

import json
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from evoskill.agents.browser_use.translate import translate
from evoskill.errors import InputError
from evoskill.language import wording
from evoskill.model.action import Action
from evoskill.model.base import explain
from evoskill.model.redaction import MARKER
from evoskill.model.screen import Element, Screen
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.model.trajectory import Run
from evoskill.model.urls import origin_of
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.runtime.recording.trajectory import TrajectoryRecorder

_LACKS = (
    "Imported, and nothing checked the outcome. A browser-use history holds no requests, replies "
    "or dialogs, and of each screen only its address, its title and the element that was used."
)
_HARMLESS = {
    "done", "wait", "scroll", "find_text", "extract", "search_page", "find_elements", "screenshot",
    "dropdown_options", "save_as_pdf", "read_file", "write_file", "replace_file",
}  # fmt: skip
_ROLES = {"a": "link", "button": "button", "select": "combobox", "textarea": "textbox"}
_INPUT_ROLES = {"checkbox": "checkbox", "radio": "radio"} | dict.fromkeys(
    ("submit", "button", "reset", "image"), "button"
)


class _Node(BaseModel):
    node_name: str
    attributes: dict[str, str] | None = None
    ax_name: str | None = None


class _State(BaseModel):
    url: str = ""
    title: str = ""
    interacted_element: list[_Node | None] | None = None


class _Output(BaseModel):
    next_goal: str | None = None
    action: list[dict[str, dict[str, Any]]] = []


class _Result(BaseModel):
    is_done: bool | None = None
    success: bool | None = None
    error: str | None = None


class _Timing(BaseModel):
    step_start_time: float
    step_end_time: float


class _Item(BaseModel):
    model_output: _Output | None = None
    result: list[_Result] = []
    state: _State
    metadata: _Timing | None = None


class _History(BaseModel):
    history: list[_Item]


def read_history(path: str | PathLike[str], task: Task) -> Run:
    """The model's thoughts, the text of pages and the screenshots are left out."""
    if not isinstance(task, Task):
        raise InputError("a history does not say what its task was: give a Task")
    try:
        items = _History.model_validate_json(_text_of(Path(path))).history
        return _as_run(items, task)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except ValidationError as error:
        raise InputError(f"{path} is no browser-use 0.13 history: {explain(error)}") from None
    except (KeyError, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} holds a damaged step: {error!r}") from None


def _as_run(items: list[_Item], task: Task) -> Run:
    addresses = [item.state.url for item in items if item.state.url.startswith("http")]
    if not addresses:
        raise InputError("the history never reached a web page")
    redactor = redactor_for(task)
    run = Run(task=stored_task(task, redactor), origin=origin_of(task.url or addresses[0]))
    recorder, lacks = TrajectoryRecorder(run, task, redactor, None), list[str]()
    for item in items:
        lacks += _add_steps(recorder, item)
    last = next(item.state for item in reversed(items) if item.state.url)
    recorder.update_run(
        status="unverified", reason=_LACKS, agent_calls=1,
        claim=next((r.success for item in items for r in item.result if r.is_done), None),
        unrecorded=list(dict.fromkeys(lacks)), platform="web, imported from browser-use",
    )  # fmt: skip
    if times := [item.metadata for item in items if item.metadata]:
        began, ended = times[0].step_start_time, times[-1].step_end_time
        recorder.update_run(
            started=datetime.fromtimestamp(began, UTC), seconds=round(ended - began, 3)
        )
    run = recorder.close(Screen(url=last.url, title=last.title), None)
    return run.but(task=run.task.but(url=run.task.url or redactor.text(addresses[0])))


def _add_steps(recorder: TrajectoryRecorder, item: _Item) -> list[str]:
    """Returns what it had to leave out. Actions after the last result were never carried out."""
    output, lacks = item.model_output or _Output(), []
    nodes = [*(item.state.interacted_element or []), *[None] * len(output.action)]
    for chosen, result, node in zip(output.action, item.result, nodes, strict=False):
        name, params = next(iter(chosen.items()), ("wait", {}))
        inputs = translate(name, params)
        if not inputs and name not in _HARMLESS:
            lacks.append(f"the history's action {quote(name)}, which has no counterpart")
        target = node and _element(node, f"imported-{len(recorder.steps)}")
        if inputs and target is None and ("index" in params or name == "click"):
            lacks.append(f"the element of step {len(recorder.steps) + 1}, which the history lacks")
        for fields in inputs:
            if "index" in params:
                fields["ref"] = target.ref if target else ""
            elif name == "click":
                fields |= {"x": params["coordinate_x"], "y": params["coordinate_y"]}
            action = Action(**fields, intent=output.next_goal or "")
            if target and action.text and _is_secret(target) and not MARKER.search(action.text):
                recorder.learn_password(action.text)
            screen = Screen(url=item.state.url, title=item.state.title)
            recorder.end(screen)
            screen = screen.but(elements=[target] if target else [])
            recorder.begin("page", action, screen, target=target, error=(result.error or "")[:300])
            if action.kind in ("fill", "select"):
                recorder.amend(value=action.text)
    return lacks


def _is_secret(field: Element) -> bool:
    return field.input == "password" or bool(
        wording.SECRET_NAME.search(f"{field.name} {field.field}")
    )


def _element(node: _Node, ref: str) -> Element:
    tag, attributes = node.node_name.lower(), node.attributes or {}
    kind = attributes.get("type", "text").lower() if tag == "input" else ""
    role = _INPUT_ROLES.get(kind, "textbox") if kind else _ROLES.get(tag, "clickable")
    takes = kind if role == "textbox" and kind else tag if tag in ("select", "textarea") else ""
    return Element(
        ref=ref,
        role=attributes.get("role", role),
        name=(node.ax_name or attributes.get("aria-label", "")).strip(),
        input=takes,
        dom_id=attributes.get("id", ""),
        field=attributes.get("name", ""),
        test_id=attributes.get("data-testid", ""),
    )


def _text_of(path: Path) -> str:
    """Windows tools save JSON with a BOM, or as UTF-16."""
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 or UTF-16 text: {error}") from None
