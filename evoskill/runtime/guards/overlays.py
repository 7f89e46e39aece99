"""Overlays that may be dismissed without asking, and things that need a person."""

from collections import defaultdict

from evoskill.language import wording
from evoskill.model.screen import Element, Screen

_BADGE_WIDTH = 290  # pixels; a narrower frame is the badge of an invisible CAPTCHA
_FEW_CONTROLS = 8  # a page with fewer, under a CAPTCHA's heading, is the challenge itself


def _layers(screen: Screen) -> list[list[Element]]:
    layers = defaultdict(list)
    for element in screen.shown:
        if key := element.layer or (element.frame and element.ref.partition("-")[0]):
            layers[key].append(element)
    return list(layers.values())


def _text(layer: list[Element]) -> str:
    return " ".join([layer[0].dialog, *(e.name for e in layer if e.role != "link")])


def is_cookie_notice(layer: list[Element]) -> bool:
    """Whether a layer speaks of cookies and takes no text, unlike a bakery's order form."""
    return bool(wording.COOKIES.search(_text(layer))) and not any(e.takes_text for e in layer)


def in_cookie_notice(screen: Screen, element: Element) -> bool:
    return any(element in layer and is_cookie_notice(layer) for layer in _layers(screen))


def dismiss_control(screen: Screen, spare: Element | None = None) -> Element | None:
    """The control that declines a cookie notice or closes an announcement. It never accepts.

    A layer that holds `spare` is left alone, since that is where someone means to act.
    """
    for layer in _layers(screen):
        if spare is not None and spare.is_control and spare in layer:
            continue
        text = _text(layer)
        if is_cookie_notice(layer):
            exits = [wording.DECLINE, wording.CLOSE]
        elif wording.NOTICE.search(text) and not wording.ERROR.search(text):
            exits = [wording.CLOSE]
        else:
            continue
        for pattern in exits:
            if pattern is wording.CLOSE and wording.TERMS.search(text):
                break  # "by closing this you agree"
            for e in layer:
                if e.is_control and not e.covered and not e.disabled and pattern.search(e.name):
                    return e
    return None


def captcha(screen: Screen) -> Element | None:
    """A challenge, as opposed to a page that speaks of one or carries an invisible one's badge."""

    def challenges(e: Element) -> bool:
        if e.role == "frame":
            return e.box.width >= _BADGE_WIDTH and not e.offscreen and not e.covered
        if e.checked is not None or e.takes_text:
            return not (e.checked or e.value or wording.CAPTCHA_SETTING.search(e.title))
        return e.role == "heading" and len(screen.controls) < _FEW_CONTROLS

    return next(
        (e for e in screen.shown if wording.CAPTCHA.search(e.title) and challenges(e)), None
    )
