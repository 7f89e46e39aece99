"""Changed environments, in which a skill should still hold."""

from collections.abc import Mapping
from typing import Any

from playwright.sync_api import Error, Page

from evoskill.settings import Variation
from evoskill.surfaces.browser.launch import VIEWPORT

_ZOOM = 1.25
_OTHER_VIEWPORT = {"width": 1366, "height": 768}
_FAST = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
_SLOW = _FAST | {"latency": 300}
# A skill waits for these whenever they come, so to delay them only makes its replay long.
_PASSIVE = ("css", "svg", "png", "jpg", "gif", "ico", "woff", "woff2")


def varied(options: Mapping[str, Any], variation: Variation | None) -> dict[str, Any]:
    """The options of `new_context` for that environment."""
    match variation:
        case "dark":
            return {**options, "color_scheme": "dark"}
        case "zoom":  # zooming in leaves a page fewer CSS pixels, each of them larger
            size = options.get("viewport") or VIEWPORT
            smaller = {side: round(pixels / _ZOOM) for side, pixels in size.items()}
            return {**options, "viewport": smaller, "device_scale_factor": _ZOOM}
        case "viewport":
            return {**options, "viewport": _OTHER_VIEWPORT}
    return dict(options)


def slow_down(page: Page) -> None:
    """Delay the page's documents, scripts and data, for as long as the page lives."""
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    rules = [_FAST | {"urlPattern": f"*://*:*/*.{ending}"} for ending in _PASSIVE]
    rules.append(_SLOW | {"urlPattern": ""})
    try:
        conditions = {"offline": False, "matchedNetworkConditions": rules}
        session.send("Network.emulateNetworkConditionsByRule", conditions)
    except Error:  # an older Chromium can only delay every request
        session.send("Network.emulateNetworkConditions", _SLOW | {"offline": False})
