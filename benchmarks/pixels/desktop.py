"""Five tasks in HomeBank, a GTK application from Debian, judged by the file that it saves."""

import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from benchmarks.pixels.demonstrator import Demonstrator, Do
from benchmarks.pixels.protocol import GATED, Attempt
from benchmarks.tasks import Verdict
from evoskill import Sandbox, Task, WrappedAgent

URL = "desktop://homebank"
SEED = Path(__file__).with_name("accounts.xhb")
Record = tuple[str, ...]
_KEPT = ("name", "number", "bankname", "notes", "parent", "category", "initial", "amount")
_NEW = ("Aspen Tiles", "Willow Cycles", "Larch Timber", "Sorrel Foods", "Olive Travel",
        "Heather Wool", "Clover Print")  # fmt: skip
# Osprey and Quince are below the end of the list as it opens.
_OLD = ("Cedar Books", "Hazel Bakery", "Elm Garage", "Birch Dairy", "Osprey Insurance",
        "Quince Market", "Gull Ferries")  # fmt: skip
_CATEGORIES = ("Garden", "Hobbies", "Music", "Parking", "Postage", "Sport", "Tools")
_ACCOUNTS = ("Savings", "Travel", "Workshop")
_LOOKS = {"125% scale": "GDK_DPI_SCALE=1.25", "dark theme": "GTK_THEME=Adwaita:dark"}
_MOVE = "xdotool search --sync --onlyvisible --name ' - HomeBank' windowmove 230 140"


def records(file: Path) -> set[Record]:
    kinds = ("account", "pay", "cat", "ope", "fav", "asg", "tag")
    stored = (node for node in ElementTree.parse(file).getroot() if node.tag in kinds)
    return {(n.tag, *(f"{k}={n.get(k)}" for k in _KEPT if n.get(k))) for n in stored}


@dataclass(frozen=True)
class Chore:
    text: str
    values: Callable[[int], dict[str, str]]
    script: Sequence[Do]
    change: Callable[[set[Record], Mapping[str, str]], set[Record]]

    def task(self, seed: int) -> Task:
        values = self.values(seed)
        return Task(self.text.format_map(values), URL, values)

    def judge(self, task: Task, file: Path) -> Verdict:
        before, after = records(SEED), records(file)
        wanted = self.change(before, task.values)
        wrong = (after ^ before) - (wanted ^ before)
        return Verdict(tuple(map(str, (after ^ wanted) - wrong)), tuple(map(str, wrong)))


def _manage(what: str, *steps: Do) -> tuple[Do, ...]:
    leave = (Do("click", "Close"), Do("click", "File"), Do("click", "Save"))
    return (Do("click", "Manage"), Do("click", what, nth=-1), *steps, *leave)


def _numbered(before: set[Record], values: Mapping[str, str]) -> set[Record]:
    named = ("account", f"name={values['account']}")
    return {(*named, f"number={values['number']}", *r[2:]) if r[:2] == named else r for r in before}


_ADD, _REMOVE, _EDIT = (Do("click", nth=n) for n in (3, 4, 5))
_ENTER = Do("press", text="Enter")
CHORES = {
    "add-payee": Chore(
        'Add the payee "{name}".',
        lambda seed: {"name": _NEW[seed]},
        _manage("Payees", _ADD, Do("fill", "new payee", "{name}"), _ENTER),
        lambda before, v: before | {("pay", f"name={v['name']}")},
    ),
    "rename-payee": Chore(
        'Rename the payee "{old}" to "{new}".',
        lambda seed: {"old": _OLD[seed], "new": _NEW[seed]},
        _manage(
            "Payees", Do("click", "{old}"), _EDIT, Do("fill", "Name", "{new}"), Do("click", "OK")
        ),
        lambda before, v: before - {("pay", f"name={v['old']}")} | {("pay", f"name={v['new']}")},
    ),
    "delete-payee": Chore(
        'Delete the payee "{name}".',
        lambda seed: {"name": _OLD[seed]},
        _manage("Payees", Do("click", "{name}"), _REMOVE, Do("click", "Delete")),
        lambda before, v: before - {("pay", f"name={v['name']}")},
    ),
    "add-category": Chore(
        'Add the category "{name}".',
        lambda seed: {"name": _CATEGORIES[seed]},
        _manage("Categories", Do("click", nth=-7), Do("fill", "new category", "{name}"), _ENTER),
        lambda before, v: before | {("cat", f"name={v['name']}")},
    ),
    "number-account": Chore(
        'Give the account "{account}" the number "{number}".',
        lambda seed: {"account": _ACCOUNTS[seed % 3], "number": f"GB-10{seed}0-{4711 + seed}"},
        _manage("Accounts", Do("click", "{account}"), Do("fill", "Number", "{number}")),
        _numbered,
    ),
}


class HomeBank:
    names = tuple(CHORES)

    def __init__(self, folder: Path) -> None:
        self._home, self.live, self.copy = folder / "home", folder / "live.xhb", folder / "copy.xhb"
        self.agent = Demonstrator(lambda task: _chore_of(task).script)

    def settings(self, condition: str) -> dict[str, Any]:
        start = f"env HOME={shlex.quote(str(self._home))} {_LOOKS.get(condition, '')} homebank"
        command = f"{start} {shlex.quote(str(self.live))}"
        if condition == "moved window":
            command = shlex.join(["sh", "-c", f"{_MOVE} & exec {command}"])
        return {"desktop_apps": {"homebank": command}}

    def task(self, name: str, seed: int) -> Task:
        return CHORES[name].task(seed)

    def sandbox(self, name: str) -> Sandbox:
        return Sandbox(
            command=shlex.join(["homebank", str(self.copy)]),
            reset=lambda: shutil.copy(SEED, self.copy),
            check=lambda task, surface: CHORES[name].judge(task, self.copy).passed,
            tasks=[self.task(name, seed) for seed in GATED],
        )

    def attempt(self, agent: WrappedAgent, name: str, seed: int, condition: str) -> Attempt:
        self.reset()
        task = self.task(name, seed)
        return Attempt(agent.run(task), CHORES[name].judge(task, self.live))

    def reset(self) -> None:
        shutil.copy(SEED, self.live)
        shutil.rmtree(self._home, ignore_errors=True)
        self._home.mkdir()


def _chore_of(task: Task) -> Chore:
    return next(c for c in CHORES.values() if task.text.startswith(c.text.partition('"')[0]))


@contextmanager
def open_ground() -> Iterator[HomeBank]:
    with tempfile.TemporaryDirectory() as folder:
        yield HomeBank(Path(folder))
