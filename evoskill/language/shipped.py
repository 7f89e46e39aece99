"""The language files that come with the package."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


@cache
def files() -> dict[str, dict[str, Any]]:
    """By language, each meaning's entries as they are written."""
    paths = sorted(Path(__file__).with_name("files").glob("*.yaml"))
    return {path.stem: yaml.load(path.read_bytes(), _LOADER) for path in paths}
