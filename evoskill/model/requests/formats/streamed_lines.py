"""Bodies of one JSON value a line: JSON Lines, and the rows of React Server Components."""

import re

from evoskill.model.requests.body import collect, join, json_fields
from evoskill.model.requests.call import Format

THROWN = "$thrown"
"""The one field of a server action's reply if the action threw."""
_ROW = re.compile(r"^([0-9a-f]+):(.*)$", re.M)
_REFERENCE = re.compile(r"\$@?([0-9a-f]+)")
_MAX_LINES = 500


class StreamedLines(Format):
    """Lines become a list. Of React's rows only the action's own result is kept."""

    def unpack(self, text: str, content_type: str) -> dict[str, str] | None:
        if "x-component" in content_type:
            return _action_result(dict(_ROW.findall(text)))
        lines = text.strip().splitlines()
        if len(lines) < 2 or not all(line.startswith("{") for line in lines):
            return None
        # The outcome is at the end of a long stream.
        parsed = [json_fields(line) for line in lines[-_MAX_LINES:]]
        if not all(parsed) or (len(lines) > _MAX_LINES and not content_type):
            return None
        return collect(
            (join(str(place), name), value)
            for place, fields in enumerate(parsed)
            for name, value in (fields or {}).items()
        )


def _action_result(rows: dict[str, str]) -> dict[str, str]:
    """Row 0 refers to the result: under `a`, or in older versions as its first item."""
    root = json_fields(rows.get("0", "")) or {}
    result = root.get("a", root.get("0", ""))
    reference = _REFERENCE.fullmatch(result)
    row = rows.get(reference[1], "") if reference else ""
    if row.startswith("E") or rows.get("0", "").startswith("E"):
        return {THROWN: "true"}
    return {k: v for k, v in (json_fields(row) or {}).items() if v != "$undefined"}
