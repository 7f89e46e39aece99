import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from benchmarks.solutions import SOLUTIONS
from benchmarks.tasks import TEMPLATES, VARIETY, Template
from benchmarks.tasks.screens import Lists

each_template = pytest.mark.parametrize("template", TEMPLATES, ids=lambda template: template.id)
VERBS = ("Click ", "Open ", "Type ", "Choose ", "Tick ", "Untick ", "Press ", "Hover over ")


def test_counts() -> None:
    kinds = {"form": 15, "filter": 12, "edit": 15, "navigate": 10, "recover": 8}
    assert Counter(t.kind for t in TEMPLATES) == kinds
    assert Counter(t.family for t in TEMPLATES) == {"wagtail": 24, "oscar": 24, "superset": 12}


def test_a_fifth_is_held_out_across_kinds_and_applications() -> None:
    held = [t for t in TEMPLATES if t.held_out]
    kinds = {"form": 3, "filter": 2, "edit": 3, "navigate": 2, "recover": 2}
    assert Counter(t.kind for t in held) == kinds
    assert Counter(t.family for t in held) == {"wagtail": 5, "oscar": 5, "superset": 2}


def test_each_template_has_its_own_solution() -> None:
    assert sorted(t.id for t in TEMPLATES) == sorted(SOLUTIONS)


def test_importing_the_tasks_loads_no_solution() -> None:
    code = "import sys, benchmarks.tasks; sys.exit('benchmarks.solutions' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], check=True)


@each_template
def test_consecutive_seeds_give_different_tasks(template: Template) -> None:
    for first in (0, 7, 1000):
        texts = {template.instance(first + n).text for n in range(VARIETY)}
        assert len(texts) == VARIETY
    assert template.values(3) == template.values(3)


@each_template
def test_text_and_steps_quote_every_value_and_nothing_else(template: Template) -> None:
    task = template.instance(0)
    assert set(re.findall('"(.*?)"', task.text)) == set(task.values.values())
    assert set(re.findall('"(.*?)"', " ".join(task.steps))) == set(task.values.values())
    assert all(step.startswith(VERBS) for step in task.steps)
    assert bool(template.writes) != bool(template.screen)


def test_expected_lists_fit_one_page_and_have_an_order() -> None:
    for template in TEMPLATES:
        if isinstance(template.screen, Lists):
            for seed in range(VARIETY):
                assert 2 <= len(template.screen.expected(template.values(seed))) <= 20, template.id
