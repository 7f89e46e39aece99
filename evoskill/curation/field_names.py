"""The names of a request's fields, for a person."""

import re
from collections.abc import Iterable

# Objects that describe the user and the client, and that ride along with every call.
_CONTEXT = re.compile(
    r"(?:^|[.>\[])_*(?:(?:user|client|app|request)_?)?(?:context|ctx|extensions)\]?[.>\[]",
    re.I,
)
_OWN = re.compile(r"[^.>]*[^\W\d_][^.>]*(?:[.>](?:\d+|\{#\}))*$")


def is_context(name: str) -> bool:
    return _CONTEXT.search(name) is not None


def short_names(names: Iterable[str]) -> dict[str, str]:
    """For `params.args.0.title` it is `title`, unless another field ends in that too."""
    ends = {name: found[0] if (found := _OWN.search(name)) else name for name in names}
    taken = list(ends.values())
    return {name: end if taken.count(end) == 1 else name for name, end in ends.items()}
