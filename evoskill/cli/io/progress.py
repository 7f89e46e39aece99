"""A progress bar on standard error. It shows only on a terminal, and leaves no trace."""

from typing import Self

from rich import progress
from rich.table import Column

from evoskill.cli.io.console import console, inert


class ProgressBar:
    """A progress callback that draws a bar: call it with (done, total, description)."""

    def __init__(self) -> None:
        out = console(stderr=True)
        description_column = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._bar = progress.Progress(
            progress.BarColumn(bar_width=16),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            progress.TextColumn(
                "{task.description}", markup=False, table_column=description_column
            ),
            console=out,
            expand=True,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            disable=not out.is_terminal,
        )
        self._task = self._bar.add_task("Starting", total=None)

    def __call__(self, done: int, total: int, description: str) -> None:
        self._bar.update(self._task, completed=done, total=total, description=inert(description))

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()
