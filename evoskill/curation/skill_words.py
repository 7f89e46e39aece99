"""What there is to say about a skill, on a terminal or a page."""

from evoskill.model import template
from evoskill.model.evidence import Evidence
from evoskill.model.skill import Parameter, Skill, StoredSkill
from evoskill.model.write import WriteSpec

_BASES = {
    "sandbox": "Replayed in a sandbox",
    "recording": "Weaker: replayed on a recording, not on the application",
    "person": "Weaker: it rests on a person's correction",
}


def parameters(skill: Skill) -> list[str]:
    return [_parameter(given) for given in skill.parameters]


def _parameter(given: Parameter) -> str:
    if given.secret:
        return f"{given.name} (secret)"
    return f'{given.name} ({"only" if given.pinned else "such as"} "{given.example}")'


def record(stored: StoredSkill) -> str:
    uses = f"{stored.successes} passed and {stored.failures} failed in use"
    return uses if stored.successes or stored.failures else "not used yet"


def expected_reply(write: WriteSpec) -> str:
    if write.reply is None:
        return ""
    onward = f" to {template.show(write.reply.location)}" if write.reply.location else ""
    return f"(expects {write.reply.status}{onward})"


def carried(write: WriteSpec) -> str:
    return ", ".join(f'{name}="{template.show(value)}"' for name, value in write.fields.items())


def lets_through(skill: Skill) -> list[str]:
    """The requests that may be sent while it runs, and that it does not check."""
    unchecked = (sign.rpartition(" ")[0] for sign in (*skill.background, *skill.incidental))
    return [template.show(request) for request in dict.fromkeys(unchecked)]


def basis(evidence: Evidence) -> str:
    values = "with other values too" if evidence.other_values else "with the recorded values only"
    return _BASES[evidence.basis] + (f", {values}." if evidence.trials else ".")


def score(evidence: Evidence | None) -> str:
    if evidence is None:
        return ""
    passed = sum(trial.passed_with for trial in evidence.trials)
    return (f"{passed}/{len(evidence.trials)} " if evidence.trials else "") + evidence.basis
