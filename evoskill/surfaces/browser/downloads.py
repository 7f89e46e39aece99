"""Saving a download, also from a browser that has another file system."""

from base64 import b64decode
from contextlib import closing
from pathlib import Path

from playwright.sync_api import Browser, Download, Error

_PIECE = 4 << 20  # bytes
_READ = """([from, size]) => new Promise((resolve, reject) => {
  const reader = new FileReader(), [file] = document.querySelector('input').files;
  reader.onload = () => resolve(reader.result.split('base64,')[1] ?? '');
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(file.slice(from, from + size));
})"""


def save_download(download: Download, path: Path) -> None:
    """The file is never asked for again: its request may have been a write."""
    try:
        download.save_as(path)
    except Error:
        browser = download.page.context.browser
        if browser is None or download.failure():
            raise
        _copy_from(browser, str(download.path()), path)


def _copy_from(browser: Browser, source: str, path: Path) -> None:
    """Over CDP the file stays on the browser's disk, which only a file input can read."""
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.set_content("<input type=file>")
        session = context.new_cdp_session(page)
        field = session.send("Runtime.evaluate", {"expression": "document.querySelector('input')"})
        session.send(
            "DOM.setFileInputFiles", {"files": [source], "objectId": field["result"]["objectId"]}
        )
        with path.open("wb") as file:
            while file.write(b64decode(page.evaluate(_READ, [file.tell(), _PIECE]))) == _PIECE:
                pass
