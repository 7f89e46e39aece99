"""Running a browser-use agent in an episode's browser."""

from importlib.metadata import PackageNotFoundError, version
from os import PathLike
from typing import TYPE_CHECKING, Any

from evoskill.errors import InputError, MissingExtraError
from evoskill.model.task import Task
from evoskill.runtime.driver import DriverAccess
from evoskill.runtime.episode import AsyncEpisode
from evoskill.runtime.result import RunResult
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser import bridge
from evoskill.surfaces.browser.host import BrowserNeeds
from evoskill.surfaces.browser.pages import debugging_endpoint

if TYPE_CHECKING:
    from evoskill.library import Library

# The page is open already, a verdict is evoskill's to give, and Ctrl-C is the caller's.
_DEFAULTS = {"directly_open_url": False, "use_judge": False, "enable_signal_handler": False}
_TAKEN = {
    "task": "give it to `arun`",
    "sensitive_data": "put it in `Task.secrets`",
    "controller": "call it `tools`",
    **dict.fromkeys(
        ("browser", "browser_session", "browser_profile"), "give `arun` a page, or let it start one"
    ),
}


class BrowserUseAgent:
    """An asynchronous agent, for `arun` and `alearn`. `options` go to `browser_use.Agent`."""

    _browser_needs = BrowserNeeds(debugging_port=True)

    def __init__(self, llm: Any, *, max_steps: int = 50, **options: Any) -> None:
        if llm is None:
            raise InputError("BrowserUseAgent needs a model, such as browser_use.ChatOpenAI(...)")
        for name in options.keys() & _TAKEN.keys():
            raise InputError(f"BrowserUseAgent sets `{name}` itself: {_TAKEN[name]}")
        _require_supported_version()
        self._llm, self._max_steps, self._options = llm, max_steps, _DEFAULTS | options

    async def __call__(self, episode: AsyncEpisode) -> None:
        from browser_use import Agent, Browser

        from evoskill.agents.browser_use.guard import Guard

        driver = DriverAccess(episode)
        endpoint = await awaiting.run_sync(debugging_endpoint, bridge.wrap(episode.page))
        browser = Browser(
            cdp_url=endpoint, keep_alive=True, enable_default_extensions=False,
            highlight_elements=False, no_viewport=True,
        )  # fmt: skip
        secrets: dict[str, Any] = dict(driver.secrets)
        agent = Agent(
            episode.prompt, self._llm, browser=browser, sensitive_data=secrets or None,
            **self._options,
        )  # fmt: skip
        guard = Guard(episode, agent)
        # Its own actions, such as a script that it evaluates, can write too.
        await awaiting.run_sync(driver.hold_all_writes)
        dialogs = driver.leaving_dialogs()
        await awaiting.run_sync(dialogs.__enter__)
        try:
            history = await agent.run(self._max_steps, guard.before_step, guard.after_step)
        finally:
            await browser.stop()
            await awaiting.run_sync(dialogs.__exit__, None, None, None)
        _claim(episode, history)

    @staticmethod
    def import_history(library: "Library", path: str | PathLike[str], task: Task) -> RunResult:
        """Store a file of `Agent.save_history` as an unjudged run of `task`."""
        from evoskill.agents.browser_use.history import read_history

        run = read_history(path, task)
        library._store.runs.save(run)
        return RunResult(run, library._mark)


def _claim(episode: AsyncEpisode, history: Any) -> None:
    if not history.is_done():
        errors = [error for error in history.errors() if error]
        episode.finish(False, reason=errors[-1][:500] if errors else "It did not finish.")
    elif (structured := history.structured_output) is not None:
        episode.finish(bool(history.is_successful()), structured.model_dump(mode="json"))
    else:
        episode.finish(bool(history.is_successful()), reason=history.final_result() or "")


def _require_supported_version() -> None:
    try:
        installed = version("browser-use")
    except PackageNotFoundError:
        raise MissingExtraError("BrowserUseAgent", "browser-use") from None
    if not installed.startswith("0.13."):
        raise InputError(
            f"BrowserUseAgent works with browser-use 0.13, and {installed} is installed. "
            "Run any other version as a CommandAgent."
        )
