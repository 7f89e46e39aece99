"""Have OpenAI do a task, say whether it worked, and learn from the run.

OPENAI_API_KEY=... python examples/openai_agent.py URL "Add the supplier Ada Park"
"""

import sys

from evoskill import Library, Task
from evoskill.agents import OpenAIAgent

url, text = sys.argv[1:]


def ask(question):
    return input(f"{question} [y/N] ").strip().lower() == "y"


with Library(".evoskill", max_cost=1) as library:
    agent = library.wrap(OpenAIAgent(), approve=lambda request: ask(request.summary))
    result = agent.run(Task(text, url))
    print(f"{result.status} for ${result.usage.cost:.2f}: {result.reason}")
    if result.status == "unverified":
        result.mark(ask("Was the task done correctly?"))
    print(library.learn(approve=lambda request: ask(request.summary)))
