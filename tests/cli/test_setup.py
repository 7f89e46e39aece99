"""The set-up scripts' choices. Installers are stood in for: tests must not change the machine."""

import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.mark.parametrize(
    ("installed", "cured_by", "ran"),
    [
        ("/bin/chrome", "", []),
        (None, "playwright install chromium", ["playwright install chromium"]),
        (None, "install-deps", ["playwright install chromium", "install-deps chromium"]),
        (None, "install -y", ["playwright install chromium", "update", "chromium", "shell"]),
    ],
)
def test_a_browser_is_sought_in_order(monkeypatch, installed, cured_by, ran):
    main, commands = runpy.run_path(str(SCRIPTS / "ensure_browser.py"))["main"], []

    def succeeds(*command, timeout=None):
        commands.append(" ".join(command))
        return cured_by != "install -y" or "playwright" not in command

    monkeypatch.setattr(shutil, "which", lambda name: name)
    main.__globals__.update(
        succeeds=succeeds,
        installed_browser=lambda settings: installed,
        fault=lambda settings: "" if cured_by in " ".join(commands) else "no browser",
    )
    assert main() == ""
    assert all(command.endswith(end) for command, end in zip(commands, ran, strict=True))


def test_a_python_that_is_too_old_is_refused_and_leaves_nothing(tmp_path):
    Path("scripts").mkdir()
    shutil.copy(SCRIPTS / "setup-venv.sh", "scripts")
    Path("bin").mkdir()
    Path("bin/dirname").symlink_to(shutil.which("dirname"))
    Path("bin/python3").write_text("#!/bin/sh\nexit 1\n")
    Path("bin/python3").chmod(0o755)
    command = [shutil.which("bash"), "scripts/setup-venv.sh", "demo"]
    env = {"PATH": str(tmp_path / "bin")}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 1 and "Python 3.11 or later" in done.stderr
    assert not Path(".venv").exists()
