"""What retrieval learns from use: the runs that each skill served, and the re-ranker's weights."""

import json

import numpy as np

from evoskill.model.task import Task
from evoskill.model.trajectory import Run, Step
from evoskill.retrieval.rank import reranker
from evoskill.retrieval.recall.indexer import PATHS, VectorSpaces, first_step
from evoskill.retrieval.search import SkillSearch, weights_note_name
from evoskill.settings import Settings
from evoskill.store.store import Store

_SAMPLED_USES = 200  # the latest uses, of which each gets a sample
_FITTED_USES = 2000  # the latest samples, to which the weights are fitted
_RIVALS = 3  # refused candidates in a sample
_MAX_VECTORS = 12  # for one skill in one space
_DUPLICATE_SIMILARITY = 0.97  # a vector this like a stored one is not added


def update_index_and_reranker(store: Store, settings: Settings) -> None:
    """Index what is new, and fit the re-ranker again. No run has to wait for this."""
    if not store.skills.has_composites():
        return
    search = SkillSearch(store, settings, Task("index"), None)
    spaces, index, revision = search.spaces, store.skill_index, search.revision
    for path in PATHS:
        revision = spaces.update(path, revision)
    if settings.frozen:
        return
    encoder = spaces.encoder.name
    for skill_id, run_id, succeeded in store.samples.unsampled(encoder, _SAMPLED_USES):
        summary, run = index.summaries([skill_id]).get(skill_id), spaces.find_run(run_id)
        features = []
        if summary and run and (step := first_step(summary.skill, run)):
            features = _features(store, settings, skill_id, run, step)
            if succeeded:
                _add_run_vectors(store, spaces, skill_id, run, step)
        store.samples.add(encoder, skill_id, run_id, features)
    examples = []
    for (own, *rivals), succeeded in store.samples.latest(encoder, _FITTED_USES):
        # A skill's failure says nothing about whether its rivals would have done better.
        examples += [(own, succeeded), *((rival, False) for rival in rivals if succeeded)]
    if examples:
        index.set_note(weights_note_name(spaces), json.dumps(reranker.fit(examples)))


def _features(
    store: Store, settings: Settings, skill_id: str, run: Run, step: Step
) -> list[list[float]]:
    """The features of the skill, then of its closest rivals, as before this run's verdict."""
    search = SkillSearch(store, settings, run.task.to_task(), run.origin or None)
    search.by_wording()
    search.by_meaning()
    search.by_screen(step.screen, lambda: store.runs.screenshot(run.id, step.index))
    ranked = search.ranked()
    own = [c for c in ranked if c.summary.id == skill_id]
    if not own:
        return []
    rivals = [c for c in ranked if c.summary.id != skill_id and not c.accepted][:_RIVALS]
    verdicts = store.samples.verdicts_before(run.id, [c.summary.id for c in own + rivals])
    rates = {
        id_: reranker.success_rate(v.count(True), v.count(False)) for id_, v in verdicts.items()
    }
    return [list(c.features._replace(reuse=rates[c.summary.id])) for c in own + rivals]


def _add_run_vectors(
    store: Store, spaces: VectorSpaces, skill_id: str, run: Run, step: Step
) -> None:
    """Index a run that the skill served, so that similar tasks and screens recall the skill."""
    for path in ("screen", "trajectories"):
        space, vector = spaces.name(path), spaces.of_run(path, run, step)
        known = store.skill_index.vectors([space], [skill_id])[space, skill_id]
        similarities = (vector @ np.frombuffer(other, np.float32) for other in known)
        if len(known) < _MAX_VECTORS and max(similarities, default=0) < _DUPLICATE_SIMILARITY:
            store.skill_index.add_vectors(space, [(skill_id, vector.tobytes())])
