"""JSON-RPC 1.0 and 2.0, single calls and batches."""

from collections.abc import Sequence

from evoskill.model.requests.body import NOTHING, Fields, items, join, under, within
from evoskill.model.requests.call import Call, Format, Request
from evoskill.model.requests.result import Result, complaint_of, judge

_INTERNAL_ERROR = "-32603"  # the server broke down, perhaps after it had written


class JsonRpc(Format):
    """`method` is the operation and `params` the arguments. `id` is only a counter."""

    def calls(self, request: Request) -> list[Call] | None:
        calls = [_call(request.fields, path) for path in items(request.fields) or [""]]
        return [call for call in calls if call] if all(calls) else None

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        answers = [under(reply, path) for path in items(reply) or [""]]
        by_id = {answer.get("id"): answer for answer in answers}
        results = []
        for call in calls:
            # A batch that the server cannot read gets one error for all its calls.
            answer = by_id.get(call.ref) or (None if items(reply) else answers[0])
            if answer is not None:
                results.append(_result(answer, sent))
            elif call.ref:
                results.append(Result("unknown", f"{call.operation} was not answered"))
        return results

    def answers(self, call: Call, frame: Fields) -> bool:
        ids = (frame.get(join(path, "id")) for path in items(frame) or [""])
        return call.ref in ids and "method" not in frame


def _call(fields: Fields, path: str) -> Call | None:
    method, params = fields.get(join(path, "method")), within(fields, join(path, "params"))
    has_id = join(path, "id") in fields
    if method is None or not (join(path, "jsonrpc") in fields or (params and has_id)):
        return None
    envelope = {join(path, name) for name in ("jsonrpc", "id", "method")}
    arguments = {k: v for k, v in within(fields, path).items() if k not in envelope}
    ref = fields.get(join(path, "id"), "null")
    return Call(method, arguments, ref="" if ref == "null" else ref)


def _result(answer: Fields, sent: Fields) -> Result:
    error = {k: v for k, v in under(answer, "error").items() if v not in NOTHING}
    if not error:
        return judge(under(answer, "result"), sent)
    is_clear = error.get("code") != _INTERNAL_ERROR and answer.get("result", "") in NOTHING
    return Result("refused" if is_clear else "unknown", complaint_of(error))
