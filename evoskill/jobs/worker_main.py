"""A worker's process. It replays what it is sent, and ends when its input closes."""

import asyncio
import os
import pickle
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import IO, Any

from evoskill.agents.loading import load_agent
from evoskill.errors import EvoskillError
from evoskill.jobs.instance import Instance, SandboxProcess, load_function
from evoskill.jobs.records import Result
from evoskill.jobs.workers import LEAVING, Order, Setup
from evoskill.learning.replay.examples import SandboxExamples
from evoskill.learning.replay.replay import Replay, draft_id, took_part, wrote_wrongly
from evoskill.learning.replay.runner import ConfinedRunner
from evoskill.learning.replay.sandbox import SandboxReplayer
from evoskill.learning.report import LearnReport
from evoskill.learning.sandbox import Sandbox
from evoskill.model.task import Task
from evoskill.settings import load_settings
from evoskill.store.jobs import Pictures
from evoskill.surfaces import awaiting
from evoskill.surfaces.browser.host import Host, LoopHost, ThreadHost

_SHOWN_STEPS = 60


class ReplayWorker:
    def __init__(self, setup: Setup, cleanup: ExitStack) -> None:
        job, spec = setup.job, setup.job.sandbox
        self._setup, self._settings = setup, load_settings(**setup.settings)
        cleanup.enter_context(self._settings.own_words())
        named, command = (None, job.agent) if isinstance(job.agent, list) else (job.agent, None)
        self._agent = load_agent(named, command)
        hooks = (spec.login, job.check, *(task.check for task in job.tasks))
        self._hooks = {name: load_function(name) for name in hooks if name}
        self.instance = setup.instance or Instance.new(spec, setup.number, cleanup)
        self._sandbox = SandboxProcess(spec, self.instance)
        self._host = ThreadHost(self._settings)
        # This refuses a sandbox that is the live system, before any command has been run.
        self._examples(Task("-", expect={"url": "/"}), None)
        if setup.instance is None:
            cleanup.callback(self._sandbox.stop)
            self._sandbox.start()
        cleanup.callback(self._host.close)

    def _examples(self, task: Task, check: str | None) -> SandboxExamples:
        spec = self._setup.job.sandbox
        context = {
            "storage_state": spec.storage_state, "ignore_https_errors": spec.ignore_https_errors,
        }  # fmt: skip
        command = self.instance.fill(spec.start or "") if spec.is_desktop else None
        sandbox = Sandbox(
            reset=self._sandbox.reset, check=self._hooks.get(check or ""), tasks=[task],
            base_url=None if command else self.instance.url, command=command,
            context={k: v for k, v in context.items() if v},
            login=self._hooks.get(spec.login or ""), allow=spec.allow,
            shares_live_origin=spec.shares_live_origin,
        )  # fmt: skip
        return SandboxExamples(
            sandbox, self._settings, self._setup.live_origins, self._setup.written
        )

    def play(self, order: Order) -> tuple[Result, Pictures]:
        if any(map(awaiting.is_async, (self._agent, *self._hooks.values()))):
            return asyncio.run(self._play_on_loop(order))
        return self._host.run(lambda: self._play(self._host, order))

    async def _play_on_loop(self, order: Order) -> tuple[Result, Pictures]:
        host = LoopHost(self._settings)
        try:
            return await awaiting.run_sync(self._play, host, order)
        finally:
            await awaiting.run_sync(host.close)

    def _play(self, host: Host, order: Order) -> tuple[Result, Pictures]:
        task = order.task.to_task(self.instance.url, self._setup.secrets)
        names = {draft_id(subject.skill): subject.name for subject in order.skills}
        runner = ConfinedRunner(
            host, self._settings, LearnReport(), self._agent, self._settings.screenshots, names
        )
        replayer = SandboxReplayer(self._examples(task, order.task.check), runner)
        agent = self._agent if order.with_agent else None
        skills = [subject.skill for subject in order.skills]
        variations = [order.variation] if order.variation else []
        try:
            replay = replayer.replay(task, agent=agent, skills=skills, variations=variations)
            run, result = replay.run, result_of(replay, order)
            if order.tries_idling and run.passed:
                idle = replayer.replay(task, variations=variations).run if run.steps else run
                result = result.but(passes_idly=idle.passed)
        except EvoskillError as error:
            raise error.__cause__ if isinstance(error.__cause__, EvoskillError) else error from None
        return result, Pictures(replay.opening, replay.screenshot)


def result_of(replay: Replay, order: Order) -> Result:
    run, blocked = replay.run, sorted(replay.blocked_hosts)
    names = {draft_id(subject.skill): subject.name for subject in order.skills}
    fired = [subject.name for subject in order.skills if took_part(subject.skill, run)]
    composite = names.get(run.stopped_skill or run.served_by)
    result = Result(
        status="passed", fired=fired, agent_calls=run.agent_calls, cost=run.usage.cost,
        seconds=run.seconds, steps=[f"{s.source}: {s}" for s in run.steps[:_SHOWN_STEPS]],
    )  # fmt: skip
    if run.environment_failed:
        return result.but(status="error", reason=f"{run.reason} {run.outage}".strip())
    if run.stopped_skill:  # an agent that saves the task does not mend the skill
        reason = run.skill_stop
    elif not (run.served_by or order.with_agent or order.control):
        reason = "No skill applies to this task, and the job has no agent to do it."
    elif run.passed:
        return result
    else:
        reason = run.reason
    if blocked:
        reason += f" The page was kept from {', '.join(blocked[:3])}: see `allow`."
    wrote = any(write.outcome != "refused" for write in run.writes)
    # A skill that stopped at a log-in screen has met the sandbox's fault, not its own.
    locked_out = run.final.is_login and not run.steps
    return result.but(
        status="error" if locked_out else "failed", reason=reason,
        blamed=[] if locked_out else [composite] if composite else fired,
        wrong=bool(composite and not run.passed and (wrote or run.served_by)),
        wrote=wrote, wrote_wrongly=wrote_wrongly(run),
    )  # fmt: skip


def _listen(source: IO[bytes], inbox: "SimpleQueue[Any]", busy: threading.Event) -> None:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            message = pickle.load(source)
            busy.set()
            inbox.put(message)
    inbox.put(None)
    if busy.is_set():  # the job is gone, and nobody waits for this answer
        os.kill(os.getpid(), signal.SIGINT)
    threading.Event().wait(LEAVING)
    os._exit(1)


def main() -> None:
    # What a hook prints or reads must stay out of the conversation with the job.
    source, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    inbox, busy = SimpleQueue[Any](), threading.Event()
    threading.Thread(target=_listen, args=(source, inbox, busy), daemon=True).start()
    with suppress(KeyboardInterrupt, BrokenPipeError), ExitStack() as cleanup:
        player = None
        while (message := inbox.get()) is not None:
            answer: object
            try:
                if player is None:
                    player = ReplayWorker(message, cleanup)
                    answer = player.instance
                else:
                    answer = player.play(message)
            except EvoskillError as error:
                answer = EvoskillError(str(error))
            busy.clear()
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    try:
        main()
    except EvoskillError as error:
        print(f"warning: {error}", file=sys.stderr)
    sys.stdout.flush()
    os._exit(0)  # a server's thread that a hook started must not keep the process alive
