"""The rules of precedence, by table."""

import pytest

from evoskill.model.precedence import Answer, Ground, is_rejected
from evoskill.model.trajectory import Correction, Run, StoredTask
from tests.decisions.desk import deletion

SAVE, SEND = Correction(step=2, instead="Save"), Correction(step=2, instead="Send")
ACME = deletion("Acme").but(values={"id": "1"})


@pytest.mark.parametrize(
    ("then", "now", "searched", "stands"),
    [
        (("success", None), ("success", None), False, True),
        (("success", None), ("failed", None), True, False),
        (("success", None), ("unverified", None), False, False),
        (("unverified", None), ("success", None), True, True),
        (("unverified", None), ("failed", None), True, False),
        (("failed", None), ("success", None), True, False),
        (("failed", None), ("failed", SAVE), True, True),
        (("failed", None), ("failed", SAVE), False, False),
        (("failed", SAVE), ("failed", SAVE), False, True),
        (("failed", SAVE), ("failed", SEND), True, False),
        (("failed", SAVE), ("failed", None), False, False),
    ],
)
def test_which_changes_of_verdict_take_a_ground_away(then, now, searched, stands):
    old, new = (Run(task=StoredTask(text="t"), status=s, correction=c) for s, c in (then, now))
    assert (Ground.of(old, searched=searched).lost_by(new) is None) == stands


@pytest.mark.parametrize(
    ("answers", "rejected"),
    [
        ([], False),
        ([(ACME, False)], True),
        ([(ACME, False), (ACME, True)], False),
        ([(ACME, True), (ACME, False)], True),
        ([(ACME, False), (deletion("Bolt"), True)], True),
        ([(deletion("Bolt"), False)], False),
        ([(deletion("Bolt", "Delete Acme").but(values={"id": "2"}), False)], False),
        ([(deletion("Acme, edited today", "Delete Acme"), False)], True),
        ([(ACME.but(values={"id": "another token"}), False)], True),
        ([(deletion("Acme", "Delete Bolt").but(values={"id": "2"}), False)], False),
        ([(deletion("Acme", "Remove Acme"), False)], True),
        ([(deletion("Acme", "Remove Acme"), False), (ACME, True)], False),
        ([(ACME.but(subject="POST /delete", record=""), False)], True),
        ([(ACME.but(origin="https://other.test"), False)], False),
    ],
)
def test_which_rejections_outrank_a_standing_approval(answers, rejected):
    assert is_rejected(ACME, [Answer(*answer) for answer in answers]) == rejected
