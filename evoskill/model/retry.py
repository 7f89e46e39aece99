"""Whether a run has left the application as it was, so that its task may be tried again."""

from evoskill.language import wording
from evoskill.model.redaction import MARKER, marker
from evoskill.model.requests.names import says_change
from evoskill.model.trajectory import Run, Step
from evoskill.model.urls import desktop_app


def is_safe_to_retry(run: Run) -> bool:
    """Nothing was written, or can have been. The run must have its steps."""
    if run.status in ("unknown", "running") or run.unrecorded or run.changed_unseen:
        return False
    if desktop_app(run.origin):  # no request shows what an input did
        return not run.steps
    return not any(_may_have_written(step) for step in run.steps if not logs_in(step))


def logs_in(step: Step) -> bool:
    """A screen with a log-in box may have other forms too, whose writes are no log-in."""
    if not step.screen.is_login:
        return False
    label = step.target.caption if step.target and not step.target.input else ""
    if wording.LOG_IN.search(label):
        return True
    sent = (value for write in step.sent for value in write.fields.values())
    has_password = any(MARKER.fullmatch(value) and value != marker("token") for value in sent)
    in_password = step.target is not None and step.target.input == "password"
    return (has_password or in_password) and not says_change(label)


def _may_have_written(step: Step) -> bool:
    writes = [write for write in step.writes if not write.background or write.sign == "optional"]
    if writes:
        return any(write.outcome not in ("refused", "blocked") for write in writes)
    return bool(step.reads or step.writes) and is_worded_as_change(step)


def is_worded_as_change(step: Step) -> bool:
    """An agent's click on "Archive" may be a plain link, or a call that passed for a lookup."""
    if step.source not in ("agent", "page") or step.action.kind != "click" or step.dismissed:
        return False
    label = step.target.caption if step.target and not step.target.input else ""
    return says_change(label) and not wording.OPENS.search(label)
