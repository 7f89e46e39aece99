"""Telling a lookup, which only reads, from a write. The firewall decides what may leave.

A lookup carries the sign that made it one, the strongest first:

- `setting`: the user has named it in `reads`.
- `protocol`: its format says so, as of a GraphQL query.
- `outside`: it was sent while logging in, declining cookies, or in the user's check.
- `learned`: the running skill has seen this kind of request as a lookup.
- `optional`: the running skill allows it once, without knowing what it does.
- `name`: its operation or its path says so.
- `beacon`: the page does not wait for its reply.
- `timer`: the page sends this frame at fixed intervals.
- `load`: the page sent the same kind of request before any input.

Sharing an address or an envelope with a lookup is no sign. A write that the running step declares
has the sign `commit`.
"""

from dataclasses import dataclass

from evoskill.model.requests import identity, names, vocabulary
from evoskill.model.requests.call import FRAME
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.risk import Risk, risk_of
from evoskill.model.urls import path_of
from evoskill.model.write import Sign, Write

_ENVELOPES = ("", "call", "execute", "execute_kw", "invoke", "event", "message", "request")
_GATEWAYS = ("api", "rpc", "ajax", "graphql")


@dataclass(frozen=True)
class RequestContext:
    """What the run knows about a request at the moment when it is seen."""

    known_write: bool
    """The running step declares it, or it is known to be irreversible."""
    like_commit: bool
    """The running skill declares such a write, at some step and with some values."""
    in_skill: bool
    learned: bool
    outside: bool
    carries_value: bool
    """It holds a value of the task, or something that was typed."""
    before_any_input: bool
    declared: bool = False
    """It is a commit of the running step."""
    optional: bool = False
    """It uses up one of the running skill's optional writes."""


class Roles:
    """Gives a role to each request of one run."""

    def __init__(self, named: NamedRoles) -> None:
        self._named = named
        self._loaded_kinds: set[str] = set()
        self._loaded_exactly: set[str] = set()

    def assign(self, write: Write, context: RequestContext) -> Write:
        """The write, with `background` and `sign` set."""
        if self._named.is_write(write):
            return write.but(background=False, sign="setting")
        sign = self._lookup_sign(write, context)
        return write.but(background=bool(sign), sign=sign or ("commit" if context.declared else ""))

    def _lookup_sign(self, write: Write, context: RequestContext) -> Sign:
        if self._named.is_read(write):
            return "setting"
        if write.only_reads:
            return "protocol"
        if write.method == FRAME and not has_own_name(write) and not context.declared:
            # It is like every other frame, an irreversible one too, so only its moment tells.
            if context.optional:
                return "optional"
            if context.before_any_input and self._comes_on_load(write, context):
                return "load"
        if context.known_write or write.method == "GET":
            return ""
        if context.outside:
            return "outside"
        if write.is_partial:
            return ""
        if context.learned:
            return "learned"
        if context.optional:
            return "optional"
        if context.like_commit:
            return ""
        if is_named_as_read(write, surely=context.in_skill or context.carries_value):
            return "name"
        if write.sign == "beacon":
            return "beacon"
        if risk_of("", [write.wording]) is Risk.IRREVERSIBLE:
            return ""
        if write.sign == "timer" and not (context.carries_value or is_named_as_change(write)):
            return "timer"
        is_telemetry = write.method == "POST" and vocabulary.TELEMETRY_PATH.search(
            path_of(write.url)
        )
        if is_telemetry and not context.carries_value:
            return "name"
        return "load" if self._comes_on_load(write, context) else ""

    def _comes_on_load(self, write: Write, context: RequestContext) -> bool:
        exact = identity.repeat_key(write.method, write.url, write.decoded, None)
        if context.before_any_input:
            # An address may itself be an order, which the page then carries out.
            if context.carries_value and is_named_as_change(write):
                return False
            self._loaded_kinds.add(write.kind)
            self._loaded_exactly.add(exact)
        if context.carries_value or (write.method == FRAME and not has_own_name(write)):
            return exact in self._loaded_exactly
        return write.kind in self._loaded_kinds


def _own_names(write: Write) -> list[list[str]]:
    """For each call its most telling names: its operation's, or else those of its selectors."""
    return [
        (call.words or call.operation).split()
        if call.operation not in _ENVELOPES
        else [*names.selectors(call.arguments).values()]
        for call in write.decoded.writing
    ]


def has_own_name(write: Write) -> bool:
    """Whether its operation or its path is for one purpose, unlike an `event` sent to `/rpc`."""
    end = path_of(write.url).rstrip("/").rpartition("/")[2]
    is_shared = write.operation or "." in end or end in (*_ENVELOPES, *_GATEWAYS)
    return all(_own_names(write)) or (write.method != FRAME and not is_shared)


def is_named_as_change(write: Write) -> bool:
    """Whether its method, its operation or the end of its path speaks of a change."""
    said = [name.rpartition(".")[2] for own in write.call_names for name in own]
    end = path_of(write.url).rstrip("/").rpartition("/")[2]
    return write.method not in ("POST", FRAME) or any(map(names.says_change, [*said, end]))


def is_named_as_read(write: Write, *, surely: bool = True) -> bool:
    """Whether its operations, or else its path, have a reader's name."""
    path, by_call = path_of(write.url), _own_names(write)
    if write.method not in ("POST", FRAME) or any(call.writes for call in write.decoded.calls):
        return False
    if not any(by_call):
        return write.method == "POST" and names.path_says_read(path, surely=surely)
    chosen = [v for call in write.decoded.writing for v in names.selectors(call.arguments).values()]
    # `method=GET` is rather a setting that is being saved.
    if any(name.lower() == "get" and name != write.operation for own in by_call for name in own):
        return False
    others = [name for name in chosen if not names.operation_says_read(name)]
    end = path.rstrip("/").rpartition("/")[2]
    if any(map(names.says_change, [*others, "" if names.operation_says_read(end) else end])):
        return False
    return all(
        own and all(names.operation_says_read(name, surely=surely) for name in own)
        for own in by_call
    )
