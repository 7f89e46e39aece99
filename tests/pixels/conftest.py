import json
import shutil
import subprocess

import pytest

from benchmarks.pixels.desktop import HomeBank


@pytest.fixture
def homebank(tmp_path, monkeypatch):
    """A live file and a sandbox's copy. The setting desktop_apps names the live one."""
    if not all(map(shutil.which, ("Xvfb", "xdotool", "homebank"))):
        pytest.skip("HomeBank or Xvfb is not installed: see scripts/setup-tests-desktop.sh")
    ground = HomeBank(tmp_path)
    ground.reset()
    monkeypatch.setenv("EVOSKILL_DESKTOP_APPS", json.dumps(ground.settings("")["desktop_apps"]))
    monkeypatch.setenv("EVOSKILL_ENCODER", "lexical")
    monkeypatch.setenv("EVOSKILL_PATIENCE", "4")
    monkeypatch.setenv("EVOSKILL_TIMEOUT", "120")
    monkeypatch.delenv("DISPLAY", raising=False)
    return ground


@pytest.fixture
def chinese_font():
    if shutil.which("fc-list") and not subprocess.check_output(["fc-list", ":lang=zh"]):
        pytest.skip("No Chinese font is installed: see scripts/setup-tests-desktop.sh")
