"""Phoenix channels, which LiveView uses: `[join_ref, ref, topic, event, payload]`."""

from collections.abc import Sequence

from evoskill.model.requests.body import Fields, items, under, within
from evoskill.model.requests.call import FRAME, Call, Format, Request
from evoskill.model.requests.result import ACCEPTED, Result, complaint_of

_CONTROL = ("heartbeat", "phx_join", "phx_leave")


class Phoenix(Format):
    """The operation is the event, and for LiveView the event inside it."""

    rank = -1

    def calls(self, request: Request) -> list[Call] | None:
        fields = request.fields
        is_message = items(fields) == list("01234") and all(key in fields for key in "0123")
        if request.method != FRAME or not is_message or not fields["1"].isdigit():
            return None
        event = fields["3"]
        operation = fields.get("4.event", event) if event == "event" else event
        return [Call(operation, within(fields, "4"), reads=event in _CONTROL, ref=fields["1"])]

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        if reply.get("3") == "phx_error":  # the channel's process crashed
            return [Result("unknown", "the channel crashed")]
        if reply.get("4.status") == "error":
            return [Result("refused", complaint_of(under(reply, "4.response")) or "error")]
        return [ACCEPTED]

    def answers(self, call: Call, frame: Fields) -> bool:
        return frame.get("1") == call.ref and frame.get("3") in ("phx_reply", "phx_error")
