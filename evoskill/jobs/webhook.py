"""Telling someone that a job has failed."""

import json
import logging
import os
from http.client import HTTPException
from time import sleep
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from evoskill.jobs.spec import variable_in

log = logging.getLogger("evoskill")
_PAUSES = (0.5, 2)
_TIMEOUT = 10


class _StayPut(HTTPRedirectHandler):
    """Following a redirect would turn the POST into a GET, and call that a success."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def notify(webhook: str, payload: dict[str, Any]) -> bool:
    """A failure is a warning, which never shows the address: it is often a secret."""
    variable = variable_in(webhook)
    url = os.environ.get(variable, "").strip() if variable else webhook
    if not url.lower().startswith(("http://", "https://")):
        log.warning("The webhook was not called: %s holds no http address.", variable)
        return False
    body, headers = json.dumps(payload).encode(), {"Content-Type": "application/json"}
    for pause in (*_PAUSES, None):
        try:
            build_opener(_StayPut).open(Request(url, body, headers), timeout=_TIMEOUT).close()
            return True
        except HTTPError as reply:
            reply.close()
            why, transient = f"it answered {reply.code}", reply.code >= 500 or reply.code == 429
        except (OSError, HTTPException, ValueError) as error:
            why, transient = type(getattr(error, "reason", error)).__name__, True
        if pause is None or not transient:
            break
        sleep(pause)
    log.warning("The webhook could not be called: %s.", why)
    return False
