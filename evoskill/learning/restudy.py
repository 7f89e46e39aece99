"""Which of the runs that gave no proved skill are studied again, now that something has changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, version

from evoskill.learning.sandbox import Sandbox
from evoskill.model.trajectory import Run
from evoskill.runtime.hooks import Agent
from evoskill.runtime.recording.secrets import redactor_for, stored_task
from evoskill.settings import Settings

_MAX_RUNS = 200  # the newest; further ones follow in the next `learn`
_SANDBOX = "sandbox:"
_IRRELEVANT = {
    "library", "files", "chroma_url", "frozen", "headed", "judge", "dormant_days", "prices",
    "recording_days", "recording_megabytes", "claude_base_url", "openai_base_url",
    "run_days", "screenshot_days", "trace_values",
    "claude_client", "openai_client",
    "matcher", "reviewer", "keep_login", "shortcuts",
    "browser_url", "browser_protocol", "browser_headers", "max_browsers",
}  # fmt: skip


@dataclass(frozen=True)
class Circumstances:
    """What a `learn` has to work with: the release, the settings, the sandbox and the agent."""

    name: str
    """Equal for two that would make the same of a run. It is stored in `Run.studied_with`."""
    again: bool = False
    """The user has asked for another study, whatever has changed."""

    @classmethod
    def of(
        cls,
        settings: Settings,
        sandbox: Sandbox | None,
        agent: Agent | None,
        *,
        again: bool = False,
    ) -> "Circumstances":
        means: list[object] = [_release(), settings.model_dump_json(exclude=_IRRELEVANT)]
        if sandbox:
            tasks = [stored_task(task, redactor_for(task)) for task in sandbox.tasks]
            hooks = [_name_of(hook) for hook in (agent, sandbox.check, sandbox.login)]
            means += [tasks, hooks, sandbox.base_url, sorted(sandbox.allow), sandbox.command]
            means += sorted(sandbox.context)
        digest = sha256(repr(means).encode()).hexdigest()[:12]
        return cls(_SANDBOX + digest if sandbox else digest, again)

    def due(self, studied: Sequence[Run]) -> list[Run]:
        """Those of the studied runs that call for another study."""
        return [run for run in studied if is_open(run) and self._is_new_to(run)][:_MAX_RUNS]

    def _is_new_to(self, run: Run) -> bool:
        """Leaving the sandbox out is nothing new: a recording shows less."""
        had_sandbox = any(name.startswith(_SANDBOX) for name in run.studied_with)
        has_less = had_sandbox and not self.name.startswith(_SANDBOX)
        return self.again or not (has_less or self.name in run.studied_with)


def is_open(run: Run) -> bool:
    """Whether an agent's run has given no skill, or only one on trial."""
    teaches = run.status in ("success", "failed", "unverified") and not run.environment_failed
    worked = run.agent_calls or run.stopped_skill
    return bool(teaches and worked and (run.studied_with or not run.taught))


def _name_of(hook: object) -> str:
    return str(getattr(hook, "__qualname__", type(hook).__name__))


def _release() -> str:
    try:
        return version("evoskill")
    except PackageNotFoundError:
        return ""
