"""The hashes that released libraries hold. A change to one orphans what is stored under it.

identities.json has each record as commit 805a405 stored it, with the hashes that it computed.
"""

import json
from pathlib import Path

import pytest

from evoskill.model.approval import ApprovalRequest
from evoskill.model.skill import Skill
from evoskill.model.write import Write

GOLDEN = json.loads(Path(__file__).with_name("identities.json").read_bytes())


def cases(group):
    return pytest.mark.parametrize("case", GOLDEN[group].values(), ids=list(GOLDEN[group]))


@cases("skills")
def test_a_skill_keeps_its_key_and_its_stored_text(case):
    skill = Skill.model_validate(case["record"])
    assert skill.key == case["key"]
    assert skill.model_dump(mode="json", exclude_defaults=True) == case["record"]


@cases("writes")
def test_a_write_keeps_its_signature_and_digest(case):
    write = Write.model_validate(case["record"])
    assert (write.signature, write.digest) == (case["signature"], case["digest"])


@cases("approvals")
def test_an_approval_keeps_what_it_covers(case):
    request = ApprovalRequest.model_validate(case["record"])
    assert (request.scope, request.binding) == (case["scope"], case["binding"])
