"""Give a LangChain agent the library's skills as tools.

ANTHROPIC_API_KEY=... python examples/tools_langchain.py "Add Birch Ltd as a supplier"
"""

import sys

from langchain.agents import create_agent
from langchain_core.tools import StructuredTool, ToolException

from evoskill import EvoskillError, Library


def adapt(tool):
    def call(**values):
        try:
            return tool(values).to_dict()
        except EvoskillError as error:
            raise ToolException(str(error)) from error

    return StructuredTool(
        name=tool.name,
        description=tool.description,
        args_schema=tool.input_schema,
        func=call,
        handle_tool_error=True,
    )


with Library(".evoskill") as library:
    tools = [adapt(tool) for tool in library.wrap(None).tools()]
    agent = create_agent("anthropic:claude-sonnet-5-6", tools)
    print(agent.invoke({"messages": [sys.argv[1]]})["messages"][-1].text)
