"""Play a model's part against `evoskill mcp`: do a task, have it learned, and ask for it again.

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
            reply = (await client.call_tool(tool, arguments)).content[0].text
            print(f"\n> {tool} {arguments}\n{reply}")
            return reply

        async def add_supplier(name):
            text, url = f"Add the supplier {name}", f"{shop.url}shop/supplier/"
            return await call("start_task", text=text, url=url, params={"name": name})

        screen = await add_supplier("Elm Ceramics")
        form = await call("act", kind="click", element=number_of('link "Add supplier"', screen))
        await call(
            "act", kind="fill", element=number_of('textbox "Name', form), text="Elm Ceramics"
        )
        await call("act", kind="click", element=number_of('button "Save"', form))
        run_id = re.search(r"Run (\w+)", await call("finish", success=True))[1]

        # This part is the user's: no tool judges a run.
        subprocess.run([EVOSKILL, "runs", "mark", run_id, "--success"], env=environment, check=True)

        while "Still learning" in await call("propose_skill"):
            pass
        await add_supplier("Fjord Glass")


with Shop() as shop, TemporaryDirectory() as folder:
    asyncio.run(main(shop, folder))
    print("\nAdded:", ", ".join(now["name"] for _, _, now in shop.changes()))
