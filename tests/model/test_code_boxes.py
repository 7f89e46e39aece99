import pytest

from evoskill.model.code_boxes import pieces_on
from evoskill.model.redaction import Redactor
from evoskill.model.screen import Box, Element, Screen


def screen(values, lengths, width=30):
    return Screen(
        elements=[
            Element(
                ref=f"e{n}", role="textbox", input="text", value=value, max_length=length,
                box=Box(n * 300, 10, width, 30),
            )
            for n, (value, length) in enumerate(zip(values, lengths, strict=True))
        ]
    )  # fmt: skip


@pytest.mark.parametrize(
    ("code", "shown", "pieces"),
    [
        ("738155", screen("738155", [1] * 6), list("738155")),
        ("738155", screen(["7", "3", "", "", "", ""], [0] * 6), list("738155")),
        ("738155", screen("738155", [6, 1, 1, 1, 1, 1]), list("738155")),
        ("738155", screen(["738", "1"], [3, 3], width=200), ["738", "155"]),
        ("ABCD-12-XYZ", screen(["ABCD", "", ""], [4, 2, 3]), ["ABCD", "12", "XYZ"]),
        ("738155", screen(["73", "12", ""], [2, 2, 2]), []),
        ("738155", screen([""] * 6, [1] * 6), []),
        ("738155", screen("73815", [1] * 5), []),
        ("738155", screen("738155", [0] * 6, width=200), []),
    ],
)
def test_which_boxes_hold_a_code(code, shown, pieces):
    assert [piece.text for piece in pieces_on(shown, [("code", code)]).values()] == pieces


def test_every_value_that_a_function_gave_stays_secret():
    redactor = Redactor()
    for code in ("738155", "902614"):
        redactor.add("code", code, beside_earlier=True)
    assert redactor.text("738155, then 902614") == "⟦code⟧, then ⟦code⟧"
