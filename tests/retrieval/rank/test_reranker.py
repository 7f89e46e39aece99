from evoskill import Task
from evoskill.retrieval.rank import reranker
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.retrieval.search import SkillSearch
from tests.support.retrieval import (
    ORIGIN,
    WORDS,
    add,
    past_run,
    served,
)

ADD, REWORDED = 'Add the supplier "{name}"', 'Create a vendor called "Li Wen"'


def test_the_reranker_prefers_the_better_record_and_is_fitted_to_uses(store):
    poor, good = (add(store, verb + ' the supplier "{name}"') for verb in ("Create", "Register"))
    for verdict in (False, True, False, True, False):
        for stored, succeeded in ((poor, verdict), (good, True)):
            run = past_run(store, stored.skill.task.format(name="Ada"))
            store.skills.record(stored.id, run, succeeded=succeeded)
    update_index_and_reranker(store, WORDS)
    weights = SkillSearch(store, WORDS, Task(REWORDED), ORIGIN).weights
    assert weights.features.reuse > reranker.PRIOR.features.reuse
    assert served(store, 'Set up supplier "Li Wen"') == [good.name, poor.name]
    update_index_and_reranker(store, WORDS)
    assert len(store.samples.latest("lexical", 99)) == 10


def test_enough_feedback_overturns_the_prior():
    on_screen, in_words = (
        reranker.Features(0.5, 1, 0, 0.5, 0.8),
        reranker.Features(1, 0.5, 0, 0.5, 0.8),
    )
    assert reranker.PRIOR.score(in_words) > reranker.PRIOR.score(on_screen)
    fitted = reranker.fit([(on_screen, True), (in_words, False)] * 200)
    assert fitted.score(on_screen) > fitted.score(in_words)
    assert reranker.fit([]) == reranker.PRIOR
