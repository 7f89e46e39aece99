"""Bodies as fields, and their limits."""

import json

import pytest

from evoskill.model.requests.body import MAX_DEPTH, MAX_FIELDS, MAX_TEXT, read_body
from evoskill.model.write import WriteSpec
from tests.support.requests import post, reply

FORM = "application/x-www-form-urlencoded"


@pytest.mark.parametrize(
    ("content_type", "body", "fields"),
    [
        ("", '{"a": {"b": [9.50, "名"]}}', {"a.b.0": "9.50", "a.b.1": "名"}),
        (FORM, "a=1&a=2&b=", {"a": "1", "a.1": "2", "b": ""}),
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
    read = read_body("http://x.test/?q=1", content_type, body.encode())
    assert read == ({"?q": "1"} | fields, False)


@pytest.mark.parametrize(
    ("charset", "sent", "text"),
    [
        ("windows-1252", "M%FCller+%80", "Müller €"),
        ("GBK", "%D5%C5%C8%FD%E9F", "张三镕"),
        ("Shift_JIS", "%8ER%93c%87%40", "山田①"),
        ("UTF-8", "%C3%A9", "é"),
        ("windows-1252", "%C3%A9", "Ã©"),
    ],
)
def test_a_form_is_read_in_the_charset_of_its_page(charset, sent, text):
    assert read_body("http://x.test/", FORM, f"n={sent}".encode(), charset).fields == {"n": text}


def nested(depth):
    return "[" * depth + '"x"' + "]" * depth


def with_query(**more):
    return {"query": "{ orders { id } }", "variables": more}


OVERSIZED = {
    "fields": with_query(ids=list(range(MAX_FIELDS))),
    "fields in a string": with_query(ids=json.dumps(list(range(MAX_FIELDS + 1)))),
    "depth": json.dumps(with_query(deep="@")).replace('"@"', nested(MAX_DEPTH + 1)),
    "depth without end": "[" * 150_000,
    "text": "x " * MAX_TEXT,
    "parts within parts": "".join(
        f"--{n}\r\nContent-Type: multipart/mixed; boundary={n + 1}\r\n\r\n" for n in range(3000)
    ),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_body_past_a_limit_is_no_read_and_fits_no_ordinary_declaration(name):
    kind = "multipart/mixed; boundary=0" if "parts" in name else ""
    write = post(OVERSIZED[name], content_type=kind)
    spec = WriteSpec(method="POST", path="/api", operation=write.operation)
    assert write.is_partial and not write.only_reads
    assert "too large or too deep" in spec.mismatch(write, {})
    assert spec.but(partial=True).matches(write, {})


def test_a_body_just_within_the_limits_is_read_whole():
    assert post(with_query(ids=list(range(MAX_FIELDS - 1)))).only_reads
    deep = post(nested(MAX_DEPTH - 2))
    assert not deep.is_partial and [*deep.arguments.values()] == ["x"]


def test_half_an_emoji_in_a_body_can_be_stored():
    assert "a?" in reply(r'{"note": "a\ud83d"}').model_dump_json()
