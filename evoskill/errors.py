"""Errors that reach users. Each message names the cause and, where there is one, the remedy."""


class EvoskillError(Exception):
    """Base of every error that evoskill raises on purpose."""


class InputError(EvoskillError, ValueError):
    """A task, action, setting or argument is not usable as given."""


class NotFoundError(EvoskillError, LookupError):
    """No run, skill or request has that name or id."""


class LibraryError(EvoskillError):
    """The library cannot be opened, or holds a damaged record."""


class BrowserError(EvoskillError):
    """No browser could be started, or it did not do what was asked."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(f"{problem} {remedy}" if remedy else problem)
        self.problem = problem
        """The message without its remedy."""


class MissingExtraError(EvoskillError, ImportError):
    """A feature needs packages that are not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the "{extra}" extra. In a checkout: pip install ".[{extra}]"'
        )


class RunStoppedError(EvoskillError):
    """An agent kept acting long after a guard ended its run."""
