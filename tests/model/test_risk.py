"""How much harm an action can do."""

import pytest

from evoskill.model.risk import risk_of


@pytest.mark.parametrize(
    ("label", "requests", "risk"),
    [
        ("Cancel", [], "read-only"),
        ("Save", ["POST /orders/4/change"], "reversible"),
        ("保存", ["POST /x"], "reversible"),
        ("Save", ["POST /posts/4/publish"], "costly"),
        ("Go", ["POST /x"], "costly"),
        ("提交", ["POST /x"], "costly"),
        ("Pay now", [], "irreversible"),
        ("确认转账", ["POST /x"], "irreversible"),
        ("OK", ["DELETE /items/4"], "irreversible"),
        ("Save", ["POST /graphql deleteItem"], "irreversible"),
        ("Display name", [], "read-only"),
    ],
)
def test_risk_comes_from_wording_and_requests(label, requests, risk):
    assert risk_of(label, requests) == risk


def test_a_chinese_button_means_the_same_with_a_space_in_it():
    assert risk_of("删 除", ["POST /user/del"]) == "irreversible"
