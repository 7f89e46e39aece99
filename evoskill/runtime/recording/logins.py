"""The further pages of a log-in, which only their place in a run tells from other forms."""

from collections.abc import Sequence

from evoskill.language import wording
from evoskill.model.redaction import MARKER
from evoskill.model.requests.names import says_change
from evoskill.model.screen import PROSE_ROLES
from evoskill.model.trajectory import Step
from evoskill.model.urls import origin_of, path_of

_ENTERING = ("type", "fill", "select", "upload")


def further_login_steps(steps: Sequence[Step], start: str) -> list[int]:
    """The steps, among redacted ones, on a page that follows a log-in's and takes only a secret.

    A page that may confirm the task itself is never one: the page that the task asked for, the last
    on which the run acted, one that follows the task's own work, and one that speaks of a change
    when no write follows it.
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
                if is_asked_for or not _takes_only_secrets(page) or _may_confirm(step, steps):
                    if any(map(_does_work, page)):
                        break
                    login = None
                else:
                    found += [own.index for own in page]
                page = []
        elif _does_work(step):
            break
    return found


def _does_work(step: Step) -> bool:
    return bool(step.sent) or (step.action.kind in _ENTERING and not _takes_only_secrets([step]))


def _may_confirm(step: Step, steps: Sequence[Step]) -> bool:
    if step is steps[-1]:
        return True
    if any(later.sent for later in steps[step.index + 1 :]):
        return False
    label = step.target.caption if step.target and not step.target.input else ""
    prose = [e.name for e in step.screen.shown if e.role in PROSE_ROLES]
    return not any(map(wording.LOG_IN.search, [label, *step.screen.headings])) and any(
        map(says_change, [label, *prose])
    )


def _place(url: str) -> tuple[str, str]:
    return origin_of(url), path_of(url)


def _takes_only_secrets(page: Sequence[Step]) -> bool:
    entries = [step.action.text or "" for step in page if step.action.kind in _ENTERING]
    return bool(entries) and all(MARKER.fullmatch(text.rstrip("\n")) for text in entries)
