import asyncio
from concurrent.futures import ThreadPoolExecutor


def run_async(coroutine):
    """The sync Playwright of the `browser` fixture blocks `asyncio.run` on the main thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
