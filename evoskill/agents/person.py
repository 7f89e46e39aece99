"""A person at the browser: for a whole demonstration, or for a hand-over in mid-run."""

import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future

from evoskill.model.approval import HelpRequest
from evoskill.model.text import quote
from evoskill.model.urls import desktop_app
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import Episode
from evoskill.surfaces.browser.host import BrowserNeeds

_GIVING_UP = ("cancel", "stop", "quit")
_CHOICE = "press Enter here (or type cancel): "


class Person:
    """An agent whose inputs are a person's, and a `help=` hook. Both are recorded.

    `ask(message)` tells the person something and blocks until they answer. It runs on a thread of
    its own. The default uses the terminal.
    """

    _browser_needs = BrowserNeeds(window=True)

    def __init__(self, *, ask: Callable[[str], str] | None = None) -> None:
        self._ask = ask or _ask_in_terminal

    def __call__(self, occasion: Episode | HelpRequest) -> "Future[str | bool] | None":
        if isinstance(occasion, HelpRequest):
            return self._answer_to(
                f"The task {quote(occasion.task, 200)} needs you: {quote(occasion.message, 500)}\n"
                f"Use the {_place(occasion.url)} or type an answer, then {_CHOICE}"
            )
        self._demonstrate(occasion)
        return None

    def _demonstrate(self, episode: Episode) -> None:
        task, driver = episode.task, DriverAccess(episode)
        lines = [f"Do this in the {_place(task.url)}: {task.text}"]
        lines += [f"  {n}. {step}" for n, step in enumerate(task.steps, 1)]
        lines += [f"  {name}: {value}" for name, value in task.values.items()]
        lines += filter(None, [episode.hints, f"When it is done, {_CHOICE}"])
        answer = self._answer_to(driver.redact("\n".join(lines)))
        if not driver.wait_for(answer.done):
            return
        done = answer.result() is not False
        episode.finish(done, reason="The person finished." if done else "The person cancelled.")

    def _answer_to(self, message: str) -> "Future[str | bool]":
        """What they typed, True for nothing, or False if they gave up."""
        answer: Future[str | bool] = Future()

        def wait() -> None:
            try:
                said = self._ask(message).strip()
                answer.set_result(said.casefold() not in _GIVING_UP and (said or True))
            except EOFError:
                answer.set_result(False)
            except BaseException as error:
                answer.set_exception(error)

        threading.Thread(target=wait, name="evoskill-person", daemon=True).start()
        return answer


def _place(url: str | None) -> str:
    return "application" if desktop_app(url) else "browser"


def _ask_in_terminal(message: str) -> str:
    print(message, end="", file=sys.stderr, flush=True)
    return input()
