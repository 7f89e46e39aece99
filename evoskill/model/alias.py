"""Another wording for a skill's task, and the run that proved it."""

from typing import Literal

from evoskill.model.base import Data

Source = Literal["matcher", "use_skill", "same steps"]


class Alias(Data):
    skill: str
    """The skill's id."""
    wording: str
    """A template. Empty if the task's text gives none that could be matched again."""
    source: Source
    examples: dict[str, str] = {}
    """The values that its slots had."""
    fixed: dict[str, str] = {}
    """Options that the wording means without naming them, as "urgent" may mean High."""
    run: str = ""
