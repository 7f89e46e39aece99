"""The names that programs give to operations, paths and fields. They are English everywhere."""

import re

READ_OPERATION = re.compile(
    r"(?:get|list|search|find|fetch|read|query|lookup|look up|load|count|suggest|suggestions"
    r"|autocomplete|describe|view|preview|poll|ping|pong|heartbeat|keep ?alive|on ?change)\b"
)
DONE = re.compile(
    r"ok|success\w*|saved|stored|created|updated|deleted|changed|modified|affected|done|accepted"
)
FAILURES = re.compile(r"fail|reject|skip|problem|warning|invalid|conflict|duplicate|denied|ignored")
# A product can be listed, a truck loaded, and stock counted.
AMBIGUOUS_OPERATION = re.compile(r"(?:list|read|load|count|view) ")
JOINED_VERB = re.compile(r"\b(?:or|and|then|next|new)\b")
READ_PATH = re.compile(r"m?search|suggest(?:ions?)?|auto ?complete|type ?ahead|look ?up|find")
# "log", "track" and "collect" are also business verbs, and count only at the top of a site.
TELEMETRY_PATH = re.compile(
    r"^(?:/[^/\d]+|/v\d+)*/(?:metrics|analytics|telemetry|beacon|heartbeat|keep-?alive|rum|vitals"
    r"|csp-reports?)/?$|^(?:/(?!api/)[^/\d]+)?/(?:log|track|collect|ping)/?$|/\d+/envelope/?$",
    re.I,
)
PAGE_FIELD = re.compile(r"(?:.*[._$])?(?:page(?:_?(?:no|num|number|index))?|offset|cursor)", re.I)
