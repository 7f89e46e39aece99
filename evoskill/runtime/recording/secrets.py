"""Finding out which values are secrets, and painting them out of screenshots."""

from collections.abc import Collection, Iterable
from io import BytesIO
from urllib.parse import unquote, urlencode, urlsplit

from PIL import Image, ImageDraw

from evoskill.language import wording
from evoskill.model.addresses import credentials_in
from evoskill.model.code_boxes import pieces_on
from evoskill.model.credentials import tokens_in
from evoskill.model.redaction import Redactor, marker
from evoskill.model.requests.names import is_plain_word, names_secret
from evoskill.model.screen import Box, Screen
from evoskill.model.task import Task
from evoskill.model.text import mentions
from evoskill.model.trajectory import Step, StoredTask
from evoskill.model.urls import origin_of, query_of
from evoskill.model.write import Write

_MIN_PASSWORD_LENGTH = 4  # fewer characters are more likely a password in mid-typing
_PAINT_MARGIN = 3  # pixels around a secret's box
_JPEG_QUALITY = 80
_GRANT_PROOFS = ("code", "code_verifier", "device_code", "assertion", "client_assertion")  # OAuth


def redactor_for(task: Task) -> Redactor:
    """A redactor for the task's secrets, its secret-looking parameters and its addresses' tokens.

    A parameter that is an address with a credential is secret as a whole, and so stays a parameter.
    """
    url, said = task.url or "", said_in(task)
    named = {
        name: value
        for name, value in task.values.items()
        if wording.SECRET_NAME.search(name)
        or (credentials_in(value, said) and not _is_visited(value, url))
    }
    password = unquote(urlsplit(url).password or "")
    others = {unquote(token) for token in credentials_in(f"{url} {said}", said)} - {password}
    own = tokens_in(url)
    tokens = [*sorted(own), *sorted(others - {unquote(token) for token in own})]
    in_url = {f"url_token{i or ''}": token for i, token in enumerate(tokens)}
    return Redactor({"url_password": password} | in_url | named | task._secret_texts)


def _is_visited(address: str, start: str) -> bool:
    """An address in the application itself must stay legible, apart from its credentials."""
    return address.split("/")[:3] == start.split("/")[:3]


def said_in(task: Task, *screens: Screen) -> str:
    """The words of a task and of screens. What they name is a record, and no credential."""
    texts = (screen.text for screen in screens)
    return "\n".join([task.text, *task.steps, *task.values.values(), *texts])


def learn_password(redactor: Redactor, task: Task, value: str) -> bool:
    """Note a value that went into a password field. False if that tells nothing new."""
    if not value.strip() or redactor.knows(value):
        return False
    name = next((name for name, given in task.values.items() if given == value), None)
    if name is None:
        if len(value) < _MIN_PASSWORD_LENGTH and not mentions(task.text, value):
            return False
        # The start of a password, typed in pieces, gives way to the whole.
        begun = [
            n
            for n, known in redactor.secrets.items()
            if n not in task.secrets and value.startswith(known)
        ]
        free = (f"password{n or ''}" for n in range(len(redactor.secrets) + 1))
        name = begun[0] if begun else next(n for n in free if n not in redactor.secrets)
    redactor.add(name, value)
    return True


def without_pieces(step: Step, redactor: Redactor) -> Step:
    """The step with markers for the pieces of a secret that it enters or sends box by box."""
    if not redactor.known:
        return step
    action, target = step.action, step.target
    key = action.key if len(action.key or "") == 1 else ""
    entered = (target.ref, step.value or action.text or key or "") if target else ("", "")
    if target and redactor.knows(action.text or ""):  # all of it, of which its box has the start
        entered = (target.ref, (action.text or "")[0])
    pieces = pieces_on(step.screen, redactor.known, entered)
    if not pieces:
        return step
    hidden = {(p.box.field, p.text): p.marker for p in pieces.values()}
    writes = [
        write.but(fields={k: hidden.get((k, v), v) for k, v in write.fields.items()})
        for write in step.writes
    ]
    if not (target and (own := pieces.get(target.ref))):
        return step.but(writes=writes)
    text = own.marker if action.text and own.text.startswith(action.text) else action.text
    return step.but(
        action=action.but(text=text, key="•" if key else action.key), writes=writes,
        value=step.value and own.marker, target=target.but(value=target.value and own.marker),
    )  # fmt: skip


def without_held_passwords(step: Step) -> Step:
    """The step without what its writes send for password fields that the page had filled."""
    held = {e.field for e in step.screen.elements if e.input == "password"} if step.writes else ()

    def hidden(write: Write) -> Write:
        own = (k for k, v in write.fields.items() if k in held and v and "⟦" not in v)
        return write.but(fields=write.fields | dict.fromkeys(own, marker("token")))

    return step.but(writes=[*map(hidden, step.writes)]) if held else step


def stored_task(task: Task, redactor: Redactor) -> StoredTask:
    def storable(value: object) -> object:
        if isinstance(value, list | tuple):
            return [storable(item) for item in value]
        plain = isinstance(value, int | float | None) and not redactor.finds(str(value))
        return value if plain else str(value)

    return redactor(
        StoredTask(
            text=task.text,
            url=task.url,
            params={name: storable(value) for name, value in task.params.items()},
            secret_names=sorted(task.secrets),
            expect=task.expectation,
            steps=list(task.steps),
        )
    )


def handed_over(steps: Iterable[Step], said: str) -> set[str]:
    """The credentials with which one origin has sent the browser on to another."""
    replies = ((w.url, w.reply.location) for step in steps for w in step.writes if w.reply)
    onward = (to for url, to in replies if "://" in to and origin_of(to) != origin_of(url))
    return {unquote(token) for to in onward for token in credentials_in(to, said)}


def without_credentials(
    write: Write, typed: Collection[str] = (), tokens: Collection[str] = ()
) -> Write:
    """The write without the tokens and passwords that the page itself put into it.

    What was `typed` is no token, though its field be called `secretary`. `tokens` are known to
    be such, under any name.
    """

    def keep(name: str, value: str) -> bool:
        is_proof = value in tokens or (name in _GRANT_PROOFS and "grant_type" in write.fields)
        return (
            not (is_proof or names_secret(name))
            or not value
            or value.startswith("⟦")
            or value in typed
        )

    fields = {k: v if keep(k, v) else marker("token") for k, v in write.fields.items()}
    reply = write.reply
    if reply:
        said = reply.fields and {k: v if keep(k, v) else "" for k, v in reply.fields.items()}
        reply = reply.but(fields=said, location=_without_query_values(reply.location))
    return write.but(url=write.url.partition("?")[0], fields=fields, reply=reply)


def _without_query_values(url: str) -> str:
    """Only the names and the plain words of a query are kept: `?saved=_` or `?status=error`."""
    query = {
        name: value if is_plain_word(value) and not names_secret(name) else "_"
        for name, value in query_of(url).items()
    }
    return url.partition("?")[0] + (f"?{urlencode(query)}" if query else "")


def secret_boxes(screen: Screen, redactor: Redactor) -> list[Box]:
    """Where the screen shows a secret, or a filled password field."""
    pieces = pieces_on(screen, redactor.known) if redactor.known else {}
    return [caption.box for caption in screen.captions if redactor.finds(caption.text)] + [
        e.box
        for e in screen.shown
        if any(redactor.finds(text) for text in (e.name, e.value, *e.options) if text)
        or ((e.input == "password" or e.ref in pieces) and e.value)
    ]


def painted_over(jpeg: bytes, boxes: list[Box]) -> bytes:
    if not boxes:
        return jpeg
    image = Image.open(BytesIO(jpeg)).convert("RGB")
    for x, y, width, height in boxes:
        right, bottom = x + width + _PAINT_MARGIN, y + height + _PAINT_MARGIN
        corners = (x - _PAINT_MARGIN, y - _PAINT_MARGIN, right, bottom)
        ImageDraw.Draw(image).rectangle(corners, "black")
    image.save(buffer := BytesIO(), "JPEG", quality=_JPEG_QUALITY)
    return buffer.getvalue()
