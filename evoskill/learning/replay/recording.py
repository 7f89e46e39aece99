"""Replaying a task against a run's recording, with the network closed."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256

from evoskill.learning.errors import Unlearnable
from evoskill.learning.replay import substitute
from evoskill.learning.replay.replay import Replay
from evoskill.learning.replay.runner import ConfinedRunner, Environment
from evoskill.learning.replay.scripted_agent import ScriptedAgent, ScriptStep, script_of
from evoskill.learning.tasks.template import TaskTemplate, is_secret
from evoskill.model import template
from evoskill.model.code_boxes import rows_of_boxes, sizes_of
from evoskill.model.recording import Exchange
from evoskill.model.redaction import marker, restore
from evoskill.model.screen import Element
from evoskill.model.skill import Skill
from evoskill.model.task import Task
from evoskill.model.trajectory import Run
from evoskill.model.urls import desktop_app
from evoskill.runtime.hooks import Agent, Hooks
from evoskill.settings import Variation
from evoskill.store.recordings import Recordings
from evoskill.surfaces.browser.playback import Playback

_PATIENCE = 3  # seconds: a recording answers at once
_DIGITS = 6  # of a numeric secret whose field sets no limit


class RecordingReplayer:
    """Serves recordings to a browser in place of the application."""

    def __init__(self, recordings: Recordings, runner: ConfinedRunner) -> None:
        self._recordings, self._runner, self.settings = recordings, runner, runner.settings
        self._loaded: dict[str, list[Exchange]] = {}

    def has_recording(self, run: Run) -> bool:
        return bool(self._load(run))

    def recording_of(self, run: Run) -> list[Exchange]:
        """Without the attempts that were refused. Raises Unlearnable if it cannot be replayed."""
        if desktop_app(run.origin):
            raise Unlearnable(
                "A desktop application cannot be replayed from a recording.",
                "Learn with a sandbox whose `command` starts it on a copy of its data.",
                again=True,
            )
        exchanges = self._load(run)
        if not any("html" in exchange.content_type for exchange in exchanges):
            raise Unlearnable(
                "There is no recording of its pages: recordings are off, it was pruned, or the run "
                "began on a page that was already open.",
                "Run the task again with its `url` and recordings on, or learn with a sandbox.",
            )
        return _without_refusals(exchanges, run)

    def _load(self, run: Run) -> list[Exchange]:
        if run.id not in self._loaded:
            self._loaded[run.id] = self._recordings.load(run.id) or []
        return self._loaded[run.id]

    def replay(
        self,
        task: Task,
        exchanges: Sequence[Exchange],
        *,
        agent: Agent | None = None,
        skills: Sequence[Skill] = (),
        drafts: Sequence[Skill] = (),
        variations: Sequence[Variation] = (),
    ) -> Replay:
        """No server judges it: the caller compares its writes."""
        playback = Playback(exchanges)
        environment = Environment(
            "recording", Hooks(check=lambda task, page: True),
            browser_options=playback.browser_options, variations=variations, patience=_PATIENCE,
            prepare=playback.prepare,
        )  # fmt: skip
        with playback.serving(self._runner.host.browser()):
            replay = self._runner.replay(task, environment, agent, skills, drafts)
        return replace(replay, missing=playback.missing)

    def replay_script(
        self, script: list[ScriptStep], recorded: Run, task_template: TaskTemplate, skill: Skill,
        drafts: Sequence[Skill],
    ) -> Replay:  # fmt: skip
        """A scripted agent does the task of `skill`, with the values of the `recorded` run."""
        values = task_template.values(recorded) or {}
        task, agent = (
            task_with(skill, recorded, values, values),
            ScriptedAgent(task_template, script),
        )
        return self.replay(task, self.recording_of(recorded), agent=agent, drafts=drafts)

    def replay_correction(
        self, failed: Run, task_template: TaskTemplate, skill: Skill
    ) -> Replay | None:
        """The failed run as far as its corrected step, with the skill. None if that cannot be."""
        if failed.correction is None or not self.has_recording(failed):
            return None
        at, values = failed.correction.step, task_template.values(failed) or {}
        if failed.steps[at].source != "agent":  # a skill cannot step in where `act` was not used
            return None
        start = failed.but(steps=failed.steps[: at + 2], final=failed.screen_after(at + 1))
        agent = ScriptedAgent(task_template, script_of(start, values))
        task = task_with(skill, failed, values, values)
        return self.replay(task, self._load(failed), agent=agent, drafts=[skill])


def task_with(skill: Skill, source: Run, old: dict[str, str], new: dict[str, str]) -> Task:
    """The recorded task with these values. Secrets were never stored, so stand-ins are used."""
    names = [*(n for n, value in old.items() if is_secret(value)), *source.task.secret_names]
    secrets = {name: _stand_in(name, source) for name in names}
    values, url = new | secrets, _start(source)
    in_text = {n for text in (skill.task, *skill.directions) for n in template.names(text)}
    params = {n: v for n, v in values.items() if n not in secrets or n in in_text}
    return Task(
        template.render(skill.task, values),
        url and restore(substitute.renamed_url(url, old, new), secrets),
        params,
        {name: secret for name, secret in secrets.items() if name not in params},
    )


def _stand_in(name: str, source: Run) -> str:
    """A secret that its field will take."""
    starts = (marker(name), f"⟦{name}, part 1 of ")
    texts = ((s, text) for s in source.steps for text in (s.action.text, s.value) if s.target)
    entry = next((step for step, text in texts if text and text.startswith(starts)), None)
    field = (entry and entry.target) or Element(role="")
    rows = (row for row in rows_of_boxes(entry.screen) if row[0].ref == field.ref) if entry else ()
    room = sum(sizes_of(next(iter(rows), [])))
    if field.numeric or room:
        digits = str(int(sha256(name.encode()).hexdigest(), 16))
        return digits[: room or field.max_length or _DIGITS]
    return f"stand-in/{name}+0Aa"[-field.max_length :]


def _start(run: Run) -> str | None:
    first = run.steps[0].screen.url if run.steps else ""
    return run.task.url or (first if first.startswith("http") else None)


def _without_refusals(exchanges: list[Exchange], source: Run) -> list[Exchange]:
    """A skill leaves out the attempts that were refused, so their replies must not be given."""
    replies = [i for i, exchange in enumerate(exchanges) if exchange.is_write]
    if len(replies) != len(source.writes):
        return exchanges
    refused = {i for i, w in zip(replies, source.writes, strict=True) if w.outcome == "refused"}
    return [exchange for i, exchange in enumerate(exchanges) if i not in refused]
