"""The SDK client that the setting `claude_client` or `openai_client` gives."""

from pkgutil import resolve_name
from typing import Any

from evoskill.providers.failures import ModelError


def given_client(setting: str, given: Any, resource: str) -> Any:
    """`given` is a client, a function that makes one, or the "MODULE:NAME" of either."""
    try:
        client = resolve_name(given) if isinstance(given, str) else given
        client = client() if callable(client) else client
    except Exception as error:  # the user's code, which may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise ModelError(f"{setting} gave no client ({cause}).") from None
    kind = type(client).__name__
    if not hasattr(client, resource) or kind.startswith("Async"):
        raise ModelError(f"{setting} must give a synchronous client of the SDK, not {kind}.")
    return client
