"""Each format's calls, and what its replies say."""

import json

import pytest

from evoskill.model.risk import risk_of
from tests.support.requests import form, frame, odata, odata_reply, post, reply, rpc

HASH = {"persistedQuery": {"version": 1, "sha256Hash": "ab12" * 16}}
ADD = "mutation ($n: String) { add(name: $n) { id } }"
SOAP = '<s:Envelope xmlns:s="urn:s"><s:Body>{}</s:Body></s:Envelope>'
RSC = "text/x-component"


def gql(query, **more):
    return post({"query": query, **more}, "/graphql")


def listed(*requests):
    return post({"requests": [{"id": str(n), **r} for n, r in enumerate(requests, 1)]}, "/$batch")


def statuses(*codes):
    return reply({"responses": [{"id": str(n), "status": c} for n, c in enumerate(codes, 1)][::-1]})


READ, CLOSE = {"method": "GET", "url": "/jobs"}, {"method": "POST", "url": "/jobs/7/close"}
CALLS = {
    "JSON": (post({"name": "A"}), "", {"name": "A"}),
    "JSON in a string": (form({"data": json.dumps({"t": 'a"\nb'})}), "", {"data>t": 'a"\nb'}),
    "JSON-RPC": (post(rpc("order.save", "A")), "order.save", {"params.0": "A"}),
    "JSON-RPC 1.0": (post({"id": 3, "method": "save", "params": ["A"]}), "save", {"params.0": "A"}),
    "JSON-RPC batch": (post([rpc("a", 1), rpc("b", 2, id=2)]), "a, b", {"0.params.0": "1", "1.params.0": "2"}),
    "a record with a method": (post({"id": 3, "method": "card"}), "", {"id": "3", "method": "card"}),
    "unnamed GraphQL": (gql(ADD, variables={"n": "A"}), "add", {"variables.n": "A"}),
    "GraphQL literals": (gql('mutation { x: add(in: {name: "A\\"", n: $n}) }'), "add", {"query>add.in.name": 'A"'}),
    "GraphQL by fragment": (gql("mutation { ...F } fragment F on M { drop ...F }"), "drop", {}),
    "GraphQL, the named one": (gql("query Q { a } mutation M { drop }", operationName="M"), "drop", {}),
    "a persisted query": (post({"operationName": "Add", "extensions": HASH}), "Add #ab12ab12ab12ab12", {}),
    "a persisted query, with its text": (gql("mutation Add { add }", operationName="Add", extensions=HASH), "Add #ab12ab12ab12ab12", {}),
    "a doc_id": (form({"doc_id": "881", "variables": '{"n": "A"}'}), "#881", {"variables>n": "A"}),
    "a document's own doc_id": (post({"doc_id": "881"}), "", {"doc_id": "881"}),
    "a GraphQL upload": (form({"operations": json.dumps({"query": ADD, "variables": {"n": "A"}}), "map": "{}", "0": "a.pdf"}), "add", {"operations>variables.n": "A", "0": "a.pdf"}),
    "a GraphQL batch": (post([{"query": "{ a }"}, {"query": "mutation { drop }"}], "/graphql"), "drop", {}),
    "OData": (odata('PATCH Orders(5)\n{"Name": "A"}'), "PATCH Orders()", {"0>url": "Orders(5)", "0>body.Name": "A"}),
    "a JSON batch": (listed(READ, CLOSE), "POST /jobs/#/close", {"requests.1.url": "/jobs/7/close"}),
    "a server action": (post(["A"], next_action="7f3a"), "7f3a", {"0": "A"}),
    "an overridden method": (post({}, x_http_method_override="DELETE"), "DELETE", {"": "{}"}),
    "a postback": (
        form({"__EVENTTARGET": "grid$ctl03$Save", "__VIEWSTATE": "x", "name": "A"}),
        "grid$ctl#$Save", {"__EVENTTARGET": "grid$ctl03$Save", "name": "A"},
    ),
    "a postback's command": (form({"__EVENTTARGET": "g", "__EVENTARGUMENT": "Delete$2"}), "g Delete", {"__EVENTTARGET": "g", "__EVENTARGUMENT": "Delete$2"}),
    "SOAP": (post(SOAP.format("<Save><n>A &amp; B</n></Save>")), "Save", {"body>Envelope.Body.Save.n": "A & B"}),
    "XML-RPC": (post("<methodCall><methodName>drop</methodName><params>A</params></methodCall>"), "drop", {"body>methodCall.params": "A"}),
    "JSON lines": (post('{"a": 1}\n{"b": "A"}\n'), "", {"body>0.a": "1", "body>1.b": "A"}),
    "Socket.IO": (frame('42/ns,7["save",{"n":"A"}]'), "save", {"body>0.event.1.n": "A"}),
    "Phoenix": (frame(["4", "9", "lv:1", "event", {"event": "save"}]), "save", {"4.event": "save"}),
    "SignalR": (frame('{"type":1,"target":"Save","arguments":["A"]}\x1e'), "Save", {"body>0.arguments.0": "A"}),
    "graphql-ws": (frame({"id": "2", "type": "subscribe", "payload": {"query": ADD}}), "add", {}),
    "a frame of an application's own": (frame({"event": "post", "text": "A", "ref": 3}), "post", {"text": "A"}),
}  # fmt: skip


@pytest.mark.parametrize(("write", "operation", "arguments"), CALLS.values(), ids=CALLS)
def test_a_request_is_an_operation_and_its_arguments(write, operation, arguments):
    assert (write.operation, write.arguments) == (operation, arguments)
    assert not write.only_reads


@pytest.mark.parametrize(
    ("write", "reads"),
    [
        (gql("{ orders { id } }"), True),
        (gql("# list\nfragment F on Order { id } query Q { orders { ...F } }"), True),
        (gql('query { find(text: "mutation") }'), True),
        (gql("query Q { a } mutation M { drop }", operationName="Q"), True),
        (gql("query Q { a } mutation M { drop }"), False),
        (gql("{}"), False),
        (gql("query {"), False),
        (post({"query": '{"status": "open"}'}), False),
        (post({"name": "My saved search", "query": "{ open }"}), False),
        (post({"query": "{ open }"}, method="PUT"), False),
        (odata(), True),
        (listed(READ, READ), True),
        (post({"requests": [READ]}, "/monitors"), False),
        (frame("2", "/socket.io/?EIO=4"), True),
        (frame([None, "3", "phoenix", "heartbeat", {}]), True),
        (frame('{"type":6}\x1e'), True),
    ],
)
def test_only_its_protocol_makes_a_request_a_read(write, reads):
    assert write.only_reads == reads


@pytest.mark.parametrize(
    "write",
    [odata("DELETE Orders(5)"), gql("mutation { deleteOrder }"), post(rpc("order.delete")), post({"fn": "purge"})],
)  # fmt: skip
def test_risk_is_read_from_the_operation(write):
    assert risk_of("Save", [write.wording]) == "irreversible"


PLAIN, SAVE, MUTATION = post({"title": "Login error"}), post(rpc("save")), gql(ADD)
ACTION, TWO = post(["A"], next_action="7f3a"), post([rpc("a"), rpc("b", id=2)])
OUTCOMES = {
    "a flag": (PLAIN, reply({"ok": False}), "refused"),
    "an error": (PLAIN, reply({"error": {"code": 7}}), "refused"),
    "a wrapped error": (PLAIN, reply({"data": {"errors": ["Taken"]}}), "refused"),
    "JSend": (PLAIN, reply({"status": "fail", "data": {"title": "Required"}}), "refused"),
    "no errors": (PLAIN, reply({"errors": [], "error": None}), "accepted"),
    "words alone": (PLAIN, reply({"message": "Could not save"}), "unknown"),
    "words as plain text": (PLAIN, reply("ERROR: locked", "text/plain"), "unknown"),
    "the task's own words": (PLAIN, reply({"message": "Ticket Login error created"}), "accepted"),
    "a flag and an error": (PLAIN, reply({"ok": True, "errors": ["Too much"]}), "unknown"),
    "data and an error": (PLAIN, reply({"errors": True, "items": [{"a": 1}]}), "unknown"),
    "created, with an error": (PLAIN, reply({"error": "No mail"}, status=201), "unknown"),
    "a record's state": (PLAIN, reply({"id": 7, "status": "failed"}), "accepted"),
    "an echo": (post({"result": "fail"}), reply({"result": "fail"}), "accepted"),
    "records with errors": (PLAIN, reply([{"id": 1, "error": "It broke"}]), "accepted"),
    "a list of results": (PLAIN, reply([{"id": "1", "success": False}]), "refused"),
    "some of a list": (PLAIN, reply([{"success": True}, {"success": False}]), "unknown"),
    "the end of a stream": (PLAIN, reply('{"step": 1}\n{"error": "Full"}', "application/x-ndjson"), "unknown"),
    "JSON-RPC error": (SAVE, reply({"id": 1, "error": {"code": 7, "message": "No"}}), "refused"),
    "JSON-RPC breakdown": (SAVE, reply({"id": 1, "error": {"code": -32603}}), "unknown"),
    "JSON-RPC false": (SAVE, reply({"id": 1, "result": False}), "accepted"),
    "JSON-RPC refusing result": (SAVE, reply({"id": 1, "result": {"success": False}}), "refused"),
    "a model named error": (SAVE, reply({"id": 1, "result": {"ir.error": {"read": True}}}), "accepted"),
    "a model named in a message": (SAVE, reply({"id": 1, "result": {"message": "ir.error"}}), "accepted"),
    "half a JSON-RPC batch": (TWO, reply([{"id": 2, "error": {"code": 1}}, {"id": 1, "result": 1}]), "unknown"),
    "an unanswered call": (TWO, reply([{"id": 1, "result": 1}]), "unknown"),
    "GraphQL request error": (MUTATION, reply({"errors": [{"message": "No"}]}), "refused"),
    "GraphQL field error": (MUTATION, reply({"data": {"add": None}, "errors": [{"path": ["add"]}]}), "refused"),
    "GraphQL error after the mutation": (MUTATION, reply({"data": None, "errors": [{"path": ["add", "id"]}]}), "unknown"),
    "GraphQL partial errors": (MUTATION, reply({"data": {"add": {"id": 1, "logo": None}}, "errors": [{"path": ["add", "logo"]}]}), "accepted"),
    "GraphQL user errors": (MUTATION, reply({"data": {"add": {"item": None, "userErrors": [{"message": "Taken"}]}}}), "refused"),
    "one of two mutations": (MUTATION, reply({"data": {"a": {"id": 1}, "b": None}, "errors": [{"path": ["b"]}]}), "unknown"),
    "a batch": (listed(READ, CLOSE), statuses(200, 204), "accepted"),
    "a batch's refusal": (listed(READ, CLOSE), statuses(200, 409), "refused"),
    "a batch's failed read": (listed(READ, CLOSE), statuses(404, 200), "accepted"),
    "half a batch": (listed(CLOSE, CLOSE), statuses(200, 409), "unknown"),
    "a batch's breakdown": (listed(CLOSE), statuses(500), "unknown"),
    "OData refusal": (odata("DELETE Orders(5)"), odata_reply(200, 412), "refused"),
    "OData": (odata("DELETE Orders(5)"), odata_reply(200, 204), "accepted"),
    "a server action": (ACTION, reply('0:{"a":"$@1"}\n2:{"error":"x"}\n1:{"ok":true}\n', RSC), "accepted"),
    "a server action's error": (ACTION, reply('0:["$@1",[]]\n1:{"error":"Locked"}\n', RSC), "refused"),
    "a server action that threw": (ACTION, reply('0:{"a":"$@1"}\n1:E{"digest":"9"}\n', RSC), "unknown"),
    "a SOAP fault": (post(SOAP.format("<Save/>")), reply(SOAP.format("<s:Fault><m>No way</m></s:Fault>"), "text/xml"), "refused"),
}  # fmt: skip


@pytest.mark.parametrize(("write", "answer", "outcome"), OUTCOMES.values(), ids=OUTCOMES)
def test_only_a_structure_refuses(write, answer, outcome):
    assert write.answered(answer).outcome == outcome


@pytest.mark.parametrize(
    ("sent", "other", "answer", "outcome"),
    [
        (rpc("save", id=4), {"id": 3, "result": 1}, {"id": 4, "error": {"code": 1}}, "refused"),
        ('427["save"]', '438[{"ok":true}]', '437[{"ok":false}]', "refused"),
        (["4", "9", "t", "save", {}], ["4", None, "t", "diff", {}], ["4", "9", "t", "phx_reply", {"status": "ok"}], "accepted"),
        ({"id": "2", "type": "subscribe", "payload": {"query": ADD}}, {"id": "1", "type": "next"}, {"id": "2", "type": "error"}, "refused"),
        ('{"type":1,"invocationId":"5","target":"Save"}\x1e', '{"type":6}\x1e', '{"type":3,"invocationId":"5","error":"No"}\x1e', "unknown"),
        ({"type": "save", "requestId": "a"}, {"requestId": "b"}, {"requestId": "a", "ok": False}, "refused"),
    ],
)  # fmt: skip
def test_a_frame_is_answered_by_the_one_with_its_id(sent, other, answer, outcome):
    write = frame(sent)
    assert write.awaits_answer and not write.is_answered_by(reply(other, "").fields)
    assert write.is_answered_by(reply(answer, "").fields)
    assert write.answered(reply(answer, "")).outcome == outcome
