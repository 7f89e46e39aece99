"""The routes, and the one place where errors become a page."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from evoskill.errors import EvoskillError, InputError, NotFoundError
from evoskill.ui.bad_values import explain_values
from evoskill.ui.pages import (
    changes,
    decisions,
    duplicates,
    learn,
    mend,
    overview,
    review,
    runs,
    skills,
)
from evoskill.ui.site import Site
from evoskill.ui.visit import AlreadyDone, NoLibraryError, Visit


def build_app(site: Site) -> FastAPI:
    # A trace would hold the address, and with it the key.
    app = FastAPI(openapi_url=None, redirect_slashes=False, telemetry={"exclude": lambda _: True})
    app.state.site = site
    for part in (overview, runs, skills, changes, review, duplicates, mend, learn, decisions):
        app.include_router(part.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (HTTPException, RequestValidationError, EvoskillError, NoLibraryError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(AlreadyDone, _repeat_answer)
    return app


def _repeat_answer(_request: Request, error: Exception) -> Response:
    assert isinstance(error, AlreadyDone)
    return error.answer


def _explain(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    if isinstance(error, NoLibraryError):
        return visit.bare_page("welcome", 200 if request.method == "GET" else 409, why=str(error))
    if isinstance(error, HTTPException):
        status = error.status_code
        why = "There is no such page." if status == 404 else error.detail
    elif isinstance(error, RequestValidationError):
        status = 400
        why = explain_values(error.errors())
    elif isinstance(error, EvoskillError):
        refused = 409 if isinstance(error, InputError) else 503
        status, why = 404 if isinstance(error, NotFoundError) else refused, str(error)
    else:
        status, why = 500, f"unexpected {type(error).__name__}; the terminal shows where"
    posted = request.method != "GET"
    back = visit.subject_link() if posted and status == 409 else ""
    return visit.bare_page("error", status, code=status, why=why, posted=posted, back=back)
