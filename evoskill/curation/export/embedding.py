"""The modules that a script carries, so that it reads requests and replies as the skill does."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from evoskill.curation.export.rendering import source
from evoskill.language import lexicon, months, phrases, wording

PACKAGE = "embedded"
"""What the package is called inside a script."""
_ROOT = Path(__file__).parents[2]
_USED = ("model/downloads.py", "model/write.py", "runtime/writes/roles.py")
_BASE = "model/base.py"  # it needs Pydantic, so a script has a plain one in its place
_FILES, _MONTHS = "language/shipped.py", "language/months.py"
_MEANINGS = (
    wording.ANY_CHANGE, wording.ERROR, wording.SECRET_NAME, wording.NEXT_PAGE, wording.NO_ITEMS,
)  # fmt: skip


def modules() -> dict[str, str]:
    """By path, the source of each module that a script uses, and of all that those import."""
    return dict(sorted((_sources() | _language_data()).items()))


def _language_data() -> dict[str, str]:
    """A script has neither YAML nor Babel, so it carries what they would load."""
    keys = {key for meaning in _MEANINGS for key in meaning.keys}
    files: dict[str, dict[str, list[str]]] = {}
    for code, words in lexicon.files():
        for key in sorted(keys & words.keys()):
            files.setdefault(code, {}).setdefault(key, []).extend(phrases.entries(words[key]))
    return {
        _FILES: f"def files():\n    return {files!r}\n",
        _MONTHS: f"def month_numbers():\n    return {months.month_numbers()!r}\n",
    }


@cache
def _sources() -> dict[str, str]:
    found, waiting = {_BASE: source("base.py.txt"), _FILES: "", _MONTHS: ""}, list(_USED)
    while waiting:
        path = waiting.pop()
        if path not in found:
            text = (_ROOT / path).read_text(encoding="utf-8")
            waiting += _imported(text)
            text = text.replace("from pydantic import", "from evoskill.model.base import")
            found[path] = re.sub(r"(?m)^( *from )evoskill\b", rf"\1{PACKAGE}", text)
    return found


def _imported(text: str) -> Iterator[str]:
    """A package that is imported by name, as the formats are, comes with all of its modules."""
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("evoskill."):
            module = _ROOT.joinpath(*str(node.module).split(".")[1:])
            named = [module / alias.name for alias in node.names]
            files = [path.with_suffix(".py") for path in (module, *named)]
            files += [file for package in named for file in package.glob("*.py")]
            yield from (file.relative_to(_ROOT).as_posix() for file in files if _is_file(file))


def _is_file(path: Path) -> bool:
    """Also where the file system would take the class `Risk` for the module `risk`."""
    return path.is_file() and path.name.islower()


def as_literal(text: str) -> str:
    """Python for the text, which keeps its lines where quotation marks allow."""
    return repr(text) if "'''" in text or not text.endswith("\n") else f"r'''{text}'''"
