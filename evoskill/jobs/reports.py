"""A run as JUnit XML, and as one HTML file with its screenshots."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from evoskill.jobs.records import Case, Report, Result, percent, state_of
from evoskill.store.jobs import Jobs

# What XML cannot hold, and what would turn the text around it.
_UNPRINTABLE = re.compile(
    "[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]"
)
_PICTURED = 200
_URGENCY = {"failed": 0, "error": 1, "passed": 2}


def _printable(text: str) -> bytes:
    return _UNPRINTABLE.sub("\ufffd", text).encode()


def junit(report: Report) -> bytes:
    """A test for each case and each skill under test, and one for the job's own verdict."""
    plan, summary, name = report.plan, report.summary, report.run.name
    suite = Element("testsuite", name=name, timestamp=f"{report.run.started:%Y-%m-%dT%H:%M:%S}")

    def add(group: str, title: str, outcome: str, message: str, seconds: float = 0) -> Element:
        test = SubElement(
            suite, "testcase", classname=f"{name}.{group}", name=title, time=f"{seconds:.3f}"
        )
        if tag := {"failed": "failure", "error": "error", "untested": "skipped"}.get(outcome):
            SubElement(test, tag, message=message).text = message
        return test

    seen: dict[str, int] = {}
    for case in report.counted:
        title, result = plan.title(case), report.results.get(case.id)
        seen[title] = seen.get(title, 0) + 1  # CI servers fold tests of one name together
        title += f" ({seen[title]})" * (seen[title] > 1)
        if result is None:
            add("cases", title, "untested", "It has not been replayed.")
        else:
            test = add("cases", title, result.status, result.reason, result.seconds)
            SubElement(test, "system-out").text = "\n".join(result.steps)
    for finding in summary.skills if summary else ():
        add("skills", finding.name, finding.verdict, finding.reason)
    if summary:
        add("job", "verdict", report.run.state, " ".join(summary.problems))
    else:
        add("job", "verdict", "error", f"The run is {state_of(report.run)}.")
    root = Element("testsuites", name="evoskill")
    counts = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for holder in (suite, root):
        holder.attrib |= {k: str(len(suite.findall(f"testcase/{v}"))) for k, v in counts.items()}
        holder.set("time", f"{sum(r.seconds for r in report.results.values()):.3f}")
    del root.attrib["skipped"]
    root.append(suite)
    indent(root)
    return _printable(f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n')


@dataclass(frozen=True)
class _Card:
    case: Case
    result: Result
    control: Result | None
    pictures: list[tuple[str, str]]


def _cards(report: Report, jobs: Jobs) -> Iterator[_Card]:
    results = report.results
    played = [case for case in report.counted if case.id in results]
    for rank, case in enumerate(sorted(played, key=lambda c: _URGENCY[results[c.id].status])):
        control = report.control_of(case)
        shown: dict[str, bytes | None] = {}
        if rank < _PICTURED:
            own = jobs.pictures(report.run.id, case.id)
            shown = {"Before": own.opening}
            if control:
                shown["After, without the skill"] = jobs.pictures(report.run.id, control.id).ending
            shown["After, with the skill" if control else "After"] = own.ending
        pictures = [(caption, b64encode(jpeg).decode()) for caption, jpeg in shown.items() if jpeg]
        yield _Card(case, results[case.id], results.get(control.id) if control else None, pictures)


def html(report: Report, jobs: Jobs) -> bytes:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("evoskill.jobs"), autoescape=True, undefined=StrictUndefined,
        trim_blocks=True, lstrip_blocks=True,
    )  # fmt: skip
    environment.filters["percent"] = percent
    page = environment.get_template("report.html.j2").render(
        run=report.run, state=state_of(report.run), plan=report.plan, summary=report.summary,
        cards=list(_cards(report, jobs)), cost=sum(r.cost for r in report.results.values()),
        seconds=sum(r.seconds for r in report.results.values()),
    )  # fmt: skip
    return _printable(page)
