"""What the id of a Claude model says, as Anthropic, Bedrock or Vertex spell it."""

import re

_VERSION = re.compile(r"claude-(?:([a-z]+)-)?(\d+)(?:[-.](\d)(?!\d))?")


def is_bedrock(model: str) -> bool:
    return model.startswith("arn:") or "anthropic.claude-" in model


def family_and_version(model: str) -> tuple[str, tuple[int, int] | None]:
    found = _VERSION.search(model)
    return (found[1] or "", (int(found[2]), int(found[3] or 0))) if found else ("", None)


def is_legacy_bedrock(model: str) -> bool:
    """Whether it may be served by Bedrock's older API. A profile's ARN does not say, so it may."""
    version = family_and_version(model)[1]
    return is_bedrock(model) and (version is None or version <= (4, 6))
