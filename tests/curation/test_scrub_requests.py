"""What an export keeps of a skill's requests and notices."""

import pytest

from evoskill.model.requests.reply import ReplyShape
from evoskill.model.write import WriteSpec
from evoskill.store.exchange.format import dump_skill, parse_skill
from evoskill.store.exchange.hosts import localise, parse_origins
from evoskill.store.exchange.scrub import scrub
from tests.curation.samples import ORIGIN, click, supplier


def shared(skill):
    """The skill after an export and an import."""
    text = dump_skill("a", scrub(skill).skill)
    return localise(parse_skill(text.encode(), "a.yaml").skill, parse_origins([ORIGIN]))


def shared_write(**fields):
    write = WriteSpec(method="POST", path="/api", **fields)
    return shared(supplier(steps=[click("Save", writes=[write])])).writes[0]


@pytest.mark.parametrize(
    ("operation", "kept"),
    [
        ("7f3a9c0e5b1d4f6a8c2e0b9d7f5a3c1e9b7d5f30", None),
        ("AddSupplier #4815162342108abc", None),
        ("#4815162342108151, res.org", None),
        ("", None),
        ("PATCH /people/Ada Park", "PATCH /people/{name}"),
        ("PATCH /people/bo@mail.test", "PATCH /people/{*}"),
    ],
)
def test_an_operation_keeps_its_hash_and_loses_personal_data(operation, kept):
    assert shared_write(operation=operation).operation == (kept or operation)


def test_encodings_follow_their_fields():
    fields = {"due[Ada Park]": "{name}", "to[bo@mail.test]": "false", "api_key": "k", "a.de": "1"}
    encodings = dict(zip(fields, ("day", "off", "markup", "cents"), strict=True))
    write = shared_write(fields=fields, encodings=encodings)
    assert write.encodings == {"due[{name}]": "day", "to[{*}]": "off", "a.de": "cents"}
    assert write.fields.keys() == write.encodings.keys()


def test_a_reply_keeps_the_paths_that_hold_for_any_record():
    paths = ["data.org", "data.Ada Park.total", "by.bo@mail.test"]
    reply = ReplyShape(
        status=200, keys=paths, counts=paths, verdicts=dict.fromkeys(paths, "ok"),
        echoes=dict.fromkeys([*paths, "kind"], "{name}"),
    )  # fmt: skip
    write = shared_write(reply=reply, binds={"made_key": "data.org"}, untraced=["For Ada Park"])
    assert write.reply == ReplyShape(
        status=200, keys=["data.org"], counts=["data.org"], verdicts={"data.org": "ok"},
        echoes={"data.org": "{name}", "kind": "{name}"},
    )  # fmt: skip
    assert (write.binds, write.untraced) == ({"made_key": "data.org"}, ["For {name}"])


def test_a_lookup_keeps_a_hash_that_looks_like_a_phone_number():
    kinds = ["POST /rpc 4815162342", "POST /of/bo@mail.test 08db19951c"]
    skill = shared(supplier(background=kinds, incidental=kinds))
    assert skill.background == skill.incidental == kinds[:1]


@pytest.mark.parametrize(
    ("notice", "kept"),
    [
        ("Changes Saved", ["Changes Saved"]),
        ("Ada Park was added.", ["{name} was added."]),
        ("Sent to bo@mail.test.", ["Sent to {*}."]),
        ("Saved by Grace Hopper.", ["Saved by {*}."]),
        ("Grace Hopper", []),
        ("Owner: Grace Hopper", []),
        ("bo@mail.test", []),  # a lone wildcard would let any line pass
        ("{*}", ["{*}"]),
    ],
)
def test_a_notice_loses_the_text_of_records(notice, kept):
    assert shared(supplier(notices=[notice])).notices == kept


def test_the_notices_that_stay_are_listed_for_whoever_shares_them():
    assert '"Oslo office told." (notices)' in scrub(supplier(notices=["Oslo office told."])).kept
