"""Photograph the review page for the README: the failure that a library explains most exactly."""

import sys
from contextlib import closing
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from evoskill.settings import Settings
from evoskill.store.store import Store
from evoskill.surfaces.browser.launch import launch
from evoskill.ui.server import Server

PICTURE = Path(__file__).parents[1] / "docs/images/review-page.png"
WIDTH, SCALE, MAX_BYTES = 1280, 1.5, 200_000


def clearest_failure(settings: Settings) -> str:
    with closing(Store(settings, create=False)) as store:
        regions = [
            (signal.region.width * signal.region.height, run.id)
            for run in store.runs.summaries(status="failed")
            if run.diagnosis and run.diagnosis.high_confidence
            for signal in run.diagnosis.signals
            if signal.region
        ]
    if not regions:
        sys.exit(f"{settings.library} has no failure on which all three signals agree")
    return min(regions)[1]


def photograph(settings: Settings, run_id: str) -> bytes:
    with Server(settings) as server, sync_playwright() as playwright:
        page = launch(playwright, settings).new_page(
            viewport={"width": WIDTH, "height": 1400}, device_scale_factor=SCALE
        )
        page.goto(f"{server.url}runs/{run_id}", wait_until="networkidle")
        height = page.evaluate("document.getElementById('film').getBoundingClientRect().bottom")
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height + 15})


def main(library: str) -> None:
    settings = Settings(library=library)
    picture = Image.open(BytesIO(photograph(settings, clearest_failure(settings)))).convert("RGB")
    packed = BytesIO()
    fewer = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    fewer.save(packed, "PNG", optimize=True)
    if packed.tell() > MAX_BYTES:
        sys.exit(f"the picture has {packed.tell():,} bytes, and may have {MAX_BYTES:,}")
    PICTURE.write_bytes(packed.getvalue())


if __name__ == "__main__":
    main(*sys.argv[1:])
