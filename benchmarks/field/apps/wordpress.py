"""WordPress on MariaDB: pages from the server, and the block editor."""

import getpass
import json
import re
import shutil
import unicodedata
from xml.etree import ElementTree

from playwright.sync_api import Locator, Page, expect

from benchmarks.apps.database import Schema, Snapshot
from benchmarks.field import packages, php
from benchmarks.field.application import PASSWORD, USER, Application
from benchmarks.field.gestures import button, leaf_to, link, load
from benchmarks.field.jobs import Job, Values, Write, added, edited, record
from benchmarks.field.records import PEOPLE, PRODUCTS

PROJECT = packages.PROJECTS / "wordpress"
PACKAGES = (
    "wordpress", "wordpress-theme-twentytwentythree", "libjs-underscore", "php-getid3",
    "mariadb-server-core", "mariadb-client-core",
)  # fmt: skip
CATEGORIES = ("Announcements", "Behind the scenes", "Care guides", "Décor", "Events")
POSTS = "/wp-admin/edit.php"


def publish_post(page: Page, values: Values) -> None:
    load(page.locator("a.page-title-action"))
    page.get_by_role("textbox", name="Add title").click()
    page.keyboard.type(values["title"])
    page.keyboard.press("Enter")
    page.keyboard.type(values["text"])
    sidebar = page.get_by_role("region", name="Editor settings")
    sidebar.get_by_role("button", name=re.compile(r"^Post\b")).first.click()
    button(sidebar, "Categories").click()
    sidebar.get_by_label(values["category"], exact=True).check()
    button(page, "Publish").click()
    button(page.locator(".editor-post-publish-panel"), "Publish").click()
    page.get_by_text("is now live.").wait_for()


def published(values: Values) -> list[Write]:
    content = f"<!-- wp:paragraph -->\n<p>{values['text']}</p>\n<!-- /wp:paragraph -->"
    columns = {"type": "post", "status": "publish", "author": USER, "comments": "open"}
    return [added("posts", values["title"], content=content, terms=values["category"], **columns)]


def add_user(page: Page, values: Values) -> None:
    load(page.locator("a.page-title-action"))
    page.get_by_label("Username").fill(values["username"])
    page.get_by_label("Email (required)").fill(values["email"])
    page.get_by_label("First Name").fill(values["first_name"])
    page.get_by_label("Role").select_option(label=values["role"])
    load(button(page, "Add New User"))
    page.get_by_text("New user created.").wait_for()


def user_added(values: Values) -> list[Write]:
    columns = {"email": values["email"], "display_name": values["first_name"]}
    return [added("users", values["username"], role=values["role"].lower(), **columns)]


def _row(page: Page, title: str) -> Locator:
    return page.locator("#the-list tr").filter(has=page.get_by_text(title, exact=True))


def trash_post(page: Page, values: Values) -> None:
    row = leaf_to(_row(page, values["title"]), lambda: load(link(page, "Next page").first))
    row.hover()
    load(row.get_by_role("link", name="to the Trash"))
    page.get_by_text("moved to the Trash.").wait_for()


def change_author(page: Page, values: Values) -> None:
    page.get_by_label("Search Posts:").fill(values["title"])
    load(button(page, "Search Posts"))
    row = _row(page, values["title"])
    row.hover()
    row.get_by_role("button", name="Quick edit").click()
    form = page.locator("#the-list .inline-edit-row")
    author = f"{values['author']} ({_username(values['author'])})"
    form.get_by_label("Author").select_option(label=author)
    button(form, "Update").click()
    expect(form).to_have_count(0, timeout=20_000)


def read_email(page: Page, values: Values) -> Values:
    page.get_by_label("Search Users:").fill(values["person"])
    load(button(page, "Search Users"))
    return {"email": _row(page, values["person"]).locator("td.email").inner_text()}


def _username(person: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", person).lower())


JOBS = (
    Job(
        "wordpress-publish",
        'Publish a post titled "{title}" in the category {category}, with the text: {text}',
        POSTS, publish_post, ("title", "category", "text"),
        [
            ("Spring opening hours", "Announcements", "We now open at nine."),
            ("Oiling a worktop: part 2", "Care guides", "Use a soft cloth, and wait a day."),
            ("Crème and café tones", "Décor", "Six new finishes, from €40."),
            ("Open day (12 May)", "Events", "Come and meet the makers!"),
        ],
        writes=published,
    ),
    Job(
        "wordpress-add-user",
        "Add the user {username} with the email {email}, first name {first_name} and role {role}",
        "/wp-admin/users.php", add_user, ("username", "email", "first_name", "role"),
        [
            ("kbrandt", "karin@example.org", "Karin", "Editor"),
            ("zoe.park", "zp+blog@example.net", "Zoë", "Contributor"),
            ("mj_lee", "lee@example.com", "Mary Jane", "Author"),
            ("t-okafor", "okafor@mail.example.org", "Tunde", "Editor"),
        ],
        writes=user_added,
    ),
    Job(
        "wordpress-trash",
        'Move the post "{title}" to the trash',
        POSTS, trash_post, ("title",),
        [
            ("Making the Copper Clock",), ("Making the Brass Lamp",),
            ("Making the Maple Café Tray",), ("Making the Walnut Shelf, Tall",),
        ],
        writes=lambda values: [edited("posts", values["title"], status="trash")],
    ),
    Job(
        "wordpress-change-author",
        'Make {author} the author of the post "{title}"',
        POSTS, change_author, ("title", "author"),
        [
            ("Making the Linen Bench", "Chloé Dubois"),
            ("Making the Slate Café Tray", "Björn Sato"),
            ("Making the Wool Coat Hook", "Amara Müller"),
            ("Making the Birch Shelf, Tall", "Dmitri Adeyemi"),
        ],
        writes=lambda values: [edited("posts", values["title"], author=values["author"])],
    ),
    Job(
        "wordpress-read-email",
        "Find the email address of the user {person}",
        "/wp-admin/users.php", read_email, ("person",),
        [("Amara Castro",), ("Björn Müller",), ("Chloé Van Dijk",),
         ("Dmitri Kowalski",)],
        answers=lambda values, seeded: {
            "email": record(seeded, "users", _username(values["person"]))["email"]
        },
    ),
)  # fmt: skip

SCHEMA = Schema(
    views={
        # Opening the editor makes an auto-draft, and each save a revision.
        "posts": """
            SELECT p.ID AS id, post_title AS name, post_type AS type, post_status AS status,
                post_content AS content, post_excerpt AS excerpt, post_password AS password,
                comment_status AS comments, u.display_name AS author,
                (SELECT GROUP_CONCAT(t.name ORDER BY t.name) FROM wp_term_relationships r
                    JOIN wp_term_taxonomy USING (term_taxonomy_id) JOIN wp_terms t USING (term_id)
                    WHERE r.object_id = p.ID) AS terms
            FROM wp_posts p LEFT JOIN wp_users u ON u.ID = post_author
            WHERE post_status <> 'auto-draft' AND post_type NOT IN ('revision', 'wp_global_styles')
        """,
        "users": """
            SELECT ID AS id, user_login AS name, user_email AS email, display_name, user_url AS url,
                REGEXP_SUBSTR(meta_value, '(?<=")[a-z]+') AS role
            FROM wp_users LEFT JOIN wp_usermeta ON user_id = ID AND meta_key = 'wp_capabilities'
        """,
        "terms": """
            SELECT term_id AS id, name, slug, taxonomy, description, parent
            FROM wp_terms JOIN wp_term_taxonomy USING (term_id) WHERE taxonomy <> 'wp_theme'
        """,
        "comments": """
            SELECT comment_ID AS id, comment_content AS name, comment_approved FROM wp_comments
        """,
        "custom_fields": """
            SELECT meta_id AS id, meta_key AS name, meta_value FROM wp_postmeta
            WHERE LEFT(meta_key, 1) <> '_'
        """,
        "options": """
            SELECT option_id AS id, option_name AS name, option_value FROM wp_options
            WHERE option_name NOT REGEXP
                'transient|^cron$|^theme_mods_|^user_count$|^can_compress|_children$|_(key|salt)$'
        """,
    }
)


class WordPress(Application):
    name, title, jobs, schema = "wordpress", "WordPress", JOBS, SCHEMA

    def install(self) -> None:
        self._php = php.command()
        self._root = packages.debian("wordpress/root", *PACKAGES)
        self._site = self._root / "usr/share/wordpress"
        self.version = packages.debian_version(self._root, "wordpress", "6.1")
        shutil.copy(PROJECT / "wp-config.php", self._site)

    def seed(self) -> None:
        (self.data / "mariadb").mkdir()
        self._start_database()
        self._sql("CREATE DATABASE wordpress", database="")
        users = [
            {
                "user_login": _username(person),
                "user_email": f"{_username(person)[0]}{n * 37 % 90 + 10}@example.org",
                "first_name": person.split(" ", 1)[0],
                "last_name": person.split(" ", 1)[1],
                "role": "subscriber" if n % 2 else "author",
            }
            for n, person in enumerate(PEOPLE[:32])
        ]
        records = {
            "user": USER,
            "password": PASSWORD,
            "categories": CATEGORIES,
            "users": users,
            "posts": [f"Making the {product}" for product in PRODUCTS],
        }
        command, given = [*self._php, PROJECT / "seed.php"], json.dumps(records)
        packages.run(command, folder=self._site, variables=self._variables(), given=given)

    def serve(self) -> None:
        self._start_database()
        server = [*self._php, "-S", f"127.0.0.1:{self.port}", "-t", self._site]
        self.start(server, self.answers_at("/wp-login.php"), self._variables())

    def log_in(self, page: Page) -> None:
        page.goto(f"{self.url}/wp-login.php?redirect_to={POSTS}")
        expect(page.locator("#user_login")).to_be_focused()  # a late script moves the focus here
        page.locator("#user_login").fill(USER)
        page.locator("#user_pass").fill(PASSWORD)
        load(button(page, "Log In"))

    def facts(self) -> Snapshot:
        snapshot = {}
        for name, query in self.schema.views.items():
            found = ElementTree.fromstring(self._sql(query, "--xml"))
            rows = [{cell.attrib["name"]: cell.text for cell in row} for row in found]
            snapshot[name] = {row["id"]: row for row in rows}
        return snapshot

    def checkpoint(self) -> None:
        self._tables = self._sql("SHOW TABLES", "--skip-column-names").split()
        copies = (f"CREATE TABLE checkpoint.{name} SELECT * FROM {name};" for name in self._tables)
        self._sql(f"CREATE DATABASE checkpoint; {' '.join(copies)}")

    def reset(self) -> None:
        self._sql(
            " ".join(
                f"TRUNCATE {name}; INSERT INTO {name} SELECT * FROM checkpoint.{name};"
                for name in self._tables
            )
        )

    def _variables(self) -> dict[str, str]:
        return {"BENCHMARK_SOCKET": self._socket, "BENCHMARK_URL": self.url}

    def _start_database(self) -> None:
        self._socket = str(self.scratch() / "socket")  # a path in the cache may be too long for one
        server = [
            *php.from_root(self._root, "usr/sbin/mariadbd"),
            "--no-defaults",
            f"--basedir={self._root / 'usr'}",
            f"--datadir={self.data / 'mariadb'}",
            f"--socket={self._socket}",
            f"--user={getpass.getuser()}",
            "--skip-networking",
            "--skip-grant-tables",
            "--skip-innodb",
            "--default-storage-engine=MyISAM",  # small, and quick to refill
            "--sql-mode=",
        ]
        self.start(server, lambda: self._sql("SELECT 1", database=""))

    def _sql(self, statements: str, *options: str, database: str = "wordpress") -> str:
        client = [
            *php.from_root(self._root, "usr/bin/mariadb"),
            "--no-defaults",
            f"--socket={self._socket}",
            f"--database={database}",
            "--default-character-set=utf8mb4",
        ]
        return packages.run([*client, *options], given=statements)
