"""The two ways in which a run stops early."""

from evoskill.model.trajectory import RunCode, Status

_HALT_CODES: dict[Status, RunCode] = {
    "needs_approval": "needs_approval",
    "unknown": "write_unknown",
}


class SkillStopped(Exception):
    """A skill stops, and the agent may take over."""

    def __init__(
        self, expected: str, seen: str, *, blames_skill: bool = True,
        code: RunCode = "skill_stopped",
    ) -> None:  # fmt: skip
        super().__init__(f"expected {expected}, but {seen}")
        self.blames_skill = blames_skill
        """False where stopping was right: the record is not there, or a value is missing."""
        self.code = code
        """That of the run, if nobody takes over."""


class RunHalted(Exception):
    """The whole run stops."""

    def __init__(self, status: Status, reason: str, code: RunCode = "") -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason
        self.code: RunCode = code or _HALT_CODES.get(status, "halted")
