import json
import os
import subprocess
import sys
import time
from pathlib import Path

import yaml

HOOKS = Path(__file__).with_name("hooks.py")
ROOT = Path(__file__).parents[2]
ORIGIN = "https://erp.example.test"
OWN = {"url": "http://127.0.0.1:{port}", "start": f"{HOOKS}:start", "reset": f"{HOOKS}:reset"}


def write_job(names=("Acme", "Birch"), **fields):
    job = {
        "sandbox": OWN,
        "check": f"{HOOKS}:check",
        "tasks": [{"text": "Add the supplier {name}", "values": [{"name": n} for n in names]}],
    }
    Path("weekly.yaml").write_text(yaml.safe_dump(job | fields), encoding="utf-8")
    return Path("weekly.yaml")


def launch(*args, **options):
    command = [sys.executable, "-m", "evoskill", "replay", *map(str, args), "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def outcome(process):
    try:
        printed = process.communicate(timeout=240)[0]
    finally:
        process.kill()
    return process.returncode, json.loads(printed)


def logged(word):
    lines = Path("log").read_text().splitlines() if Path("log").exists() else []
    return [line.partition(" ")[2] for line in lines if line.startswith(word)]


def until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().rpartition(") ")[2].startswith("Z")
