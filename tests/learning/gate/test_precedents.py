"""What an earlier rejection says against a composite that no server has judged, by table."""

from datetime import timedelta

import pytest

from evoskill.learning.gate.precedents import precedent
from evoskill.model.base import now
from evoskill.model.evidence import Evidence, Trial
from evoskill.model.skill import Skill, SkillStep, StoredSkill
from evoskill.store.skills.repository import Setback

OLD = Skill(kind="composite", origin="http://a", task="t", steps=[SkillStep(kind="back")])
OTHER = OLD.but(steps=[SkillStep(kind="reload")])
THEN = now()


def setback(basis="recording", in_use="", **trial):
    row = Trial(**{"task": "t", "passed_with": False, "fired": True} | trial)
    stored = StoredSkill(
        id="1", name="t", version=1, skill=OLD, content_hash="", state="rejected", validated=THEN,
        evidence=Evidence(basis=basis, trials=[row]),
    )  # fmt: skip
    return Setback(stored, in_use, THEN)


@pytest.mark.parametrize(
    ("earlier", "bars"),
    [
        (setback(in_use="failed"), {"recording", "stop", "nothing"}),
        (setback("sandbox"), {"recording", "stop", "nothing"}),
        (setback("sandbox", fired=False), set()),
        (setback(went_wrong=True), {"stop", "nothing"}),
        (setback(), {"nothing"}),
        (setback(in_use="stopped"), {"stop", "nothing"}),
    ],
)
def test_weak_evidence_does_not_outweigh_stronger(earlier, bars):
    def barred(skill, days):
        newest = THEN + timedelta(days=days)
        supports = ("recording", "stop", "nothing")
        return {support for support in supports if precedent(skill, newest, [earlier], support)}

    assert barred(OLD, 1) == bars
    assert barred(OTHER, 1) == set()
    assert barred(OTHER, -1) == (set() if earlier.in_use == "stopped" else bars)
