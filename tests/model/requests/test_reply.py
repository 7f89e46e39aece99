"""A reply's likeness to the accepted one."""

import pytest

from evoskill.model.requests.reply import Reply, ReplyShape
from tests.support.requests import reply

THEN, NOW = {"name": "Acme"}, {"name": "Birch"}


def difference(accepted, other):
    shape = ReplyShape.of(reply(accepted), THEN, ["Acme"], "Approve the supplier")
    assert shape.difference(reply(accepted), THEN) is None
    return shape.difference(reply(other), NOW)


def payload(value):
    return {"data": {"add": value}}


@pytest.mark.parametrize(
    ("accepted", "other"),
    [
        ({"id": 1, "errors": []}, {"id": 2, "errors": ["Too much"]}),
        ({"success": 1}, {"success": 0}),
        ({"status": 1, "info": "a"}, {"status": 0, "info": "b"}),
        ({"isSuccess": True}, {"isSuccess": False}),
        ({"d": True}, {"d": False}),
        (True, False),
        ({"code": 0, "data": True}, {"code": 0, "data": False}),
        ({"code": 20000, "msg": ""}, {"code": 50001, "msg": "库存不足"}),
        ({"statusCode": 200}, {"statusCode": 500}),
        ({"errno": 0}, {"errno": 12}),
        ({"errorMsg": None, "data": {"a": 4, "b": 5}}, {"errorMsg": "Over the limit", "data": None}),
        ({"result": {"status": "ok"}}, {"result": {"status": "error"}}),
        ({"d": "Success"}, {"d": "Locked"}),
        ({"id": 1, "result": True}, {"id": 2, "result": False}),
        ({"id": 1, "result": 41}, {"id": 2, "result": False}),
        ({"a": {"b": {"c": {"verdict": "stored"}}}}, {"a": {"b": {"c": {"verdict": "held"}}}}),
        (payload({"affected_rows": 1}), payload({"affected_rows": 0})),
        (payload({"ok": True}), payload(None)),
        (payload({"item": {"id": 1}}), payload({"item": None})),
        (payload({"ok": True, "userErrors": []}), payload({"ok": True, "userErrors": [{"message": "Taken"}]})),
        (payload({"__typename": "Added", "id": 1}), payload({"__typename": "Duplicate", "id": 1})),
        ({"results": [{"id": 1, "success": True}]}, {"results": [{"id": 2, "success": True}, {"id": 3, "success": False}]}),
        ({"id": 1, "state": "approved"}, {"id": 2, "state": "pending"}),
        ({"id": 1, "name": "Acme"}, {"id": 2, "name": "Bir"}),
        ({"message": "Acme created"}, {"message": "That name is taken"}),
        ({"ok": True, "message": "It was saved"}, {"ok": True, "message": "It was not saved"}),
        ({"ok": True, "message": "Saved"}, {"ok": True, "message": "Queued for review"}),
    ],
)  # fmt: skip
def test_what_tells_of_the_call_must_stay_as_it_was(accepted, other):
    assert difference(accepted, other)


@pytest.mark.parametrize(
    ("accepted", "other"),
    [
        ({"message": "Acme created"}, {"message": "Birch created"}),
        ({"code": 1041}, {"code": 1042}),
        ({"id": 1, "result": 41}, {"id": 9, "result": 42}),
        ({"id": 1, "name": "Acme", "state": "draft", "vip": True, "note": "x"}, {"id": 2, "name": "Birch", "state": "open", "vip": False, "note": None}),
        ({"ok": True, "rows": [{"id": 1, "type": "a"}]}, {"ok": True, "rows": [{"id": 1, "type": "a"}, {"id": 2, "type": "b", "error": "Late"}]}),
        ({"ok": True, "next": "/suppliers/acme"}, {"ok": True, "next": "/suppliers/birch", "more": 1}),
        ({"ok": True, "message": "Acme of Oslo was saved"}, {"ok": True, "message": "Birch of Bergen was saved"}),
        ({"data": {"add": {"id": 1}}, "errors": [{"path": ["add", "logo"]}]}, {"data": {"add": {"id": 2}}, "errors": [{"path": ["add", "logo"]}]}),
        ({"data": {"add": {"id": 1}}, "errors": [{"path": ["add", "logo"]}]}, {"data": {"add": {"id": 2}}}),
        ({"data": {"add": {"id": 1}}}, {"data": {"add": {"id": 2}}, "errors": [{"message": "No logo", "path": ["add", "logo"]}]}),
        ({"result": {"41": {"saved": True}}}, {"result": {"42": {"saved": True}}}),
    ],
)  # fmt: skip
def test_what_tells_of_the_record_may_differ(accepted, other):
    assert difference(accepted, other) is None


@pytest.mark.parametrize(
    ("then", "now"), [("cus_NffrFeUfNVxHib", "cus_QQwErTyuIopAsd"), ("OPS-41", "OPS-7")]
)
def test_a_redirect_may_name_any_key(then, now):
    def to(key):
        return Reply(status=302, location=f"http://x.test/c/{key}")

    shape = ReplyShape.of(to(then), {})
    assert shape.difference(to(now), {}) is None
    assert shape.difference(to("login"), {})


def test_a_reply_that_leaves_the_outcome_open_is_no_proof():
    statuses = [s for s in (200, 201, 202, 204, 207) if ReplyShape(status=s).is_proof]
    assert statuses == [201, 204]


def test_a_released_shape_keeps_its_meaning():
    shape = ReplyShape(status=200, keys=["data", "data.add"], verdicts={"data.add.ok": "true"})
    assert shape.difference(reply(payload({"ok": True, "id": 4})), {}) is None
    assert shape.difference(reply(payload({"ok": False})), {})
    assert shape.difference(reply(payload(None)), {})
