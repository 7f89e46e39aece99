"""Forms that post the whole page back, and name the control in a hidden field."""

import re

from evoskill.model.requests.call import Call, Format, Request

_CONTROLS = ("__EVENTTARGET", "__CALLBACKID", "javax.faces.source", "jakarta.faces.source")
_ARGUMENT = "__EVENTARGUMENT"
_STATE = re.compile(r"__[A-Z]+\d*|(?:javax|jakarta)\.faces\..*")


class Postback(Format):
    """ASP.NET Web Forms and Jakarta Faces. The numbers in a control's name are those of its row."""

    def calls(self, request: Request) -> list[Call] | None:
        fields = request.fields
        if fields.keys().isdisjoint(_CONTROLS):
            return None
        control = next((fields[name] for name in _CONTROLS if fields.get(name)), "")
        command, _, key = fields.get(_ARGUMENT, "").partition("$")
        command = command if command.isalpha() and (key or command.istitle()) else ""
        operation = re.sub(r"\d+", "#", f"{control} {command}").strip()
        arguments = {
            name: value
            for name, value in fields.items()
            if not _STATE.fullmatch(name) or (value and name in (*_CONTROLS, _ARGUMENT))
        }
        return [Call(operation, arguments)]
