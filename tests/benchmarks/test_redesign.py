import json

from benchmarks import manual
from benchmarks.redesign import figures
from benchmarks.redesign.__main__ import RESULTS
from benchmarks.redesign.demonstrations import DEMONSTRATIONS
from benchmarks.redesign.pairs import PAIRS
from benchmarks.redesign.protocol import AFTER, BACK, BEFORE, EXAMPLE, SHOWN


def test_every_task_can_be_shown_and_is_measured_on_values_of_its_own():
    seeds = (SHOWN, BEFORE, EXAMPLE, *AFTER, BACK)
    for template in (template for pair in PAIRS.values() for template in pair.templates):
        assert template.id in DEMONSTRATIONS and not template.held_out
        assert len({template.instance(seed).text for seed in seeds}) == len(seeds)


def test_a_skill_is_restored_only_if_it_broke_and_then_passes_every_time():
    def runs(before, *after):
        def run(passed):
            return {"passed": passed, "wrong_writes": 0, "status": "success"}

        return {"before": run(before), "after": [*map(run, after)], "back": run(True)}

    skills = {"a": runs(True, True), "b": runs(False, True, True), "c": runs(False, True, False)}
    summary = figures.summary({"skills": skills, "learning": {"replays": 1, "seconds": 1}})
    assert summary["skills"] == {"a": "kept", "b": "restored", "c": "lost"}
    assert summary["false_successes"] == 1 and len(figures.misses({"admin": summary})) == 2


def test_the_page_has_the_figures_of_the_results():
    tables = figures.tables(json.loads(RESULTS.read_text(encoding="utf-8")))
    assert manual.published("redesigns.md", "figures").strip() == tables
