"""What retrieval learns from use: the runs that each skill served, and the re-ranker's weights."""

import json

import numpy as np

from evoskill.model.task import Task
from evoskill.model.trajectory import Run, Step
from evoskill.retrieval.rank import reranker
from evoskill.retrieval.recall.indexer import PATHS, Spaces, first_step
from evoskill.retrieval.search import SkillSearch, weights_note
from evoskill.settings import Settings
from evoskill.store.store import Store

_LATEST_USES, _FITTED_USES, _RIVALS = 200, 2000, 3
_REMEMBERED, _NOTHING_NEW = 12, 0.97


def update_index_and_reranker(store: Store, settings: Settings) -> None:
    """Index what is new, and fit the re-ranker again. No run has to wait for this."""
    if not store.skills.has_composites():
        return
    search = SkillSearch(store, settings, Task("index"), None)
    spaces, catalogue, stamp = search.spaces, store.catalogue, search.stamp
    for path in PATHS:
        stamp = spaces.update(path, stamp)
    if settings.frozen:
        return
    encoder = spaces.encoder.name
    for skill_id, run_id, succeeded in store.samples.unsampled(encoder, _LATEST_USES):
        card, run = catalogue.cards([skill_id]).get(skill_id), spaces.run(run_id)
        features = []
        if card and run and (step := first_step(card.skill, run)):
            features = _features(store, settings, skill_id, run, step)
            if succeeded:
                _remember(store, spaces, skill_id, run, step)
        store.samples.add(encoder, skill_id, run_id, features)
    examples = []
    for (own, *rivals), succeeded in store.samples.latest(encoder, _FITTED_USES):
        # A skill's failure says nothing about whether its rivals would have done better.
        examples += [(own, succeeded), *((rival, False) for rival in rivals if succeeded)]
    if examples:
        catalogue.note(weights_note(spaces), json.dumps(reranker.fit(examples)))


def _features(
    store: Store, settings: Settings, skill_id: str, run: Run, step: Step
) -> list[list[float]]:
    """Of the skill and then its closest rivals, from before this run's verdict was known."""
    search = SkillSearch(store, settings, run.task.to_task(), run.origin or None)
    search.by_wording()
    search.by_meaning()
    search.by_screen(step.screen, lambda: store.runs.screenshot(run.id, step.index))
    ranked = search.ranked()
    own = [c for c in ranked if c.card.id == skill_id]
    rivals = [c for c in ranked if c.card.id != skill_id and not c.accepted][:_RIVALS]
    record = store.samples.record_before(run.id, [c.card.id for c in own + rivals])
    rates = {id_: reranker.success_rate(v.count(True), v.count(False)) for id_, v in record.items()}
    return [list(c.features._replace(reuse=rates[c.card.id])) for c in own + rivals if own]


def _remember(store: Store, spaces: Spaces, skill_id: str, run: Run, step: Step) -> None:
    for path in PATHS[1:]:
        space, vector = spaces.name(path), spaces.of_run(path, run, step)
        known = store.catalogue.vectors([space], [skill_id])[space, skill_id]
        likeness = (vector @ np.frombuffer(other, np.float32) for other in known)
        if len(known) < _REMEMBERED and max(likeness, default=0) < _NOTHING_NEW:
            store.catalogue.add_vectors(space, [(skill_id, vector.tobytes())])
