import json

import pytest
from evoskill.model.fields import json_fields, request_fields

from evoskill import EvoskillError, Task
from evoskill.model.requests.reply import Reply, ReplyShape
from evoskill.model.risk import risk_of
from evoskill.model.write import Write, WriteSpec


@pytest.mark.parametrize(
    ("label", "requests", "risk"),
    [
        ("Cancel", [], "read-only"),
        ("Save", ["POST /orders/4/change"], "reversible"),
        ("保存", ["POST /x"], "reversible"),
        ("Save", ["POST /posts/4/publish"], "costly"),
        ("Go", ["POST /x"], "costly"),
        ("提交", ["POST /x"], "costly"),
        ("Pay now", [], "irreversible"),
        ("确认转账", ["POST /x"], "irreversible"),
        ("OK", ["DELETE /items/4"], "irreversible"),
        ("Save", ["POST /graphql deleteItem"], "irreversible"),
        ("Display name", [], "read-only"),
    ],
)
def test_risk_comes_from_wording_and_requests(label, requests, risk):
    assert risk_of(label, requests) == risk


@pytest.mark.parametrize(
    ("content_type", "body", "fields"),
    [
        ("", '{"a": {"b": [9.50, "名"]}}', {"a.b.0": "9.50", "a.b.1": "名"}),
        ("application/x-www-form-urlencoded", "n=M%FCller", {"n": "Müller"}),
        ("application/x-www-form-urlencoded", "n=%D5%C5%C8%FD", {"n": "张三"}),
        ("application/x-www-form-urlencoded", "a=1&a=2&b=", {"a": "1", "a.1": "2", "b": ""}),
        (
            "multipart/form-data; boundary=X",
            '--X\r\nContent-Disposition: form-data; name="n"\r\n\r\n名\r\n--X--\r\n',
            {"n": "名"},
        ),
        (
            'multipart/form-data; boundary="X"',
            '--X\r\nContent-Disposition: form-data; name="名;称"\r\n\r\n公司\r\n全\\u0041 \r\n'
            '--X\r\nContent-Disposition: form-data; name="f"; filename="报告.eml"\r\n'
            "Content-Type: message/rfc822\r\n\r\nTo: a\r\n\r\nb\r\n"
            '--X\r\nContent-Disposition: form-data; name="none"; filename=""\r\n\r\n\r\n--X--\r\n',
            {"名;称": "公司\r\n全\\u0041 ", "f": "报告.eml", "none": ""},
        ),
        ("multipart/form-data", "no parts", {}),
    ],
)
def test_request_bodies_become_fields(content_type, body, fields):
    assert request_fields("http://x.test/?q=1", content_type, body.encode()) == {"?q": "1"} | fields


def test_a_body_nested_without_end_is_survived():
    assert request_fields("http://x.test/", "", b"[" * 200_000)


def test_a_graphql_query_is_a_read_and_a_mutation_is_not():
    def write(query):
        return Write(method="POST", url="http://x.test/graphql", fields={"query": query})

    assert write("query List { items { id } }").only_reads
    assert not write("mutation { drop }").only_reads
    refusal = Reply(status=200, fields={"errors.0.message": "Nope"})
    assert write("mutation { drop }").answered(refusal).outcome == "refused"


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"text": " "}, "needs text"),
        ({"text": "x" * 20_001}, "20000 characters"),
        ({"text": "x", "url": "example.com"}, "whole address"),
        ({"text": "x", "params": {"a": {"b": 1}}}, "nested"),
        ({"text": "x", "params": {"a|b": 1}}, "cannot name a value"),
        ({"text": "x", "expect": {"title": "y"}}, "title"),
        ({"text": "x", "steps": "Click"}, "list of sentences"),
    ],
)
def test_a_bad_task_names_its_fault(given, said):
    with pytest.raises(EvoskillError, match=said):
        Task(**given)


def test_a_task_does_not_print_its_secrets():
    assert "hunter" not in repr(Task("x", secrets={"key": "hunter"}))


def reply(body):
    return Reply(status=200, fields=json_fields(json.dumps(body).encode()))


@pytest.mark.parametrize(
    "payload",
    [None, {"ok": False, "userErrors": []}, {"ok": True, "userErrors": [{"message": "Taken"}]}],
)
def test_a_refusal_inside_an_envelope_is_not_an_accepted_reply(payload):
    accepted = reply({"data": {"add": {"ok": True, "userErrors": []}}})
    shape, refusal = ReplyShape.of(accepted, {}), reply({"data": {"add": payload}})
    assert shape.fits(accepted, {}) and not accepted.complaint
    assert refusal.complaint or not shape.fits(refusal, {})


def test_a_business_verb_is_not_telemetry():
    paths = [
        "/metrics",
        "/g/collect",
        "/api/invoices/1/collect",
        "/orders/7/tracking",
        "/time/logs",
    ]
    telemetry = [
        p for p in paths if Write(method="POST", url=f"http://x.test{p}").looks_like_telemetry
    ]
    assert telemetry == paths[:2]


def test_a_record_that_is_sent_back_is_no_verdict():
    write = Write(method="POST", url="http://x.test/tests", fields={"result": "fail"})
    assert write.answered(reply({"result": "fail"})).outcome == "accepted"
    assert write.answered(reply({"id": 7, "status": "failed"})).outcome == "accepted"
    assert write.answered(reply({"status": "failed"})).outcome == "refused"


def test_a_timestamp_does_not_make_a_repeat_a_new_write():
    def digest(text, at):
        return Write(method="POST", url="http://x.test/", fields={"text": text, "at": at}).digest

    assert (
        digest("a", "1798000000000") == digest("a", "1798000000999") != digest("b", "1798000000000")
    )


def test_where_a_reply_is_only_words_they_are_what_is_checked():
    shape = ReplyShape.of(reply({"message": "Acme created"}), {"name": "Acme"})
    assert shape.fits(reply({"message": "Birch created"}), {"name": "Birch"})
    assert not shape.fits(reply({"message": "That name is taken"}), {"name": "Birch"})
    assert reply({"message": "Could not save"}).complaint


def test_a_redirect_may_name_any_opaque_id():
    def to(id_):
        return Reply(status=302, location=f"http://x.test/c/{id_}")

    shape = ReplyShape.of(to("cus_NffrFeUfNVxHib"), {})
    assert shape.fits(to("cus_QQwErTyuIopAsd"), {})
    assert not shape.fits(to("login"), {})


@pytest.mark.parametrize(
    ("query", "reads"),
    [
        ("{ orders { id } }", True),
        ("# list\nfragment F on Order { id } query Q { orders { ...F } }", True),
        ("mutation { drop }", False),
        ("{}", False),
        ('{"status": "open"}', False),
    ],
)
def test_only_a_graphql_query_passes_for_a_read(query, reads):
    assert Write(method="POST", url="http://app/x", fields={"query": query}).only_reads == reads


def test_an_applications_own_code_for_success_is_part_of_the_accepted_reply():
    def reply(code, msg=""):
        return Reply(status=200, fields={"code": code, "msg": msg, "data": "null"})

    shape = ReplyShape.of(reply("20000"), {})
    assert shape.fits(reply("20000"), {}) and not shape.fits(reply("50001", "库存不足"), {})
    assert reply("500", "保存失败").complaint
    numbered = ReplyShape.of(Reply(status=200, fields={"code": "1041"}), {})
    assert numbered.fits(Reply(status=200, fields={"code": "1042"}), {})


def test_a_chinese_button_means_the_same_with_a_space_in_it():
    assert risk_of("删 除", ["POST /user/del"]) == "irreversible"


@pytest.mark.parametrize(
    ("accepted", "other"),
    [
        ({"success": 1}, {"success": 0}),
        ({"status": 1, "info": "a"}, {"status": 0, "info": "b"}),
        ({"isSuccess": True}, {"isSuccess": False}),
        ({"d": True}, {"d": False}),
        ({"code": 0, "data": True}, {"code": 0, "data": False}),
        ({"statusCode": 200}, {"statusCode": 500}),
        ({"errno": 0}, {"errno": 12}),
        (
            {"errorMsg": None, "data": {"a": 4, "b": 5}},
            {"errorMsg": "Over the limit", "data": None},
        ),
        ({"result": {"status": "ok"}}, {"result": {"status": "error"}}),
        ({"d": "Success"}, {"d": "Locked"}),
    ],
)
def test_a_flag_of_the_applications_own_must_stay_as_it_was_learned(accepted, other):
    shape = ReplyShape.of(reply(accepted), {})
    assert shape.fits(reply(accepted), {}) and not shape.fits(reply(other), {})


def test_a_reply_that_leaves_the_outcome_open_is_no_proof():
    statuses = [s for s in (200, 201, 202, 204, 207) if ReplyShape(status=s).is_proof]
    assert statuses == [201, 204]


def batch(*changes):
    def part(line):
        return f"Content-Type: application/http\r\n\r\n{line} HTTP/1.1\r\n\r\n"

    body = f"--B\r\n{part('GET Orders')}\r\n"
    for change in changes:
        inner = f"--C\r\n{part(change)}\r\n--C--"
        body += f"--B\r\nContent-Type: multipart/mixed; boundary=C\r\n\r\n{inner}\r\n"
    url = "http://x.test/odata/$batch"
    fields = request_fields(url, "multipart/mixed; boundary=B", f"{body}--B--".encode())
    return Write(method="POST", url=url, fields=fields)


def test_a_batch_is_known_by_the_requests_in_it():
    reading, deleting = batch(), batch("DELETE Orders(5)")
    assert reading.only_reads and not deleting.only_reads
    assert reading.signature != deleting.signature == batch("DELETE Orders(6)").signature
    assert risk_of("", [deleting.wording]) == "irreversible"


@pytest.mark.parametrize(
    ("read", "same_kind", "write"),
    [
        ("<list>Ada</list>", "<list>Bob</list>", "<delete>Bob</delete>"),
        ("7|Orders|list|1", "7|Orders|list|2", "7|Orders|drop|2"),
    ],
)
def test_bodies_without_fields_are_not_all_of_one_kind(read, same_kind, write):
    def signature(body):
        fields = request_fields("http://x.test/", "text/plain", body.encode())
        return Write(method="POST", url="http://x.test/", fields=fields).signature

    assert signature(read) == signature(same_kind) != signature(write)


@pytest.mark.parametrize(
    ("wanted", "sent", "carries"),
    [
        ("A+", "A-", False),
        ("C++", "C#", False),
        ("C++", "C", False),
        ("1.5 kg", "15 kg", False),
        ("1/11/2025", "11/1/2025", False),
        ("a.b@x.test", "ab@x.test", False),
        ("9.50", "9.5", True),
        ("555-1234567", "(555) 123-4567", True),
        ("ab12cd", "AB-12-CD", True),
    ],
)
def test_a_mask_may_add_punctuation_but_not_change_the_meaning(wanted, sent, carries):
    spec = WriteSpec(method="POST", path="/", fields={"v": "{v}"})
    write = Write(method="POST", url="http://x.test/", fields={"v": sent})
    assert (not spec.mismatch(write, {"v": wanted})) == carries


def test_half_an_emoji_in_a_body_can_be_stored():
    fields = json_fields(rb'{"note": "a\ud83d"}')
    assert "a?" in Reply(status=200, fields=fields).model_dump_json()
