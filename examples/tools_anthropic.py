"""Give Claude the library's skills as tools, with the Anthropic SDK.

ANTHROPIC_API_KEY=... python examples/tools_anthropic.py "Add Birch Ltd as a supplier"
"""

import json
import sys

from anthropic import Anthropic

from evoskill import EvoskillError, Library

client = Anthropic()
messages = [{"role": "user", "content": sys.argv[1]}]


def answer(tool, use):
    block = {"type": "tool_result", "tool_use_id": use.id}
    try:
        result = tool(use.input, request_id=use.id)  # a block that is handled twice writes once
    except EvoskillError as error:
        return block | {"content": str(error), "is_error": True}
    return block | {"content": json.dumps(result.to_dict())}


with Library(".evoskill") as library:
    tools = {tool.name: tool for tool in library.wrap(None).tools()}
    offered = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}
        for tool in tools.values()
    ]
    while True:
        reply = client.messages.create(
            model="claude-sonnet-5-6", max_tokens=2000, tools=offered, messages=messages
        )
        uses = [block for block in reply.content if block.type == "tool_use"]
        if not uses:
            break
        messages.append({"role": "assistant", "content": reply.content})
        messages.append({"role": "user", "content": [answer(tools[u.name], u) for u in uses]})

print("".join(block.text for block in reply.content if block.type == "text"))
