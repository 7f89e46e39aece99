"""What a resumed workflow makes of the task that a kill cut short."""

import pytest

from evoskill.model.trajectory import Run, StoredTask
from evoskill.model.workflow import WorkflowResult
from evoskill.model.write import Write
from evoskill.workflows.censor import Censor
from evoskill.workflows.logbook import Logbook, Stop


@pytest.mark.parametrize(
    ("status", "outcome", "then"),
    [
        (None, None, "again"),
        ("running", None, "again"),
        ("running", "an agent's, unseen", "ask"),
        ("running", "refused", "again"),
        ("running", "pending", "ask"),
        ("running", "accepted", "ask"),
        ("success", "accepted", "go on"),
    ],
)
def test_only_a_task_that_may_have_written_needs_a_person(library, status, outcome, then):
    store, flow = library._store, WorkflowResult(name="night")
    store.workflows.start(flow, "identity")
    Logbook(store, flow, Censor({}), None).begin("add", "Add", "", repeatable=False, request_id="r")
    run = Run(task=StoredTask(text="Add"), status=status or "running", outputs={"id": "7"})
    if outcome == "an agent's, unseen":
        run, outcome = run.but(agent_calls=1), None
    if status:
        store.request_ids.assign("r", "digest", run.id, after=None)
        store.runs.save(run)
    if outcome:
        store.journal.enter(
            run.id, "", Write(method="POST", url="https://a.test/", outcome=outcome)
        )

    resumed = Logbook(store, store.workflows.get(flow.id), Censor({}), None)
    if then == "ask":
        with pytest.raises(Stop, match="may have been done"):
            resumed.recall("add")
        assert store.workflows.get(flow.id).steps[0].run_id == run.id
    else:
        step = resumed.recall("add")
        assert (step and step.outputs) == ({"id": "7"} if then == "go on" else None)
    assert not store.request_ids.may_write("r", run.id)
