"""What a reply's body says of one call, in the conventions that JSON APIs share.

Only a structure that has no other meaning refuses, since a refusal allows a retry. Words, and
signs that contradict each other, leave the outcome unknown.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from evoskill.language import wording
from evoskill.model.requests.body import NOTHING, Fields, items, last_name, under

WRAPPERS = re.compile(r"(?:(?:data|result|response|d|payload|body)\.)*")
SUCCESS_FLAG = re.compile(r"ok|(?:is_?)?success(?:ful)?|succeeded", re.I)
ERROR_NAME = re.compile(
    r"err|(?:user|validation|field|form)?_?errors?|err(?:or)?_?(?:msg|message|text|info|desc\w*)s?"
    r"|exception|fault|violations",
    re.I,
)
MESSAGE_NAMES = ("message", "msg", "detail", "")
"""Where a reply says something in words. The last is a body of plain text."""
_STATUS_NAMES = ("status", "result")
_FAILED = ("error", "fail", "failed", "failure")  # as JSend and its relatives have them
_PAYLOAD = re.compile(r"(?:data|items|results?|records|created|updated)\.")
_RESULT_LISTS = ("", "results", "responses")


class Result(NamedTuple):
    """The outcome of a call, and what in the reply speaks against it."""

    outcome: Literal["accepted", "refused", "unknown"]
    complaint: str = ""


ACCEPTED = Result("accepted")


def combined(results: Sequence[Result]) -> Result:
    """A request is refused only if all its calls are: a retry would repeat the others."""
    against = next((result for result in results if result.outcome != "accepted"), None)
    if against is None:
        return ACCEPTED
    refused = all(result.outcome == "refused" for result in results)
    return Result("refused" if refused else "unknown", against.complaint)


def of_status(status: int, complaint: str = "") -> Result:
    if status >= 500 or status == 408:
        return Result("unknown", complaint)
    return Result("refused", complaint) if status >= 400 else ACCEPTED


def errors_in(fields: Fields) -> dict[str, str]:
    """The fields that lie in or under an error's name, and hold something."""
    return {
        name: value
        for name, value in fields.items()
        if value not in NOTHING and any(map(ERROR_NAME.fullmatch, name.split(".")))
    }


def complaint_of(errors: Fields) -> str:
    """The text among an error's fields that a person would want to read."""
    worded = (v for k, v in errors.items() if last_name(k) in MESSAGE_NAMES or " " in v)
    return next(worded, next(iter(errors.values()), ""))


def judge(reply: Fields, sent: Fields) -> Result:
    """The result of one object, or of a list that has an object for each call."""
    own = _judge_object(reply, sent)
    if own.outcome != "accepted":
        return own
    listed = (under(reply, item) for path in _RESULT_LISTS for item in items(reply, path))
    return combined([_judge_item(item, sent) for item in listed])


def _judge_item(item: Fields, sent: Fields) -> Result:
    """A record in a list says nothing of the call, unless it has a flag of success."""
    if any(map(SUCCESS_FLAG.fullmatch, item)):
        return _judge_object({k: v for k, v in item.items() if k != "id"}, sent)
    return ACCEPTED if "id" in item or "" in item else _judge_object(item, sent)


def _judge_object(reply: Fields, sent: Fields) -> Result:
    echoed = {(last_name(name), value) for name, value in sent.items()}
    said = {k: v for k, v in reply.items() if (last_name(k), v) not in echoed}
    outer = {WRAPPERS.sub("", name, count=1): value for name, value in said.items()}
    is_record = any(
        WRAPPERS.sub("", name, count=1) == "id" and value not in NOTHING
        for name, value in reply.items()
    )
    flags = {k: v.lower() in ("true", "1") for k, v in outer.items() if SUCCESS_FLAG.fullmatch(k)}
    denials = [f"{k}: {outer[k]}" for k in flags if outer[k] in ("false", "0")]
    if not is_record:
        denials += [
            f"{k}: {outer[k]}" for k in _STATUS_NAMES if outer.get(k, "").lower() in _FAILED
        ]
    errors = {k: v for k, v in errors_in(outer).items() if ERROR_NAME.fullmatch(k.split(".")[0])}
    words = [outer[name] for name in MESSAGE_NAMES if name in outer]
    if denials or errors:
        has_payload = any(
            _PAYLOAD.match(name) and value not in NOTHING and name not in errors_in({name: value})
            for name, value in said.items()
        )
        contradicted = is_record or any(flags.values()) or (has_payload and not denials)
        complaint = complaint_of(errors) or next(filter(None, words), "") or denials[0]
        return Result("unknown" if contradicted else "refused", complaint)
    if is_record or any(flags.values()):
        return ACCEPTED
    deeper = [v for k, v in errors_in(outer).items() if " " in v and not k[0].isdigit()]
    words += [outer[name] for name in _STATUS_NAMES if name in outer]
    worded = [text for text in words if sounds_wrong(text, sent.values())]
    return next((Result("unknown", text) for text in (*deeper, *worded)), ACCEPTED)


def sounds_wrong(text: str, values: Iterable[str]) -> bool:
    """Whether it has the words of an error, outside names such as `log.error` and the `values`."""
    if not wording.ERROR.search(text):
        return False
    for value in sorted(filter(wording.ERROR.search, values), key=len, reverse=True):
        text = text.replace(value, " ")
    return wording.ERROR.search(re.sub(r"(?<![\w.])[a-z_]+(?:\.[a-z_]+)+", " ", text)) is not None
