"""How jobs end their processes on Windows. psutil does the same here."""

import subprocess
import sys
from time import monotonic, sleep
from types import SimpleNamespace

import psutil

from evoskill.agents import command
from evoskill.jobs import sandbox_supervisor

# A worker, with a browser under a shell and a sandbox's supervisor, whose input is the worker's.
WORKER = """
import subprocess, sys, time
subprocess.Popen("sleep 120 & echo $!; wait", shell=True, stdin=subprocess.DEVNULL)
holder = subprocess.Popen([sys.executable, *{held!r}], stdin=subprocess.PIPE)
time.sleep(120)
"""


def until(holds):
    deadline = monotonic() + 60
    while not holds():
        assert monotonic() < deadline
        sleep(0.05)


def test_descendants_end_and_a_supervisor_still_stops_its_sandbox(tmp_path):
    up, stopped = tmp_path / "up", tmp_path / "stopped"
    script = tmp_path / "worker.py"
    held = [sandbox_supervisor.__file__, f"touch {up}; sleep 120", f"touch {stopped}"]
    script.write_text(WORKER.format(held=held))
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as worker:
        browser = psutil.Process(int(worker.stdout.readline()))
        until(up.exists)
        sandbox_supervisor.end_tree(worker)
    until(stopped.exists)
    until(lambda: not browser.is_running() or browser.status() == psutil.STATUS_ZOMBIE)


def test_a_command_agent_takes_its_children_with_it(monkeypatch):
    monkeypatch.setattr(command, "sys", SimpleNamespace(platform="win32"))
    script = "sleep 120 & echo $!; wait"
    with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE) as agent:
        child = psutil.Process(int(agent.stdout.readline()))
        command._end(agent, 0)
    until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
