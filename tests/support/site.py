"""A small web application for tests. What it has stored is what a test judges by."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HEAD = """<!doctype html><meta charset=utf-8><title>Test</title>
<style>body { font: 16px sans-serif; margin: 20px } button, input, select { margin: 4px }</style>
<script>
const $ = selector => document.querySelector(selector);
const post = (verb, data = {}) => fetch('/api/' + verb, {method: 'POST', body: JSON.stringify(data)})
  .then(reply => reply.ok, () => false)
  .then(ok => { $('#toast').textContent = ok ? 'Saved.' : 'It failed.'; return ok });
</script><p id=toast role=status>&nbsp;</p>"""


class Site(ThreadingHTTPServer):
    """`pages` maps a path to HTML, or to a function of the query that gives HTML or a reply.

    A reply is (status, headers, body). A POST to /api/VERB is stored in `writes` as (VERB, data),
    unless `on_post(path, data)` returns a reply of its own.
    """

    daemon_threads = True

    def __init__(self, pages=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages = pages or {}
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.on_post = lambda path, data: None
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def reset(self):
        self.writes, self.requests = [], []

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.requests.append(f"GET {self.path}")
        page = self.server.pages.get(url.path, (404, {}, "Not found"))
        page = page(dict(parse_qsl(url.query))) if callable(page) else page
        self.reply(*(page if isinstance(page, tuple) else (200, {}, HEAD + page)))

    def do_POST(self):
        site = self.server
        site.requests.append(f"{self.command} {self.path}")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")
        try:
            data = json.loads(body)
        except ValueError:
            is_form = "urlencoded" in self.headers.get("Content-Type", "")
            data = dict(parse_qsl(body, keep_blank_values=True)) if is_form else body
        if reply := site.on_post(self.path, data):
            return self.reply(*reply)
        if self.path.startswith("/api/"):
            site.writes.append((self.path.removeprefix("/api/"), data))
        return self.reply(200, {"Content-Type": "application/json"}, '{"ok": true}')

    do_PUT = do_PATCH = do_DELETE = do_POST

    def reply(self, status, headers, body):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        defaults = {"Content-Type": "text/html; charset=utf-8", "Content-Length": len(body)}
        for name, value in (defaults | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
