"""The decorators that give a workflow and its functions their spans."""

from collections.abc import Callable
from typing import Any

from evoskill.model.workflow import WorkflowResult
from evoskill.tracing import spans


@spans.when_on
def workflow(
    conduct: Callable[..., WorkflowResult], self: object, run: WorkflowResult, /, *args: Any,
    **kwargs: Any,
) -> WorkflowResult:  # fmt: skip
    attributes = {
        spans.OPERATION: "invoke_workflow",
        "gen_ai.agent.name": run.name,
        "gen_ai.workflow.name": run.name,  # its name up to version 1.41 of the conventions
        "evoskill.workflow.id": run.id,
    }
    with spans.inside(spans.start(f"invoke_workflow {run.name}", attributes)) as span:
        result = conduct(self, run, *args, **kwargs)
        spans.conclude(span, result.status)
        return result


@spans.when_on
def function(invoke: Callable[..., Any], self: object, request: dict[str, Any]) -> Any:
    with spans.inside(spans.start(*spans.tool(request["call"]))):
        return invoke(self, request)
