"""The record of one run of a workflow."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from evoskill.model.base import Data, new_id, now
from evoskill.model.trajectory import Status


class WorkflowStep(Data):
    """A task or a call, entered before it starts."""

    position: int
    what: str
    row: str = ""
    """Which row of which loops it was for."""
    digest: str
    """Of what it was asked to do, so that a resumed run knows it for the same step."""
    status: Status | Literal["running", "done", "skipped"] = "running"
    """A person said "done" or "skipped"."""
    reason: str = ""
    run_id: str = ""
    request_id: str = ""
    """By which the run of a task is found after a kill."""
    outputs: Any = None
    repeatable: bool = False
    """It is known to have changed nothing, or to do no harm when done again."""
    started: datetime = Field(default_factory=now)

    @property
    def is_open(self) -> bool:
        return self.status not in ("success", "done", "skipped")


class WorkflowResult(Data):
    id: str = Field(default_factory=new_id)
    name: str
    source: str = ""
    """The file that it was read from."""
    inputs: dict[str, Any] = {}
    status: Status | Literal["running", "abandoned"] = "running"
    """That of the step at which it stopped, if it did."""
    reason: str = ""
    outputs: dict[str, Any] = {}
    started: datetime = Field(default_factory=now)
    steps: list[WorkflowStep] = []

    @property
    def is_over(self) -> bool:
        return self.status in ("success", "abandoned")
