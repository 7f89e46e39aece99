"""The roles of a run's requests, as the whole run shows them.

While it ran, each request had to be judged on sight. Now it is known which came again, which
steps only navigated, and whether anything else made the change that the task asks for.
"""

from collections.abc import Callable, Iterable
from urllib.parse import unquote_plus, urldefrag

from evoskill.language import sentences, wording
from evoskill.model.requests import identity
from evoskill.model.requests.names import says_change
from evoskill.model.requests.patterns import NamedRoles
from evoskill.model.requests.reply import Reply
from evoskill.model.template import Values
from evoskill.model.text import mentions, words
from evoskill.model.trajectory import Read, Run, Step
from evoskill.model.urls import is_id, origin_of, path_of, path_pattern, query_of
from evoskill.model.write import Write
from evoskill.runtime.writes.roles import has_own_name, is_named_as_change

_ENTERING = ("fill", "type", "select")
_PRESSING = ("click", "press", "check")
_LEADING_ON = ("link", "tab", "treeitem", "clickable")
_WEAK_SIGNS = ("load", "beacon", "name")


def with_named_roles(run: Run, named: NamedRoles) -> Run:
    """The run as it would have been recorded with today's `reads` and `writes`."""

    def renamed(write: Write) -> Write:
        if named.is_write(write) or named.is_read(write):
            return write.but(background=not named.is_write(write), sign="setting")
        return write

    def step(old: Step) -> Step:
        known = {write.url for write in old.writes}
        new = (read for read in old.reads if read.url.partition("?")[0] not in known)
        links = [link for read in new if named.is_write(link := _as_write(read, old))]
        return old.but(writes=[*map(renamed, (*old.writes, *links))])

    return run.but(steps=[*map(step, run.steps)])


def with_roles(run: Run, values: Values) -> Run:
    """The run with the lookups that it has revealed, and with the commit that passed for none."""
    task = TaskWords(run, values)
    lookups = _lookups(run, task)
    steps = [
        step.but(
            writes=[
                write.but(background=True, sign="learned") if write.id in lookups else write
                for write in step.writes
            ]
        )
        for step in run.steps
    ]
    last = max((s.index for s in steps if s.sent and not s.screen.is_login), default=-1)
    for step in reversed(steps[last + 1 :]):
        if commit := _hidden_commit(step, task, is_only=last < 0):
            others = [write for write in step.writes if write.id != commit.id]
            steps[step.index] = step.but(writes=[*others, commit])
            break
    return run.but(steps=steps)


class TaskWords:
    """What a run's task asks for, as far as its words and its outputs tell."""

    def __init__(self, run: Run, values: Values) -> None:
        self.values = [value for value in values.values() if value]
        self.wording = self.without_values(run.task.text)
        verb = sentences.verb_of(self.wording)
        self.changes = says_change(verb)
        gives_back = run.outputs or any(step.downloads for step in run.steps)
        self.looks = not self.changes and bool(gives_back or wording.LOOK.search(verb))
        self.entered = {
            text
            for step in run.steps
            if step.action.kind in _ENTERING
            for text in (step.action.text, step.value)
            if text
        }

    def without_values(self, text: str) -> str:
        for value in sorted(self.values, key=len, reverse=True):
            text = text.replace(value, " ")
        return text

    def label(self, step: Step) -> str:
        """The words of the step's control. A record that is called "Archive" archives nothing."""
        return self.without_values(step.target.caption).strip() if step.target else ""

    def names(self, step: Step) -> bool:
        """Whether the control's label is a word of the task."""
        label = words(self.label(step))
        return bool(label) and label[0] in words(self.wording)

    def is_in(self, write: Write, texts: Iterable[str]) -> bool:
        sent = write.decoded.fields.values()
        return any(mentions(field, text) for text in texts if len(text) > 1 for field in sent)


def _lookups(run: Run, task: TaskWords) -> set[str]:
    """The ids of the writes that were sent on the way somewhere, or the same from two controls."""
    doubtful = [(s, w) for s in run.steps for w in s.sent if _may_be_lookup(w, task)]
    senders: dict[str, set[str]] = {}
    for step, write in doubtful:
        senders.setdefault(_exactly(write), set()).add(task.label(step))
    kinds = {
        write.identity
        for step, write in doubtful
        if _navigates(step, task)
        or (task.looks and has_own_name(write) and not says_change(task.label(step)))
        or (len(labels := senders[_exactly(write)]) > 1 and not all(map(says_change, labels)))
    }
    lookups = {write.id for _, write in doubtful if write.identity in kinds}
    work = [step for step in run.steps if step.sent and not step.screen.is_login]
    if work and not task.looks and all(w.id in lookups for step in work for w in step.sent):
        lookups -= {write.id for write in work[-1].sent}  # something has done the task
    return lookups


def _exactly(write: Write) -> str:
    return identity.repeat_key(write.method, write.url, write.decoded, None)


def _may_be_lookup(write: Write, task: TaskWords) -> bool:
    answered = write.outcome == "accepted" and write.reply and write.reply.status == 200
    if not answered or write.sign == "setting" or write.is_partial:
        return False
    return not (is_named_as_change(write) or task.is_in(write, task.entered))


def _navigates(step: Step, task: TaskWords) -> bool:
    """Whether the step only leads to another screen."""
    if step.action.kind in ("navigate", "back", "reload"):
        return True
    target, label = step.target, task.label(step)
    if step.action.kind != "click" or target is None or step.dialogs or target.dialog:
        return False
    if says_change(label) or wording.AFFIRM.search(label):
        return False
    if target.landmark == "navigation" or target.role == "tab":
        return True
    is_order = task.names(step) and not task.looks and not wording.LOOK.search(label)
    here, there = ((path_of(u), query_of(u)) for u in (step.screen.url, step.effect.navigated))
    moved = (step.effect.navigated and there != here) or (step.effect.appeared and not label)
    return target.role in _LEADING_ON and bool(moved) and not is_order


def _hidden_commit(step: Step, task: TaskWords, *, is_only: bool) -> Write | None:
    """The lookup or the GET with which this step made a change. `is_only` if no other did."""
    target, label = step.target, task.label(step)
    if step.action.kind not in _PRESSING or target is None or step.screen.is_login or step.error:
        return None
    if task.looks or target.landmark == "navigation" or step.source == "guard" or step.downloads:
        return None
    orders = says_change(label) and not wording.RETREAT.search(label) and not target.input
    if not (orders and task.names(step)) and not is_only:
        # After another commit, only what carries the entries is more than a closing click.
        weak = (w for w in step.writes if w.sign in _WEAK_SIGNS and orders)
        found = next((w for w in weak if task.is_in(w, task.entered)), None)
        return found and found.but(background=False, sign="")
    if wording.LOOK.search(label) or (wording.RETREAT.search(label) and not task.names(step)):
        return None
    is_meant = orders or task.changes
    weak = (w for w in step.writes if w.sign in _WEAK_SIGNS and (is_meant or w.sign != "name"))
    ranked = sorted(weak, key=lambda w: not task.is_in(w, (*task.entered, *task.values)))
    link = _own_read(step, task)
    # A page that is being left may send anything. The link that was followed is the order.
    was_followed = link and link.is_page and link.url == urldefrag(target.href).url
    if ranked and (not was_followed or task.is_in(ranked[0], (*task.entered, *task.values))):
        return ranked[0].but(background=False, sign="")
    names_record = bool(target.row or query_of(target.href))
    if link and (is_meant or (task.names(step) and names_record)):
        return _as_write(link, step)
    return None


def _own_read(step: Step, task: TaskWords) -> Read | None:
    """The GET that gave the order: the link's own, or else the one that names what is meant."""
    href = urldefrag(step.target.href).url if step.target else ""
    ours = [read for read in step.reads if origin_of(read.url) == origin_of(step.screen.url)]
    signs: tuple[Callable[[str], object], ...] = (
        lambda url: url == href,
        lambda url: says_change(" ".join([path_of(url), *query_of(url).values()])),
        lambda url: any(mentions(unquote_plus(url), value) for value in task.values),
        lambda url: query_of(url) or any(map(is_id, path_of(url).split("/"))),
        lambda url: len(ours) == 1,
    )
    own = next((read for sign in signs for read in ours if sign(read.url)), None)
    return own if own and 0 < own.status < 400 else None


def _as_write(read: Read, step: Step) -> Write:
    later = (other for other in step.reads[step.reads.index(read) + 1 :])
    onward = next((other.url for other in later if other.is_page == read.is_page), "")
    reply = Reply(status=read.status, location=onward if 300 <= read.status < 400 else "")
    write = Write.of("GET", read.url, {}, b"").but(id=f"link-{step.index}-{path_pattern(read.url)}")
    return write.but(url=read.url.partition("?")[0]).answered(reply)
