"""A run's status. Success needs evidence, and only the user's check settles a write in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evoskill.model.trajectory import RunCode, Status
from evoskill.model.write import Write
from evoskill.runtime.errors import RunHalted


class Verdict(NamedTuple):
    """How a run ended, why, and what judged it."""

    status: Status
    code: RunCode
    reason: str
    judge: Literal["", "check", "expect", "skill"] = ""


@dataclass
class RunEvidence:
    """What a run has shown about its outcome. The runner fills it in as it goes."""

    writes: list[Write]
    halt: RunHalted | None = None
    crash: tuple[RunCode, str] | None = None
    """What broke, and how."""
    abandoned: bool = False
    """The run hung, and its browser was killed before it could report what it had sent."""
    check: bool | None = None
    check_error: str = ""
    expectation_checked: bool = False
    unmet: str | None = None
    """What of `Task.expect` does not hold."""
    proof_checked: bool = False
    """A skill ran to its end, with no check to judge it."""
    missing_proof: str | None = None
    """Why that skill has not proved success."""
    new_error: bool = False
    """The page showed a new error after that skill's write."""
    skill_stop: str = ""
    stop_code: RunCode = "skill_stopped"
    saved: bool = False
    """The application had accepted a write of that skill's by then."""
    unread: bool = False
    """That skill stopped before it had read what the task asks for."""
    incomplete: Sequence[str] = ()
    """The lists that were not read to their end."""
    unserved: str = ""
    """Says that no skill does the task, where there is no agent either."""
    left_unfinished: str = ""
    """Says that a partial skill has taken its steps, and so left the rest to the agent."""
    agent_acted: bool = False
    claim: bool | None = None
    agent_reason: str = ""
    unsaved: bool = False
    """A desktop application's title says that what it shows is not saved."""


def decide(evidence: RunEvidence) -> Verdict:
    """The verdict of the first rule that applies. The strongest evidence comes first."""
    doubtful = [w for w in evidence.writes if w.outcome in ("unknown", "pending")]
    halt = evidence.halt
    as_expected = evidence.expectation_checked and evidence.unmet is None
    proved = evidence.proof_checked and evidence.missing_proof is None
    if doubtful and halt and evidence.abandoned:
        reason = f"{halt.reason}. It hung, and a write may have been made unseen."
        return Verdict("unknown", "limit", reason)
    if doubtful and evidence.check is None:
        write = doubtful[0]
        got = f"was answered {write.reply}" if write.reply else "got no answer"
        reason = f"{write} {got}. It may or may not have been made."
        return Verdict(
            "unknown", "write_unknown", halt.reason if halt and halt.status == "unknown" else reason
        )
    if halt and not (halt.status == "unknown" and evidence.check is not None):
        return Verdict(halt.status, halt.code, halt.reason)
    if evidence.crash:
        return Verdict("failed", *evidence.crash)
    if evidence.unserved:
        return Verdict("failed", "no_skill", evidence.unserved)
    context = evidence.skill_stop or evidence.agent_reason
    # Where nobody took over, the cause of a skill's stop says more than that the task is not done.
    is_cause = evidence.stop_code != "skill_stopped" and not evidence.agent_acted
    cause = evidence.stop_code if is_cause else None
    if evidence.check is False:
        reason = f"The check failed. {context}".strip()
        return Verdict("failed", cause or "check_failed", reason, "check")
    if evidence.unmet:
        return Verdict(
            "failed",
            cause or "expectation_unmet",
            f"Not as expected: {evidence.unmet}. {context}".strip(),
            "expect",
        )
    # No check sees the outputs.
    if evidence.incomplete:
        reason = f"Only a part of {evidence.incomplete[0]} was read. {evidence.skill_stop}"
        return Verdict("failed", "incomplete", reason.strip())
    if evidence.unread and not evidence.agent_acted and evidence.claim is None:
        return Verdict("failed", evidence.stop_code, evidence.skill_stop)
    if evidence.check:
        return Verdict("success", "passed", "The check passed.", "check")
    if evidence.check_error:
        return Verdict("unverified", "check_raised", evidence.check_error)
    if evidence.writes and (last := evidence.writes[-1]).outcome == "refused":
        return Verdict(
            "failed",
            "write_refused",
            evidence.skill_stop or f"{last} was refused with {last.reply}.",
        )
    if evidence.unsaved and (as_expected or proved):
        return Verdict("unverified", "unproved", "The window's title shows unsaved changes.")
    # A form that was filled in and never saved may look just as expected.
    unfinished = "" if evidence.agent_acted else evidence.skill_stop or evidence.left_unfinished
    if as_expected and unfinished:
        return Verdict("unverified", "unproved", f"The screen is as expected. {unfinished}")
    if as_expected and not evidence.new_error:
        return Verdict("success", "passed", "The screen is as expected.", "expect")
    if proved:
        return Verdict("success", "passed", "The skill's postconditions hold.", "skill")
    if evidence.missing_proof:
        return Verdict(
            "unverified", "unproved", f"The skill ran to its end, but {evidence.missing_proof}."
        )
    if evidence.claim is False:
        return Verdict(
            "failed", "agent_gave_up", f"The agent gave up. {evidence.agent_reason}".strip()
        )
    if unfinished and evidence.claim is None:
        saved = " A write was accepted, and another run would repeat it." if evidence.saved else ""
        return Verdict("failed", evidence.stop_code, unfinished + saved)
    said = f"The agent said: {evidence.agent_reason} " if evidence.agent_reason else ""
    return Verdict("unverified", "unproved", f"{said}Nothing checked the outcome.")
