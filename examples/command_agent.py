"""Wrap a program that drives Chromium over CDP, learn from one run, and replay without it.

Needs the "demo" extra.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from evoskill import Library, Task
from evoskill.agents import CommandAgent
from evoskill.demo.shop import Shop  # private; it stands in for your application

with Shop() as shop, TemporaryDirectory() as folder:

    def add_supplier(name):
        return Task(f"Add the supplier {name}", f"{shop.url}shop/supplier/", {"name": name})

    def check(task, page):
        return bool(shop.query("SELECT 1 FROM shop_supplier WHERE name = ?", task.params["name"]))

    log_in = Path(folder, "log-in.json")
    log_in.write_text(json.dumps(shop.storage_state()))
    with Library(Path(folder, "library"), storage_state=log_in) as library:
        program = CommandAgent([sys.executable, Path(__file__).with_name("cdp_program.py")])
        agent = library.wrap(program, check=check)
        print(agent.run(add_supplier("Elm Ceramics")))
        print(library.learn(approve=lambda request: True))
        again = agent.run(add_supplier("Fjord Glass"))
        print(f"{again.status} with {again.agent_calls} agent calls")
