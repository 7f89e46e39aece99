"""OpenAI's Responses and Chat Completions APIs on loopback, enforcing their documented rules."""

import json
import re
from itertools import count

from tests.support.model_server import Fault, ModelServer, check_schema, decoded, nested, require

USAGE = {
    "input_tokens": 13_000, "output_tokens": 100, "total_tokens": 13_100,
    "input_tokens_details": {"cached_tokens": 10_000, "cache_write_tokens": 2000},
    "output_tokens_details": {"reasoning_tokens": 50},
}  # fmt: skip
_ids = count()


def _item(kind, **fields):
    return {"type": kind, "id": f"item_{next(_ids)}", "status": "completed", **fields}


def computer(*actions, **more):
    return _item("computer_call", call_id=f"call_{next(_ids)}", actions=list(actions), **more)


def click(point, **more):
    return {"type": "click", "button": "left", "x": point[0], "y": point[1], **more}


def function(name, /, **arguments):
    call_id = f"call_{next(_ids)}"
    return _item("function_call", call_id=call_id, name=name, arguments=json.dumps(arguments))


def browser(member, **arguments):
    tab = {} if member in ("new_tab", "list_tabs") else {"tab_id": None}
    return function(f"browser_{member}", **tab | arguments)


def message(text="", *, phase="commentary", refusal=None):
    part = {"type": "output_text", "text": text, "annotations": []}
    content = [{"type": "refusal", "refusal": refusal} if refusal else part]
    return _item("message", role="assistant", phase=phase, content=content)


def response(*items, **more):
    return {"status": "completed", "output": list(items), **more}


def finish(success=True, reason="Done.", **more):
    return response(function("finish", success=success, reason=reason, **more))


def completion(content, *, ending="stop", refusal=None):
    said = {"role": "assistant", "content": content, "refusal": refusal}
    return {"choices": [{"index": 0, "finish_reason": ending, "message": said}]}


def images(request):
    urls = [node["image_url"] for node in nested(request) if "image_url" in node]
    return [decoded(url if isinstance(url, str) else url["url"]) for url in urls]


def answers(request):
    """What was added after the model's newest reply."""
    items = request["input"]
    return items[max((i + 1 for i, item in enumerate(items) if "id" in item), default=0) :]


def said(value):
    texts = [node.get("text") or node.get("output") for node in nested(value)]
    return "\n".join(text for text in texts if isinstance(text, str))


class OpenAIServer(ModelServer):
    def __init__(self):
        self._issued, self._reasoning_of = {}, {}
        self.has_responses = True
        super().__init__()

    def answer(self, path, headers, body):
        if path == "/v1/responses" and not self.has_responses:
            return Fault(404, "Not found")
        self.requests.append(body)
        require(all(max(image.size) <= 2048 for image in images(body)), "an image would be shrunk")
        if path == "/v1/chat/completions":
            return self._complete(body)
        require(path == "/v1/responses", f"no such path: {path}")
        _check_tools(body.get("tools", []))
        if not isinstance(body["input"], str):
            self._check_history(body["input"])
        turn = self.model(body)
        if isinstance(turn, Fault):
            return turn
        reasoning = {"type": "reasoning", "id": f"rs_{next(_ids)}", "summary": []}
        if "reasoning.encrypted_content" in body.get("include", []):
            reasoning["encrypted_content"] = f"sealed-{next(_ids)}"
        for item in (reasoning, *turn["output"]):
            self._issued[item["id"]], self._reasoning_of[item["id"]] = item, reasoning["id"]
        output = [reasoning, *(item | {"created_by": "model"} for item in turn["output"])]
        return {"id": f"resp_{next(_ids)}", "usage": USAGE, **turn, "output": output}

    def _complete(self, body):
        schema = body["response_format"]["json_schema"]["schema"]
        check_schema(schema)
        require(set(schema["required"]) == set(schema["properties"]), "strict needs every field")
        turn = self.model(body)
        usage = {"prompt_tokens": 1000, "completion_tokens": 100}
        return turn if isinstance(turn, Fault) else {"usage": usage, **turn}

    def _check_history(self, items):
        unanswered, seen = {}, set()
        for item in items:
            kind = item.get("type", "message")
            if "id" in item:
                seen.add(item["id"])
                require(item == self._issued[item["id"]], "an item must come back unchanged")
                require(self._reasoning_of[item["id"]] in seen, "an item needs its reasoning")
                require(kind != "reasoning" or item.get("encrypted_content"), "nothing is stored")
                require(kind != "reasoning" or not unanswered, "every call needs an output")
            if kind.endswith("_call"):
                unanswered[item["call_id"]] = item
            elif kind.endswith("_call_output"):
                call = unanswered.pop(item["call_id"])
                require(kind == f"{call['type']}_output", "an output of the wrong kind")
                if kind == "computer_call_output":
                    require(set(item["output"]) == {"type", "image_url"}, "a screenshot alone")
                    pending = call.get("pending_safety_checks", [])
                    require(item.get("acknowledged_safety_checks", []) == pending, "safety checks")
        require(not unanswered, "every call needs an output")


def _check_tools(tools):
    names = [tool["name"] for tool in tools if tool["type"] == "function"]
    require(len(names) == len(set(names)), "tool names must be unique")
    for tool in tools:
        if tool["type"] == "function":
            require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", tool["name"]), "bad tool name")
            check_schema(tool["parameters"] if tool.get("strict", True) else None)
        else:
            require(tool == {"type": "computer"}, "no such tool")
