import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source archive, as an installer would, so that both are tested."""
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, cwd=folder)
    with ZipFile(next(folder.glob("*.whl"))) as opened:
        yield opened


def metadata(wheel, name):
    return wheel.read(next(n for n in wheel.namelist() if n.endswith(f"-info/{name}"))).decode()


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    source = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "evoskill").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    source |= {f"evoskill/skills_store/{path.name}" for path in (ROOT / "skills_store").iterdir()}
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == source


@pytest.mark.parametrize(
    "pattern",
    [
        "surfaces/browser/js/*.js",
        "store/migrations/env.py",
        "store/migrations/versions/*.py",
        "prompts/*",
        "demo/*/*.py",
        "skills_store/*.yaml",
        "jobs/templates/*",
        "py.typed",
    ],
)
def test_the_wheel_holds_what_is_loaded_by_path(wheel, pattern):
    assert any(Path(name).match(pattern) for name in wheel.namelist())


def test_the_wheel_declares_its_command_and_licence(wheel):
    assert "evoskill = evoskill.cli.main:main" in metadata(wheel, "entry_points.txt")
    assert "Apache License" in metadata(wheel, "licenses/LICENSE")


def test_the_base_install_brings_no_torch():
    from importlib.metadata import requires

    from packaging.requirements import Requirement

    seen, waiting = set(), [("evoskill", "")]
    while waiting:
        seen.add(current := waiting.pop())
        for needed in map(Requirement, requires(current[0]) or ()):
            if needed.marker is None or needed.marker.evaluate({"extra": current[1]}):
                waiting += {(needed.name.lower(), e) for e in ("", *needed.extras)} - seen
    names = {name for name, _ in seen}
    assert "onnxruntime" in names
    assert not names & {"torch", "django"}


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """The command of a new environment. From git, it is the last commit."""
    if request.param == "wheel":
        source = Path(request.getfixturevalue("wheel").filename).as_uri()
    else:
        # An older pip takes no URL without a host.
        source = "git+" + ROOT.as_uri().replace("file://", "file://localhost")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    install = [tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*install, f"evoskill[demo] @ {source}"], check=True, cwd=tmp_path)
    return tmp_path / "venv/bin/evoskill"


@pytest.mark.long
def test_an_install_runs_the_demo_outside_the_checkout(installed, tmp_path):
    # The suite's own settings would shorten the demo.
    environment = {
        name: value
        for name, value in os.environ.items()
        if name == "EVOSKILL_BROWSER" or not name.startswith(("EVOSKILL_", "PYTHON"))
    }

    def run(*arguments):
        done = subprocess.run(
            [installed, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "Judged by the shop's database" in run("demo")
    assert "active" in run("skills", "list", "--library", ".evoskill-demo")
