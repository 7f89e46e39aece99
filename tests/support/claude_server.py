"""The Messages API on loopback, enforcing the rules that its documentation gives."""

import json
import re
from hashlib import sha256
from itertools import count
from math import ceil
from urllib.parse import unquote

from tests.support.model_server import Fault, ModelServer, check_schema, decoded, nested, require

HALT = {
    "computer": "Not executed: an earlier computer action in this turn failed.",
    "browser": "Not executed: an earlier action in this turn failed.",
}
TAB_MEMBERS = ("new_tab", "list_tabs", "switch_tab", "close_tab")
USAGE = {
    "input_tokens": 1000, "output_tokens": 100,
    "cache_creation_input_tokens": 2000, "cache_read_input_tokens": 10_000,
}  # fmt: skip
# Which models take which of the older computer tools, and under which beta.
_OLDER_TOOLS = {
    "computer_20251124": ("computer-use-2025-11-24", r"opus-4-[5-8]|sonnet-4-6|[a-z]-5$"),
    "computer_20250124": ("computer-use-2025-01-24", r"(haiku|sonnet)-4-5|opus-4-1"),
}
_BEDROCK = re.compile(r"/model/(.+)/invoke")
_VERTEX = re.compile(r".*/publishers/anthropic/models/(.+):rawPredict")
_ids = count()


def tool(name, /, **arguments):
    return {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": arguments}


def computer(member, **arguments):
    return tool(member, **arguments) | {"toolset_name": "computer"}


def browser(member, **arguments):
    return tool(member, **arguments) | {"toolset_name": "browser"}


def text(said):
    return {"type": "text", "text": said}


def reply(*blocks, stop=None, **more):
    uses_tools = any(block["type"] == "tool_use" for block in blocks)
    stop = stop or ("tool_use" if uses_tools else "end_turn")
    return {"content": list(blocks), "stop_reason": stop, **more}


def finish(success=True, reason="Done.", **more):
    return reply(tool("finish", success=success, reason=reason, **more))


def images(request):
    return [decoded(n["source"]["data"]) for n in nested(request) if n.get("type") == "image"]


def results(request):
    """The tool results of the newest message."""
    return [b for b in request["messages"][-1]["content"] if b["type"] == "tool_result"]


def said(value):
    content = value["content"] if isinstance(value, dict) else value
    if isinstance(content, str):
        return content
    return "\n".join(said(b) if "content" in b else b.get("text", "") for b in content)


class ClaudeServer(ModelServer):
    def __init__(self):
        self._issued = {}
        super().__init__()

    def answer(self, path, headers, body):
        if cloud := _BEDROCK.fullmatch(path) or _VERTEX.fullmatch(path):
            require("model" not in body and body["anthropic_version"], "not a cloud's request")
            body = body | {"model": unquote(cloud[1])}
        require(cloud or path == "/v1/messages", f"no such path: {path}")
        if _BEDROCK.fullmatch(path) and re.search("-4-[1-6]", body["model"]):
            require("cache_control" not in body, "legacy Bedrock takes no top-level cache_control")
        self.requests.append(body)
        _check_options([headers.get("anthropic-beta", ""), *body.get("anthropic_beta", [])], body)
        _check_images(body)
        self._check_history(body)
        turn = self.model(body)
        if isinstance(turn, Fault):
            return turn
        signature = f"signature-{next(_ids)}"
        content = [{"type": "thinking", "thinking": "", "signature": signature}, *turn["content"]]
        self._issued[signature] = _prefix(body, len(body["messages"])), content
        return {
            "id": f"msg_{next(_ids)}", "type": "message", "role": "assistant",
            "model": body["model"], "usage": USAGE, **turn, "content": content,
        }  # fmt: skip

    def _check_history(self, body):
        messages = body["messages"]
        require(messages[0]["role"] == "user", "a conversation starts with the user")
        for index, message in enumerate(messages):
            require(message["content"], "a message cannot be empty")
            if message["role"] == "assistant":
                prefix, content = self._issued.get(message["content"][0].get("signature"), ("", ""))
                require(message["content"] == content, "a reply must come back unchanged")
                require(prefix == _prefix(body, index), "history is append-only")
                following = messages[index + 1]["content"] if messages[index + 1 :] else []
                _check_results([b for b in content if b["type"] == "tool_use"], following)
        for node in nested(messages):
            require(node.get("type") != "text" or node["text"].strip(), "text cannot be empty")


def _prefix(body, length):
    fixed = [body.get("system"), body.get("tools"), body["messages"][:length]]
    fixed = json.loads(json.dumps(fixed))
    for node in nested(fixed if _is_old(body) else None):  # their breakpoints may move
        node.pop("cache_control", None)
    return sha256(json.dumps(fixed, sort_keys=True).encode()).hexdigest()


def _is_old(body):
    return re.search(r"-4-[1-7]", body["model"])


def _check_options(betas, body):
    require(not {"temperature", "top_p", "top_k"} & set(body), "option not accepted")
    require(body.get("tool_choice", {}).get("type") not in ("any", "tool"), "no forced tool")
    require(sum("cache_control" in node for node in nested(body)) <= 4, "four breakpoints at most")
    names = [entry["name"] for entry in body.get("tools", []) if "name" in entry]
    require(len(names) == len(set(names)), "tool names must be unique")
    for entry in body.get("tools", []):
        if entry.get("type") in _OLDER_TOOLS:
            beta, takers = _OLDER_TOOLS[entry["type"]]
            require(re.search(takers, body["model"]), "this model takes another computer tool")
            require(beta in ",".join(betas), "no beta")
            require("enable_zoom" not in entry or entry["type"] == "computer_20251124", "no zoom")
            require(entry["name"] == "computer" and entry["display_width_px"], "no display")
        elif "type" in entry:
            require(re.fullmatch("(computer|browser)_toolset_20260801", entry["type"]), "no tool")
            require(set(entry) <= {"type", "configs", "cache_control"}, "a toolset has no name")
            require(not _is_old(body), "this model predates toolsets")
        else:
            for name in (entry["name"], *entry["input_schema"].get("properties", {})):
                require(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), f"bad name {name}")
    check_schema(body.get("output_config"))
    for node in nested(body.get("output_config")):
        require("reasoning" not in node.get("properties", {}), "refused: reasoning_extraction")


def _check_images(body):
    sizes = [image.size for image in images(body)]
    require(len(sizes) <= 100, "too many images")
    edge = 1568 if _is_old(body) else 2000 if len(sizes) > 20 else 2576
    for width, height in sizes:
        require(max(width, height) <= edge, "an image is too wide")
        require(ceil(width / 28) * ceil(height / 28) <= 4784, "an image is too large")


def _check_results(uses, content):
    answers = [block for block in content if block["type"] == "tool_result"]
    require(answers == content[: len(answers)], "tool results come first")
    require([a["tool_use_id"] for a in answers] == [u["id"] for u in uses], "one result a call")
    failed = set()
    for use, answer in zip(uses, answers, strict=True):
        family, blocks = use.get("toolset_name"), answer["content"]
        require(answer.get("toolset_name") == family, "toolset_name must be echoed")
        require(blocks, "a result cannot be empty")
        if family in failed:
            require(answer.get("is_error") and blocks == HALT[family], "a batch halts on failure")
        states = [node for node in nested(blocks) if node.get("type") == "browser_state"]
        if answer.get("is_error"):
            failed |= {family} - {None}
            require(not states, "an error carries no browser_state")
        elif family == "browser" and use["name"] in TAB_MEMBERS:
            require(blocks == states and states, "a tab member returns browser_state alone")
        require(len(states) <= (family == "browser"), "one browser_state, for the browser")
        for state in states:
            require(sum(tab["active"] for tab in state["tabs"]) == 1, "one tab is active")
            require(len({tab["tab_id"] for tab in state["tabs"]}) == len(state["tabs"]), "tab ids")
            if use["name"] == "new_tab":
                active = next(tab["tab_id"] for tab in state["tabs"] if tab["active"])
                opened = [c for c in state.get("state_changes", []) if c["type"] == "tab_opened"]
                require([c["tab_id"] for c in opened] == [active], "new_tab reports its tab_opened")
