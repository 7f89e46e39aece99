import pytest

from evoskill import Task
from evoskill.agents.local.directions import Phrase, directions_of
from evoskill.agents.local.handover import Handover, read_handover
from evoskill.errors import InputError
from evoskill.providers.text_encoder import load_encoder
from evoskill.runtime.skills.handover import SkillProgress
from evoskill.settings import Settings


def read(*steps, **more):
    return directions_of(Task("Do it", steps=steps, **more))


@pytest.mark.parametrize(
    ("step", "verb", "value", "intent"),
    [
        ("Click Save", "click", "", "Save"),
        ("Go to Reports.", "click", "", "Reports"),
        ("Open the Billing tab", "click", "", "Billing"),
        ("Click New tab", "click", "", "New tab"),
        ("Press Save", "click", "", "Save"),
        ("Click Sign in", "click", "", "Sign in"),
        ('Click "Ada" in the row of "Ada"', "click", "", "Ada"),
        ('Click Edit in the row of "Ada"', "click", "", 'Edit in the row of "Ada"'),
        ('Hover over the row of "Ada"', "hover", "", "Ada"),
        ('Type "9.50" into Price', "fill", "9.50", "Price"),
        ('Type " a  b into c. " into the search box', "fill", " a  b into c. ", "search"),
        ('Fill in Town with "York"', "fill", "York", "Town"),
        ('Type "" into Town', "fill", "", "Town"),
        ("Clear Town", "fill", "", "Town"),
        ('Choose "On hold" in Status', "select", "On hold", "Status"),
        ("Untick Active", "untick", "", "Active"),
        ("Press the Enter key", "press", "Enter", ""),
        ("Press ctrl+a", "press", "Control+a", ""),
        ("Scroll to the bottom", "scroll", "bottom", ""),
        ("Accept the confirmation", "accept", "", ""),
        ("Go back", "back", "", ""),
    ],
)
def test_a_step_is_read(step, verb, value, intent):
    (direction,) = read(step)
    assert (direction.verb, direction.value, direction.target.intent) == (verb, value, intent)


def test_quoted_text_is_never_grammar():
    name = 'The "Ox" in the row of "Ax"'
    (typed, clicked) = read(
        f'Type "{name}" into Name', 'Click "the Save button in the dialog"', params={"name": name}
    )
    assert (typed.value, typed.target.row) == (name, "")
    assert clicked.target == Phrase(*["the Save button in the dialog"] * 2)


def test_a_value_can_be_named_and_a_secret_stays_a_marker():
    steps = ("Type the user name into User", "Type the password into Password")
    directions = read(*steps, params={"user_name": "ada"}, secrets={"password": "hunter22"})
    assert [d.value for d in directions] == ["ada", "⟦password⟧"]


def test_without_steps_the_text_is_split():
    text = '1. Open Terms and conditions\n2. Type "A. B, then C" in Name, tick Agree and click OK.'
    assert [(d.verb, d.value or d.target.label) for d in directions_of(Task(text))] == [
        ("click", "Terms and conditions"),
        ("fill", "A. B, then C"),
        ("tick", "Agree"),
        ("click", "OK"),
    ]


def test_a_step_that_it_cannot_read_is_named():
    with pytest.raises(InputError, match="Ponder the invoice"):
        read("Click Save", "Ponder the invoice")


STEPS = ("Open Suppliers", "Click New supplier", 'Type "Ada" into Name', "Click Save")
DEEDS = (
    'click link "Suppliers"',
    'click link "Add supplier"',
    'fill textbox "Name:" with "Ada"',
    'click button "Save"',
)


def handover(deeds, writes="", steps=STEPS):
    progress = SkillProgress("add-supplier", list(deeds), [writes] if writes else [], None)
    return read_handover(progress, read(*steps), load_encoder(Settings().encoder))


@pytest.mark.parametrize("count", range(5))
def test_it_carries_on_after_what_a_skill_did(count):
    assert handover(DEEDS[:count]) == Handover(count, risky=False)


def test_a_step_of_the_skills_own_does_not_count():
    assert handover([DEEDS[0], 'click button "Dismiss"']).done == 1


def test_a_step_that_comes_twice_is_skipped_once():
    assert handover(['click button "Next"'], steps=["Click Next", "Click Next"]).done == 1


def test_it_does_not_go_on_where_that_could_repeat_a_write():
    assert handover(DEEDS, "POST /suppliers", [*STEPS, "Click Publish"]) == Handover(4, False)
    assert handover([*DEEDS[:2], 'click button "Go"'], "POST /suppliers").risky
    assert handover([], "POST /suppliers").risky
    assert not handover(DEEDS, "POST /suppliers").risky
    assert not handover(['click button "Go"'], "POST /login").risky
