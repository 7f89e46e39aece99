"""A JSON frame of an application's own protocol."""

from evoskill.model.requests.body import TEXT, Fields
from evoskill.model.requests.call import FRAME, Call, Format, Request

_NAMES = ("type", "event", "command")
_HEARTBEATS = ("ping", "pong", "heartbeat", "keepalive")
_REFS = ("requestId", "request_id", "reqId", "correlationId", "messageId", "msgId", "ref")


class SocketMessage(Format):
    """The operation is the frame's type or event. A reply is one that repeats its request id."""

    rank = 2

    def calls(self, request: Request) -> list[Call] | None:
        fields = request.fields
        if request.method != FRAME:
            return None
        if fields.get(TEXT, "").lower() in _HEARTBEATS:
            return [Call(fields[TEXT], {})]
        names = [name for name in _NAMES if " " not in fields.get(name, " ")]
        ref = next((name for name in _REFS if name in fields), "")
        arguments = {k: v for k, v in fields.items() if k not in names[:1] and (k != ref or not k)}
        return [Call(fields[names[0]] if names else "", arguments, ref=fields[ref] if ref else "")]

    def answers(self, call: Call, frame: Fields) -> bool:
        return any(frame.get(name) == call.ref for name in _REFS)
