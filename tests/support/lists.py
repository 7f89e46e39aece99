"""Pages that list orders, in many ways, and an agent that reports what such a page lists."""

import json

from evoskill import Task

STATUSES = ("Open", "Paid", "Late")
COLUMNS = ("Order", "Customer", "Status", "Total")
FILTER = """<h1>Orders</h1><form><label>Status <input name=status value="{}"></label>
<button>Search</button></form>"""


def orders(status, count, start=100):
    names = ("Ada Park", "Bo Lind", "Cy Moss", "Di Fox")
    return [
        {"Order": str(start + n), "Customer": names[n % 4], "Status": status, "Total": f"${n * 7 + 9}.50"}
        for n in range(count)
    ]  # fmt: skip


def reported(rows):
    return [{"Total": row["Total"][1:], "Order": row["Order"]} for row in rows]


def table(rows, columns=COLUMNS, more=""):
    head = "".join(f"<th>{name}" for name in columns)
    body = "".join("<tr>" + "".join(f"<td>{row[c]}" for c in columns) for row in rows)
    return f"<table><thead><tr>{head}</thead><tbody>{body}{more}</table>"


def as_json(data):
    return 200, {"Content-Type": "application/json"}, json.dumps(data)


class Orders:
    """A site whose page is `draw(rows, query)`, for the orders of the status that is asked for."""

    def __init__(self, lesson, draw, pages=None, **counts):
        counts = {"Open": 3, "Paid": 5, "Late": 0} | counts
        self.data = {s: orders(s, counts[s], 100 * n) for n, s in enumerate(STATUSES, 1)}
        self.draw = draw
        self.lesson = lesson(
            "List the orders with the status {status}", {"/": self.page} | (pages or {})
        )
        self.site, self.library = self.lesson.site, self.lesson.library

    def page(self, query):
        status = query.get("status", "")
        drawn = self.draw(self.data.get(status, []), query)
        return drawn if isinstance(drawn, tuple) else FILTER.format(status) + drawn

    def agent(self, report=reported, then=lambda page: None):
        def agent(episode):
            page, status = episode.page, episode.task.params["status"]
            if f"status={status}" not in page.url:
                page.get_by_label("Status").fill(status)
                page.get_by_role("button", name="Search").click()
            page.wait_for_load_state()
            then(page)
            page.wait_for_timeout(100)
            episode.finish(True, outputs={"orders": report(self.data[status])})

        return agent

    def teach(self, report=reported, then=lambda page: None):
        self.lesson.teach_by(self.agent(report, then), status="Open")
        return self

    def task(self, status) -> Task:
        return self.lesson.task(status=status)

    def run(self, status, **hooks):
        self.site.reset()
        return self.library.wrap(None, **hooks).run(self.task(status), page=self.lesson.page)

    def gives_all(self, status, report=reported):
        result = self.run(status)
        assert result.status == "success", result.reason
        assert result.outputs == {"orders": report(self.data[status])}
        assert self.site.writes == []


def paged(rows, query, size=4, draw=table):
    number = int(query.get("p", 1))
    link = f"<a href='?status={query.get('status')}&p={number + 1}'>Next</a>"
    return draw(rows[(number - 1) * size :][:size]) + (link if number * size < len(rows) else "")


def click_all(name):
    def then(page):
        while (control := page.get_by_text(name, exact=True)).count() and control.is_enabled():
            control.click()
            page.wait_for_timeout(200)

    return then
