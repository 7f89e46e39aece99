"""What an exported script makes of requests and replies, with no browser."""

import ast
import json
import runpy
import sys
from types import SimpleNamespace

import pytest

from evoskill.curation.export import embedding, script
from tests.curation.samples import supplier

ORIGIN = "http://a.test"
VALUES = {"sum": "1.250,5", "day": "2031-03-04", "key": "A7", "tags.0": "red", "tags.1": "blue"}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """The names that a script defines."""
    file = tmp_path_factory.mktemp("script") / "skill.py"
    file.write_text(script.write("x", supplier()), "utf-8")
    names = SimpleNamespace(**runpy.run_path(str(file)))
    yield names
    sys.path.remove(names.FOLDER.name)
    names.FOLDER.cleanup()


def post(own, body):
    return own.Write.of("POST", f"{ORIGIN}/api", {}, json.dumps(body).encode())


def test_what_a_script_carries_needs_no_package_but_the_graphql_parser():
    nodes = [node for text in embedding.modules().values() for node in ast.walk(ast.parse(text))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    packages = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    assert packages == {embedding.PACKAGE, "graphql"}


@pytest.mark.parametrize("text", ["a = '''b'''\n", 'a = "\\n"\n', "'"])
def test_any_source_survives_being_carried(text):
    assert ast.literal_eval(embedding.as_literal(text)) == text


@pytest.mark.parametrize(
    ("name", "text", "encoding", "right", "wrong"),
    [
        ("a", "{sum}", "decimal comma", {"a": 1250.5}, {"a": 1.2505}),
        ("a", "{sum}", "cents", {"a": 125050}, {"a": 1250}),
        ("a", "{day}", "day", {"a": "2031-03-04T09:00"}, {"a": "2031-04-03T09:00"}),
        ("a", "{key}", "markup", {"a": "<p>A7</p>"}, {"a": "<p>A77</p>"}),
        ("a", "/tmp/{key}.pdf", "file", {"a": "A7.pdf"}, {"a": "B7.pdf"}),
        ("a", "false", "off", {"b": 1}, {"a": "on"}),
        ("qty.{key}", "2", None, {"qty": {"A7": 2}}, {"qty": {"B7": 2}}),
        ("tags.{#}", "{tags}", None, {"tags": ["x", "blue", "red"]}, {"tags": ["red"]}),
        ("a>b", "{key}", None, {"a": '{"b": "A7"}'}, {"a": '{"b": "B7"}'}),
    ],
)
def test_a_write_leaves_once_and_only_with_its_values(own, name, text, encoding, right, wrong):
    encodings = {name: encoding} if encoding else {}
    spec = own.WriteSpec(method="POST", path="/api", fields={name: text}, encodings=encodings)
    run = SimpleNamespace(origin=ORIGIN, values=VALUES, typed=set(), begun=True)
    firewall = own.Firewall(run, [], [], [spec])
    firewall.unused = [spec]
    left = [not firewall.objection(post(own, body), None) for body in (wrong, right, right)]
    assert left == [False, True, False]


@pytest.mark.parametrize(
    ("status", "body", "outcome"),
    [
        (200, {"data": {"state": "done", "changed": 1}}, "accepted"),
        (422, {}, "refused"),
        (200, {"success": False}, "refused"),
        (200, {"errors": ["Taken"]}, "refused"),
        (200, {"message": "It could not be saved"}, "unknown"),
        (200, {"ok": True, "errors": ["Mail not sent"]}, "unknown"),
        (200, {"id": 7, "error": "Mail not sent"}, "unknown"),
        (200, {"data": {"state": "queued", "changed": 1}}, "unknown"),
        (200, {"data": {"state": "done", "changed": 0}}, "unknown"),
        (502, {}, "unknown"),
    ],
)
def test_only_a_status_or_a_clear_structure_refuses(own, status, body, outcome):
    shape = own.ReplyShape(status=200, verdicts={"data.state": "done"}, counts=["data.changed"])
    spec = own.WriteSpec(method="POST", path="/api", operation="", reply=shape)
    reply = own.Reply(status=status, fields=own.reply_fields("", json.dumps(body).encode()))
    assert own.judge(spec, post(own, {"name": "Ada"}), reply, {})[0] == outcome
