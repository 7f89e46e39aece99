"""Play a model's part against `evoskill mcp`: do a task, have it learned, and run its skill.

Needs the "demo" and "mcp" extras.
"""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp import Client, StdioServerParameters

from evoskill.demo.shop import Shop  # private; it stands in for your application

EVOSKILL = shutil.which("evoskill", path=sysconfig.get_path("scripts"))


def number_of(label, screen):
    return int(re.search(rf"\[(\d+)\] {label}", screen, re.I)[1])


async def main(shop, folder):
    log_in = Path(folder, "log-in.json")
    log_in.write_text(json.dumps(shop.storage_state()))
    environment = os.environ | {"EVOSKILL_LIBRARY": str(Path(folder, "library"))}
    arguments = ["mcp", "--storage-state", str(log_in)]
    server = StdioServerParameters(command=EVOSKILL, args=arguments, env=environment)
    async with Client(server) as client:

        async def call(tool, **arguments):
            """The reply's text, and its structured content if it has any."""
            reply = await client.call_tool(tool, arguments)
            print(f"\n> {tool} {arguments}\n{reply.content[0].text}")
            return reply.content[0].text, reply.structured_content

        name, url = "Elm Ceramics", f"{shop.url}shop/supplier/"
        screen, _ = await call(
            "start_task", text=f"Add the supplier {name}", url=url, params={"name": name}
        )
        form, _ = await call("act", kind="click", element=number_of('link "Add supplier"', screen))
        await call("act", kind="fill", fields={str(number_of('textbox "Name', form)): name})
        await call("act", kind="click", element=number_of('button "Save"', form))
        _, result = await call("finish", success=True)

        # This part is the user's: no tool judges a run.
        mark = [EVOSKILL, "runs", "mark", result["run_id"], "--success"]
        subprocess.run(mark, env=environment, check=True)

        while "Still learning" in (await call("propose_skill"))[0]:
            pass

        # From now on it takes two calls. The same request_id again writes nothing.
        _, found = await call("find_skills", query="Fjord Glass is a new supplier")
        skill, values = found["skills"][0]["name"], {"name": "Fjord Glass"}
        for _ in range(2):
            await call("run_skill", name=skill, values=values, request_id="ticket-481")


with Shop() as shop, TemporaryDirectory() as folder:
    asyncio.run(main(shop, folder))
    print("\nAdded:", ", ".join(now["name"] for _, _, now in shop.changes()))
