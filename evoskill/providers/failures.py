"""A provider's failures, in words that say what to do."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evoskill.errors import EvoskillError
from evoskill.model.text import quote
from evoskill.model.trajectory import Usage
from evoskill.model.urls import origin_of


class ModelError(EvoskillError):
    """A language model could not be reached, or gave no usable answer."""

    def __init__(self, message: str, *, usage: Usage | None = None, status: int = 0) -> None:
        super().__init__(message)
        self.usage = usage or Usage()
        """What the failed call still cost."""
        self.status = status


class NoKeyError(ModelError):
    """The provider has not been set up."""


def old_sdk(sdk: Any, feature: str, version: str) -> ModelError:
    return ModelError(
        f"{feature} needs a newer {sdk.__name__} package than {sdk.__version__}: "
        f'pip install "{sdk.__name__}>={version}".'
    )


def refusal(provider: str, explanation: str | None, usage: Usage | None = None) -> ModelError:
    said = f": {quote(explanation, 300)}" if explanation else ""
    return ModelError(f"{provider} refused the request{said}.", usage=usage)


@contextmanager
def explained(sdk: Any, client: Any, provider: str, key_variable: str) -> Iterator[None]:
    """Both SDKs name their exceptions alike. By the time one is raised, they have retried."""
    address = origin_of(str(client.base_url))
    try:
        yield
    except sdk.APITimeoutError:
        raise ModelError(f"{provider} did not answer in time (model_timeout).") from None
    except sdk.APIConnectionError:
        raise ModelError(f"{provider} could not be reached at {address}.") from None
    except sdk.APIStatusError as error:
        status, said = error.status_code, _message(error)
        if isinstance(key := getattr(client, "api_key", None), str) and len(key) > 7:
            said = said.replace(key, "…")
        summary = _summary(status, key_variable, error.response.headers.get("retry-after"))
        raise ModelError(
            f"{provider} {summary} (HTTP {status}: {quote(said, 300)}).", status=status
        ) from None
    except Exception as error:  # a cloud's credential library has exceptions of its own
        raise ModelError(f"The call to {provider} failed: {quote(str(error), 300)}.") from None


def _summary(status: int, key_variable: str, retry_after: str | None) -> str:
    if status in (401, 403):
        return f"did not accept the key; check {key_variable}"
    if status == 402:
        return "wants payment; check the account's credit"
    if status == 404:
        return "does not know the model or the address; check the model and base URL settings"
    if status == 429:
        when = f"in {retry_after} s" if retry_after and retry_after.isdigit() else "later"
        return f"is at its rate limit or quota; try again {when}"
    if status >= 500:
        return "is unavailable; try again later"
    return "rejected the request"


def _message(error: Any) -> str:
    body = error.body
    if isinstance(body, dict):
        body = body.get("error", body)
    return str(body.get("message", body) if isinstance(body, dict) else body or error.message)
