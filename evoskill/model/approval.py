"""Questions for a person."""

from hashlib import sha256
from typing import Literal

from pydantic import Field

from evoskill.model.base import Data, new_id
from evoskill.model.risk import Risk


class ApprovalRequest(Data):
    """What `approve` is asked. Secrets are redacted from every field."""

    id: str = Field(default_factory=new_id)
    kind: Literal["enable_skill", "action"]
    summary: str
    task: str
    origin: str
    record: str = ""
    values: dict[str, str] = {}
    risk: Risk
    screenshot: bytes | None = Field(None, repr=False, exclude=True)
    """A JPEG."""
    skill: str = ""
    subject: str = ""
    """The action in general terms, or the content hash of the skill to enable."""
    why: str = ""
    """For a skill: why it needs approval."""

    @property
    def scope(self) -> str:
        """What a standing approval covers: this action on this origin, with any values."""
        return sha256(repr((self.kind, self.origin, self.subject)).encode()).hexdigest()

    @property
    def binding(self) -> str:
        """What a single approval covers."""
        said = (self.scope, self.task, self.record, sorted(self.values.items()))
        return sha256(repr(said).encode()).hexdigest()


class HelpRequest(Data):
    """A run is suspended until a person has dealt with something in its browser."""

    cause: Literal["captcha", "question"]
    message: str
    task: str
    url: str
    screenshot: bytes | None = Field(None, repr=False, exclude=True)
