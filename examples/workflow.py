"""An asynchronous workflow: ask an API for rows, and enter some of them with a learned skill.

Usage: python workflow.py URL, where URL has a field "Name" and a button "Save".
"""

import asyncio
import sys

from evoskill import AsyncEpisode, Library, Task, Workflow

ONBOARDING = {
    "name": "onboarding",
    "steps": [
        {"id": "applicants", "call": "applicants", "repeatable": True},
        {
            "each": "{applicants}",
            "steps": [
                {
                    "if": "{row.state}",
                    "equals": "approved",
                    "then": [{"skill": "add-supplier", "with": {"name": "{row.name}"}}],
                }
            ],
        },
    ],
}


async def applicants() -> list[dict[str, str]]:
    """Stands for a call to your own API."""
    states = {"Birch Paper": "approved", "Cedar Inks": "waiting", "Dune Glass": "approved"}
    return [{"name": name, "state": state} for name, state in states.items()]


async def my_agent(episode: AsyncEpisode) -> None:
    await episode.page.get_by_label("Name").fill(episode.task.params["name"])
    async with episode.page.expect_response(lambda reply: reply.request.method == "POST"):
        await episode.page.get_by_role("button", name="Save").click()


async def main(url: str) -> None:
    with Library(".evoskill") as library:
        first = Task("Add the supplier Acme Tools", url=url, params={"name": "Acme Tools"})
        (await library.wrap(my_agent).arun(first)).mark(True)
        await library.alearn()

        workflow = Workflow(ONBOARDING, functions={"applicants": applicants})
        result = await workflow.arun(library.wrap(None))  # skills alone
        print(f"{result.status}: {result.reason}")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
