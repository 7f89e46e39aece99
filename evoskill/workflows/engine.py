"""Going through a workflow's steps. Anything but a proven success is a stop."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from evoskill.calling.once import run_for
from evoskill.errors import EvoskillError, InputError, LibraryError, NotFoundError
from evoskill.model.base import new_id
from evoskill.model.conversion import PROGRAM, with_convention
from evoskill.model.redaction import MARKER
from evoskill.model.task import Task
from evoskill.model.text import shorten
from evoskill.runtime.recording.secrets import redactor_for
from evoskill.runtime.result import RunResult
from evoskill.surfaces.awaiting import resolve
from evoskill.workflows import traces
from evoskill.workflows.censor import Censor
from evoskill.workflows.checking import Functions
from evoskill.workflows.definition import Step
from evoskill.workflows.logbook import Logbook, Stop, concluded, named
from evoskill.workflows.rows import rows_of
from evoskill.workflows.scope import Scope, evaluate, holds
from evoskill.workflows.tasks import TaskMaker

MAX_TURNS = 100_000
"""Rows of all loops together, since nested loops multiply."""
_TRIES = 2  # of a task whose browser broke down before anything was written
_NO_RESULT = object()


class _RowSkipped(Exception):
    pass


@dataclass
class Engine:
    maker: TaskMaker
    functions: Functions
    perform: Callable[[Task, str], RunResult]
    logbook: Logbook
    censor: Censor
    folder: Path
    turns: int = 0

    def run(self, inputs: Scope) -> dict[str, Any]:
        """The workflow's outputs. Raises Stop."""
        definition, scope = (
            self.maker.definition,
            with_convention(dict(inputs), self.maker.convention),
        )
        self._steps(definition.steps, scope, "")
        self.logbook.require_all_recalled()
        try:
            return dict(evaluate(definition.outputs, scope))
        except InputError as error:
            raise Stop("failed", f"Every step is done, but in `outputs`: {error}.") from None

    def _steps(self, steps: Sequence[Step], scope: dict[str, Any], row: str) -> None:
        for step in steps:
            try:
                outputs = self._step(step, scope, row)
            except (InputError, NotFoundError) as error:
                where = ", ".join(filter(None, (row, f"`{step.title}`")))
                raise Stop("failed", f"Nothing was done for {where}: {error}.") from None
            if step.id and outputs is not _NO_RESULT:
                convention = self.maker.convention
                by_program = convention.or_else(PROGRAM) if step.call else convention
                scope[step.id] = with_convention(outputs, by_program)

    def _step(self, step: Step, scope: dict[str, Any], row: str) -> Any:
        if step.value is not None:
            is_met = holds(step, scope, self.maker.convention)
            return self._steps(step.then if is_met else step.otherwise, scope, row)
        if step.is_loop:
            return self._loop(step, scope, row)
        if step.call:
            request = {"call": step.call, "with": evaluate(step.given, scope)}
        else:
            request = self.maker.request(step, scope)
        if (earlier := self.logbook.recall(request)) is None:
            return (
                self._call(step, request, row)
                if step.call
                else self._task(step, request, scope, row)
            )
        if earlier.status == "skipped" and row:
            raise _RowSkipped
        if step.repeatable and MARKER.search(str(earlier.outputs)):  # a token, say, was not kept
            try:
                return self._invoke(request)
            except Exception as error:
                raise Stop("failed", f"{named(earlier)}: {self._raised(error)}") from None
        never_returned = earlier.status == "done" and earlier.outputs is None
        return _NO_RESULT if never_returned or earlier.status == "skipped" else earlier.outputs

    def _loop(self, step: Step, scope: Scope, outer: str) -> list[dict[str, Any]]:
        """For each row that was not skipped, the row and what its steps gave."""
        rows, results = rows_of(step, scope, self.folder, self.maker.convention).items, []
        self.turns += len(rows)
        if self.turns > MAX_TURNS:
            raise InputError(f"the loops of a workflow go over {MAX_TURNS:,} rows at most")
        for number, row in enumerate(rows, 1):
            inner = {**scope, step.row: row}
            try:
                self._steps(step.steps, inner, f"{outer}, {step.row} {number}".lstrip(", "))
            except _RowSkipped:
                continue
            results.append({name: value for name, value in inner.items() if name not in scope})
        return results

    def _call(self, step: Step, request: dict[str, Any], row: str) -> Any:
        entry = self.logbook.begin(request, step.title, row, repeatable=step.repeatable)
        try:
            entry = entry.but(status="success", outputs=self._invoke(request))
        except Exception as error:
            status = "failed" if step.repeatable else "unknown"
            entry = entry.but(status=status, reason=self._raised(error))
        self.logbook.end(entry)
        return entry.outputs

    @traces.function
    def _invoke(self, request: dict[str, Any]) -> Any:
        """On a plain copy: a resumed run would not see what a function did to its arguments."""
        returned = self.functions[request["call"]](**json.loads(json.dumps(request["with"])))
        return to_jsonable_python(resolve(returned), fallback=str, inf_nan_mode="strings")

    def _raised(self, error: Exception) -> str:
        return f"It raised {type(error).__name__}: {shorten(self.censor.text(str(error)), 500)}"

    def _task(self, step: Step, request: dict[str, Any], scope: Scope, row: str) -> Any:
        task, runs = self.maker.task(step, scope), self.maker.store.runs
        what = shorten(redactor_for(task).text(task.text), 200)
        for _ in range(_TRIES):
            request_id = f"workflow-{new_id()}"
            entry = self.logbook.begin(request, what, row, repeatable=False, request_id=request_id)
            try:
                result = self.perform(task, request_id)
                run = runs.get(result.run_id).but(outputs=result.outputs)  # with whole addresses
            except LibraryError:
                raise
            except EvoskillError as error:  # such as a browser that does not start
                began = run_for(self.maker.store, request_id) is not None
                status = "unknown" if began else "failed"
                entry = entry.but(status=status, reason=str(error), repeatable=not began)
                break
            entry = concluded(entry, run)
            if not (entry.repeatable and run.code == "surface_failed" and not run.outage):
                break
        self.logbook.end(entry)
        return entry.outputs
