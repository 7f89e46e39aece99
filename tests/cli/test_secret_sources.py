"""A password from a command and a code from a seed, by each way in, and judged by the server."""

import os
import shlex
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from evoskill import Library, Task
from tests.agents.outside.mcp_model import connected
from tests.curation.test_script import run as run_script
from tests.jobs.support import write_job
from tests.support.portal import PASSWORD, SEED, Portal, clerk
from tests.support.teaching import library_bytes, yes

pytestmark = pytest.mark.heavy
NAMES = ["user", "password", "code"]
SECRETS = [word for name in NAMES for word in ("--secret", name)]
VARIABLES = {
    "EVOSKILL_ENCODER": "lexical",
    "EVOSKILL_SECRET_USER": "clerk-ann",
    "EVOSKILL_SECRET_PASSWORD_COMMAND": shlex.join([sys.executable, "-c", f"print({PASSWORD!r})"]),
    "EVOSKILL_SECRET_CODE_TOTP": f"otpauth://totp/ann?secret={SEED}&period=3",
}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    site, folder = Portal(period=3), tmp_path_factory.mktemp("taught")
    secrets = {"user": "clerk-bo", "password": PASSWORD, "code": site.issue}

    def teach():
        with Library(folder, gate_variations=[], encoder="lexical") as library:
            task = Task("Add the supplier Acme", site.url, {"name": "Acme"}, secrets)
            library.wrap(clerk).run(task).mark(True)
            assert [skill.state for skill in library.learn(approve=yes).skills] == ["active"]

    with ThreadPoolExecutor(1) as pool:  # this thread may hold the Playwright of other tests
        pool.submit(teach).result()
    yield site, folder
    site.stop()


@pytest.fixture
def portal(taught, monkeypatch):
    """The default library has its skill. Afterwards, it must hold none of the secrets."""
    site, folder = taught
    shutil.copytree(folder, ".evoskill")
    site.rows.clear()
    site.spent.clear()
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)
    yield site
    stored = library_bytes(Path(".evoskill"))
    assert not any(secret.encode() in stored for secret in (PASSWORD, SEED))


def test_a_skill_by_name(cli, portal):
    done = cli("skills", "run", "add-supplier", "--param", "name=Bolt", *SECRETS)
    assert (done.status, portal.rows) == (0, [("clerk-ann", "Bolt")]), done


@pytest.mark.long
def test_a_model_over_mcp_enters_them_unseen_and_so_does_a_skill(portal):
    args = ["-m", "evoskill", "mcp", "--allow-domain", "127.0.0.1", *SECRETS]
    server = StdioServerParameters(command=sys.executable, args=args, env=dict(os.environ))
    with connected(server) as model:
        model("start_task", text="Register Bolt", url=portal.url)
        model.act("fill", "User", text="⟦user⟧")
        model.act("fill", "Password", text="⟦password⟧")
        model.act("click", "Sign in")
        model.act("fill", "Digit 1", text="⟦code⟧")
        model.act("click", "Verify")
        model.act("fill", "Name", text="Bolt")
        model.act("click", "Save")
        model("finish", success=True)
        model("run_skill", name="add-supplier", values={"name": "Coil"})
    assert portal.rows == [("clerk-ann", "Bolt"), ("clerk-ann", "Coil")]
    assert not any(secret in model.heard for secret in (PASSWORD, SEED, *portal.spent))


@pytest.mark.long
def test_a_job_has_a_new_code_for_each_replay(cli, portal):
    task = {
        "text": "Add the supplier {name}", "values": [{"name": "Bolt"}, {"name": "Coil"}],
        "secrets": NAMES, "expect": {"text": "{name} was added"},
    }  # fmt: skip
    sandbox = {"url": portal.url, "reset": "none", "shares_live_origin": True}
    done = cli("replay", "run", write_job(sandbox=sandbox, check=None, tasks=[task]), "--json")
    assert done.status == 0, done
    assert sorted(portal.rows) == [("clerk-ann", "Bolt"), ("clerk-ann", "Coil")]


@pytest.mark.long
def test_an_exported_script_stops_at_the_first_box(cli, portal, monkeypatch):
    exported = cli("skills", "export", "add-supplier", "--format", "playwright", "-o", "skill.py")
    assert exported.status == 0, exported
    for name, value in zip(NAMES, ("clerk-ann", PASSWORD, portal.issue()), strict=True):
        monkeypatch.setenv(f"SECRET_{name.upper()}", value)
    status, result = run_script(portal, "--name", "Bolt")
    assert status == 1 and "spreads no code" in result["reason"], result
    posts = [request for request in portal.requests if request.startswith("POST")]
    assert (posts, portal.rows) == (["POST /login"], [])
