"""A progress bar on standard error. It shows only on a terminal, and leaves no trace."""

from typing import Self

from rich import progress
from rich.table import Column

from evoskill.cli.io.console import console, inert


class ProgressBar:
    """Call it with what is done, the total, and what is being done now."""

    def __init__(self) -> None:
        out = console(stderr=True)
        doing = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._bar = progress.Progress(
            progress.BarColumn(bar_width=16),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn("{task.description}", markup=False, table_column=doing),
            console=out,
            expand=True,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            disable=not out.is_terminal,
        )
        self._work = self._bar.add_task("Starting", total=None)

    def __call__(self, done: int, total: int, what: str) -> None:
        self._bar.update(self._work, completed=done, total=total, description=inert(what))

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
