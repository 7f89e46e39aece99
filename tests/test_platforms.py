"""The base install on the Pythons and platforms of the README, and without what some of them lack."""

import os
import re
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from evoskill.settings import Settings
from evoskill.surfaces.browser import launch

ROOT = Path(__file__).parents[1]
SYSTEMS = ("manylinux_2_28", "apple-darwin", "pc-windows-msvc")
PLATFORMS = [f"{cpu}-{system}" for system in SYSTEMS for cpu in ("x86_64", "aarch64")]
OLDEST, NEWEST = map(
    int, re.search(r"Python 3\.(\d+) to 3\.(\d+)", (ROOT / "README.md").read_text("utf-8")).groups()
)


@pytest.mark.heavy
@pytest.mark.parametrize("platform", PLATFORMS)
def test_the_base_install_resolves_from_wheels(platform):
    oldest = 12 if platform == "aarch64-pc-windows-msvc" else OLDEST  # as the README says
    for minor in range(oldest, NEWEST + 1):
        command = [
            sys.executable, "-m", "uv", "pip", "compile", "--quiet", ROOT / "pyproject.toml",
            "--python", sys.executable, "--python-version", f"3.{minor}",
            "--python-platform", platform, "--only-binary", ":all:",
        ]  # fmt: skip
        environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
        run = partial(subprocess.run, capture_output=True, text=True, env=environment)
        # What uv has cached of the index is tried first, since that is many times faster.
        if (done := run([*command, "--offline"])).returncode:
            done = run(command)
        assert done.returncode == 0, f"3.{minor}: {done.stderr}"
        names = set(re.findall(r"^([\w-]+)==", done.stdout, re.M))
        has_runtime = minor <= (13 if platform == "x86_64-apple-darwin" else 14)
        assert ("onnxruntime" in names) == has_runtime
        assert ("chromadb" in names) == (has_runtime and platform != "aarch64-pc-windows-msvc")
        assert "scipy" not in names


@pytest.mark.parametrize(
    ("absent", "wording"),
    [
        (["chromadb"], 'Create a vendor called "Li Wen"'),
        (["chromadb", "onnxruntime"], 'Please add a supplier "Li Wen"'),
    ],
)
def test_skills_are_found_without_the_packages(tmp_path, absent, wording):
    program = f"""
import sys
sys.modules.update(dict.fromkeys({absent}))
from evoskill.providers.text_encoder import load_encoder
from evoskill.store.store import Store
from tests.support.retrieval import *
store = Store(Settings(library={str(tmp_path)!r}))
add(store, 'Add the supplier "{{name}}"')
add(store, 'Print the weather chart of "{{name}}"')
print(served(store, {wording!r}), load_encoder(Settings().encoder).name)
assert any(partition.collection for partition in store.index._partitions.values())
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.startswith("['add-supplier']"), done.stderr
    assert ("lexical" in done.stdout) == ("onnxruntime" in absent)
    assert ("onnxruntime cannot be imported" in done.stderr) == ("onnxruntime" in absent)


def test_an_unreachable_hub_is_asked_once(tmp_path):
    program = "from evoskill.providers.text_encoder import *; print(load_encoder('a/b').name)"
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.settimeout(0.05)
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}", "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0", "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }  # fmt: skip
        asked = 0
        with subprocess.Popen(
            [sys.executable, "-c", program], cwd=ROOT, env=environment, stdout=subprocess.PIPE
        ) as process:
            while process.poll() is None:
                with suppress(TimeoutError):
                    hub.accept()[0].close()
                    asked += 1
            assert (process.stdout.read().strip(), asked) == (b"lexical", 1)


@pytest.mark.parametrize(
    ("installed", "chosen"),
    [
        ([], None),
        (["microsoft-edge"], "microsoft-edge"),
        (["microsoft-edge", "chromium"], "chromium"),
        (["msedge.exe"], "msedge.exe"),
        (["msedge.exe", "chrome.exe"], "chrome.exe"),
    ],
)
def test_edge_is_used_if_there_is_no_chrome(tmp_path, monkeypatch, installed, chosen):
    for name in installed:
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    places = [str(tmp_path / re.split(r"[\\/]", path)[-1]) for path in launch._INSTALL_PATHS]
    monkeypatch.setattr(launch, "_INSTALL_PATHS", places)
    found = launch.installed_browser(Settings(browser=None))
    assert found == (chosen and str(tmp_path / chosen))
