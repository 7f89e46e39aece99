"""A composite skill's part in a run, and the evidence that it leaves for the verdict."""

from collections.abc import Sequence

from evoskill.model.screen import Screen
from evoskill.model.skill import COMPARED, SkillStep
from evoskill.retrieval.skill_set import BoundSkill
from evoskill.runtime.agent.atomic_skills import AtomicSkills
from evoskill.runtime.agent.parts import UnseenChanges
from evoskill.runtime.errors import RunHalted, SkillStopped
from evoskill.runtime.guards.login import Login
from evoskill.runtime.locate.locator import LoggedOut
from evoskill.runtime.session import Session
from evoskill.runtime.skills import trial
from evoskill.runtime.skills.executor import Executor
from evoskill.runtime.skills.handover import SkillProgress, progress_of, spoiled
from evoskill.runtime.verdict import RunEvidence


class CompositeRun:
    """Runs a composite skill, once more if the log-in had to be renewed."""

    def __init__(
        self, session: Session, evidence: RunEvidence, login: Login, atomic_skills: AtomicSkills,
        drafts: frozenset[str],
    ) -> None:  # fmt: skip
        self._session, self._evidence, self._login = session, evidence, login
        self._atomic_skills, self._drafts = atomic_skills, drafts
        self.at_fault = False
        """It stopped, and that counts against it."""
        self.final: Screen | None = None
        """The screen on which it has just checked its postcondition."""

    def run(
        self, bound: BoundSkill, screen: Screen, *, retried: bool = False,
        skipped: Sequence[SkillStep] = (),
    ) -> SkillProgress | None:  # fmt: skip
        """Returns how far the skill got, or None if it did the whole task.

        `skipped` are its first steps, if a shortcut has led past them.
        """
        session, recorder = self._session, self._session.recorder
        session.firewall.default_origin(bound.skill.origin)
        session.firewall.add_values(*bound.values.values())
        recorder.update_run(alias=bound.alias)

        unseen = UnseenChanges(session)

        def before_step() -> None:
            self._check_login()
            if executor.current:
                if executor.done and executor.done[-1].login and not executor.current.login:
                    self._login.keep(bound)
                trial.confirm_unseen_change(session, bound, executor.current)
            unseen.before_step(executor)

        executor = Executor(
            session,
            bound,
            draft=bound.id in self._drafts,
            before_step=before_step,
            atomics=self._atomic_skills.on,
        )
        fitted = executor.fits(screen)
        executor.done += skipped
        rest = [s for s in bound.skill.steps if not s.login][len(skipped) :] if skipped else None
        try:
            with session.firewall.confirming(bound):
                screen = executor.run(screen, rest)
        except SkillStopped as stop:
            if isinstance(stop, LoggedOut) and self._login.possible and not retried:
                screen = self._login.renew(session.task.url)
                if not executor.write_results.accepted:
                    return self.run(bound, screen, retried=True)
            self._evidence.skill_stop = f"The skill {bound.name} stopped: {stop}."
            self._evidence.stop_code = stop.code
            self._evidence.saved = bool(executor.write_results.accepted)
            answers = {step.output for step in bound.skill.steps} - {"", COMPARED}
            only_reads = not any(step.commits for step in bound.skill.steps)
            self._evidence.unread = only_reads and not answers <= session.outputs.keys()
            if stop.code == "skill_stopped" and not (executor.done or fitted):
                self._evidence.stop_code = "wrong_screen"
            # A task that starts on some other screen was never this skill's to do.
            self.at_fault = stop.blames_skill and (bool(executor.done) or fitted)
            own = enumerate(bound.skill.steps)
            recorder.update_run(
                skill_stop=self._evidence.skill_stop, stopped_skill=bound.id,
                stopped_step=next((at for at, step in own if step is executor.current), None),
            )  # fmt: skip
            self._session.surface.await_writes()
            if any(w.outcome == "unknown" for step in recorder.steps for w in step.sent):
                raise RunHalted("unknown", self._evidence.skill_stop) from None
            return progress_of(executor, bound, stop)
        finally:
            unseen.note(executor)
            if executor.acted or executor.done:
                session.fired(bound.id)
                self._guard_first_part(bound)
        if bound.skill.remainder:
            recorder.update_run(begun_by=bound.id)
            self._evidence.left_unfinished = f"The skill {bound.name} does only a first part."
            return progress_of(executor, bound)
        recorder.update_run(served_by=bound.id)
        self._session.firewall.finish_skill(executor.allowance)
        if session.hooks.check is None:
            proof, evidence = executor.proof, self._evidence
            self.final = final = proof.await_outcome(screen)
            evidence.proof_checked = True
            evidence.missing_proof = proof.missing(final) or trial.unverified_parameter(bound)
            evidence.new_error = bool(proof.new_errors(final))
        else:  # the check judges, but should not be called on a page that is still on its way
            self._session.surface.settle()
        return None

    def _guard_first_part(self, bound: BoundSkill) -> None:
        """An agent that reads no hint starts over, and may then save an entry made twice."""
        if bound.skill.remainder:
            recorder = self._session.recorder
            done = [step for step in recorder.steps if step.skill == bound.id and not step.seeking]
            first = len(recorder.steps)
            self._session.firewall.halt_if(lambda: spoiled(done, recorder.steps[first:]))

    def _check_login(self) -> None:
        if self._login.expired():
            raise LoggedOut(self._session.surface.screen())
