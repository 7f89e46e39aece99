"""Drop evoskill's tools into a loop of your own, beside a tool of your own.

ANTHROPIC_API_KEY=... python examples/claude_loop.py URL "Add the supplier Ada Park"
"""

import sys
from datetime import date

from anthropic import Anthropic

from evoskill import Library, Task
from evoskill.agents import ClaudeToolset

url, text = sys.argv[1:]
client = Anthropic()


def my_agent(episode):
    toolset = ClaudeToolset(episode, own_tools={"today": lambda arguments: str(date.today())})
    toolset.tools.append(
        {"name": "today", "description": "Today's date.", "input_schema": {"type": "object"}}
    )
    messages = toolset.opening()
    while not toolset.done:
        reply = client.messages.create(**toolset.request, messages=messages)
        messages += toolset.respond(reply)


with Library(".evoskill", max_cost=1) as library:
    result = library.wrap(my_agent).run(Task(text, url))
    print(f"{result.status} for ${result.usage.cost:.2f}: {result.reason}")
