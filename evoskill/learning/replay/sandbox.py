"""Replaying a task in the user's sandbox."""

from collections.abc import Sequence

from evoskill.errors import EvoskillError
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.replay import Replay
from evoskill.learning.replay.runner import ConfinedRunner, Environment
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.settings import Variation
from evoskill.surfaces.awaiting import resolve


class SandboxReplayer:
    """Resets the sandbox before each replay, and remembers the replays that it has made."""

    def __init__(self, examples: SandboxExamples, runner: ConfinedRunner) -> None:
        self.examples, self._runner = examples, runner
        self.settings, self.agent = runner.settings, runner.agent
        self._made: list[Replay] = []

    @property
    def blocked_hosts(self) -> set[str]:
        return {host for replay in self._made for host in replay.blocked_hosts}

    def screenshot_of(self, run: Run) -> bytes | None:
        return next((replay.screenshot for replay in self._made if replay.run.id == run.id), None)

    def replay(
        self,
        task: Task,
        *,
        agent: Agent | None = None,
        skills: Sequence[Skill] = (),
        drafts: Sequence[Skill] = (),
        variations: Sequence[Variation] = (),
        patience: float | None = None,
        shortcut: str = "",
    ) -> Replay:
        sandbox = self.examples.sandbox
        try:
            resolve(self._runner.host.on_caller(sandbox.reset)())
        except Exception as error:
            raise EvoskillError(
                f"the sandbox's reset raised {error!r}; learning stopped"
            ) from error
        environment = Environment(
            "sandbox", Hooks(check=sandbox.check, login=sandbox.login), self.examples.reachable,
            sandbox.context, sandbox.command, variations, patience, shortcut=shortcut,
        )  # fmt: skip
        self._made.append(self._runner.replay(task, environment, agent, skills, drafts))
        return self._made[-1]
