"""Which of an agent's actions are irreversible by their wording, and so ask first."""

from evoskill.language import wording
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.runtime.session import Session

_BUTTON_ROLES = ("button", "link", "menuitem", "clickable", "image")
_MAX_COMMAND_LENGTH = 40  # characters; a longer link is a title, not a command


class IrreversibleActionGuard:
    """Asks for approval before an agent presses a control such as "Delete"."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._approved_record = ""

    def check(self, action: Action, screen: Screen, target: Element | None) -> None:
        """Raise RunHalted unless approved. One approval covers a button and its confirmation."""
        firewall, control = self._session.firewall, _control_fired(action, screen, target)
        firewall.before_input(control)
        if control is None:
            return
        said = control.title
        if wording.AFFIRM.search(said) and control.dialog:
            said += " " + " ".join(e.name for e in screen.shown if e.dialog == control.dialog)
        if not wording.IRREVERSIBLE.search(said) or _only_opens(control):
            if not wording.AFFIRM.search(control.title):
                firewall.revoke_approval()
            return
        record = screen.record(control) if control.column else ""
        if not firewall.approved or record not in ("", self._approved_record):
            self._session.approve(f"{action.kind} {control}", screen, control)
            self._approved_record = record


def _control_fired(action: Action, screen: Screen, target: Element | None) -> Element | None:
    """The button that an action sets off: the one clicked, or the form's, for Enter in a field."""
    if target is None:
        return None
    enter = action.key in ("Enter", "NumpadEnter") or (
        action.kind == "type" and "\n" in (action.text or "")
    )
    if target.input:
        if not enter or not target.form or target.input == "textarea":
            return None
        return next((e for e in screen.controls if e.submits and e.form == target.form), None)
    pressed = action.kind in ("click", "mouse_down") or enter or action.key in ("Space", " ")
    return target if pressed and target.role in _BUTTON_ROLES else None


def _only_opens(control: Element) -> bool:
    """Whether a link names a place, such as "Refund requests", rather than an action."""
    if control.role != "link":
        return False
    return control.landmark == "navigation" or len(control.title) > _MAX_COMMAND_LENGTH
