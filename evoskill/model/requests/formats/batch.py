"""Batches of HTTP requests: OData's multipart batch, and JSON batches."""

import re
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from evoskill.model.requests.body import (
    INSIDE,
    Fields,
    collect,
    items,
    join,
    json_fields,
    parts,
    under,
    within,
)
from evoskill.model.requests.call import Call, Format, Request
from evoskill.model.requests.result import Result, complaint_of, errors_in, judge, of_status
from evoskill.model.urls import is_id

_REQUEST_LINE = re.compile(r"\s*(GET|HEAD|POST|PUT|PATCH|MERGE|DELETE) (\S+) HTTP/")
_STATUS_LINE = re.compile(r"\s*HTTP/[\d.]+ (\d{3})")
_LISTS = ("requests", "batch", "operations", "")
_ADDRESSES = ("url", "relative_url", "path")
_READING = ("GET", "HEAD")


class Batch(Format):
    """Each inner request is a call, whose operation is its method and its path without keys."""

    def unpack(self, text: str, content_type: str) -> dict[str, str] | None:
        if "multipart/mixed" not in content_type:
            return None
        pairs = []
        try:
            messages = [message for _, message in parts(content_type, text.encode())]
        except RecursionError:
            return None
        for place, message in enumerate(messages):
            if status := _STATUS_LINE.match(message):
                pairs.append((f"responses.{place}.status", status[1]))
                pairs += [
                    (join(f"responses.{place}.body", k), v) for k, v in _json(message).items()
                ]
        return collect(pairs)

    def calls(self, request: Request) -> list[Call] | None:
        # Any text may look like a request, so only an address that says so makes one a read.
        is_batch = request.path.rstrip("/").lower().endswith("batch")
        return _multipart(request.fields, is_batch) or _listed(request.fields, is_batch)

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        answers = [under(reply, path) for path in items(reply, "responses") or items(reply)]
        by_ref = {answer.get("id", str(place)): answer for place, answer in enumerate(answers)}
        if not any(_status(answer) for answer in answers):
            return [judge(reply, sent)]
        # A change set that fails is answered once for all its requests, so places may not line up.
        own = [by_ref[call.ref] for call in calls if call.ref in by_ref]
        if len(own) == len(calls):
            return [_result(answer, sent) for answer in own]
        results = [_result(answer, sent) for answer in answers]
        if all(result.outcome == "accepted" for result in results):
            return [Result("unknown", "a call of the batch was not answered")]
        return results


def _call(method: str, address: str, arguments: Fields, ref: str, is_batch: bool) -> Call:
    path = re.sub(r"\([^()]*\)", "()", unquote(urlsplit(address.replace("[", "%5B")).path))
    general = "/".join("#" if is_id(segment) else segment for segment in path.split("/"))
    reads = is_batch and method in _READING
    return Call(f"{method} {general}".strip(), arguments, reads=reads, ref=ref)


def _json(message: str) -> dict[str, str]:
    return json_fields(re.split(r"\r?\n\r?\n", message, maxsplit=1)[-1]) or {}


def _multipart(fields: Fields, is_batch: bool) -> list[Call] | None:
    messages = {k: v for k, v in fields.items() if not k.startswith("?")}
    calls: list[Call] = []
    for place, (name, message) in enumerate(messages.items()):
        line = _REQUEST_LINE.match(message)
        if line is None or not re.fullmatch(r"(?:body)?(?:\.\d+)?", name):
            return None
        own = {"url": unquote(line[2])} | {join("body", k): v for k, v in _json(message).items()}
        # Named by its place among the changes, since the reads beside them come and go.
        number = sum(not call.reads for call in calls)
        arguments = {f"{number}{INSIDE}{key}": value for key, value in own.items()}
        calls.append(_call(line[1], line[2], arguments, str(place), is_batch))
    return calls


def _listed(fields: Fields, is_batch: bool) -> list[Call] | None:
    for name in _LISTS:
        calls, paths = [], items(fields, name)
        for place, path in enumerate(paths):
            own = under(fields, path)
            address = next((own[key] for key in _ADDRESSES if key in own), None)
            if address is None or not ("method" in own or (is_batch and under(own, "body"))):
                break
            envelope = (join(path, "id"), join(path, "method"))
            arguments = {k: v for k, v in within(fields, path).items() if k not in envelope}
            method, ref = own.get("method", "").upper(), own.get("id", str(place))
            calls.append(_call(method, address, arguments, ref, is_batch))
        if paths and len(calls) == len(paths):
            return calls
    return None


def _status(answer: Fields) -> int:
    given = next((answer[key] for key in ("status", "statusCode", "code") if key in answer), "")
    return int(given) if re.fullmatch("[1-5][0-9][0-9]", given) else 0


def _result(answer: Fields, sent: Fields) -> Result:
    body = under(answer, "body")
    result = of_status(_status(answer), complaint_of(errors_in(body)) or str(_status(answer)))
    return judge(body, sent) if result.outcome == "accepted" else result
