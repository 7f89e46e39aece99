"""SignalR's JSON hub protocol: objects that each end in a record separator."""

from collections.abc import Sequence

from evoskill.model.requests.body import (
    INSIDE,
    TEXT,
    Fields,
    collect,
    items,
    join,
    json_fields,
    under,
    within,
)
from evoskill.model.requests.call import Call, Format, Request
from evoskill.model.requests.result import Result, judge

_SEPARATOR = "\x1e"
_COMPLETION = "3"
_CONTROL = ("6", "7", "8", "9")  # ping, close, acknowledgement, sequence


class SignalR(Format):
    """The operation is the hub's method."""

    def unpack(self, text: str, content_type: str) -> dict[str, str] | None:
        if not (text.startswith("{") and text.endswith(_SEPARATOR)):
            return None
        messages = [json_fields(message) for message in text.split(_SEPARATOR)[:-1]]
        if not all(messages):
            return None
        return collect(
            (join(str(place), name), value)
            for place, message in enumerate(messages)
            for name, value in (message or {}).items()
        )

    def calls(self, request: Request) -> list[Call] | None:
        fields, calls = request.fields, []
        if not fields.get(TEXT, "").endswith(_SEPARATOR):
            return None
        for path in items(fields, TEXT):
            message = under(fields, path)
            if "target" in message:
                arguments = within(fields, f"{path}.arguments")
                calls.append(
                    Call(message["target"], arguments, ref=message.get("invocationId", ""))
                )
            else:
                is_control = message.get("type") in _CONTROL or "protocol" in message
                calls.append(Call("connection", within(fields, path), reads=is_control))
        return calls if any(INSIDE in name for name in fields) else None

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        refs = {call.ref for call in calls}
        answers = (under(reply, path) for path in items(reply))
        return [
            # A hub's method that throws may have written first.
            Result("unknown", a["error"]) if "error" in a else judge(under(a, "result"), sent)
            for a in answers
            if a.get("invocationId") in refs
        ]

    def answers(self, call: Call, frame: Fields) -> bool:
        messages = (under(frame, path) for path in items(frame))
        return any(
            (m.get("type"), m.get("invocationId")) == (_COMPLETION, call.ref) for m in messages
        )
