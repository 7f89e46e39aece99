"""The libraries of one measurement: the one that grows, and throw-away ones."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Page

from benchmarks import backstage
from evoskill import ApprovalRequest, Episode, Library, Task


def approve(request: ApprovalRequest) -> bool:
    """Saying yes to everything keeps a person's good sense out of the figures."""
    return True


def no_agent(episode: Episode) -> None:
    episode.finish(False, reason="There is no agent.")


class Shelf:
    def __init__(self, folder: Path, settings: Mapping[str, int]) -> None:
        self._folder, self._settings = folder / "library", settings
        self._open: Library | None = None

    @property
    def growing(self) -> Library:
        if self._open is None:
            self._open = Library(self._folder, **self._settings)
        return self._open

    @contextmanager
    def scratch(self, page: Page, *, learned: bool) -> Iterator[Library]:
        """An empty library, or a copy of the one that grew: no attempt affects another."""
        with tempfile.TemporaryDirectory(prefix="library-") as temporary:
            folder = Path(temporary, "library")
            if learned and self._folder.exists():
                self.close()
                pictures_and_traffic = shutil.ignore_patterns("runs", "recordings")
                shutil.copytree(self._folder, folder, ignore=pictures_and_traffic)
            with Library(folder, **self._settings) as library:
                # A library in service has its index open; opening it is no part of a task.
                library.wrap(no_agent).run(Task("Warm up."), page=page)
                yield library

    def inventory(self) -> dict[str, Any]:
        skills = backstage.inventory(self.growing)
        self.close()
        size = sum(path.stat().st_size for path in self._folder.rglob("*") if path.is_file())
        return skills | {"megabytes": size / 1e6}

    def close(self) -> None:
        library, self._open = self._open, None
        if library is not None:
            library.close()
