"""The library's advice names commands. On the page, it names what the page has for them."""

import re

_REST = r"(?: [^`]*)?`"
_WORDS = [
    (re.compile(pattern), words)
    for pattern, words in (
        (rf"Run `evoskill review approve{_REST}, then", "Approve it under Review, then run"),
        (r"See `evoskill review`", "Answer its request under Review"),
        (r"waits for `evoskill review`", "waits for approval"),
        (rf"with `evoskill runs mark{_REST}(?:, or in `evoskill ui`)?", "on the run's page"),
        (r"in `evoskill ui`, or with `evoskill skills edit`", "on its page"),
        (rf"with `evoskill skills edit{_REST}, or on the review page", "on its page"),
        (rf"with `evoskill skills rollback{_REST}", "on its page"),
        (rf"(?<=\. )`evoskill skills rollback{_REST}", "A rollback on the skill's page"),
        (rf"`evoskill skills rollback{_REST}", "a rollback on the skill's page"),
        (rf"`evoskill skills retire{_REST}", "“Retire” on the skill's page"),
        (r"`(?:evoskill )?learn`", "“Learn”"),
    )
]


def on_page(text: str) -> str:
    """For the library's own sentences. A task or a value must be shown as it is."""
    for pattern, words in _WORDS:
        text = pattern.sub(words, text)
    return text
