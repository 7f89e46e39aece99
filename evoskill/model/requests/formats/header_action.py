"""A request whose operation is named in a header."""

from collections.abc import Sequence

from evoskill.model.requests.body import Fields
from evoskill.model.requests.call import Call, Format, Request
from evoskill.model.requests.formats.streamed_lines import THROWN
from evoskill.model.requests.result import Result, judge

_FORM_ACTION = "$ACTION_ID_"  # how React names the action in a form that works without scripts


class HeaderAction(Format):
    """React's server actions, AWS's JSON protocol, and a method that a header overrides."""

    rank = 1
    headers = (
        "next-action", "rsc-action", "x-amz-target", "x-http-method-override", "x-http-method",
        "x-method-override", "x-action", "x-operation",
    )  # fmt: skip

    def calls(self, request: Request) -> list[Call] | None:
        named = [request.headers[name] for name in self.headers if name in request.headers]
        named = named or [
            name.partition(_FORM_ACTION)[2] for name in request.fields if _FORM_ACTION in name
        ]
        return [Call(" ".join(named), request.fields)] if named else None

    def results(self, calls: Sequence[Call], reply: Fields, sent: Fields) -> list[Result]:
        if THROWN in reply:
            return [Result("unknown", "the action threw an error")]
        return [judge(reply, sent)]
