"""Processes that write to one library, and what they were told had been kept.

Run as a program, it imports once and forks, so that a hundred processes cost little.
"""

import json
import logging
import os
import random
import resource
import signal
import subprocess
import sys
import time
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path

from evoskill.errors import LibraryError
from evoskill.model.action import Action
from evoskill.model.evidence import Evidence
from evoskill.model.requests.reply import Reply
from evoskill.model.skill import Parameter, Skill, SkillStep
from evoskill.model.trajectory import Run, Step, StoredTask
from evoskill.model.write import Write
from evoskill.retrieval.skill_set import SkillSet
from evoskill.runtime.lifecycle import feedback
from evoskill.runtime.lifecycle.connection import StoreConnection
from evoskill.settings import Settings
from evoskill.store.maintenance import integrity, sqlite_recovery
from tests.cli.records import ORIGIN, a_request

ROOT = Path(__file__).parents[2]
TASKS = ("Add the supplier {name}", "Hire the person {name}", "Archive the order {name}")


def a_version(task, key):
    return Skill(
        kind="composite", origin=ORIGIN, task=task, steps=[SkillStep(kind="press", value=key)],
        parameters=[Parameter(name="name", example="Ada Park")],
    )  # fmt: skip


def learn(keeper, task, tell):
    skill = a_version(task, os.urandom(6).hex())
    stored = keeper.current().skills.add(skill, Evidence(basis="sandbox"), "active")
    tell("version", stored.id, stored.version, stored.content_hash)
    return stored.id


def work(keeper, skill_id, tell):
    """The calls that a live run makes, in its order."""

    def conduct(store, _):
        run = Run(task=StoredTask(text="Add the supplier Ada"), origin=ORIGIN, skills=[skill_id])
        store.runs.save(run)
        tell("run", run.id)
        for index in range(3):
            action = Action(kind="type", text=os.urandom(2000).hex())
            store.runs.save_step(run.id, Step(index=index, source="skill", action=action))
            tell("step", run.id, index)
        write = Write(method="POST", url=f"{ORIGIN}/api/save", fields={"run": run.id})
        store.journal.enter(run.id, ORIGIN, write)
        assert not store.journal.unavailable_reason
        tell("write", run.id, write.id)
        store.journal.enter(run.id, ORIGIN, write.answered(Reply(status=201)))
        tell("answer", run.id, write.id)
        tell("request", store.approvals.queue(a_request(run.id)))
        store.runs.save_screenshot(run.id, 0, run.id.encode() * 300)
        tell("screenshot", run.id)
        run = run.but(status="success", judge="check")
        store.runs.save(run)
        feedback.count_verdict(store, run)
        return run

    tell("success", keeper.run(lambda *_: SkillSet(), conduct).id, skill_id)


def audit(location, told):
    """Asserts that the library is sound, and holds all that was acknowledged."""
    keeper = StoreConnection(Settings(library=location))
    store = keeper.current()
    with closing(store):
        assert not (store.location.file and sqlite_recovery.faults(store.location.file))
        assert not integrity.damaged_skills(store.database) and not integrity.damaged_runs(
            store.database
        )
        with store.database.connection() as connection:
            journal = dict(connection.exec_driver_sql("SELECT id, outcome FROM journal").all())
            counted = Counter(
                connection.exec_driver_sql("SELECT skill_id, run_id FROM skill_feedback").all()
            )
            of_version = Counter(
                connection.exec_driver_sql("SELECT skill_id, version FROM skill_feedback").all()
            )
        versions = {stored.id: store.skills.versions(stored.id) for stored in store.skills.select()}
        hashes = {(v.id, v.version): v.content_hash for all_ in versions.values() for v in all_}
        kept = {
            "version": lambda id_, number, hash_: hashes[id_, number] == hash_,
            "run": store.runs.get,
            "step": lambda run, index: store.runs.get(run).steps[index].index == index,
            "write": lambda _, write: write in journal,
            "answer": lambda _, write: journal[write] == "accepted",
            "request": lambda id_: store.approvals.get(id_).state == "waiting",
            "screenshot": lambda run: store.runs.screenshot(run, 0) == run.encode() * 300,
            "success": lambda run, skill: store.runs.get(run).passed and counted[skill, run] == 1,
        }
        for kind, *record in told:
            assert kept[kind](*record), (kind, record)
        for all_ in versions.values():
            [active] = [v for v in all_ if v.state == "active"]
            assert [v.version for v in all_] == list(range(1, len(all_) + 1))
            assert active.successes == of_version[active.id, active.version]
        return Counter(kind for kind, *_ in told), versions, counted


def perform(scenario, location, number, within=()):
    """Plays a scenario in a process of its own. Returns what was acknowledged."""
    command = [*within, sys.executable, "-m", "tests.store.crowd", scenario, location, str(number)]
    paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": paths}
    )
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def _tell(*record):
    os.write(1, json.dumps(record).encode() + b"\n")


def _fork(job, *arguments):
    if pid := os.fork():
        return pid
    try:
        job(*arguments)
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _rounds(location, rounds, ready=lambda: None):
    keeper = StoreConnection(Settings(library=location))
    for number in range(rounds):
        skill_id = learn(keeper, TASKS[number % len(TASKS)], _tell)
        work(keeper, skill_id, _tell)
        ready()


def _together(location, processes):
    children = [_fork(_rounds, location, 6) for _ in range(processes)]
    assert [os.waitpid(pid, 0)[1] for pid in children] == [0] * processes


def _kills(location, kills):
    chance = random.Random(9)
    for number in range(kills):
        reader, writer = os.pipe()
        pid = _fork(_rounds, location, 10**6, lambda writer=writer: os.write(writer, b"."))
        os.close(writer)
        if number > 2:  # the first are killed while they create the library
            os.read(reader, 1)
        time.sleep(chance.uniform(0, 0.05))
        os.kill(pid, signal.SIGKILL)
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL
        os.close(reader)


def _fill(keeper, runs):
    skill_id = learn(keeper, TASKS[0], _tell)
    for _ in range(runs):
        work(keeper, skill_id, _tell)
    try:
        for _ in range(200):
            learn(keeper, TASKS[1], _tell)
    except LibraryError:
        return
    raise AssertionError("the disk never filled up")


def _size_limit(location, runs):
    keeper = StoreConnection(Settings(library=location))
    resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))
    _fill(keeper, runs)


def _small_disk(location, runs):
    """In a mount namespace of its own. The library is then copied to where it seemed to be."""
    Path(location).mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", location], check=True)
    assert (
        os.waitpid(_fork(lambda: _fill(StoreConnection(Settings(library=location)), runs)), 0)[1]
        == 0
    )
    for command in (
        ["cp", "-a", location, "rescued"],
        ["umount", location],
        ["cp", "-a", "rescued/.", location],
    ):
        subprocess.run(command, check=True)


if __name__ == "__main__":
    import alembic.command  # noqa: F401
    import psycopg  # noqa: F401

    logging.disable()
    scenarios = {
        "together": _together,
        "kills": _kills,
        "size limit": _size_limit,
        "small disk": _small_disk,
    }
    scenarios[sys.argv[1]](sys.argv[2], int(sys.argv[3]))
