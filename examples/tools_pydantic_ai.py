"""Give a Pydantic AI agent the library's skills as tools.

ANTHROPIC_API_KEY=... python examples/tools_pydantic_ai.py "Add Birch Ltd as a supplier"
"""

import sys

from pydantic_ai import Agent, ModelRetry, Tool

from evoskill import EvoskillError, Library


def adapt(tool):
    def call(context, /, **values):
        try:
            return tool(values, request_id=context.tool_call_id).to_dict()
        except EvoskillError as error:
            raise ModelRetry(str(error)) from error

    return Tool.from_schema(call, tool.name, tool.description, tool.input_schema, takes_ctx=True)


with Library(".evoskill") as library:
    tools = [adapt(tool) for tool in library.wrap(None).tools()]
    agent = Agent("anthropic:claude-sonnet-5-6", tools=tools, model_settings={"max_tokens": 2000})
    print(agent.run_sync(sys.argv[1]).output)
