"""A structured answer from text and images, whichever provider gives it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from evoskill.model.base import explain
from evoskill.model.trajectory import Usage
from evoskill.providers.failures import ModelError
from evoskill.settings import Settings

Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Answer(Generic[Shape]):
    value: Shape
    usage: Usage


class LanguageModel(Protocol):
    def ask(
        self, shape: type[Shape], *, system: str, text: str, images: Sequence[bytes] = ()
    ) -> Answer[Shape]:
        """Raises ModelError. A `shape` holds no dict, Any or recursion: providers reject them."""
        ...


def language_model(settings: Settings, provider: Literal["claude", "openai"]) -> LanguageModel:
    if provider == "claude":
        from evoskill.providers.claude import Claude

        return Claude(settings)
    from evoskill.providers.openai import OpenAI

    return OpenAI(settings)


def parsed(provider: str, shape: type[Shape], text: str, usage: Usage) -> Answer[Shape]:
    """Not every server enforces a schema, and some put a fence around the JSON."""
    text = text.strip().removeprefix("```json").strip("`")
    try:
        return Answer(shape.model_validate_json(text), usage)
    except ValidationError as error:
        message = f"{provider}'s answer is not in the form asked for: {explain(error)}"
        raise ModelError(message, usage=usage) from None
