"""Socket.IO packets, in WebSocket frames or posted by its long-polling transport."""

import re
from collections.abc import Sequence

from evoskill.model.requests.body import INSIDE, TEXT, Fields, collect, join, json_fields, under
from evoskill.model.requests.call import FRAME, Call, Format, Request
from evoskill.model.requests.result import ACCEPTED, Result, judge

# Engine.IO's message (4), then an event (2) or its acknowledgement (3), a namespace and an id.
_PACKET = re.compile(r"4([23])(?:/[^,]*,)?(\d*)(\[.*)", re.S)
# Engine.IO's own packets, and connecting to or leaving a namespace.
_CONTROL = re.compile(r"[1-356](?:probe)?|4[01](?:/[^,]*,?)?(?:\{.*)?", re.S)
_SEPARATOR = "\x1e"


class SocketIo(Format):
    """The operation is the event's name."""

    def unpack(self, text: str, content_type: str) -> dict[str, str] | None:
        pairs = []
        for place, packet in enumerate(text.split(_SEPARATOR)):
            found = _PACKET.fullmatch(packet)
            if found and (listed := json_fields(found[3])) is not None:
                name = "event" if found[1] == "2" else "ack"
                pairs.append((f"{place}.id", found[2]))
                pairs += [(join(f"{place}.{name}", key), value) for key, value in listed.items()]
            elif not _CONTROL.fullmatch(packet):
                return None
        return collect(pairs) or None

    def calls(self, request: Request) -> list[Call] | None:
        fields = request.fields
        if request.method != FRAME and "?EIO" not in fields:
            return None
        text = fields.get(TEXT, fields.get("", ""))
        if "?EIO" in fields and _CONTROL.fullmatch(text):
            return [Call("connection", {}, reads=True)]
        calls = []
        for place in range(text.count(_SEPARATOR) + 1):
            path = f"{TEXT}{INSIDE}{place}"
            if (event := fields.get(f"{path}.event.0")) is not None:
                own = {k: v for k, v in fields.items() if k.startswith(f"{path}.event.")}
                del own[f"{path}.event.0"]
                calls.append(Call(event, own, ref=fields.get(f"{path}.id", "")))
            elif any(name.startswith(f"{path}.ack") for name in fields):
                calls.append(Call("acknowledgement", {}))
        return calls

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        answer = under(reply, "0.ack.0")
        return [judge(answer, sent) if answer else ACCEPTED]

    def answers(self, call: Call, frame: Fields) -> bool:
        return frame.get("0.id") == call.ref and bool(under(frame, "0.ack"))
