"""Telling the task's writes from background requests, such as telemetry and polling.

This only classifies. Whether a write may leave is for the firewall to decide.
"""

import re
from dataclasses import dataclass

from evoskill.model.risk import Risk, risk_of
from evoskill.model.write import Write

_RPC_METHOD = re.compile(r"[A-Za-z]+[._][A-Za-z._]+")


@dataclass(frozen=True)
class RequestContext:
    """What the run knows about a request at the moment when it is seen."""

    known_write: bool
    """The running step declares it, or it is known to be irreversible."""
    known_background: bool
    """The running skill has learned it as background, or it is sent outside the task's work."""
    carries_value: bool
    """It holds a value of the task, or something that was typed."""
    before_any_input: bool


def rpc_signature(write: Write) -> str:
    """A signature that tells apart the calls of one endpoint: "order.list", "order.approve"."""
    methods = {value for value in write.data.values() if _RPC_METHOD.fullmatch(value)}
    return f"{write.signature} {sorted(methods)}"


class BackgroundClassifier:
    """Classifies the requests of one run. A request keeps its first class when its reply comes."""

    def __init__(self) -> None:
        self._is_background: dict[str, bool] = {}  # by write id
        self._sent_on_load: set[str] = set()  # RPC signatures

    def classify(self, write: Write, context: RequestContext) -> Write:
        """The write, with `background` set."""
        if write.id not in self._is_background:
            self._is_background[write.id] = self._decide(write, context)
        return write.but(background=self._is_background[write.id])

    def _decide(self, write: Write, context: RequestContext) -> bool:
        if context.known_write:
            return write.only_reads
        if write.background or write.only_reads or context.known_background:
            return True
        if context.carries_value or risk_of("", [write.wording]) is Risk.IRREVERSIBLE:
            return False
        if context.before_any_input:
            self._sent_on_load.add(rpc_signature(write))
        return write.looks_like_telemetry or rpc_signature(write) in self._sent_on_load
