"""What labels and messages mean. The words for each are in the language files."""

from evoskill.language.lexicon import Meaning, code_of, word_set

IRREVERSIBLE = Meaning("irreversible")
COSTLY = Meaning("costly")
REVERSIBLE = Meaning("reversible")
HARMLESS = Meaning("reversible", "harmless")
SMALL = Meaning("small_words", "filler")
PLAIN = Meaning(*HARMLESS.keys, *SMALL.keys)
"""All that a reversible label may say, apart from the name of what it acts on."""
CHANGE = Meaning("change")
ASKS_FOR_CHANGE = Meaning("irreversible", "costly", "change")
ANY_CHANGE = Meaning(*ASKS_FOR_CHANGE.keys, "other_change")
LOOK = Meaning("look")
SEARCH = Meaning("search", place="whole")
AFFIRM = Meaning("affirm")
RETREAT = Meaning("retreat", place="whole")
LOG_IN = Meaning("log_in")
LOG_OUT = Meaning("log_out")
SECRET_NAME = Meaning("secret_name")
PASSWORD = Meaning("secret_name", "pin")
"""The caption of a field that hides what is typed."""

ERROR = Meaning("error")
BUSY = Meaning("busy", place="whole")
UNSAVED = Meaning("unsaved")
CAPTCHA = Meaning("captcha")
CAPTCHA_SETTING = Meaning("captcha_setting")
COOKIES = Meaning("cookies")
NOTICE = Meaning("notice")
TERMS = Meaning("terms")
CONSENT = Meaning("consent")
DECLINE = Meaning("decline", place="whole")
CLOSE = Meaning("close", place="whole")
ADDRESSES_A_MODEL = Meaning("addresses_a_model")

NEXT_PAGE = Meaning("next_page", place="whole")
PAGE = Meaning("page")
NUMBERED_PAGE = Meaning("numbered_page", "page", place="whole")
"""What a link says beside a page's number."""
THROUGH, OUT_OF = Meaning("through"), Meaning("out_of")
"""As in "1 to 10 of 24"."""
NEXT_MONTH = Meaning("next_month")
PREVIOUS_MONTH = Meaning("previous_month")
TOTAL = Meaning("total")
IN_ROW = Meaning("in_row")
"""How an agent's intent says which record it means."""
NO_RESULTS = Meaning("no_results", place="whole")

# How a desktop's button begins.
BROWSES = Meaning("browses", place="start")
OPENS = Meaning("opens", place="start")
COMMITS = Meaning("commits", place="start")
EDITS = Meaning("edits", place="start")

# What a task may say.
AND = Meaning("and")
COURTESY = Meaning("courtesy")
CONNECTIVE = Meaning("connectives", "and", place="sentence")
NO_ITEMS = Meaning("no_items", place="whole")
ORDINAL = Meaning("ordinal")
APPEND = Meaning("append")
RANKED = Meaning("ranked")
UNDOES = Meaning("negation", "undoes")
DOWNLOAD = Meaning("download")
MESSAGE = Meaning("message")
MESSAGING = Meaning("messaging")
SYSTEM_SETTINGS = Meaning("system_settings")

NEVER_UNASKED = (CONSENT, TERMS, IRREVERSIBLE, LOG_OUT)
"""What learning never tries on its own."""


def filler(language: str) -> frozenset[str]:
    """Words that a redesign adds to a label without changing what the control does."""
    return word_set("filler", ("en", code_of(language)))
