"""Serving a task in free words: the matcher's choice, and the approval of a costly one."""

import logging

from evoskill.errors import InputError
from evoskill.model import inputs
from evoskill.model.risk import Risk
from evoskill.model.task import Task
from evoskill.model.text import quote, shorten
from evoskill.providers.failures import ModelError
from evoskill.providers.language_model import language_model
from evoskill.retrieval.matching import matcher
from evoskill.retrieval.matching.aliases import alias_for
from evoskill.retrieval.matching.matcher import Choice, Offer
from evoskill.retrieval.skill_set import BoundSkill, SkillSet
from evoskill.runtime.recording.secrets import stored_task
from evoskill.runtime.session import Session
from evoskill.surfaces.awaiting import resolve

log = logging.getLogger("evoskill")


class FreeWording:
    """Asks the `matcher` of the settings, for one run."""

    def __init__(self, session: Session, skills: SkillSet) -> None:
        self._session, self._skills = session, skills
        self.objection = ""
        """Why the matcher gave no skill, as a sentence. Empty if it was not asked."""

    def match(self) -> BoundSkill | None:
        """Raises RunHalted if the skill is costly, and its use for this task is not approved."""
        session = self._session
        # Directions may ask for what the text does not.
        if not session.settings.matcher or session.task.steps:
            return None
        if not (offers := self._skills.shortlist()):
            return None
        task = stored_task(session.task, session.redactor).to_task()
        choice = self._ask(task, offers)
        session.recorder.update_run(usage=session.recorder.run.usage + choice.usage)
        offer = next((offer for offer in offers if offer.info.name == choice.name), None)
        if offer is None:
            unknown = choice.name and f"{quote(choice.name)} was not on its list"
            why = choice.objection or unknown
            self.objection = f"The matcher chose none{why and ': '}{why.rstrip('.')}."
            return None
        try:
            params = matcher.verified(choice, task, offer)
            values = Task(task.text, params=params).values | inputs.worded(offer.skill, params)
        except InputError as error:
            self.objection = f"The matcher's choice was refused: {str(error).rstrip('.')}."
            return None
        alias = alias_for(offer.id, offer.skill, task, values, "matcher", offer.options)
        bound = BoundSkill(
            offer.id, offer.info.name, offer.skill, session.task._secret_texts | values, alias=alias
        )
        self._confirm(bound, inputs.worded(offer.skill, params))
        return bound

    def _ask(self, task: Task, offers: list[Offer]) -> Choice:
        settings = self._session.settings
        try:
            if callable(function := settings.matcher):
                return matcher.ask_function(lambda *a: resolve(function(*a)), task, offers)
            assert function is not None
            return matcher.ask_model(language_model(settings, function), task, offers)
        except Exception as error:  # the agent can still do the task
            why = self._session.redactor.text(shorten(f"{type(error).__name__}: {error}", 300))
            log.warning("The matcher failed with %s", why)
            spent = error.usage if isinstance(error, ModelError) else None
            return Choice(objection=f"it failed with {why}", usage=spent or Choice().usage)

    def _confirm(self, bound: BoundSkill, values: dict[str, str]) -> None:
        skill = bound.skill
        first = next((s for s in skill.steps if s.risk is not Risk.READ_ONLY and not s.login), None)
        if first and first.is_irreversible:  # that step asks by itself, and shows the task
            self._session.approver.standing_counts = False
        elif skill.risk.needs_approval:
            assert bound.alias is not None
            wording = bound.alias.wording or self._session.task.text
            self._session.approver.require(
                self._session.origin, f"{bound.name} for {wording}",
                f"Take this task to mean the skill {bound.name}. {skill.describe(values)}",
                skill.risk, values=values, skill=bound.name,
            )  # fmt: skip
