"""MediaWiki on SQLite, as a workshop's wiki: pages from the server, with OOUI widgets."""

import re
from xml.sax.saxutils import escape

from playwright.sync_api import Page

from benchmarks.apps.database import Schema, Snapshot
from benchmarks.field import packages, php
from benchmarks.field.application import PASSWORD, USER, Application
from benchmarks.field.gestures import button, leaf_to, link, load
from benchmarks.field.jobs import Job, Values, Write, added, edited, record, removed
from benchmarks.field.records import PRODUCTS, SUPPLIERS

HOME = "/index.php?title=Main_Page"


def _article(product: str) -> str:
    n = PRODUCTS.index(product)
    return (
        f"The '''{product}''' is made in our workshop.\n\n"
        '{| class="wikitable"\n'
        f"! Supplier\n| {SUPPLIERS[n % len(SUPPLIERS)]}\n|-\n"
        f"! Shelf\n| {'ABCDEF'[n % 6]}-{10 + n * 7 % 83}\n|-\n"
        f"! Lead time\n| {2 + n % 9} days\n"
        "|}\n\n[[Category:Products]]\n\n== Notes ==\n* Checked at the last stocktake."
    )


def _loaded(page: Page) -> None:
    """Wait for the scripts that replace a page's plain controls."""
    page.wait_for_load_state("networkidle")


def _search(page: Page, title: str) -> None:
    """Opens the page of that title, if there is one."""
    page.locator("#searchInput").fill(title)
    load(button(page, "Go"))  # Enter would search the full text until a late script has run


def _save(page: Page, summary: str, label: str) -> None:
    page.get_by_label("Summary:").fill(summary)
    load(button(page, label))


def _open_tool(page: Page, name: str) -> None:
    page.locator("#p-cactions").hover()
    load(page.locator(f"#ca-{name} a"))
    _loaded(page)


def create_page(page: Page, values: Values) -> None:
    _search(page, values["title"])
    load(page.locator(".mw-search-createlink a.new"))
    _loaded(page)
    page.locator("#wpTextbox1").fill(values["text"])
    _save(page, values["summary"], "Save page")


def created(values: Values) -> list[Write]:
    return [added("pages", values["title"], text=values["text"], summary=values["summary"])]


def add_note(page: Page, values: Values) -> None:
    _search(page, values["title"])
    load(page.locator("#ca-edit a"))
    _loaded(page)
    page.locator("#wpTextbox1").click()
    page.keyboard.press("Control+End")
    page.keyboard.type(f"* {values['note']}")
    _save(page, values["summary"], "Save changes")


def noted(values: Values) -> list[Write]:
    text = f"{_article(values['title'])}\n* {values['note']}"
    return [edited("pages", values["title"], text=text, summary=values["summary"])]


def move_page(page: Page, values: Values) -> None:
    _search(page, values["title"])
    _open_tool(page, "move")
    page.locator("input[name=wpNewTitleMain]").fill(values["new_title"])
    load(button(page, "Move page"))


def moved(values: Values) -> list[Write]:
    old, new = values["title"], values["new_title"]
    summary = f"Admin moved page [[{old}]] to [[{new}]]"
    return [
        edited("pages", old, name=new, summary=summary),
        added("pages", old, text=f"#REDIRECT [[{new}]]", summary=summary),
    ]


def delete_page(page: Page, values: Values) -> None:
    listed = page.locator("#mw-pages")
    load(leaf_to(link(listed, values["title"]), lambda: load(link(listed, "next page").first)))
    _open_tool(page, "delete")
    page.locator("input[name=wpReason]").fill(values["reason"])
    load(button(page, "Delete page"))


def deleted(values: Values) -> list[Write]:
    title = values["title"]
    return [removed("pages", title), added("deletions", title, reason=values["reason"])]


def read_shelf(page: Page, values: Values) -> Values:
    _search(page, values["title"])
    row = page.locator(".wikitable tr").filter(has=page.get_by_text("Shelf", exact=True))
    return {"shelf": row.locator("td").inner_text().strip()}


def shelf(values: Values, seeded: Snapshot) -> Values:
    (found,) = re.findall(r"! Shelf\n\| (.+)", record(seeded, "pages", values["title"])["text"])
    return {"shelf": found}


JOBS = (
    Job(
        "mediawiki-create",
        'Create the page "{title}" with the text "{text}" and the summary "{summary}"',
        HOME, create_page, ("title", "text", "summary"),
        [
            ("Opening hours", "We open at nine on weekdays.", "First draft"),
            ("Café rota", "Chloé has Mondays, and Björn the rest.", "Agreed at lunch"),
            ("Visitor's guide", "Sign in at the desk (ground floor).", "New page, please check"),
            ("Tools & jigs", "Return each tool by 17:00!", "Copied from the board"),
        ],
        writes=created,
    ),
    Job(
        "mediawiki-add-note",
        'Add the note "{note}" at the end of the page "{title}", with the summary "{summary}"',
        HOME, add_note, ("title", "note", "summary"),
        [
            ("Oak Lamp", "Needs a longer cable.", "Customer feedback"),
            ("Slate Café Tray", "Costs €4 more from May.", "Price rise"),
            ("Birch Shelf, Tall", "Don't stack more than 3.", "Storage: a warning"),
            ("Wool Coat Hook", "Ask Iñigo for the jig.", "Who to ask"),
        ],
        writes=noted,
    ),
    Job(
        "mediawiki-move",
        'Rename the page "{title}" to "{new_title}"',
        HOME, move_page, ("title", "new_title"),
        [
            ("Maple Stool", "Milking Seat"),
            ("Linen Café Tray", "Plateau à thé"),
            ("Oak Shelf, Tall", "Bookcase (2 m)"),
            ("Copper Coat Hook", "Sailor's Peg"),
        ],
        writes=moved,
    ),
    Job(
        "mediawiki-delete",
        'Delete the product page "{title}" with the reason "{reason}"',
        "/index.php?title=Category:Products", delete_page, ("title", "reason"),
        [
            ("Copper Lamp", "No longer made"),
            ("Linen Café Tray", "Retiré du catalogue"),
            ("Maple Shelf, Tall", "Failed test no. 4"),
            ("Walnut Coat Hook", "Supplier's recall"),
        ],
        writes=deleted,
    ),
    Job(
        "mediawiki-read-shelf",
        "Find the shelf on which the {title} is kept",
        HOME, read_shelf, ("title",),
        [("Walnut Clock",), ("Brass Café Tray",), ("Wool Lamp",),
         ("Ash Coat Hook",)],
        answers=shelf,
    ),
)  # fmt: skip

SCHEMA = Schema(
    views={
        "pages": """
            SELECT page_id AS id, replace(CAST(page_title AS TEXT), '_', ' ') AS name,
                nullif(page_namespace, 0) AS namespace, CAST(old_text AS TEXT) AS text,
                CAST(comment_text AS TEXT) AS summary
            FROM page JOIN slots ON slot_revision_id = page_latest
                JOIN content ON content_id = slot_content_id
                JOIN text ON 'tt:' || old_id = CAST(content_address AS TEXT)
                JOIN revision_comment_temp ON revcomment_rev = page_latest
                JOIN comment ON comment_id = revcomment_comment_id""",
        "deletions": """
            SELECT log_id AS id, replace(CAST(log_title AS TEXT), '_', ' ') AS name,
                CAST(comment_text AS TEXT) AS reason
            FROM logging JOIN comment ON comment_id = log_comment_id
            WHERE CAST(log_type AS TEXT) = 'delete'""",
        "user": "SELECT user_id AS id, user_name AS name, user_email, user_real_name FROM user",
    },
    covered=("page", "revision*", "slots", "content", "text", "comment", "logging", "archive"),
    bookkeeping=(
        *("*cache*", "*links", "searchindex*", "change_tag*", "log_search", "recentchanges"),
        *("category", "content_models", "job", "linktarget", "module_deps", "page_props"),
        *("redirect", "site_stats", "slot_roles", "updatelog"),
        "watchlist",  # by default, a user watches each page that they edit
    ),
)


class MediaWiki(Application):
    name, title, jobs, schema = "mediawiki", "MediaWiki", JOBS, SCHEMA
    database_file = "wiki.sqlite"

    def install(self) -> None:
        self._php = php.command()
        root = packages.debian("mediawiki/root", "mediawiki", "mediawiki-classes")
        self._site = root / "usr/share/mediawiki"
        self.version = packages.debian_version(root, "mediawiki", "1.39")

    def _variables(self) -> dict[str, str]:
        return {
            "MW_INSTALL_PATH": str(self._site),
            "MW_CONFIG_FILE": str(packages.PROJECTS / self.name / "LocalSettings.php"),
            "BENCHMARK_DATA": str(self.data),
            "BENCHMARK_URL": self.url,
        }

    def seed(self) -> None:
        scripts = self._site / "maintenance"
        options = [
            *("--dbtype=sqlite", "--dbname=wiki", f"--dbpath={self.data}"),
            *(f"--confpath={self.scratch()}", f"--server={self.url}", f"--pass={PASSWORD}"),
        ]
        packages.run([*self._php, scripts / "install.php", *options, "Workshop Wiki", USER])
        pages = "".join(
            f"<page><title>{escape(title)}</title><revision>"
            "<timestamp>2024-06-30T09:00:00Z</timestamp>"
            f"<contributor><username>Admin</username></contributor><comment>Imported</comment>"
            f"<text>{escape(_article(title))}</text></revision></page>"
            for title in PRODUCTS
        )
        dump = f"<mediawiki>{pages}</mediawiki>"
        for script in ("importDump.php", "runJobs.php"):
            packages.run([*self._php, scripts / script], variables=self._variables(), given=dump)

    def serve(self) -> None:
        server = [*self._php, "-S", f"127.0.0.1:{self.port}", "-t", self._site]
        self.start(server, self.answers_at(HOME), self._variables())

    def log_in(self, page: Page) -> None:
        page.goto(f"{self.url}/index.php?title=Special:UserLogin")
        page.locator("#wpName1").fill(USER)
        page.locator("#wpPassword1").fill(PASSWORD)
        load(button(page, "Log in"))
