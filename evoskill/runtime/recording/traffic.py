"""Storing a run's traffic, without its credentials."""

import logging
from dataclasses import replace

from evoskill.model import credentials
from evoskill.model.requests.names import TOKEN_NAME
from evoskill.runtime.session import Session

log = logging.getLogger("evoskill")


def save_recording(session: Session) -> None:
    store, steps = session.store, session.recorder.steps
    assert store is not None
    run = session.recorder.run
    exchanges, tokens = session.surface.recording()
    writes = {
        (w.method, w.url, "" if w.method == "GET" else w.action) for s in steps for w in s.sent
    }
    exchanges = [replace(e, is_write=(e.method, e.url, e.action) in writes) for e in exchanges]
    sent = (w for step in steps for w in step.writes)
    named = {v for w in sent for k, v in w.fields.items() if TOKEN_NAME.search(k)}
    tokens += named - session.recorder.typed
    try:
        redactor, said = session.redactor, session.recorder.said
        store.recordings.save(run.id, credentials.strip(exchanges, tokens, redactor, said))
    except OSError as error:
        log.warning("The recording of run %s could not be kept: %s", run.id, error)
