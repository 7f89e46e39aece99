"""A composite skill as a Playwright script that needs nothing of evoskill."""

from itertools import groupby

from evoskill.curation.export import embedding
from evoskill.curation.export.locators import (
    Source,
    Unscriptable,
    call,
    identifier,
    listed,
    literal,
)
from evoskill.curation.export.rendering import one_line, render, source
from evoskill.model import template
from evoskill.model.base import Data
from evoskill.model.decisions import unevaluated_condition
from evoskill.model.requests.call import FRAME
from evoskill.model.risk import Risk
from evoskill.model.skill import ITEM, Condition, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.text import quote
from evoskill.model.urls import desktop_app
from evoskill.model.write import PRESS, WriteSpec
from evoskill.runtime.writes.allowance import choice_of

__all__ = ["Unscriptable", "options", "write"]

_UNDERSTOOD = {
    "kind", "target", "value", "checked", "button", "count", "modifiers", "masked", "read_back",
    "scene", "hover", "seek", "optional", "login", "changes", "dialogs", "writes", "downloads",
    "risk", "when", "each", "output", "pattern", "choices", "download_type", "seek_with",
    "until_enabled", "typing",
}  # fmt: skip
_UNDERSTOOD_OF_CONDITION = {"says", "value", "equals", "negated"}
_UNDERSTOOD_OF_WRITE = {
    "method", "path", "operation", "fields", "encodings", "untraced", "partial", "reply", "binds",
    "reread", "removes",
}  # fmt: skip
_REFUSALS = {
    "tab": "it works in another tab",
    "origin": "it works on more than one origin",
    "tentative": "it tries a write that may be refused",
    "refused": "it tries a write that may be refused",
    "calls": "it calls another skill",
    "drop": "it drags something",
    "rows": "it reads a list over all its pages",
    "appends": "it adds to a text that is there",
    "beside": "it clicks a spot that is no control",
    "consumed": "it types a text that no field keeps",
    "optional_writes": "its page sends requests whose purpose is not known",
}
_UNAIMED = {"back": "page.go_back()", "reload": "page.reload()", "wait": "run.settle()"}
_INDENT = "    "
_ROLLBACK = 2.5  # seconds in which a page may take back what it drew before the server answered


def _identifiers(skill: Skill) -> dict[str, str]:
    names: dict[str, str] = {}
    for parameter in skill.parameters:
        if not parameter.pinned:
            names[parameter.name] = identifier(parameter.name, names.values())
    return names


def options(skill: Skill) -> list[str]:
    names = _identifiers(skill)
    return [_option(names[p.name]) for p in skill.parameters if not (p.secret or p.pinned)]


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def write(name: str, skill: Skill) -> str:
    """Raises Unscriptable rather than leave out anything that the skill does or checks."""
    if skill.trigger:
        raise Unscriptable("it is atomic, and acts only inside an agent's run")
    if skill.remainder:
        raise Unscriptable("it does only a first part of its task, and leaves the rest to an agent")
    if desktop_app(skill.origin):
        raise Unscriptable("it works in a desktop application, which Playwright cannot drive")
    if said := unevaluated_condition(skill):
        raise Unscriptable(f"it does not evaluate its task's condition, {quote(said)}")
    names, lists = _identifiers(skill), {p.name for p in skill.parameters if p.separator}
    fixed = {p.name: p.example for p in skill.parameters if p.pinned}
    code = Source(
        {k: v for k, v in names.items() if k not in lists}
        | {slot: literal(example) for slot, example in fixed.items()}
    )
    return render(
        "script.py.j2",
        name=one_line(name),
        task=one_line(template.show(skill.task, fixed)),
        risk=skill.risk,
        arguments=["run", "page", *names.values()],
        body=_Body(code, names, skill).lines(),
        options=options(skill),
        irreversible=skill.risk is Risk.IRREVERSIBLE,
        settings=_settings(skill, names, fixed),
        helpers=source("helpers.py.txt"),
        modules={path: embedding.as_literal(text) for path, text in embedding.modules().items()},
    )


def _settings(skill: Skill, names: dict[str, str], fixed: dict[str, str]) -> dict[str, str]:
    """Python for each argument of the script's `launch`. An empty one is left out."""
    given = [p for p in skill.parameters if not p.pinned]
    settings = {
        "values": [names[p.name] for p in given if not p.secret and not p.separator],
        "lists": [names[p.name] for p in given if p.separator and not p.secret],
        "secrets": [names[p.name] for p in given if p.secret],
        "slots": {own: slot for slot, own in names.items() if own != slot},
        "fixed": fixed,
        "irreversible": skill.risk is Risk.IRREVERSIBLE,
        "lookups": skill.background,
        "incidental": skill.incidental,
        "kinds": [_kind_of(write) for write in skill.writes],
        "holds_frames": skill.holds_frames,
        "proved": skill.visible_proof or _reply_proves(skill),
        "says": skill.postcondition.says,
    }
    notices = {} if skill.notices is None else {"notices": _python(skill.notices)}
    return {name: _python(value) for name, value in settings.items() if value} | notices


def _kind_of(write: WriteSpec) -> WriteSpec:
    """Only what tells this kind of write from a lookup, whatever its values."""
    fields = write.fields if write.method == "GET" else write.selectors
    return WriteSpec(method=write.method, path=write.path, operation=write.operation, fields=fields)


def _last_commits(skill: Skill) -> list[WriteSpec]:
    """Those of the last step that saves. A search that follows says nothing about the save."""
    writing = [step for step in skill.steps if step.writes and not step.login]
    saving = [step for step in writing if not step.searches] or writing
    return saving[-1].writes if saving else []


def _reply_proves(skill: Skill) -> bool:
    commits = _last_commits(skill)
    return bool(commits) and all(write.reply and write.reply.is_proof for write in commits)


def _rollback_seconds(skill: Skill) -> float:
    """For how long the page may show what the server has not stored."""
    commits = _last_commits(skill)
    if commits and commits[-1].reread:
        return 2 * commits[-1].reread + 1
    return _ROLLBACK if commits and skill.visible_proof and not _reply_proves(skill) else 0


def _given(record: Data) -> list[str]:
    """The names of its fields that are not at their defaults."""
    return list(record.model_dump(exclude_defaults=True))


def _refuse_unknown(record: Data, understood: set[str], what: str) -> None:
    for name in sorted(set(_given(record)) - understood):
        raise Unscriptable(_REFUSALS.get(name, f"a script has nothing for {what}'s {name}"))


def _python(value: object) -> str:
    """An expression for plain data, or for a record that the script has the class of."""
    if isinstance(value, Data):
        fields = {name: _python(getattr(value, name)) for name in _given(value)}
        return call(type(value).__name__, **fields)
    if isinstance(value, dict):
        return listed((f"{literal(k)}: {_python(v)}" for k, v in value.items()), "{}") or "{}"
    if isinstance(value, list):
        return listed(map(_python, value)) or "[]"
    return literal(value) if isinstance(value, str) else repr(value)


def _indented(lines: list[str]) -> list[str]:
    return [line and _INDENT + line for line in lines]


class _Body:
    def __init__(self, code: Source, names: dict[str, str], skill: Skill) -> None:
        self._code, self._names, self._skill = code, names, skill
        self._options = {
            write.fields[name]
            for write in skill.writes
            for name, encoding in write.encodings.items()
            if encoding == "option" and name in write.fields
        }
        self._scene: Scene | None = None

    def lines(self) -> list[str]:
        skill = self._skill
        lines: list[str] = []
        for each, run in groupby(enumerate(skill.steps, 1), lambda pair: pair[1].each):
            if each:
                self._code.names[ITEM] = "item"
            inner = []
            for (login, when), steps in groupby(run, lambda pair: (pair[1].login, pair[1].when)):
                self._scene = None
                block = [line for number, step in steps for line in self._step(number, step)]
                tests = ["run.asked_to_log_in()"] * login + ([self._test(when)] if when else [])
                inner += [f"if {' and '.join(tests)}:", *_indented(block)] if tests else block
            if each:
                if each not in self._names:
                    raise Unscriptable(f"a script has no list for {template.slot(each)}")
                inner = [f"for item in run.each({self._names[each]}):", *_indented(inner)]
                del self._code.names[ITEM]
            lines += inner
        if skill.postcondition != Scene():
            lines += ["# What success looks like", self._expect(skill.postcondition)]
            if seconds := _rollback_seconds(skill):
                lines += [
                    "# The page may yet take it back",
                    f"page.wait_for_timeout({seconds * 1000:.0f})",
                    self._expect(skill.postcondition),
                ]
        return _indented(lines)

    def _test(self, when: Condition) -> str:
        _refuse_unknown(when, _UNDERSTOOD_OF_CONDITION, "a condition")
        tests = [call("run.says", self._code.pattern(when.says))] if when.says else []
        if when.value:
            tests.append(f"{self._code.value(when.value)} == {self._code.value(when.equals)}")
        test = " and ".join(tests) or "True"
        return f"not ({test})" if when.negated else test

    def _expect(self, scene: Scene, function: str = "run.expect") -> str:
        return call(function, **self._code.scene(scene))

    def _step(self, number: int, step: SkillStep) -> list[str]:
        _refuse_unknown(step, _UNDERSTOOD, "a step")
        if step.optional and step.writes:
            raise Unscriptable("one of its writes is optional")
        lines = [f"# {number}. {one_line(step.describe())}"]
        checked = step.scene != Scene() and (step.scene != self._scene or bool(step.writes))
        if checked and not step.optional:
            lines.append(self._expect(step.scene))
        self._scene = step.scene if step.kind in ("fill", "read") and not step.optional else None
        action = [self._action(step)]
        filters = step.changes and step.kind == "fill"
        if filters:
            action = ["with run.filtering():", *_indented(action)]
        if step.hover:
            action.insert(0, f"run.find(lambda: {self._code.locator(step.hover)}).hover()")
        guards = [self._write(write) for write in step.writes]
        guards += [
            call(
                "Dialog",
                literal(d.kind),
                self._code.exact(d.message),
                str(d.accepted),
                self._code.value(d.answer),
            )
            for d in step.dialogs
        ]
        flags = {
            "download": "True" * step.downloads,
            "download_type": step.download_type and literal(step.download_type),
            "change": "True" * (step.changes and not (step.writes or filters)),
            "login": "True" * bool(step.login and step.writes),
        }
        if guards or any(flags.values()):
            one_each = [line for guard in guards for line in f"{guard},".split("\n")] + [
                f"{k}={v}," for k, v in flags.items() if v
            ]
            opening = (
                ["with run.causing(", *_indented(one_each), "):"]
                if guards
                else [f"with {call('run.causing', **flags)}:"]
            )
            action = [*opening, *_indented(action)]
        if step.optional and step.target:
            here = [self._expect(step.scene, "run.is_on")] * checked
            here.append(f"run.appears(lambda: {self._code.locator(step.target)})")
            action = [f"if {' and '.join(here)}:", *_indented(action)]
        elif step.optional:
            raise Unscriptable(f"nothing shows whether to {step.describe()}")
        self._code.names |= {slot: call("run.key", literal(slot)) for slot in step.server_keys}
        return [*lines, *action, ""]

    def _write(self, write: WriteSpec) -> str:
        """The declaration as it stands in the skill, one field a line."""
        if write.method in (FRAME, PRESS):
            kind = "a WebSocket frame" if write.method == FRAME else "a press on the desktop"
            raise Unscriptable(f"one of its writes is {kind}, whose answer a script cannot judge")
        _refuse_unknown(write, _UNDERSTOOD_OF_WRITE, "a write")
        fields = [f"{name}={_python(getattr(write, name))}," for name in _given(write)]
        return "\n".join(["WriteSpec(", *_indented(fields), ")"])

    def _action(self, step: SkillStep) -> str:
        code, found = self._code, ""
        if step.target:
            locator = code.locator(step.target, uploads=step.kind == "upload")
            ways = listed(map(literal, step.seek))
            hidden = "True" * (step.kind == "upload")
            pagers = listed(self._pagers(step))
            found = call("run.find", f"lambda: {locator}", seek=ways, pagers=pagers, hidden=hidden)
            if self._options and (step.kind == "select" or self._is_option(step)):
                found = call("run.option", found, literal(choice_of(step)))
        if step.kind == "read":
            return self._reading(step, found)
        value = code.value(step.value)
        entry = {"masked": "True" * step.masked, "read_back": "True" * step.read_back}
        match step.kind:
            case "click":
                button = literal(step.button) * (step.button != "left")
                count, held = str(step.count) * (step.count != 1), map(literal, step.modifiers)
                return call(
                    f"{found}.click", button=button, click_count=count, modifiers=listed(held)
                )
            case "scroll":
                return f"{found}.scroll_into_view_if_needed()"
            case "wait" if found and step.until_enabled:
                return f"run.until({found}.is_enabled)"
            case "hover":
                return f"{found}.hover()"
            case "fill" | "select":
                keys = "True" * (step.typing == "keys")
                return call(f"run.{step.kind}", found, value, **entry, keys=keys)
            case "check":
                return call("run.tick", found, str(step.checked), read_back=entry["read_back"])
            case "press":
                keys = literal("".join(f"{key}+" for key in step.modifiers)) + " + "
                return f"{found or 'page.keyboard'}.press({keys * bool(step.modifiers)}{value})"
            case "upload":
                return f"{found}.set_input_files({value})"
            case "navigate" if step.value.startswith("/"):
                return f"page.goto(run.origin + {value})"
            case "navigate":
                raise Unscriptable(_REFUSALS["origin"])
        return _UNAIMED[step.kind]

    def _pagers(self, step: SkillStep) -> list[str]:
        """The names of the controls with which runs turned a page. Numbers need none."""
        pagers = step.seek_with.get("page", [])
        if "section" in step.seek_with:
            raise Unscriptable("it searches through tabs or sections")
        if not all(pager.name for pager in pagers):
            raise Unscriptable("it turns pages with an icon that has no name")
        return [self._code.pattern(pager.name) for pager in pagers if pager.name != template.ID]

    def _is_option(self, step: SkillStep) -> bool:
        """Whether a write may carry the page's own value for what the step presses."""
        return step.kind in ("click", "check") and bool(
            step.each or choice_of(step) in self._options
        )

    def _reading(self, step: SkillStep, found: str) -> str:
        self._code.names["output"], outer = "VALUE", self._code.names.get("output")
        around = self._code.exact(step.value) if step.value else ""
        del self._code.names["output"]
        self._code.names |= {"output": outer} if outer else {}
        self._code.names[step.output] = kept = f"run.outputs[{literal(step.output)}]"
        pattern, choices = literal(step.pattern) if step.pattern else "", map(literal, step.choices)
        return f"{kept} = " + call(
            "run.read", found, around=around, like=pattern, among=listed(choices)
        )
