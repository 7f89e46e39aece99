"""The libraries of one measurement: the one that grows, an empty one, and a frozen copy."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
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
        # Recordings serve learning without a sandbox, and the benchmark has one.
        self._folder, self._settings = folder / "library", {"recordings": False, **settings}
        self._fixed: dict[bool, Library] = {}
        self._cleanup = ExitStack()
        self._open: Library | None = None

    @property
    def growing(self) -> Library:
        if self._open is None:
            self._open = Library(self._folder, **self._settings)
        return self._open

    def fixed(self, page: Page, *, learned: bool) -> Library:
        """An empty library, or a copy of the one that grew. No attempt changes its skills."""
        if learned not in self._fixed:
            temporary = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="library-"))
            folder = Path(temporary, "library")
            if learned and self._folder.exists():
                self._close_growing()
                shutil.copytree(self._folder, folder, ignore=shutil.ignore_patterns("runs"))
            library = self._cleanup.enter_context(
                Library(folder, frozen=True, starter_pack=learned, **self._settings)
            )
            # A library in service has its index open; opening it is no part of a task.
            library.wrap(no_agent).run(Task("Warm up."), page=page)
            self._fixed[learned] = library
        return self._fixed[learned]

    def inventory(self) -> dict[str, Any]:
        skills = backstage.inventory(self.growing)
        self._close_growing()
        size = sum(path.stat().st_size for path in self._folder.rglob("*") if path.is_file())
        return skills | {"megabytes": size / 1e6}

    def close(self) -> None:
        with self._cleanup:
            self._close_growing()

    def _close_growing(self) -> None:
        library, self._open = self._open, None
        if library is not None:
            library.close()
