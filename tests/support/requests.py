"""Requests and replies as a browser would report them, for tests with no browser."""

import json
from urllib.parse import urlencode

from evoskill.model.requests.call import FRAME
from evoskill.model.requests.decode import reply_fields
from evoskill.model.requests.reply import Reply
from evoskill.model.write import Write

ORIGIN = "http://app.test"


def _bytes(body):
    return (
        body
        if isinstance(body, bytes)
        else (body if isinstance(body, str) else json.dumps(body)).encode()
    )


def post(body, path="/api", method="POST", **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Write.of(method, ORIGIN + path, named, _bytes(body))


def form(fields, path="/api"):
    return post(urlencode(fields), path, content_type="application/x-www-form-urlencoded")


def frame(body, path="/live"):
    return post(body, path, FRAME)


def reply(body, content_type="application/json", status=200):
    return Reply(status=status, fields=reply_fields(content_type, _bytes(body)))


def rpc(method, *params, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": list(params)}


def odata(*changes):
    """A multipart batch of one read, and a change set for each of the `changes`."""

    def part(message):
        line, _, body = message.partition("\n")
        return f"Content-Type: application/http\r\n\r\n{line} HTTP/1.1\r\nAccept: */*\r\n\r\n{body}"

    body = f"--B\r\n{part('GET Orders')}\r\n"
    for change in changes:
        inner = f"--C\r\n{part(change)}\r\n--C--"
        body += f"--B\r\nContent-Type: multipart/mixed; boundary=C\r\n\r\n{inner}\r\n"
    return post(f"{body}--B--", "/odata/$batch", content_type="multipart/mixed; boundary=B")


def odata_reply(*statuses):
    parts = "".join(
        f"--R\r\nContent-Type: application/http\r\n\r\nHTTP/1.1 {status} Said\r\nX: y\r\n\r\n{{}}\r\n"
        for status in statuses
    )
    return reply(f"{parts}--R--", "multipart/mixed; boundary=R")
