"""The examples of tools, with each framework's real package and a scripted model."""
# ruff: noqa: F811

import json
import os
import subprocess
import sys

import pytest

from evoskill import Library
from tests.support.claude_server import reply, results, said, text, tool
from tests.support.manual import ROOT
from tests.support.models import models  # noqa: F401
from tests.support.suppliers import PAGES, TEXT, add_supplier, added
from tests.support.teaching import Lesson

QUIET = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "EVOSKILL_ENCODER": "lexical"}  # fmt: skip


@pytest.mark.parametrize("framework", ["anthropic", "pydantic_ai", "langchain"])
@pytest.mark.long
def test_a_model_mends_its_input_and_calls_the_skill(framework, models, page, serve):
    site = serve(PAGES)
    with Library(".evoskill") as library:
        taught = Lesson(library, page, site, TEXT)
        name = taught.teach(add_supplier, name="Acme", region="Europe", limit=5).stored.name
    birch = {"name": "Birch", "limit": 20}
    models.claude.play(
        reply(tool(name, **birch, region="Mars")),
        reply(tool(name, **birch, region="Asia")),
        reply(text("Birch is added.")),
    )
    example = [sys.executable, ROOT / f"examples/tools_{framework}.py", "Add Birch"]
    done = subprocess.run(example, env=os.environ | QUIET, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "Birch is added.\n"), done.stderr
    offer, refusal, outcome = models.claude.requests
    assert offer["tools"][0]["input_schema"]["properties"]["region"]["enum"][0] == "Africa"
    assert "is one of" in said(results(refusal)[0])
    assert json.loads(said(results(outcome)[0]))["status"] == "success"
    assert site.writes == [added("Birch")]
