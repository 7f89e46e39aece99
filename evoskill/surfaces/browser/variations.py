"""Changed environments, in which a skill should still hold."""

from collections.abc import Mapping
from typing import Any

from playwright.sync_api import Page

from evoskill.settings import Variation
from evoskill.surfaces.browser.launch import VIEWPORT

_ZOOM = 1.25
_OTHER_VIEWPORT = {"width": 1366, "height": 768}
_SLOW = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}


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
    """Delay each of the page's requests, for as long as the page lives."""
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", _SLOW)
