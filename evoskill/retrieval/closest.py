"""Which skill came closest to a task that none serves, and why it does not fit."""

from evoskill.model import template
from evoskill.model.task import Task
from evoskill.model.text import quote
from evoskill.retrieval.matching.exact import bind
from evoskill.retrieval.matching.paraphrase import match_paraphrase
from evoskill.retrieval.recall import keys
from evoskill.retrieval.search import SkillSearch
from evoskill.store.search.summaries import SkillSummary
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store

_MAX_TRIED = 30
_STATES = {
    "pending": "waits for approval in `evoskill review`",
    "suspect": "has failed twice in a row, and waits in `evoskill review`",
    "candidate": "has not been validated",
}


def out_of_service(name: str, state: str) -> str:
    return f"The skill {name} does this task, but {_STATES.get(state, f'has been {state}')}."


def closest(store: Store, search: SkillSearch, task: Task) -> str:
    """One sentence. Empty if no skill is anything like the task."""
    worded = _in_its_words(store, search, task)
    here = [s for s in worded if search.origins is None or s.skill.origin in search.origins]
    if barred := next((s for s in here if s.state not in USABLE), None):
        return out_of_service(barred.name, barred.state)
    if worded and not here:
        return (
            f"The skill {worded[0].name} does this task on {worded[0].skill.origin}. If that is "
            "the same system, list both origins in the setting `aliases`."
        )
    found = [c for c in search.evaluated() if not c.summary.is_partial]
    if not found:
        return ""
    best = max(found, key=lambda c: (not c.match.objection, c.scores.get("meaning", 0)))
    skill = best.summary.skill
    why = match_paraphrase(skill, task, search.masked).objection if best.match.objection else None
    why = why or best.ambiguity or search.screen_objection(best) or best.screen_objection
    why = why or "it is on trial, and serves only its own words"
    wording = quote(template.show(skill.task), 200)
    return f"The closest skill is {best.summary.name}, for {wording}, but {why}."


def _in_its_words(store: Store, search: SkillSearch, task: Task) -> list[SkillSummary]:
    lookups = keys.wording_keys(keys.COMPOSITE, task, search.masked)
    lookups |= keys.prefix_keys(keys.COMPOSITE, task)
    found = store.skill_index.find_in_any_state(lookups, _MAX_TRIED)
    return [s for s in found if not s.is_partial and bind(s.skill, task) is not None]
