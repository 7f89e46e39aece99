"""The values that a page makes up for a sign-on, and expects to get back."""

import re
from dataclasses import replace
from urllib.parse import quote, quote_plus

from evoskill.model.recording import Exchange
from evoskill.model.urls import query_of

# Of OAuth, OpenID Connect and SAML. "state=open" is a filter, and so the value counts too.
_NAME = re.compile(
    r"(?:relay)?state|nonce|code_challenge|samlrequest|(?:client[-_]?)?request[-_]?id", re.I
)
_RANDOM = re.compile(r"(?=.*\d)\S{8,}|\S{16,}")


def made_up(url: str) -> dict[str, str]:
    query = query_of(url).items()
    return {name: text for name, text in query if _NAME.fullmatch(name) and _RANDOM.fullmatch(text)}


class Handshake:
    """Gives a replayed page its own values back, where the recording has those of the run."""

    def __init__(self) -> None:
        self._now: dict[str, str] = {}

    def note(self, recorded: str, asked: str) -> None:
        """The address `asked` is answered as the `recorded` one was."""
        now = made_up(asked)
        for name, then in made_up(recorded).items():
            self._now[then] = now.get(name, then)

    def echoed(self, exchange: Exchange) -> Exchange:
        if not self._now or exchange.asset:
            return exchange

        body = exchange.body
        if exchange.is_text:
            body = self._swap(body.decode(errors="replace"), is_address=False).encode()
        headers = tuple(
            (name, self._swap(text, is_address=True)) for name, text in exchange.headers
        )
        location = self._swap(exchange.location, is_address=True)
        return replace(exchange, location=location, headers=headers, body=body)

    def _swap(self, text: str, *, is_address: bool) -> str:
        forms: dict[str, str] = {}
        for then, now in self._now.items():
            escaped = quote(now, safe="")
            forms |= dict.fromkeys((quote(then, safe=""), quote_plus(then)), escaped)
            forms[then] = escaped if is_address else now
        return re.sub("|".join(map(re.escape, forms)), lambda found: forms[found[0]], text)
