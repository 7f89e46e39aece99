"""The job file."""

import re
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill.jobs.planning import read_job
from evoskill.jobs.spec import Job, TaskSpec
from evoskill.model.evidence import Evidence
from tests.jobs.support import OWN, write_job

JOB = """sandbox:
  url: http://127.0.0.1:1
  reset: none
threshold: 90%
tasks:
  - text: 新增供应商{name}，编号{code}
    values: {name: 华东物流, code: 010}
    expect: {text: "{name}"}
"""


def test_init_writes_a_job_whose_every_option_is_real(cli):
    assert cli("init").status == 0
    written = Path("job.yaml").read_text()
    assert [e.text for e in read_job(Path("job.yaml")).tasks[0].examples(None)] == [
        "Add the supplier Acme Metals",
        "Add the supplier Birch Paper",
    ]
    Path("all.yaml").write_text(re.sub(r"(?m)^( *)# (\w+: )", r"\1\2", written))
    assert read_job(Path("all.yaml")).model_fields_set == set(Job.model_fields) - {"wins"}
    assert "was left as it is" in cli("init").error


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_reads_the_same_however_it_was_saved(encoding):
    Path("a.yaml").write_bytes(JOB.replace("\n", "\r\n").replace("tasks", "Tasks").encode(encoding))
    job = read_job(Path("a.yaml"))
    assert (job.threshold, job.tasks[0].examples(None)[0].text) == (
        0.9,
        "新增供应商华东物流，编号010",
    )


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("90%", "90", "line 4: threshold: .*less than or equal to 1"),
        ("90%", "nan", "line 4: threshold"),
        ("threshold", "treshold", "line 4: .*is it 'threshold'"),
        ("  reset: none\n", "", "line 1: sandbox: 'reset' is missing"),
        ("none", "restart", "line 1: .*needs `start`"),
        (":1\n", ":{port}\n", "line 1: .*needs `start`"),
        ("http://", "", "line 2: .*whole address"),
        ("code: 010", "kode: 010", "line 6: .*gives no 'code'"),
        ("code: 010", "code: 1, password: hunter2", "line 6: .*list it under `secrets`"),
        ('    expect: {text: "{name}"}\n', "", "nothing judges task 1"),
        ("tasks:", "variations: [dark, neon]\ntasks:", "line 5: variations.2"),
        ("tasks:", "check: rm -r x\ntasks:", "line 5: check: name a Python function"),
        ("tasks:", "skills: [nobody]\ntasks:", "no skill 'nobody'"),
        ("tasks:", "repeats: 1\ntasks:", "no skill of this library does any"),
    ],
)
def test_a_bad_job_is_refused_with_its_line_and_cause(cli, store, old, new, said):
    Path("a.yaml").write_text(JOB.replace(old, new, 1), encoding="utf-8")
    error = cli("replay", "run", "a.yaml").error
    assert re.search(said, error), error
    assert "hunter2" not in error
    assert store.jobs.listing() == []


def test_a_library_of_several_systems_needs_to_be_told_which(cli, store, active):
    store.skills.add(active.skill.but(origin="https://b.test"), Evidence(basis="sandbox"), "active")
    assert "stands_for" in cli("replay", "run", write_job()).error
    other = write_job(sandbox=OWN | {"stands_for": "https://c.test"})
    assert "no skill of this library" in cli("replay", "run", other).error


def test_too_many_replays_are_refused(cli, active):
    job = write_job(map(str, range(201)), repeats=100)
    assert "more than 20,000 replays" in cli("replay", "run", job).error


@given(st.text(min_size=1))
def test_a_value_stays_text(value):
    spec = TaskSpec(
        text="Open {id}", url="/a/{id}", values=[{"id": value}], expect={"text": "{id}"}
    )
    task = spec.examples(None)[0].to_task("http://127.0.0.1:1/app/", {})
    assert (task.text, task.expect.text) == (f"Open {value}", [value])
    assert unquote(re.fullmatch(r"http://127.0.0.1:1/a/([^/?#]+)", task.url)[1]) == value
