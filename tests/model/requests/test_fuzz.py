"""No request or reply breaks a decoder, or gets a change taken for a read."""

import json
import os

from hypothesis import given, settings
from hypothesis import strategies as st

from evoskill.model.requests import identity
from evoskill.model.requests.reply import ReplyShape
from evoskill.model.write import Write
from tests.model.requests.test_formats import CALLS, OUTCOMES
from tests.support.requests import frame, post, reply, rpc

campaign = settings(max_examples=int(os.environ.get("FUZZ_EXAMPLES", "150")))
WORDS = [
    "id",
    "jsonrpc",
    "method",
    "params",
    "query",
    "variables",
    "extensions",
    "operationName",
    "doc_id",
    "operations",
    "map",
    "requests",
    "responses",
    "url",
    "body",
    "status",
    "data",
    "errors",
    "error",
    "path",
    "result",
    "ok",
    "type",
    "payload",
    "event",
    "message",
    "target",
    "__EVENTTARGET",
    "0",
    "1",
    "GET",
    "mutation",
    "a.b",
    "a>b",
    "{x}",
    "*",
]
words = st.sampled_from([*WORDS, "", "{ a }", "mutation { b }", "[1]", '"q"', "http://["])
leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | words
    | st.text(max_size=8)
)
values = st.recursive(
    leaves,
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(words, inner, max_size=5) | inner.map(json.dumps),
    max_leaves=25,
)  # fmt: skip
PIECES = [
    "42", "43", "[", "]", "{", "}", '"', "\x1e", "\n", "\r\n", "--B", "--B--", "<a>", "</a>", "&x;", "<?xml encoding='z'?>",
    "<?xml version='1.0' encoding='utf-16'?>", "0:", '{"a":"$@1"}', "1:E", "POST /a HTTP/1.1", "HTTP/1.1 200", "a=", "%FF", "query", "...",
    "Content-Type: multipart/mixed; boundary=B", "Content-Disposition: form-data; name*=x''%FF", "\ud83d",
]  # fmt: skip
spliced = st.lists(st.sampled_from(PIECES) | values.map(json.dumps), max_size=12).map("".join)
texts = values.map(json.dumps) | spliced
bodies = texts.map(lambda text: text.encode(errors="surrogatepass")) | st.binary(max_size=60)
types = st.sampled_from(
    ["", "application/json", "application/x-www-form-urlencoded", "multipart/mixed; boundary=B",
     "text/x-component", "text/xml", "text/plain"]
)  # fmt: skip
known = st.sampled_from([case[0] for case in (*CALLS.values(), *OUTCOMES.values())])


@campaign
@given(
    bodies,
    types,
    st.sampled_from(["POST", "SOCKET"]),
    st.sampled_from(["/graphql", "/$batch?EIO=4"]),
)
def test_any_request_is_decoded_and_stored(body, content_type, method, path):
    write = post(body, path, method, content_type=content_type)
    stored = Write.model_validate_json(write.model_dump_json())
    assert (stored.operation, stored.arguments, str(stored)) == (
        write.operation,
        write.arguments,
        str(write),
    )
    assert identity.kind(method, write.url, write.decoded, ["a"]).startswith(method)
    assert len(identity.repeat_key(method, write.url, write.decoded, ["a"])) == len(write.digest)


@campaign
@given(known, bodies, types)
def test_any_reply_is_judged_and_is_like_itself(write, body, content_type):
    answered = write.answered(reply(body, content_type))
    assert Write.model_validate_json(answered.model_dump_json()) == answered
    write.is_answered_by(answered.reply.fields or {})
    shape = ReplyShape.of(answered.reply, {"v": "data"}, {"a": "data"})
    assert shape.difference(answered.reply, {"v": "data"}) is None


@campaign
@given(values, st.integers(0, 2))
def test_no_company_makes_a_mutation_a_read(noise, place):
    calls = [{"query": "{ a }"}, {"query": "{ b }", "variables": noise}]
    calls.insert(place, {"query": "mutation { drop }", "variables": noise})
    for write in (post(calls, "/graphql"), frame({"type": "subscribe", "payload": calls[place]})):
        assert not write.only_reads and "drop" in write.operation


@campaign
@given(values, values)
def test_a_batch_with_one_call_done_is_never_refused(result, error):
    batch = post([rpc("a"), rpc("b", id=2)])
    answers = [{"id": 1, "result": {"id": 7, "more": result}}, {"id": 2, "error": error}]
    assert batch.answered(reply(answers)).outcome != "refused"
