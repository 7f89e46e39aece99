"""An asynchronous agent: one run, a verdict, `alearn`, and a run with no agent call.

Usage: python async_agent.py URL, where URL has a field "Name" and a button "Save".
"""

import asyncio
import sys

from evoskill import AsyncEpisode, Library, Task


async def my_agent(episode: AsyncEpisode) -> None:
    await episode.page.get_by_label("Name").fill(episode.task.params["name"])
    screen = await episode.observe()
    save = next(element for element in screen.elements if element.name == "Save")
    await episode.act({"kind": "click", "ref": save.ref, "intent": "Save"})


async def main(url: str) -> None:
    def add(name: str) -> Task:
        return Task(f"Add the supplier {name}", url=url, params={"name": name})

    with Library(".evoskill") as library:
        agent = library.wrap(my_agent)
        (await agent.arun(add("Acme Tools"))).mark(True)
        print(await library.alearn())
        result = await agent.arun(add("Birch Paper"))
        print(f"{result.status}, with {result.agent_calls} agent calls")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
