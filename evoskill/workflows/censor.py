"""What of a workflow's values may be stored."""

import json
from hashlib import sha256
from typing import Any

from evoskill.language import wording
from evoskill.model.addresses import masked, with_masked_addresses
from evoskill.model.redaction import Redactor, marker
from evoskill.model.secret import Secrets, texts_of


class Censor:
    """Takes secrets out of values on their way to the store. They are never put back."""

    def __init__(self, secrets: Secrets) -> None:
        self._redact = Redactor(texts_of(secrets)).text

    def text(self, text: str) -> str:
        return masked(self._redact(text))

    def storable(self, value: Any) -> Any:
        clean = self._without_secrets(value)
        return with_masked_addresses(clean, said=str(clean))

    def _without_secrets(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self._redact(k): self._without_secrets(item, k) for k, item in value.items()}
        if isinstance(value, list):
            return [self._without_secrets(item, name) for item in value]
        if not isinstance(value, str):
            return value
        is_named = value and wording.SECRET_NAME.search(name)
        return marker("secret") if is_named else self._redact(value)

    def digest(self, value: Any) -> str:
        """Of whole addresses: two that differ only in a masked part may be two records."""
        return sha256(json.dumps(self._without_secrets(value), sort_keys=True).encode()).hexdigest()
