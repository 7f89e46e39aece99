"""What a proposer is."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

from evoskill.learning.candidate import Candidate
from evoskill.learning.proposers.context import LearningContext

Batch = Sequence[Candidate]
"""Candidates that are gated together, since a task may have several faults."""

Context_contra = TypeVar("Context_contra", bound=LearningContext, contravariant=True)


class Proposer(Protocol[Context_contra]):
    """A source of candidates. It may replay, and may ask the gate, but it stores no skill.

    Each candidate names its `source` run and the runs that it is `grounded_in`.
    A new one goes into `PROPOSERS`, in `with_sandbox.py` or `with_recordings.py`.
    """

    def propose(self, context: Context_contra) -> Iterable[Batch]:
        """Each batch is gated and admitted before the next is asked for.

        Raises Unlearnable to say why the runs teach nothing more. Later proposers are then skipped.
        """
