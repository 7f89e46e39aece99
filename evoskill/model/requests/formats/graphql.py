"""GraphQL: documents, persisted queries, batches, uploads and the WebSocket protocols."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from evoskill.model.requests.body import (
    INSIDE,
    TEXT,
    Fields,
    collect,
    flatten,
    items,
    join,
    under,
    within,
)
from evoskill.model.requests.call import FRAME, Call, Format, Request
from evoskill.model.requests.result import Result, complaint_of, judge

_MAX_TOKENS = 20_000
_DOCUMENT = re.compile(
    r"(?:[\s,]|#[^\n]*\n)*+(?:(?:query|mutation|subscription|fragment)\b|\{\s*[A-Za-z_.#])"
)
_HASHES = ("extensions.persistedQuery.sha256Hash", "documentId", "doc_id", "queryId", "query_hash")
_NAMES = ("operationName", "fb_api_req_friendly_name")
_ENVELOPE = ("query", "id", "type", "extensions", *_HASHES, *_NAMES)
_HASH_SHOWN = 16
_CONTROL_FRAMES = ("connection_init", "connection_terminate", "complete", "stop")
_BROKE_DOWN = "INTERNAL_SERVER_ERROR"


class _Operation(NamedTuple):
    reads: bool
    roots: tuple[str, ...]
    literals: dict[str, str]
    """The arguments that are written into the document, as `root.argument`."""


class GraphQL(Format):
    """The operation is the persisted hash if there is one, and else the root fields."""

    rank = -1

    def calls(self, request: Request) -> list[Call] | None:
        fields = request.fields
        if request.method == FRAME and fields.get("type") in _CONTROL_FRAMES:
            if fields.keys() <= {"type", "id"} or fields["type"] == "connection_init":
                return [Call(fields["type"], {}, reads=True)]
            return None
        # An upload has the request as JSON in one of its parts, and a frame in its payload.
        start = "operations" if "map" in fields else "payload" if request.method == FRAME else ""
        paths = items(fields, start) or [start]
        calls = [_call(request, path) for path in paths]
        if not any(calls):
            return None
        known = [c or Call("", within(fields, p)) for c, p in zip(calls, paths, strict=True)]
        if paths != [start]:
            known = _renumbered(known, paths)
        if start == "operations":
            files = {k: v for k, v in fields.items() if not k.startswith(("operations", "map"))}
            known.append(Call("", files))
        return known

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        if reply.get("type") == "error":
            return [Result("refused", complaint_of(under(reply, "payload")))]
        reply = under(reply, "payload") or reply
        answers = [under(reply, path) for path in items(reply) or [""]]
        places = [int(call.ref) for call in calls if items(reply) and call.ref.isdigit()]
        own = [answers[place] for place in places if place < len(answers)] or answers
        return [result for answer in own for result in _results(answer, sent)]

    def own(self, calls: Sequence[Call], reply: Fields) -> dict[str, str]:
        reading = {call.ref for call in calls if call.reads} if items(reply) else set()
        if len(reading) == len(calls):
            return dict(reply)
        return {k: v for k, v in reply.items() if k.partition(".")[0] not in reading}

    def answers(self, call: Call, frame: Fields) -> bool:
        return frame.get("id") == call.ref and frame.get("type") != "complete"


def _renumbered(calls: list[Call], paths: list[str]) -> list[Call]:
    """With arguments named by the call's place among those that write: queries come and go."""
    renumbered: list[Call] = []
    for call, path in zip(calls, paths, strict=True):
        place = "read " + path if call.reads else str(sum(not c.reads for c in renumbered))
        own = {f"{place}{INSIDE}{k[len(path) + 1 :]}": v for k, v in call.arguments.items()}
        renumbered.append(replace(call, arguments=own))
    return renumbered


def _call(request: Request, path: str) -> Call | None:
    # A form has `variables` and `extensions` as JSON in a field.
    own = {k.replace(INSIDE, "."): v for k, v in under(request.fields, path).items()}
    name = next((own[key] for key in _NAMES if own.get(key, "null") != "null"), "")
    is_ours = bool(name or under(own, "variables")) or "graphql" in request.path.lower()
    hashed = next((own[key] for key in _HASHES if key in own and (is_ours or "." in key)), "")
    if not hashed and "query" not in own and under(own, "variables") and "id" in own:
        hashed = own["id"] if "graphql" in request.path.lower() else ""
    source = "query" if "query" in own else TEXT
    text = own.get(source, "")
    parsed = _parse(text, name) if _DOCUMENT.match(text) else None
    if parsed is None and not hashed:
        return None
    everything = within(request.fields, path)
    skipped = len(path) + bool(path)
    arguments = {
        key: value
        for key, value in everything.items()
        if key != path and re.split("[.>]", key[skipped:])[0] not in (*_ENVELOPE, source)
    }
    roots = " ".join(parsed.roots) if parsed else ""
    literals = parsed.literals if parsed else {}
    arguments |= {f"{join(path, source)}{INSIDE}{k}": v for k, v in literals.items()}
    # `{ open }` may be anything, so a field called query must have the request to itself.
    others = [key for key in own if not key.startswith(("?", "variables", "extensions"))]
    is_plain = is_ours or set(others) <= {source, *_ENVELOPE}
    return Call(
        f"{name} #{hashed[:_HASH_SHOWN]}".strip() if hashed else roots,
        arguments,
        reads=bool(parsed and parsed.reads and is_plain and request.method in ("POST", FRAME)),
        writes=bool(parsed and not parsed.reads),
        words=roots or name,
        ref=request.fields.get("id", "") if request.method == FRAME else re.sub(r"\D", "", path),
    )


@lru_cache(maxsize=256)
def _parse(text: str, name: str) -> _Operation | None:
    """The operation that the server would run. None if the text is no such document."""
    # It takes a third of a second to import, and most applications never need it.
    import graphql

    def root_fields(selections: Any, seen: frozenset[str]) -> list[Any]:
        found = []
        for node in selections.selections:
            if isinstance(node, graphql.FieldNode):
                found.append(node)
            elif isinstance(node, graphql.InlineFragmentNode):
                found += root_fields(node.selection_set, seen)
            elif node.name.value not in seen and (fragment := fragments.pop(node.name.value, None)):
                found += root_fields(fragment.selection_set, seen | {node.name.value})
        return found

    try:
        document = graphql.parse(text, no_location=True, max_tokens=_MAX_TOKENS)
        operation = graphql.get_operation_ast(document, name or None)
        if operation is None:
            return None
        fragments = {
            node.name.value: node
            for node in document.definitions
            if isinstance(node, graphql.FragmentDefinitionNode)
        }
        roots = root_fields(operation.selection_set, frozenset())
        roots = [root for root in roots if root.name.value != "__typename"]
        literals = collect(
            (path, value)
            for root in roots
            for argument in root.arguments or ()
            for path, value in flatten(
                _literal(graphql.value_from_ast_untyped(argument.value)),
                f"{root.name.value}.{argument.name.value}",
            )
            if value != "null"
        )
    except (graphql.GraphQLError, RecursionError, ValueError):
        return None
    reads = operation.operation is not graphql.OperationType.MUTATION
    return _Operation(reads, tuple(root.name.value for root in roots), literals)


def _literal(value: Any) -> Any:
    """The value with None for each variable, which the request gives elsewhere."""
    if isinstance(value, dict):
        return {key: _literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_literal(item) for item in value]
    return value if isinstance(value, str | int | float) else None


def _results(answer: Fields, sent: Fields) -> list[Result]:
    """One for each root field. Errors beside a field that has data concern only its details."""
    data, errors = under(answer, "data"), [under(answer, path) for path in items(answer, "errors")]
    roots = dict.fromkeys(name.partition(".")[0] for name in data if name and name != "__typename")
    # A failure below the root field comes after the mutation has run, and may null it all.
    ran = any("path.1" in e or e.get("extensions.code") == _BROKE_DOWN for e in errors)
    failure = Result("unknown" if ran else "refused", complaint_of(errors[0]) if errors else "")
    if errors and not roots:
        return [failure]
    results = [
        failure if errors and data.get(root) == "null" else judge(under(data, root), sent)
        for root in roots
    ]
    return results or [judge(answer, sent)]
