"""The loop of a ready agent."""

import json
from collections.abc import Callable

from evoskill.agents.toolkit.toolset import Json, Toolset

# Requests are capped, in the worst case, at 20 MB, 100 images and 200,000 tokens.
MAX_BYTES, MAX_IMAGES, MAX_TOKENS = 18_000_000, 80, 160_000


def converse(toolset: Toolset, send: Callable[[list[Json]], Json]) -> None:
    history = toolset.opening()
    while not toolset.done:
        history += toolset.respond(send(history))
        # Old screenshots cannot be pruned, since a history that was edited is rejected.
        if not toolset.done and (toolset._context_tokens > MAX_TOKENS or _is_bulky(history)):
            history = toolset.opening()


def _is_bulky(history: list[Json]) -> bool:
    body = json.dumps(history)
    return len(body) > MAX_BYTES or body.count("image/jpeg") > MAX_IMAGES
