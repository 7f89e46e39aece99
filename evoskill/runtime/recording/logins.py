"""The further pages of a log-in, which only their place in a run tells from other forms."""

from collections.abc import Sequence

from evoskill.model.redaction import MARKER
from evoskill.model.trajectory import Step
from evoskill.model.urls import origin_of, path_of

_ENTERING = ("type", "fill", "select", "upload")


def further_login_steps(steps: Sequence[Step], start: str) -> list[int]:
    """The steps, among redacted ones, on a page that follows a log-in's and takes only a secret.

    The page that the task asked for is never one, nor the last page on which the run acted: such a
    page confirms the task itself.
    """
    found: list[int] = []
    page: list[Step] = []
    login: Step | None = None
    for step in steps:
        if step.screen.is_login:
            login, page = step, []
        elif login:
            page.append(step)
            if step.writes or step.effect.navigated:
                is_asked_for = _place(start) == _place(step.screen.url) != _place(login.screen.url)
                is_last = step is steps[-1]
                if is_asked_for or is_last or not _takes_only_secrets(page):
                    login = None
                else:
                    found += [own.index for own in page]
                page = []
    return found


def _place(url: str) -> tuple[str, str]:
    return origin_of(url), path_of(url)


def _takes_only_secrets(page: Sequence[Step]) -> bool:
    entries = [step.action.text or "" for step in page if step.action.kind in _ENTERING]
    return bool(entries) and all(MARKER.fullmatch(text.rstrip("\n")) for text in entries)
