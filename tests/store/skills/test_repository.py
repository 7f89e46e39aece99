from concurrent.futures import ThreadPoolExecutor

from tests.store.samples import EVIDENCE, skill


def test_versions_are_kept_and_a_rejected_one_displaces_nothing(store):
    first = store.skills.add(skill(), EVIDENCE, "active", platform="web")
    store.skills.add(skill(key="Tab"), EVIDENCE, "rejected", reason="It broke a task.")
    current = store.skills.get("add-supplier")
    assert (current.id, current.version, current.platform) == (first.id, 1, "web")
    assert (current.skill.source_run, current.skill.fingerprint) == ("r1", "f1")
    store.skills.add(skill(key="Space"), EVIDENCE, "active")
    history = [
        (v.skill.steps[0].value, v.state, v.reason) for v in store.skills.versions(first.id[:5])
    ]
    assert history == [
        ("Enter", "retired", ""),
        ("Tab", "rejected", "It broke a task."),
        ("Space", "active", ""),
    ]


def test_use_moves_confidence_and_a_second_verdict_replaces_the_first(store):
    added = store.skills.add(skill(), EVIDENCE, "active")
    up = store.skills.record(added.id, "run", succeeded=True)
    down = store.skills.record(added.id, "run", succeeded=False)
    assert down.confidence < added.confidence < up.confidence
    assert (down.successes, down.failures) == (0, 1)


def test_counts_are_exact_under_concurrent_writers(store):
    added = store.skills.add(skill(), EVIDENCE, "active")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: store.skills.record(added.id, str(n), succeeded=True), range(30)))
    assert store.skills.get(added.id).successes == 30
