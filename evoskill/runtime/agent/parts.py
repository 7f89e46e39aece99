"""Composite skills that an agent uses as parts of its task."""

from collections.abc import Mapping

from pydantic_core import to_jsonable_python

from evoskill.errors import InputError
from evoskill.model import inputs
from evoskill.model.action import ActResult
from evoskill.model.alias import Alias
from evoskill.model.risk import Risk
from evoskill.model.skill import SkillStep
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.retrieval.matching.aliases import alias_for
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.agent.actions import ActionHandler
from evoskill.runtime.agent.routes import known_routes, rest_of, route_in
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.locate import scenes
from evoskill.runtime.locate.waiting import Waiter
from evoskill.runtime.recording.secrets import stored_task
from evoskill.runtime.session import Session
from evoskill.runtime.skills.executor import Executor
from evoskill.runtime.skills.handover import progress_of
from evoskill.runtime.skills.trial import note_unseen_change


def open_parameters(bound: BoundSkill) -> list[str]:
    """The parameters that the agent must give: neither secret nor pinned."""
    return [p.name for p in bound.skill.parameters if not p.secret and not p.pinned]


class UnseenChanges:
    """Notes the steps of one skill that change something with no request to show for it."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._step: SkillStep | None = None
        self._first = 0
        """The index in the trajectory at which that step begins."""

    def before_step(self, executor: Executor) -> None:
        """Store the worst case, since a kill during the step would leave no sign of it."""
        session, step = self._session, executor.current
        self._step, self._first = step, len(session.recorder.steps)
        changes = step and step.risk is not Risk.READ_ONLY and not (step.writes or step.login)
        if changes and session.store:
            session.store.runs.save(session.recorder.redacted().but(steps=[], changed_unseen=True))

    def note(self, executor: Executor) -> None:
        """A step that was taken counts, even if the skill then stopped at its effect."""
        taken = any(not step.seeking for step in self._session.recorder.steps[self._first :])
        last = [self._step] if self._step and taken else []
        note_unseen_change(self._session, [*executor.done, *last])


class Parts:
    """Carries out `Episode.use_skill`."""

    def __init__(self, session: Session, handler: ActionHandler, skills: SkillSet) -> None:
        self._session, self._handler, self._skills = session, handler, skills
        self.offers = {bound.name: bound for bound in skills.related}
        """Those that are like the task. Any other that is in service may be used too."""
        self.routes = known_routes(skills.related)
        """The ways to the screens that those know."""
        self._used: list[tuple[BoundSkill, bool]] = []
        """Each use, and whether it ran to its end."""
        self._completed: Executor | None = None
        """That of the latest use, if it ran to its end."""
        self._read: dict[str, object] = {}
        """The outputs as the latest use left them."""

    def use(self, name: str, values: Mapping[str, object]) -> ActResult:
        session = self._session
        if (offered := self._find(name)) is None:
            if name in self.routes:
                return session.redactor(self._follow(self.routes[name]))
            return ActResult(status="refused", reason=f"No skill {quote(name)} is on offer.")
        params = {key: value for key, value in values.items() if key in open_parameters(offered)}
        try:
            given = Task(name, params=params).values | inputs.worded(offered.skill, params)
        except InputError as error:
            return session.redactor(ActResult(status="refused", reason=f"Not run: {error}."))
        pinned = {p.name: p.example for p in offered.skill.parameters if p.pinned}
        bound = BoundSkill(
            offered.id, name, offered.skill, given | pinned | session.task._secret_texts
        )
        session.firewall.add_values(*given.values())
        unseen = UnseenChanges(session)
        executor: Executor = Executor(
            session, bound, before_step=lambda: unseen.before_step(executor)
        )
        self._handler.anchor = self._completed = None
        try:
            session.check_running()
            self._handler.screen = executor.run(session.look())
            self._completed = executor
            result = ActResult(status="done", effect=str(progress_of(executor, bound)))
        except SkillStopped as stop:
            result = ActResult(status="refused", reason=str(progress_of(executor, bound, stop)))
        except RunHalted as halt:
            session.halt(halt)
            result = ActResult(status="refused", reason=halt.reason, stop=True)
        unseen.note(executor)
        self._read = to_jsonable_python(session.outputs, fallback=str)
        if executor.acted:
            session.fired(bound.id)
            self._used.append((bound, result.ok))
        return session.redactor(result)

    def _follow(self, bound: BoundSkill) -> ActResult:
        """Take a route from where the agent is. That is no use of the skill which knows it."""
        session, handler, whole = self._session, self._handler, route_in(bound)
        handler.anchor = self._completed = None
        self._used.append((bound, False))
        try:
            session.check_running()
            screen = session.look()
            if route := rest_of(whole, screen):
                screen = Executor(session, bound).run(screen, route.steps)
            elif scenes.mismatch(whole.to, screen, {}):
                raise SkillStopped(
                    f"to start on {whole.steps[0].scene.describe()}", f"saw {screen}"
                )
            handler.screen, _ = Waiter(session).until(
                screen, lambda now: not scenes.mismatch(whole.to, now, {})
            )
            if problem := scenes.mismatch(whole.to, handler.screen, {}):
                raise problem
        except SkillStopped as stop:
            return ActResult(status="refused", reason=f"The route ended early: {stop}.")
        except RunHalted as halt:
            session.halt(halt)
            return ActResult(status="refused", reason=halt.reason, stop=True)
        return ActResult(status="done", effect=f"This is {handler.screen}.")

    def missing_proof(self) -> str | None:
        """Why the latest use has not proved the skill's own task done. Raises RunHalted."""
        if self._completed is None:
            return "it did not run to its end"
        proof = self._completed.proof
        self._handler.screen = proof.await_outcome(self._handler.screen)
        return self._session.redactor(proof.missing(self._handler.screen))

    def _find(self, name: str) -> BoundSkill | None:
        if name in self.offers:
            return self.offers[name]
        offer = self._skills.offer(name)
        return offer and BoundSkill(offer.id, name, offer.skill, {})

    def alias(self) -> Alias | None:
        """The task's wording as an alias, if one use of one skill was all that the agent did."""
        session = self._session
        if len(self._used) != 1 or not self._used[0][1] or session.task.steps:
            return None
        bound = self._used[0][0]
        own = (s for s in session.recorder.steps if s.source != "guard" and s.skill != bound.id)
        read = {"downloads", *(step.output for step in bound.skill.steps)}
        if (
            any(s.action.kind != "wait" and not s.error for s in own)
            or session.outputs.keys() - read
            # An agent that filters or counts what was read does more than the skill.
            or to_jsonable_python(session.outputs, fallback=str) != self._read
        ):
            return None
        if (offer := self._skills.offer(bound.name)) is None or session.recorder.run.unrecorded:
            return None
        task = stored_task(session.task, session.redactor).to_task()
        return alias_for(bound.id, bound.skill, task, bound.values, "use_skill", offer.options)
