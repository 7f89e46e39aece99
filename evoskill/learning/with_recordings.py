"""Learning with no sandbox: which proposers run, and what the runs are told.

Nothing here can reach the live system.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evoskill.learning.gate import lint
from evoskill.learning.gate.gate import Ruling
from evoskill.learning.notes import Notes, explanation
from evoskill.learning.proposers.composite import RecordedCompositeProposer
from evoskill.learning.proposers.context import RecordingContext
from evoskill.learning.proposers.contrast import ContrastProposer
from evoskill.learning.proposers.correction import CorrectionProposer
from evoskill.learning.proposers.protocol import Batch, Proposer

PROPOSERS: Sequence[Proposer[RecordingContext]] = (
    ContrastProposer(),
    CorrectionProposer(),
    RecordedCompositeProposer(),
)


@dataclass(frozen=True)
class RecordingStudy:
    """One failed run of a group, or else its passing runs."""

    context: RecordingContext

    def batches(self) -> Iterable[Batch]:
        for proposer in PROPOSERS:
            yield from proposer.propose(self.context)

    def conclude(self, notes: Notes) -> None:
        context, failed = self.context, self.context.failed
        why, remedy, again = explanation(context)
        if failed:
            notes.diagnose(failed, context.group.passed)
            # A failure waits for the passing run or the correction that can explain it.
            explained = context.group.passed or (failed.correction and failed.correction.instead)
            again = again or (context.problem is not None and not explained)
        for ruling, stored in context.outcomes:
            if stored and stored.state == "rejected":
                remedy = _remedy(ruling)
        for run in context.runs:
            notes.conclude(run, why, remedy, taught=context.admitted, again=again)


def _remedy(rejection: Ruling) -> str:
    if rejection.decision.code == "precedent":
        return "Learn with a sandbox."
    if rejection.decision.code != "rule":
        return "Another passing run, or a sandbox, may get past that."
    if lint.unrequested_effect(rejection.candidate):
        return "Ask for it in the task; or mark this run as failed, and do the task without that."
    return ""
