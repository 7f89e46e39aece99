"""The decorators that give a live run, its skills and its steps their spans."""

import json
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import wraps
from time import time_ns
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakKeyDictionary

from evoskill.model.trajectory import Run, Step, Usage
from evoskill.runtime.result import RunResult
from evoskill.tracing import model_calls, spans

if TYPE_CHECKING:
    from opentelemetry.trace import Span

    from evoskill.runtime.recording.trajectory import TrajectoryRecorder
    from evoskill.runtime.runner import Runner
    from evoskill.runtime.session import Session
    from evoskill.runtime.skills.executor import Executor

log = logging.getLogger("evoskill")


@dataclass
class _Trace:
    open: list["Span"]
    """The run's span, and those of the skills at work, the innermost last."""
    begun: dict[int, tuple[int, "Span"]] = field(default_factory=dict)
    """By a step's index, when it began and under which span."""


# Not in a context variable: Playwright reports an input on the page in a context of its own.
_traces: "WeakKeyDictionary[TrajectoryRecorder, _Trace]" = WeakKeyDictionary()


def _start_run() -> "Span":
    attributes = {spans.OPERATION: "invoke_agent", "gen_ai.agent.name": "evoskill"}
    return spans.start("invoke_agent evoskill", attributes)


def _concluded(span: "Span", result: RunResult) -> RunResult:
    spans.conclude(span, result.status, result.code)
    span.set_attribute("evoskill.run.id", result.run_id)
    span.set_attribute("evoskill.run.safe_to_retry", result.safe_to_retry)
    span.set_attribute("evoskill.run.agent_calls", result.agent_calls)
    return result


@spans.when_on
def run(do: Callable[..., RunResult], /, *args: Any, **kwargs: Any) -> RunResult:
    with spans.inside(_start_run()) as span:
        return _concluded(span, do(*args, **kwargs))


def async_run(do: spans.F) -> spans.F:
    @wraps(do)
    async def call(*args: Any, **kwargs: Any) -> RunResult:
        running: Awaitable[RunResult] = do(*args, **kwargs)
        if not spans.is_on():
            return await running
        with spans.inside(_start_run()) as span:
            return _concluded(span, await running)

    return cast(spans.F, call)


@spans.when_on
def steps(carry_out: Callable[["Runner"], Run], runner: "Runner") -> Run:
    """Steps get their spans at the run's end, when every secret and every reply is known."""
    from opentelemetry.trace import get_current_span

    session, span = runner._session, get_current_span()
    if session.store is None or not span.is_recording():
        return carry_out(runner)
    _traces[session.recorder] = _Trace([span])
    try:
        return carry_out(runner)
    finally:
        report(session)


def report(session: "Session") -> None:
    """Give a run that has ended the spans of its steps, once, from whichever thread ended it."""
    recorder = session.recorder
    if (trace := _traces.pop(recorder, None)) is None:
        return
    try:
        while len(trace.open) > 1:  # a skill that was abandoned
            spans.fail(stuck := trace.open.pop(), "limit")
            stuck.end()
        _report(trace, recorder.redacted(), session.settings.trace_values)
    except Exception as error:  # the caller must still learn what the run has written
        log.warning("Run %s could not be traced: %s", recorder.run.id, type(error).__name__)


def _report(trace: _Trace, run: Run, with_values: bool) -> None:
    spans.describe(trace.open[0], {"evoskill.run.id": run.id, "evoskill.run.cost": run.usage.cost})
    if with_values:
        values = {
            "evoskill.task.text": run.task.text,
            "evoskill.task.params": json.dumps(run.task.params, ensure_ascii=False, default=str),
            "evoskill.run.outputs": json.dumps(run.outputs, ensure_ascii=False, default=str),
            "evoskill.run.origin": run.origin,
            "evoskill.run.reason": run.reason,
            "evoskill.run.request_id": run.request_id,
        }
        spans.describe(trace.open[0], values)
    for done in run.steps:
        if done.index in trace.begun:
            _report_step(done, *trace.begun[done.index], with_values)


def _report_step(step: Step, began: int, parent: "Span", with_values: bool) -> None:
    span = spans.start(*spans.tool(step.action.kind), parent=parent, at=began)
    outcomes = [write.outcome for write in step.writes if not write.background]
    span.set_attribute("evoskill.step.number", step.index + 1)
    span.set_attribute("evoskill.step.source", step.source)
    spans.describe(span, {"evoskill.step.writes": outcomes or None})
    if with_values:
        said = {"action": str(step), "effect": str(step.effect), "error": step.error}
        spans.describe(span, {f"evoskill.step.{name}": text for name, text in said.items()})
    if bad := next((o for o in ("unknown", "refused", "blocked") if o in outcomes), None):
        spans.fail(span, f"write_{bad}")
    elif step.error:
        spans.fail(span, "action_failed")
    span.end(began + int(step.seconds * 1e9))


@spans.when_on
def step(
    begin: Callable[..., Step], recorder: "TrajectoryRecorder", /, *args: Any, **kwargs: Any
) -> Step:
    begun = begin(recorder, *args, **kwargs)
    if trace := _traces.get(recorder):
        trace.begun[begun.index] = time_ns(), trace.open[-1]
    return begun


@spans.when_on
def skill(execute: Callable[..., Any], executor: "Executor", /, *args: Any, **kwargs: Any) -> Any:
    if (trace := _traces.get(executor._session.recorder)) is None:
        return execute(executor, *args, **kwargs)
    bound = executor._bound
    with spans.inside(spans.start(*spans.tool(bound.name), parent=trace.open[-1])) as span:
        span.set_attribute("evoskill.skill.id", bound.id)
        span.set_attribute("evoskill.skill.kind", bound.skill.kind)
        trace.open.append(span)
        try:
            return execute(executor, *args, **kwargs)
        finally:
            with suppress(ValueError):  # `report` has ended it
                trace.open.remove(span)


def spent(recorder: "TrajectoryRecorder", usage: Usage, provider: str, model: str) -> None:
    if trace := _traces.get(recorder):
        model_calls.reported(usage, provider, model, trace.open[-1])
