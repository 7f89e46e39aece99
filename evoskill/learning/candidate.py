"""What a proposer hands to the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evoskill.model.skill import Skill, StoredSkill
from evoskill.model.trajectory import Run

if TYPE_CHECKING:
    from evoskill.learning.compiler.composite import Draft
    from evoskill.learning.replay.scripted_agent import ScriptStep


@dataclass(frozen=True)
class Mistake:
    """A failed run's mistake, put into the steps of a passing run that has a recording."""

    script: "list[ScriptStep]"
    passing: Run


@dataclass(frozen=True)
class Candidate:
    """A skill that has been proposed, and not yet judged."""

    skill: Skill
    source: Run | None = None
    """The run that it was made from."""
    grounded_in: Sequence[Run] = ()
    """The runs whose screens and values the static rules check it against.

    Only a skill from a file or an edit has none, and is spared those rules.
    """
    draft: "Draft | None" = None
    """For a compiled skill: its example values and writes, and what the compiler doubts."""
    mistake: Mistake | None = None
    """For an atomic skill with no sandbox: what to replay it against."""
    source_screenshot: bytes | None = None
    """For a source that is a replay: its last screen, to be stored with it."""
    stored: StoredSkill | None = None
    """For an edit, an import or a merge: the version that waits in the library."""
    migrates: StoredSkill | None = None
    """The skill that it was carried over from, whose checks it must keep."""
    serves_beside: StoredSkill | None = None
    """The skill for the application's earlier UI, which stays in service."""
    beside: Sequence[Skill] = ()
    """For an atomic skill: those that are replayed with it, though they are not being judged."""
