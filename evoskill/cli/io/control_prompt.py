"""Asking which control a step should have used."""

from evoskill.cli.io.console import fields, say
from evoskill.cli.io.prompts import ask
from evoskill.model.choices import Choice, choices_of
from evoskill.model.text import plain, quote
from evoskill.model.trajectory import Step

_CONTROLS_SHOWN = 40
_NAME_LENGTH = 50


def ask_control(step: Step) -> tuple[str | None, int | None]:
    """The control's name, and its index in the screen's elements. None for what is not known."""
    choices = choices_of(step)
    if not choices:
        return None, None
    say("That screen also had:")
    _list_names(choices)
    while answer := ask("Which should it have used? (its name, or Enter if none):"):
        if named := [choice for choice in choices if plain(choice.name) == plain(answer)]:
            if chosen := _ask_which(named):
                return chosen.name, chosen.element
        elif step.target and plain(step.target.title) == plain(answer):
            say(f"{quote(answer)} is the control that it used.")
        elif hidden := step.screen.named(answer):  # as in a menu that was closed
            return hidden[0].title, None
        else:
            # Part of a name only narrows the list: a skill will be built on this answer.
            similar = [choice for choice in choices if plain(answer) in plain(choice.name)]
            say(f"No control is named {quote(answer)}.", "These come close:" if similar else "")
            _list_names(similar)
    return None, None


def _ask_which(named: list[Choice]) -> Choice | None:
    if len(named) == 1:
        return named[0]
    by_number = {str(number): choice for number, choice in enumerate(named, 1)}
    fields([(number, choice.label) for number, choice in by_number.items()])
    while answer := ask(f"Which of these? (1-{len(named)}, or Enter for another name):"):
        if answer in by_number:
            return by_number[answer]
        say(f"There is no number {quote(answer)}.", stderr=True)
    return None


def _list_names(choices: list[Choice]) -> None:
    names = list(dict.fromkeys(choice.name for choice in choices))
    shown = [quote(name, _NAME_LENGTH) for name in names[:_CONTROLS_SHOWN]]
    if more := names[_CONTROLS_SHOWN:]:
        shown.append(f"and {len(more)} more (type part of a name to search)")
    fields([("", ", ".join(shown))], indent=0)
