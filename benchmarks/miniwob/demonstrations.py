"""Scripts that stand in for a person at the mouse and keyboard. evoskill sees only their inputs."""

import re
from collections.abc import Callable
from datetime import datetime

from playwright.sync_api import Locator, Page

Script = Callable[..., None]
_SCRIPTS: dict[str, tuple[str, Script]] = {}


def demonstrate(name: str, page: Page, text: str) -> None:
    wording, script = _SCRIPTS[name]
    if (said := re.fullmatch(wording, text)) is None:
        raise ValueError(f"the demonstration of {name} does not understand {text!r}")
    script(page, *said.groups())


def _shows(name: str, wording: str) -> Callable[[Script], Script]:
    def register(script: Script) -> Script:
        _SCRIPTS[name] = wording, script
        return script

    return register


def _reading(page: Page, selector: str, text: str) -> Locator:
    exactly = re.compile(rf"^\s*{re.escape(text)}\s*$")
    return page.locator(selector).filter(has_text=exactly, visible=True).first


def _type(field: Locator, text: str) -> None:
    field.click()
    field.press_sequentially(text)


def _submit(page: Page) -> None:
    page.locator("#subbtn").click()


@_shows("click-button", r'Click on the "(.*)" button\.')
def _button(page: Page, label: str) -> None:
    _reading(page, "#area button", label).click()


@_shows("click-checkboxes", r"Select (.*) and click Submit\.")
@_shows("click-option", r"Select (.*) and click Submit\.")
def _boxes(page: Page, labels: str) -> None:
    for label in [] if labels == "nothing" else labels.split(", "):
        _reading(page, "#boxes label", label).locator("input").click()
    _submit(page)


@_shows("click-collapsible", r"Expand the section below and click submit\.")
def _collapsible(page: Page) -> None:
    page.locator("#area h3").click()
    _submit(page)


@_shows("click-dialog", r'Close the dialog box by clicking the "x"\.')
def _dialog(page: Page) -> None:
    page.locator("button.ui-button").click()


@_shows("click-link", r'Click on the link "(.*)"\.')
def _link(page: Page, label: str) -> None:
    _reading(page, ".alink", label).click()


@_shows("click-menu", r"Select (.*)")
def _menu(page: Page, path: str) -> None:
    *parents, leaf = path.split(">")
    for parent in parents:
        _reading(page, "#menu li > div", parent).hover()
    _reading(page, "#menu li > div", leaf).click()


@_shows("click-tab", r"Click on (Tab #\d)\.")
def _tab(page: Page, label: str) -> None:
    _reading(page, "#area a", label).click()


@_shows("choose-date-easy", r"Select 12/0?(\d+)/2016 as the date and hit submit\.")
def _calendar(page: Page, day: str) -> None:
    page.locator("#datepicker").click()
    _reading(page, ".ui-datepicker-calendar a", day).click()
    _submit(page)


@_shows("choose-list", r"Select (.*) from the list and click Submit\.")
def _list(page: Page, label: str) -> None:
    page.locator("#options").select_option(label=label)
    page.locator("#area button").click()


@_shows("copy-paste", r"Copy the text in the textarea below, .*")
def _copy(page: Page) -> None:
    page.locator("#to-copy").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+c")
    page.locator("#answer-input").click()
    page.keyboard.press("ControlOrMeta+v")
    _submit(page)


@_shows("enter-date", r"Enter (.*) as the date and hit submit\.")
def _date(page: Page, date: str) -> None:
    page.locator("#tt").fill(datetime.strptime(date, "%m/%d/%Y").date().isoformat())
    _submit(page)


@_shows("enter-text", r'Enter "(.*)" into the text field and press Submit\.')
def _text(page: Page, text: str) -> None:
    _type(page.locator("#tt"), text)
    _submit(page)


@_shows("email-inbox-forward", r"Find the email by (.*) and forward that email to (.*)\.")
def _forward(page: Page, sender: str, recipient: str) -> None:
    _reading(page, "#main .email-sender", sender).click()
    page.locator(".email-forward").click()
    _type(page.locator(".forward-sender"), recipient)
    page.locator("#send-forward").click()


@_shows("email-inbox-reply", r'Find the email by (.*) and reply to them with the text "(.*)"\.')
def _reply(page: Page, sender: str, text: str) -> None:
    _reading(page, "#main .email-sender", sender).click()
    page.locator(".email-reply").click()
    _type(page.locator("#reply-text"), text)
    page.locator("#send-reply").click()


@_shows("login-user", r'Enter the username "(.*)" and the password "(.*)" into .*')
@_shows("login-user-popup", r'Enter the username "(.*)" and the password "(.*)" into .*')
def _log_in(page: Page, username: str, password: str) -> None:
    cancel = page.locator("#popup-cancel")
    for selector, text in (("#username", username), ("#password", password)):
        page.locator(selector).click()
        if cancel.is_visible():
            cancel.click()
            page.locator(selector).click()
        page.keyboard.type(text)
    _submit(page)


@_shows("multi-layouts", r"Search for (.*) movies directed by (.*) from year (\d+)\.")
def _layouts(page: Page, genre: str, director: str, year: str) -> None:
    rows = page.locator("#area").locator("p, .row, tr, .field, .ui-entry")
    for caption, text in (("Genre", genre), ("Director", director), ("Year|Date", year)):
        _type(rows.filter(has_text=re.compile(caption)).locator("input"), text)
    page.locator("#area").locator("button, .final, .ui-submit").click()


@_shows(
    "search-engine", r'Use the textbox to enter "(.*)" and press .* the (\d)\w+ search result\.'
)
def _search(page: Page, text: str, position: str) -> None:
    _type(page.locator("#search-text"), text)
    page.locator("#search").click()
    earlier_pages, index = divmod(int(position) - 1, 3)
    if earlier_pages:
        _reading(page, "#pagination a", str(earlier_pages + 1)).click()
    page.locator("#page-content a").nth(index).click()


@_shows("use-autocomplete", r'Enter an item that starts with "(.*?)"(?: and ends with "(.*)")?\.')
def _autocomplete(page: Page, start: str, end: str | None) -> None:
    _type(page.locator("#tags"), start)
    fits = re.compile(f"^(?={re.escape(start)}).*{re.escape(end or '')}$")
    page.locator(".ui-autocomplete li").filter(has_text=fits).first.click()
    _submit(page)
