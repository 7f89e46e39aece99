"""Starting, resetting and stopping a sandbox."""

import re
from contextlib import ExitStack
from pathlib import Path

import pytest

from evoskill import EvoskillError
from evoskill.jobs import instance as instances
from evoskill.jobs import worker_main
from evoskill.jobs.instance import Instance, SandboxProcess
from evoskill.jobs.planning import read_job
from evoskill.jobs.spec import SandboxSpec
from evoskill.jobs.workers import Setup
from tests.jobs.support import HOOKS, is_gone, logged, write_job

SERVER = f"{{python}} '{HOOKS}' {{port}}"


@pytest.fixture
def keep():
    with ExitStack() as cleanup:

        def make(**fields):
            spec = SandboxSpec(**{"url": "http://127.0.0.1:{port}", "reset": "none"} | fields)
            instance = Instance.new(spec, 3, cleanup)
            cleanup.callback((keeper := SandboxProcess(spec, instance)).stop)
            return keeper, instance

        yield make


def test_a_restart_gives_a_new_server_and_an_empty_folder(keep):
    keeper, instance = keep(start=f"{SERVER} &", reset="restart", stop="echo stop {worker} >> log")
    keeper.start()
    keeper.reset()
    (instance.scratch / "data").touch()
    keeper.reset()
    old, new = logged("serving")
    assert (is_gone(old), is_gone(new), list(instance.scratch.iterdir())) == (True, False, [])
    keeper.stop()
    assert (is_gone(new), logged("stop")) == (True, ["3", "3"])


def test_a_failing_command_is_quoted(keep, serve):
    with pytest.raises(EvoskillError, match=r"start command ended with status 3.*no database"):
        keep(start="echo no database; exit 3")[0].start()
    with pytest.raises(EvoskillError, match=r"did not answer at .* within 0.2 s"):
        keep(start="true", startup=0.2)[0].start()
    with pytest.raises(EvoskillError, match=r"reset command ended with status 1.*locked"):
        keep(url=serve().url, reset="echo locked >&2; false")[0].reset()


def test_a_server_that_was_there_before_is_not_taken_for_the_sandbox(keep, serve, monkeypatch):
    monkeypatch.setattr(instances, "_VACATING", 0)
    with pytest.raises(EvoskillError, match="something already answers"):
        keep(url=serve().url, start="touch ran")[0].start()
    assert not Path("ran").exists()


def test_a_placeholder_stays_one_word_and_the_shells_own_braces_stay():
    instance = Instance("http://127.0.0.1:9/a b", 9, 1, Path("/tmp/it's"))
    assert instance.fill("x {url} ${port} {a,b}") == "x 'http://127.0.0.1:9/a b' ${port} {a,b}"


def test_the_live_system_is_refused_before_any_command(serve, monkeypatch):
    live = serve()
    monkeypatch.setattr("evoskill.learning.replay.examples.is_loopback", lambda url: False)
    job = read_job(write_job(sandbox={"url": live.url, "start": "touch ran", "reset": "none"}))
    setup = Setup(job, ".", {}, {live.url.rstrip("/")}, {})
    with ExitStack() as cleanup, pytest.raises(EvoskillError, match=re.escape("live runs use")):
        worker_main.ReplayWorker(setup, cleanup)
    assert (Path("ran").exists(), live.requests) == (False, [])
