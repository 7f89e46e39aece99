"""A composite skill as a Playwright script that needs nothing of evoskill."""

import inspect
from itertools import groupby

from evoskill.curation.export.locators import (
    Source,
    Unscriptable,
    call,
    identifier,
    listed,
    literal,
)
from evoskill.curation.export.rendering import one_line, render, source
from evoskill.model import spelling, template
from evoskill.model.risk import Risk
from evoskill.model.skill import ITEM, Condition, Skill, SkillStep
from evoskill.model.target import Scene
from evoskill.model.urls import desktop_app
from evoskill.model.write import WriteSpec

__all__ = ["Unscriptable", "options", "write"]

_UNDERSTOOD = {
    "kind", "target", "value", "checked", "button", "count", "modifiers", "masked", "read_back",
    "scene", "hover", "seek", "optional", "login", "changes", "dialogs", "writes", "downloads",
    "risk", "when", "each", "output", "pattern", "choices",
}  # fmt: skip
_REFUSALS = {
    "tab": "it works in another tab",
    "origin": "it works on more than one origin",
    "tentative": "it tries a write that may be refused",
    "calls": "it calls another skill",
}
_UNAIMED = {"back": "page.go_back()", "reload": "page.reload()", "wait": "run.settle()"}
_INDENT = "    "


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
    if desktop_app(skill.origin):
        raise Unscriptable("it works in a desktop application, which Playwright cannot drive")
    names, lists = _identifiers(skill), {p.name for p in skill.parameters if p.separator}
    fixed = {p.name: literal(p.example) for p in skill.parameters if p.pinned}
    code = Source({k: v for k, v in names.items() if k not in lists} | fixed)
    body = _Body(code, names).lines(skill)
    saves = [w for step in skill.steps if not step.searches for w in step.writes] or skill.writes
    proved = skill.visible_proof or any(w.reply and w.reply.is_proof for w in saves[-1:])
    given = [p for p in skill.parameters if not p.pinned]
    return render(
        "script.py.j2",
        name=one_line(name),
        task=one_line(
            template.show(skill.task, {p.name: p.example for p in skill.parameters if p.pinned})
        ),
        risk=skill.risk,
        arguments=["run", "page", *names.values()],
        body=body,
        values=[literal(names[p.name]) for p in given if not p.secret and not p.separator],
        lists=[literal(names[p.name]) for p in given if p.separator and not p.secret],
        secrets=[literal(names[p.name]) for p in given if p.secret],
        options=options(skill),
        background=listed(_background(code, skill)) or "[]",
        irreversible=skill.risk is Risk.IRREVERSIBLE,
        proved=proved,
        helpers=source("helpers.py.txt"),
        spelling=_spelling() if code.spells else "",
    )


def _spelling() -> str:
    """The very code that the skill would spell its values with."""
    return inspect.getsource(spelling).partition("\n\n")[2].partition("\n\ndef spellings")[0]


def _background(code: Source, skill: Skill) -> list[str]:
    requests = []
    for signature in (*skill.background, *skill.incidental):
        method, _, path = signature.rpartition(" ")[0].partition(" ")
        loose = template.forget(path)
        if any((w.method, template.forget(w.path)) == (method, loose) for w in skill.writes):
            raise Unscriptable(
                f"its write to {template.show(path)} is told from others by its shape"
            )
        requests.append(f"({literal(method)}, {code.exact(loose.rstrip('/'))})")
    return list(dict.fromkeys(requests))


def _indented(lines: list[str]) -> list[str]:
    return [line and _INDENT + line for line in lines]


class _Body:
    def __init__(self, code: Source, names: dict[str, str]) -> None:
        self._code, self._names = code, names
        self._scene: Scene | None = None

    def lines(self, skill: Skill) -> list[str]:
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
                inner = [f"for item in {self._names[each]}:", *_indented(inner)]
                del self._code.names[ITEM]
            lines += inner
        if skill.postcondition != Scene():
            lines += ["# What success looks like", self._expect(skill.postcondition)]
        return _indented(lines)

    def _test(self, when: Condition) -> str:
        if when.refused:
            raise Unscriptable(_REFUSALS["tentative"])
        tests = [call("run.says", self._code.pattern(when.says))] if when.says else []
        if when.value:
            tests.append(f"{self._code.value(when.value)} == {self._code.value(when.equals)}")
        test = " and ".join(tests) or "True"
        return f"not ({test})" if when.negated else test

    def _expect(self, scene: Scene, function: str = "run.expect") -> str:
        return call(function, **self._code.scene(scene))

    def _step(self, number: int, step: SkillStep) -> list[str]:
        for name in sorted(step.model_dump(exclude_defaults=True).keys() - _UNDERSTOOD):
            raise Unscriptable(_REFUSALS.get(name, f"a script has nothing for a step's {name}"))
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
            "change": "True" * (step.changes and not (step.writes or filters)),
        }
        if guards or any(flags.values()):
            one_each = [f"{guard}," for guard in guards] + [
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
        return [*lines, *action, ""]

    def _write(self, write: WriteSpec) -> str:
        code, reply = self._code, write.reply
        accepted = {}
        if reply:
            accepted = {
                "status": str(reply.status),
                "location": ""
                if reply.location is None
                else code.exact(reply.location.rstrip("/")),
                "keys": listed(map(literal, reply.keys)),
                "says": code.mapping({k: template.literal(v) for k, v in reply.verdicts.items()}),
                "message": reply.message and code.exact(reply.message),
            }
        path = code.exact(write.path.rstrip("/"))
        return call("Write", literal(write.method), path, code.mapping(write.fields), **accepted)

    def _action(self, step: SkillStep) -> str:
        code, found = self._code, ""
        if step.target:
            locator = code.locator(step.target, uploads=step.kind == "upload")
            ways = listed(map(literal, step.seek))
            hidden = "True" * (step.kind == "upload")
            found = call("run.find", f"lambda: {locator}", seek=ways, hidden=hidden)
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
            case "hover":
                return f"{found}.hover()"
            case "fill" | "select":
                return call(f"run.{step.kind}", found, value, **entry)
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
