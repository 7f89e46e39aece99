from contextlib import closing
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill.curation.run_filter import RunFilter
from evoskill.curation.run_search import find_runs
from evoskill.curation.task_kinds import kind_of
from evoskill.errors import InputError
from evoskill.model import template
from evoskill.model.text import squeeze
from evoskill.model.trajectory import Run, StoredTask
from evoskill.settings import Settings
from evoskill.store.store import Store
from tests.cli.records import ORIGIN, a_run, a_skill


def test_each_condition_finds_its_runs_and_no_other(location):
    with closing(Store(Settings(library=location))) as store:
        skill = a_skill(store, source_run="g")
        used = {"skills": [skill.id]}
        runs = {
            "a": ('Ship order 12 to "Straße"', {"status": "success", **used}),
            "b": (
                'Ship order 7 to "ÉVRY"',
                {"status": "failed", "stopped_skill": skill.id, **used},
            ),
            "c": ('Ship order 7 to "Oslo"', {"origin": "https://erp.example", "status": "unknown"}),
            "d": ("Удалить 供应商 in İzmir", {"status": "failed", **used}),
            "e": ("Give 5% to o'neil_2 \\ x", {"taught": [skill.name], "reason": "Ship"}),
            "f": ("Pay", {"status": "failed", "outage": "it is down", **used}),
            "g": ("Pay", {"status": "success"}),
            "h": ("Ship it", {"mode": "sandbox"}),
        }
        for day, (name, (text, more)) in enumerate(runs.items(), 1):
            at = datetime(2026, 3, day, 23, 30).astimezone()
            a_run(store, id=name, task=StoredTask(text=text), started=at, **more)
        cases = [
            ({}, "gfedcba"), ({"task": "ORDER ship"}, "cba"), ({"task": "STRASSE"}, "a"),
            ({"task": "e\u0301vry"}, "b"), ({"task": "УДАЛИТЬ 供应 izmir"}, "d"), ({"task": "%"}, "e"),
            ({"task": "_"}, "e"), ({"task": "' \\"}, "e"), ({"task": '"'}, "cba"),
            ({"task": "status"}, ""), ({"task": "\0"}, ""), ({"kind": "a"}, "ba"),
            ({"skill": skill.name}, "gfedba"), ({"skill": skill.id, "role": "used"}, "fdba"),
            ({"skill": skill.name, "role": "stopped"}, "b"), ({"role": "failed"}, "d"),
            ({"skill": skill.name, "role": "taught"}, "ge"), ({"status": "unjudged"}, "ec"),
            ({"origin": "ERP.example"}, "c"), ({"origin": f"{ORIGIN}/new", "task": "ship"}, "ba"),
            ({"since": "2026-03-02", "until": "2026-03-03"}, "cb"),
            ({"since": "2026-03-02 23:30", "until": "2026-03-03 23:30"}, "b"),
            ({"task": "ship", "status": "failed", "until": "2026-03-02"}, "b"),
        ]  # fmt: skip
        for asked, ids in cases:
            assert "".join(e.id for e in find_runs(store, RunFilter.of(asked))) == ids, asked
        assert [e.id for e in find_runs(store, RunFilter(task="ship"), limit=2)] == ["c", "b"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"status": "good"}, 'status cannot be "good": give success, failed'),
        ({"role": "x"}, "give used, stopped, failed or taught"),
        ({"since": "2026-02-30"}, 'since cannot be "2026-02-30": give a date'),
        ({"until": "9999-12-31"}, "until cannot be"),
        ({"since": "2026-03-02", "until": "2026-03-01"}, "must come before"),
        ({"origin": "http://a:b"}, "give an application's address"),
        ({"task": "x" * 501}, "500 characters"),
    ],
)
def test_a_bad_value_is_named(asked, said):
    with pytest.raises(InputError, match=said):
        RunFilter.of(asked)


PIECES = st.text("ab12 .-{中", max_size=4)


@given(st.lists(PIECES, max_size=6), st.lists(PIECES, max_size=2))
def test_a_kind_leaves_out_the_values_that_a_template_would(pieces, others):
    text, values = "".join(pieces), {str(n): v for n, v in enumerate([*pieces[1::2], *others, "a"])}
    general = template.generalise(squeeze(text), values, respelled=False)
    assert kind_of(Run(task=StoredTask(text=text, params=values)))[1] == template.gist(general)
