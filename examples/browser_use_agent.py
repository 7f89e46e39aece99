"""Wrap a browser-use 0.13 agent, learn from one run, and replay without its model.

Run it with .cache/browser-use/bin/python after scripts/setup-tests-browser-use.sh. It needs
OPENAI_API_KEY, and takes the model's name as its argument.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from evoskill import Library, Task
from evoskill.agents import BrowserUseAgent
from evoskill.demo.shop import Shop  # private; it stands in for your application


async def main(model, shop, folder):
    # browser-use's telemetry would carry the task and its addresses.
    os.environ.setdefault("ANONYMIZED_TELEMETRY", "false")
    os.environ.setdefault("BROWSER_USE_VERSION_CHECK", "false")
    from browser_use import ChatOpenAI

    def add_supplier(name):
        return Task(f"Add the supplier {name}", f"{shop.url}shop/supplier/", {"name": name})

    def check(task, page):
        return bool(shop.query("SELECT 1 FROM shop_supplier WHERE name = ?", task.params["name"]))

    log_in = Path(folder, "log-in.json")
    log_in.write_text(json.dumps(shop.storage_state()))
    with Library(Path(folder, "library"), storage_state=log_in) as library:
        agent = library.wrap(BrowserUseAgent(ChatOpenAI(model=model)), check=check)
        print(await agent.arun(add_supplier("Elm Ceramics")))
        print(await library.alearn(approve=lambda request: True))
        again = await agent.arun(add_supplier("Fjord Glass"))
        print(f"{again.status} with {again.agent_calls} agent calls")


if len(sys.argv) != 2:
    sys.exit(f"usage: {sys.argv[0]} MODEL")
with Shop() as shop, TemporaryDirectory() as folder:
    asyncio.run(main(sys.argv[1], shop, folder))
