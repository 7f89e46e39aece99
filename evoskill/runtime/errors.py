"""The two ways in which a run stops early."""

from evoskill.model.trajectory import Status


class SkillStopped(Exception):
    """A skill stops, and the agent may take over."""

    def __init__(self, expected: str, seen: str, *, blames_skill: bool = True) -> None:
        super().__init__(f"expected {expected}, but {seen}")
        self.blames_skill = blames_skill
        """False where stopping was right: the record is not there, or a value is missing."""


class RunHalted(Exception):
    """The whole run stops."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason
