"""A reply's likeness to the accepted one."""

import pytest

from evoskill.model.requests.reply import Reply, ReplyShape
from tests.support.requests import post, reply

THEN, NOW = {"name": "Acme"}, {"name": "Birch"}


def difference(accepted, other):
    shape = ReplyShape.of(reply(accepted), THEN, {"name": "Acme"}, "Approve the supplier")
    assert shape.difference(reply(accepted), THEN) is None
    return shape.difference(reply(other), NOW)


def payload(value):
    return {"data": {"add": value}}


@pytest.mark.parametrize(
    ("accepted", "other"),
    [
        ({"id": 1, "errors": []}, {"id": 2, "errors": ["Too much"]}),
        ({"id": 1, "approved": True}, {"id": 2, "approved": False}),
        ({"orderId": 1, "status": "ok"}, {"orderId": 2, "status": "held"}),
        ({"ok": True, "rejected": []}, {"ok": True, "rejected": [{"reason": "Closed"}]}),
        ({"ok": True, "failed": 0}, {"ok": True, "failed": 1}),
        ({"ok": True, "updated": 1}, {"ok": True, "updated": 0}),
        ({"id": 1, "result": None}, {"id": 2, "result": {"warning": {"title": "No"}}}),
        ({"d": '{"ok": true}'}, {"d": '{"ok": false}'}),
        ({"data": {"message": "It is stored"}}, {"data": {"message": "Try again later"}}),
        ({"message": "1 order approved"}, {"message": "0 order approved"}),
        ({"responses": [{"id": "1", "status": 204}]}, {"responses": [{"id": "1", "status": 202}]}),
        ([{"result": {"data": {"saved": True}}}], [{"result": {"data": {"saved": False}}}]),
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
        ({"ok": True, "remaining": 3, "next": None, "owner": "ann"}, {"ok": True, "remaining": 0, "next": "b", "owner": "bob"}),
        ({"orderId": 1, "discount": 5}, {"orderId": 2, "discount": 0}),
        ({"doc": dict.fromkeys("abcdefgh", "x") | {"status": "Draft"}}, {"doc": dict.fromkeys("abcdefgh", "y") | {"status": "Open"}}),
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


@pytest.mark.parametrize(
    ("then", "now"), [("?saved=1", "?error=locked"), ("", "?error=1"), ("?r=ok", "?r=no")]
)
def test_the_query_of_a_redirect_is_part_of_it(then, now):
    accepted, other = (Reply(status=303, location=f"http://x.test/list{q}") for q in (then, now))
    shape = ReplyShape.of(accepted, {})
    assert shape.difference(accepted, {}) is None and shape.difference(other, {})


def test_the_answer_to_a_query_beside_the_mutation_is_no_part_of_the_reply():
    mutation, done = (
        {"query": "mutation { add }", "variables": {"n": 1}},
        {"data": {"add": {"id": 1}}},
    )
    alone = post([mutation], "/graphql").answered(reply([done]))
    both = post([{"query": "{ me }"}, mutation], "/graphql").answered(
        reply([{"data": {"me": {"id": 2}}}, done])
    )
    shape = ReplyShape.of(both.reply, {})
    assert shape.is_proof and shape.difference(alone.reply, {}) is None
    assert alone.arguments == both.arguments


def test_a_reply_that_leaves_the_outcome_open_is_no_proof():
    statuses = [s for s in (200, 201, 202, 204, 207) if ReplyShape(status=s).is_proof]
    assert statuses == [201, 204]


def test_a_released_shape_keeps_its_meaning():
    shape = ReplyShape(status=200, keys=["data", "data.add"], verdicts={"data.add.ok": "true"})
    assert shape.difference(reply(payload({"ok": True, "id": 4})), {}) is None
    assert shape.difference(reply(payload({"ok": False})), {})
    assert shape.difference(reply(payload(None)), {})


@pytest.mark.parametrize(
    ("then", "now", "visited", "is_alike"),
    [
        ("", "?p=2", ["/list", "/list?p=2", "/edit"], True),
        ("?saved=1", "?p=2&saved=1", ["/list", "/list?p=2", "/edit"], True),
        ("?saved=1", "?p=2", ["/list", "/list?p=2", "/edit"], False),
        ("", "?p=2&error=1", ["/list", "/list?p=2", "/edit"], False),
        ("", "?error=1", ["/list?error=1", "/list?error=1", "/edit"], False),
        ("", "?error=1", ["/list", "/other?error=1"], False),
    ],
)
def test_a_redirect_may_lead_back_to_the_page_that_the_run_came_from(then, now, visited, is_alike):
    first = Reply(status=302, location=f"http://shop.test/list{then}")
    later = Reply(status=302, location=f"http://shop.test/list{now}")
    later = later.coming_from([f"http://shop.test{path}" for path in visited])
    for learned, met in ((first, later), (later, first)):
        assert (ReplyShape.of(learned, {}).difference(met, {}) is None) == is_alike
