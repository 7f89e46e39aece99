import pytest

from evoskill import Task
from evoskill.model.risk import Risk
from evoskill.model.skill import ANY_ORIGIN, SkillStep, Trigger
from evoskill.model.target import Scene
from evoskill.model.write import WriteSpec
from evoskill.retrieval.rank.training import update_index_and_reranker
from evoskill.retrieval.retriever import retrieve
from evoskill.retrieval.search import SkillSearch
from evoskill.store.search import summaries
from tests.support.retrieval import (
    CONTROLS,
    EVIDENCE,
    ORIGIN,
    WORDS,
    add,
    past_run,
    repertoire,
    screen,
    served,
    skill,
)

ADD, REWORDED = 'Add the supplier "{name}"', 'Create a vendor called "Li Wen"'
REDESIGNED = ("Start", "Create", "Bring in", "Send out", "Find", "Narrow", "Help")


def ranked(store, text, shown=None):
    search = SkillSearch(store, WORDS, Task(text), ORIGIN)
    search.by_meaning()
    search.by_screen(shown or screen(), lambda: None)
    return search.ranked()


def add_unrelated(store, count=14):
    for n in range(count):
        add(store, f"Print the chart of week {n}", f"/charts/{'x' * (n + 1)}", "Charts")


def test_a_reworded_task_runs_and_a_near_miss_only_gets_hints(store):
    add(store, ADD)
    (bound,) = repertoire(store, REWORDED).composites
    assert bound.values == {"name": "Li Wen"}
    near = repertoire(store, 'Do not add the supplier "Li Wen"')
    assert (near.composites, [b.name for b in near.related]) == ([], ["add-supplier"])


@pytest.mark.parametrize(
    ("shown", "why"),
    [
        (screen("/customers"), 'not "/customers"'),
        (screen(heading="Archived suppliers"), 'not on "Archived suppliers"'),
        (screen(controls=REDESIGNED), "controls are only"),
    ],
)
def test_a_look_alike_screen_is_turned_down(store, shown, why):
    add(store, ADD, source_run=past_run(store, 'Add the supplier "Ada"'))
    assert served(store, REWORDED) == ["add-supplier"]
    assert served(store, REWORDED, shown) == []
    assert why in ranked(store, REWORDED, shown)[0].screen_objection


def test_words_that_the_screen_tells_apart_are_not_synonyms(store):
    add(store, ADD)
    assert served(store, REWORDED, screen(controls=(*CONTROLS, "Vendors"))) == []


def test_two_skills_that_fit_and_write_different_things_both_stay_put(store):
    for verb in ("Add", "Register"):
        step = SkillStep(kind="press", writes=[WriteSpec(method="POST", path=f"/{verb}")])
        add(store, verb + ' the supplier "{name}"', steps=[step])
    assert served(store, REWORDED) == []
    assert served(store, 'Add the supplier "Li Wen"') == ["add-supplier"]


def test_the_exact_wording_needs_no_vectors_and_is_kept_whatever_the_screen(store):
    add(store, "Open ticket T{number}", examples={"number": "12"})
    add(store, "Add the supplier {name}")
    assert served(store, "Please add the supplier Li Wen.") == ["add-supplier"]
    assert served(store, "Open ticket T77") == ["open-ticket-t"]
    assert store.skill_index.revision().last_vector == 0
    assert served(store, "Add the supplier Li Wen", screen("/other")) == ["add-supplier"]


def test_each_path_recalls_ten_at_most_and_finds_what_the_others_miss(store):
    add_unrelated(store)
    add(store, "Zap {name}")
    used = add(store, "Quux {name}", "/ledger", "Ledger")
    text = "Print the chart of week zero"
    run = past_run(store, text, screen("/ledger", "Ledger"))
    store.skills.record(used.id, run, succeeded=True)
    update_index_and_reranker(store, WORDS)
    paths = {c.summary.name: c.recalled_by for c in ranked(store, text)}
    assert paths["zap"] == ["screen"]
    assert "trajectories" in paths["quux"]
    assert "meaning" not in paths["quux"]
    assert sum("meaning" in by for by in paths.values()) == 10


def test_retired_skills_and_other_origins_take_no_place(store):
    old = [add(store, f'Add the supplier "{{name}}" {n}') for n in range(25)]
    add(store, "Print the chart")
    add(store, ADD, origin="https://other.test")
    assert served(store, REWORDED) == []
    for stored in old:
        store.skills.retire(stored.id, "replaced")
    assert [c.recalled_by for c in ranked(store, REWORDED)] == [["meaning", "screen"]]
    assert served(
        store,
        REWORDED,
        settings=WORDS.model_copy(update={"aliases": [[ORIGIN, "https://other.test"]]}),
    )


def test_a_dormant_skill_is_not_offered_but_wakes_for_its_task(store):
    added = add(store, ADD)
    store.skills.set_state(added.id, "dormant")
    assert repertoire(store, 'Delete the supplier "Li Wen"').related == []
    assert served(store, REWORDED, screen("/customers")) == []
    assert store.skills.get(added.id).state == "dormant"
    assert served(store, REWORDED) == ["add-supplier"]
    assert store.skills.get(added.id).state == "active"


@pytest.mark.parametrize("text", ['Add the supplier "Li Wen"', 'Create supplier "Li Wen"'])
def test_after_a_redesign_each_ui_gets_its_own_version(store, text):
    new_ui = screen(controls=REDESIGNED)
    old = add(store, ADD, fingerprint="old", source_run=past_run(store, "Add"))
    adapted = skill(ADD, fingerprint="new", source_run=past_run(store, "Add", new_ui))
    new = store.skills.add(adapted, EVIDENCE, "active", adapts=old.id)
    assert served(store, text)[0] == old.name
    assert served(store, text, new_ui)[0] == new.name


def test_an_edit_a_rollback_and_merged_wordings_are_followed(store):
    added = add(store, ADD, wordings=['Enrol the firm "{name}"'])
    assert served(store, 'Enrol a firm named "Li Wen"') == [added.name]
    store.skills.add(skill('Hire the person "{name}"'), EVIDENCE, "active", into=added.id)
    assert served(store, REWORDED) == []
    assert served(store, 'Hire a person named "Li Wen"') == [added.name]
    store.skills.roll_back(added.id)
    assert served(store, REWORDED) == [added.name]


def test_a_rejected_skill_still_shows_what_cannot_be_taken_back(store):
    write = WriteSpec(method="POST", path="/pay")
    assert repertoire(store, "Anything").irreversible == []
    step = SkillStep(kind="press", risk=Risk.IRREVERSIBLE, writes=[write])
    add(store, "Pay {name}", state="rejected", steps=[step])
    assert repertoire(store, "Anything").irreversible == [write]


@pytest.mark.parametrize("count", [3, 60])
def test_atomic_skills_are_there_for_their_screen_however_many(store, count):
    def atomic(path, origin=ORIGIN):
        trigger = Trigger(scene=Scene(path=path), placement="before")
        return add(
            store, f"Do {path}".replace("{#}", ""), kind="atomic", trigger=trigger, origin=origin
        ).id

    for n in range(count):
        atomic(f"/page-{n}")
    wanted = {atomic("/orders/{#}/edit"), atomic(None, ANY_ORIGIN)}
    found = repertoire(store, "Anything")
    here = {bound.id for bound in found.atomics_for(screen("/orders/7/edit"))}
    assert wanted <= here
    assert len(here) < 10


def test_a_run_reads_only_the_skills_that_fit(store):
    add_unrelated(store, 80)
    add(store, ADD)
    update_index_and_reranker(store, WORDS)
    summaries._parsed.cache_clear()
    assert served(store, REWORDED) == ["add-supplier"]
    assert summaries._parsed.cache_info().misses == 1


def test_the_starter_pack_applies_unless_it_is_turned_off(store):
    assert repertoire(store, "Anything").atomics == []
    assert repertoire(
        store, "Anything", settings=WORDS.model_copy(update={"starter_pack": True})
    ).atomics


def test_if_the_library_fails_before_the_screen_is_compared_only_the_exact_wording_runs(store):
    add(store, ADD)
    found = [retrieve(store, WORDS, Task(t), ORIGIN) for t in (REWORDED, 'Add the supplier "Li"')]
    with store.database.connection(writing=True) as connection:
        connection.exec_driver_sql("DROP TABLE skill_vectors")
    for one in found:
        one.refine(screen(), lambda: None)
    assert [len(one.composites) for one in found] == [0, 1]
