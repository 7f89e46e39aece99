"""What there is to say about a skill, on a terminal or a page."""

from evoskill.model.evidence import Evidence
from evoskill.model.skill import Parameter, Skill, StoredSkill

_BASES = {
    "sandbox": "Replayed in a sandbox",
    "recording": "Weaker: replayed on a recording, not on the application",
    "live": "Weaker: it passed its trial on a real task",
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


def basis(evidence: Evidence) -> str:
    if not evidence.trials and evidence.basis == "recording":
        return "Weaker: compiled from a run, and not replayed."
    values = "with other values too" if evidence.other_values else "with the recorded values only"
    said = _BASES[evidence.basis] + (f", {values}." if evidence.trials else ".")
    shortcut = f" It also passed from {evidence.shortcut}, which it opens as a shortcut."
    return said + shortcut if evidence.shortcut else said


def score(evidence: Evidence | None) -> str:
    if evidence is None:
        return ""
    passed = sum(trial.passed_with for trial in evidence.trials)
    return (f"{passed}/{len(evidence.trials)} " if evidence.trials else "") + evidence.basis
