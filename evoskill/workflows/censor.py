"""What of a workflow's values may be stored."""

import json
from hashlib import sha256
from typing import Any

from evoskill.language import wording
from evoskill.model.redaction import Redactor, marker
from evoskill.model.secret import Secrets, texts_of


class Censor:
    """Takes secrets out of values on their way to the store. They are never put back."""

    def __init__(self, secrets: Secrets) -> None:
        self.text = Redactor(texts_of(secrets)).text

    def storable(self, value: Any, name: str = "") -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.storable(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self.storable(item, name) for item in value]
        if not isinstance(value, str):
            return value
        return marker("secret") if value and wording.SECRET_NAME.search(name) else self.text(value)

    def digest(self, value: Any) -> str:
        return sha256(json.dumps(self.storable(value), sort_keys=True).encode()).hexdigest()
