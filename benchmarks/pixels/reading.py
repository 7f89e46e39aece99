"""python -m benchmarks.pixels.reading: the processor time of one look at HomeBank."""

import shlex
import shutil
import tempfile
from time import process_time

import numpy as np

from benchmarks import manual
from benchmarks.pixels.desktop import SEED, URL
from evoskill.model.action import Action
from evoskill.providers.ocr import read_line
from evoskill.settings import load_settings
from evoskill.surfaces.desktop.launch import open_desktop


def main() -> None:
    read_line(np.zeros((12, 40), np.uint8))  # loads the model
    with tempfile.TemporaryDirectory() as folder:
        command = shlex.join(["homebank", shutil.copy(SEED, folder)])
        with open_desktop(URL, command, load_settings(), sandboxed=True) as surface:

            def look(what: str) -> list[str]:
                surface.settle()
                began = process_time()
                elements = surface.screen().elements
                return [what, str(len(elements)), f"{process_time() - began:.2f} s"]

            rows = [look("The first"), look("Nothing has changed")]
            (menu,) = surface.screen().named("Manage")
            surface.perform(Action(kind="click", ref=menu.ref), menu)
            rows.append(look("A menu has opened"))
    manual.publish("pixels.md", "reading", manual.table(["Look", "Elements", "Processor"], rows))


if __name__ == "__main__":
    main()
