"""Learning with no sandbox: which proposers run, and what the runs are told.

Nothing here can reach the live system.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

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
_ANOTHER_RUN = "Another passing run, or a sandbox, may get past that."
_REMEDIES = {
    "rule": "Do the task again without that, or ask for it in the task.",
    "precedent": "Learn with a sandbox.",
}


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
                remedy = _REMEDIES.get(ruling.decision.code, _ANOTHER_RUN)
        for run in context.runs:
            notes.conclude(run, why, remedy, taught=context.admitted, again=again)
