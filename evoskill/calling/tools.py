"""Skills as tools, for any framework that lets a model call functions."""

import re
from collections.abc import Awaitable, Callable, Collection, Mapping
from hashlib import sha256
from typing import Any
from unicodedata import normalize

from evoskill.errors import InputError
from evoskill.retrieval.catalog import SkillInfo
from evoskill.runtime.result import RunResult

_MAX_NAME = 64  # what the providers allow, of letters, digits, _ and -


def portable(name: str, stem: str, taken: Collection[str]) -> str:
    """The name, or if a provider would refuse it, one that is as like it as can be."""
    if re.fullmatch(rf"[A-Za-z0-9_-]{{1,{_MAX_NAME}}}", name):
        return name
    bare = re.sub(r"[^\w-]+", "_", normalize("NFKD", name).encode("ascii", "ignore").decode())
    bare = bare.strip("_-")[: _MAX_NAME - 7]
    if bare and bare not in taken:
        return bare
    return f"{bare or stem}_{sha256(name.encode()).hexdigest()[:6]}"


class Tool:
    """One skill. Call it with its values, as keywords or as one mapping."""

    def __init__(
        self, skill: SkillInfo, name: str, call: Callable[..., RunResult],
        acall: Callable[..., Awaitable[RunResult]],
    ) -> None:  # fmt: skip
        self._skill, self._call, self._acall = skill.name, call, acall
        schema, self._inputs = skill.input_schema, dict[str, str]()
        for own in schema["properties"]:
            self._inputs[portable(own, "value", {*schema["properties"], *self._inputs})] = own
        self.name, self.description = name, skill.description
        self.input_schema: dict[str, Any] = schema | {
            "properties": {
                key: schema["properties"][own] | ({"title": own} if key != own else {})
                for key, own in self._inputs.items()
            },
            "required": [key for key, own in self._inputs.items() if own in schema["required"]],
        }

    def __call__(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> RunResult:
        """`request_id` may be among the keywords."""
        given, request_id = self._arguments(values, more)
        return self._call(self._skill, given, request_id=request_id)

    async def acall(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> RunResult:
        given, request_id = self._arguments(values, more)
        return await self._acall(self._skill, given, request_id=request_id)

    def _arguments(
        self, values: Mapping[str, Any] | None, more: dict[str, Any]
    ) -> tuple[dict[str, Any], str | None]:
        if not isinstance(values, Mapping | None):
            raise InputError(f"the values for {self.name} are a mapping, or keywords")
        is_input = "request_id" in self._inputs and values is None
        request_id = None if is_input else more.pop("request_id", None)
        given = {**(values or {}), **more}
        return {self._inputs.get(key, key): value for key, value in given.items()}, request_id

    def __repr__(self) -> str:
        return f"Tool({self.name})"


def tools_for(
    skills: list[SkillInfo], call: Callable[..., RunResult],
    acall: Callable[..., Awaitable[RunResult]],
) -> list[Tool]:  # fmt: skip
    tools: list[Tool] = []
    for skill in skills:
        taken = {*(other.name for other in skills), *(tool.name for tool in tools)}
        tools.append(Tool(skill, portable(skill.name, "skill", taken), call, acall))
    return tools
