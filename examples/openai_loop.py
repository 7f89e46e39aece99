"""Drop evoskill's tools into a loop of your own, with request options of your own.

OPENAI_API_KEY=... python examples/openai_loop.py URL "Add the supplier Ada Park"
"""

import sys

from openai import OpenAI

from evoskill import Library, Task
from evoskill.agents import OpenAIToolset

url, text = sys.argv[1:]
client = OpenAI()


def my_agent(episode):
    toolset = OpenAIToolset(episode)
    items = toolset.opening()
    while not toolset.done:
        reply = client.responses.create(**toolset.request, input=items, reasoning={"effort": "low"})
        items += toolset.respond(reply)


with Library(".evoskill", max_cost=1) as library:
    result = library.wrap(my_agent).run(Task(text, url))
    print(f"{result.status} for ${result.usage.cost:.2f}: {result.reason}")
