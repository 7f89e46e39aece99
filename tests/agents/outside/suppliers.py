"""A form whose first button only saves a draft, and what the tests of outside agents share."""

import socket
from pathlib import Path

from evoskill import Sandbox, Task

ROOT = Path(__file__).parents[3]
PAGES = {
    "/": """<h1>Suppliers</h1><a href=/new>New supplier</a> <a href=/new target=_blank>In a tab</a>
        <button onclick="confirm('Archive them?') && post('archive')">Archive</button>
        <button onclick="post('delete_all')">Delete all</button>""",
    "/new": """<h1>New supplier</h1><label>Name <input id=name></label>
        <label>City <select id=city><option>Oslo<option>Lima<option>Pune</select></label>
        <label>Password <input id=password type=password></label>
        <label>Contract <input type=file onchange="post('file', {name: files[0].name})"></label>
        <button onclick="post('draft', {name: $('#name').value})">Save draft</button>
        <button onclick="post('add', {name: $('#name').value})">Save and publish</button>""",
}


def add(site, name, **more):
    return Task(f"Add the supplier {name}", site.url, {"name": name}, **more)


def check_on(site):
    return lambda task, page: site.writes == [("add", {"name": task.params["name"]})]


def sandbox_of(site):
    tasks = [add(site, "Ada Park"), add(site, "Bo Lind")]
    return Sandbox(reset=site.reset, check=check_on(site), tasks=tasks)


def steps_of(library, result):
    run = library._store.runs.get(result.run_id)
    return [(step.action.kind, step.target and step.target.title) for step in run.steps]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
