import json
from dataclasses import asdict
from xml.etree import ElementTree

import pytest

from benchmarks.miniwob.protocol import Scored
from benchmarks.plan import QUICK, Plan
from benchmarks.report import figures, page
from benchmarks.report.intervals import mean, ratio, share
from benchmarks.run import destination, parse
from tests.benchmarks.scripted import COST, ScriptedStage, attempt, measure


def test_wilson_intervals_match_the_textbook():
    assert share([[1]] * 5 + [[0]] * 5) == [0.5, 0.237, 0.763]
    assert share([[0]] * 10) == [0, 0, 0.278]


def test_repeating_a_template_does_not_narrow_an_interval():
    once, thrice = ([[n % 2] * times for n in range(10)] for times in (1, 3))
    assert share(once) == share(thrice)
    assert mean(once) == mean(thrice)


def test_the_bootstrap_agrees_with_the_normal_interval():
    assert mean([[n] for n in range(100)]) == pytest.approx([49.5, 43.8, 55.2], abs=0.6)
    assert mean([[1, 3]]) == [2]


def test_a_ratio_keeps_its_pairs():
    assert ratio([[1], [10], [50]], [[2], [20], [100]]) == [0.5, 0.5, 0.5]


def test_summary():
    failed = attempt(
        "b", passed=False, wrong_writes={"skill": 2}, false_success=True, agent_calls=0, seconds=4
    )
    got = figures.summary([attempt("a"), failed])
    assert got["wrong_writes"] == {"skill": 2, "both": 0, "agent": 0}
    assert {name: value[0] for name, value in got.items() if isinstance(value, list)} == {
        "completion": 0.5, "step_success": 0.625, "with_wrong_writes": 0.5,
        "false_successes": 0.5, "false_claims": 0, "agent_calls": 0.5, "seconds": 3,
    }  # fmt: skip


def test_failing_fast_does_not_count_as_speed():
    finals = [
        {"evoskill": attempt("a", seconds=3), "agent": attempt("a", seconds=2)},
        {"evoskill": attempt("b", False, seconds=0.1), "agent": attempt("b", seconds=9)},
    ]
    got = figures.contrast(finals, "agent")
    assert (got["fixed"], got["broken"], got["time_ratio"]) == (0, 1, [1.5])
    assert got["completion_gain"][0] == -0.5
    assert figures.contrast(finals[1:], "agent")["time_ratio"] is None


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    plan = Plan(only=("oscar.add-partner", "oscar.change-price", "oscar.open-partner"), rounds=2)
    measured = measure(plan, ScriptedStage([0, 9]), tmp_path_factory.mktemp("journals"))
    scored = {"click-tab": Scored([1.0, 1.0, None], COST, [1.0, 0.5, -1.0, None])}
    return {
        "command": "python -m benchmarks.run", "date": "2000-01-01", "whole": False, "jobs": 1, "published": False,
        "plan": json.loads(json.dumps(asdict(plan))),
        "environment": {
            "model": None, "text_model": "lexical", "machine": "a machine", "python": "3",
            "chromium": "1", "packages": {"evoskill": "0"},
        },
        "applications": figures.applications({"oscar4": measured}),
        "miniwob": figures.miniwob(scored),
    }  # fmt: skip


def test_groups_costs_and_the_library(results):
    apps = results["applications"]
    assert {name: group["instances"] for name, group in apps["finals"].items()} == {
        "all": 9, "in the rounds": 6, "held out": 3, "form": 3, "edit": 3, "navigate": 3,
        "oscar4": 9,
    }  # fmt: skip
    assert apps["learning"] == {"seconds": 20, "replays": 8, "agent_calls": 4, "dollars": 1}
    assert (apps["library"]["used"], apps["library"]["active"]) == (1, 2)


def test_a_partial_reward_is_not_a_success(results):
    got = results["miniwob"]["pages"]["click-tab"]
    assert [got[name] for name in ("demonstrated", "solved", "wrong", "stopped")] == [2, 1, 2, 1]


def test_the_page_and_the_plot_come_from_the_file(results, tmp_path):
    file, document = tmp_path / "results.json", tmp_path / "page.md"
    page.save(results, file)
    assert json.loads(file.read_text()) == results
    page.generate(file, document)
    text = document.read_text()
    assert "| Completion | 33.3% (6.1 to 79.2) | 33.3% (6.1 to 79.2) | 77.8% (" in text
    assert "| Share of skills used | 1 of 2 (50%) |" in text
    assert "not the published results" in text and "not a frontier model" in text
    assert "No results" not in text
    for block in text.split("\n\n"):
        if block.startswith("|"):
            assert len({row.count("|") for row in block.splitlines()}) == 1, block
    plot = ElementTree.parse(tmp_path / page.CURVE)
    heights = [float(dot.get("cy")) for dot in plot.iterfind(".//*[@id='evoskill']/{*}circle")]
    assert heights == [220, 20]
    assert plot.find(".//*[@id='agent']").get("d") == "M50 153.4H430"


@pytest.mark.parametrize(
    ("part", "heading"), [("applications", "### Final instances"), ("miniwob", "### MiniWoB++")]
)
def test_a_part_that_was_not_run_is_left_out(results, part, heading):
    assert heading in page.render(results)
    assert heading not in page.render(results | {part: None})


def test_a_run_with_claude_says_so(results):
    text = page.render(results | {"environment": results["environment"] | {"model": "claude-x"}})
    assert "Claude (claude-x)" in text and "small local one" not in text


def test_without_results_the_page_says_so_and_has_no_plot(tmp_path):
    (tmp_path / page.CURVE).write_text("stale")
    page.generate(tmp_path / "missing.json", tmp_path / "page.md")
    text = (tmp_path / "page.md").read_text()
    assert "No results are published yet" in text and "make bench" in text
    assert not (tmp_path / page.CURVE).exists()


def test_the_published_page_is_current(tmp_path):
    page.generate(page.RESULTS, tmp_path / "page.md")
    assert (tmp_path / "page.md").read_text() == page.PAGE.read_text()


def test_only_the_whole_benchmark_is_published():
    assert destination(*parse(["--jobs", "2"])[:2]) == (page.RESULTS, page.PAGE)
    assert parse(["--quick"])[0] == QUICK
    for options in (["--quick"], ["--agent", "claude"], ["--rounds", "5"], ["miniwob"]):
        plan, state, _, published = parse(options)
        assert not published
        assert all(path.is_relative_to(state) for path in destination(plan, state))


@pytest.mark.parametrize(
    "options",
    [
        ["nowhere"],
        ["--only", "add-partner", "typo"],
        ["--rounds", "7"],
        ["--quick", "superset6"],
        ["--publish", "--only", "add-partner"],
    ],
)
def test_bad_options_are_refused(options, capsys):
    with pytest.raises(SystemExit):
        parse(options)
    assert "error:" in capsys.readouterr().err
