"""Rules that put an English or a Chinese sentence into one form. The verbs are in their files.

A word that is not listed equals only itself, so a gap here costs a call of the agent, and never a
wrong write. List two words together only if no business system could tell them apart.
"""

import re

from evoskill.language import lexicon
from evoskill.language.conditions import HOME

FIRST_SLOT, SLOT_COUNT = 0xE000, 256
SLOT = "[\ue000-\ue0ff]"
"""In a masked sentence, each value is one of these private-use characters."""

# What each verb may mean. The parser narrows this down by the rest of the sentence.
_VERBS = [entry.split("=") for entry in lexicon.listed("verbs", HOME)]
VERBS = {verb: meanings for meanings, verbs in _VERBS for verb in verbs.split("/")}
VIEWING = frozenset({"open", "list"})


def _one_of(words: list[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


def _rules(*pairs: tuple[str, str]) -> list[tuple[re.Pattern[str], str]]:
    """Compiled rewrite rules, to be applied in order. In a pattern, § stands for a value."""
    return [(re.compile(pattern.replace("§", SLOT)), replacement) for pattern, replacement in pairs]


_EN = _one_of([verb for verb in VERBS if verb.isascii()]) + r"\b"
_ZH = _one_of([verb for verb in VERBS if not verb.isascii()])
_CHANGE = _one_of([verb for verb, meaning in VERBS.items() if meaning == "change"])
_CREATE = _one_of([verb for verb, meaning in VERBS.items() if meaning in ("add", "create")])
VERB = re.compile(f"{_EN}|{_ZH}")

COURTESY = re.compile(
    r"^(?:(?:please|kindly|go ahead and|(?:could|can|would) you please"
    r"|i(?: need| want| would like|'d like)(?: you)? to),? |请你?|麻烦你?|帮我|帮忙)+"
    r"|(?:,? (?:please|thanks|thank you)|,?谢谢|吧)$",
    re.I,
)

ENGLISH = _rules(
    (f"^for ([^,]+), ({_CHANGE} .+?)( to .+)$", r"\2 of \1\3"),
    (r"^((?:for|in|with|to) [^,]+), (.+)$", r"\2 \1"),
    (r"^(?:submit|send) (?:for approval (.+)|(.+) for approval)$", r"submit_for_approval \1\2"),
    (r"^rename (.+) to (§)$", r"change name of \1 to \2"),
    (r"^mark (.+) as (§)$", r"change status of \1 to \2"),
    (r"^make (.+§) inactive$", r"deactivate \1"),
    (r"^make (.+§) active$", r"activate \1"),
    (r"^make (?=an? )", "create "),
    (f"^({_CREATE}) (§) as an? ([a-z ]+?)(?= in | with | for |,|$)", r"\1 \3 \2"),
    (r"\b(with|and) an? ([a-z ]+) of (?=§)", r"\1 \2 "),
    (r"\b(?:the|an?) ", ""),
    (r"\bin (?:their|its) ", "in "),
    (r"\bwhose ([a-z ]+?) is (?=§)", r"with \1 "),
    (r"\bwhose ([a-z ]+?) contains (§)", r"with \2 in \1"),
    (r"^((?:(?!§)[^,])+) with name (?=§)", r"\1 named "),
    (r"\b(?:called|titled)\b", "named"),
    (r"\bwhich\b", "that"),
    (r"\b(?:located in|inside)\b", "in"),
    (r"\bto be (?=§)", "to "),
    (r"\b(?:sorted|ordered) by\b", "by"),
    (r"(?:,| with) (?:lowest|smallest) ([a-z ]+) first$", r" by \1 ascending"),
    (r"(?:,| with) (?:highest|largest|biggest) ([a-z ]+) first$", r" by \1 descending"),
    (
        r",? (?:(?:from )?low(?:est)? to high(?:est)?|in (?:ascending|alphabetical) order)\b",
        " ascending",
    ),
    (r",? (?:(?:from )?high(?:est)? to low(?:est)?|in descending order)\b", " descending"),
    (r"(?<!reverse) alphabetically$", " ascending"),
    (r"(?<=§) (?:that contains|containing)\b", " that includes"),
    (r"\b(if [^,]+), (?=§|as )", r"\1 "),
    (r"\be ?mail(?: address)?\b", "email"),
    (r"\b(?:tele)?phone(?: number)?\b", "phone"),
    (r"\b(?:surname|family name)\b", "last name"),
    (r"\bgiven name\b", "first name"),
    (r"\buser name\b", "username"),
    (r"\b(?:postal|zip|post) code\b", "postcode"),
    (r"\bqty\b", "quantity"),
    (r"\bbegins with\b", "starts with"),
    (r"\b(colo|favo|labo)ur", r"\1r"),
    (r"\bcatalogue\b", "catalog"),
    (r"\bfulfillment\b", "fulfilment"),
    (r"isation\b", "ization"),
)

# These put a Chinese sentence into the order, and the small words, of an English one.
CHINESE = _rules(
    (f"({_ZH}) ?(?:一下|一[个条名位家项份张])", r"\1"),
    (r"(?:名为|名叫|叫做|名称为)(§)的", r"\1"),
    (r"(?<![修更])改(?=[为成])|(?<!更)换(?=[为成])|设(?=[为成])", "修改"),
    (f"^[把将](.+?)({_ZH})(?:起来|掉)?((?:[为成到至,].*)?)$", r"\2\1\3"),
    (f"^(?!{_ZH})(.+?)({_CHANGE})([为成]§)$", r"\2\1\3"),
    (f"^[给为向往](.+?)({_CREATE})(.+)$", r"\2\3 to \1"),
    (f"^在(.+?)[中里下],?({_ZH})(.+)$", r"\2\3 in \1"),
    (f"^(按.+?),?({_ZH})(.+)$", r"\2\3,\1"),
    (r"(?:[从由](?:低到高|小到大)|升序)(?:排[序列]?)?", " ascending "),
    (r"(?:[从由](?:高到低|大到小)|降序)(?:排[序列]?)?", " descending "),
    (r"按照?(?=[^,]+scending)", " by "),
    (f"^({_CHANGE}[^,]+?)[为成](?=§)", r"\1 to "),
    (r"[为是](?=:? ?§)", ""),
    (r"(?<!^转)[到至]", " to "),
    (r"从", " from "),
    (r"的", " 's "),
    (r"、", ","),
    (r"(?:电子)?邮箱(?:地址)?|电子邮件地址", "邮箱"),
    (r"(?:联系)?电话(?:号码)?", "电话"),
    (r"详细信息", "详情"),
    (r"名字", "名称"),
    (r"帐(?=[号户])", "账"),
)

NEAR_SYNONYMS = {
    word: group.split("/")[0]
    for group in lexicon.listed("synonyms", HOME)
    for word in group.split("/")[1:]
}
"""Words that count as equal, unless the screen shows both."""

ATTRIBUTES = frozenset({"with", "in", "for", "on", "at", ","})
"""Phrases that start with these describe the noun before them, in any order."""
DIRECTIONS = frozenset({"to", "from", "by", "into", "as"})
LOGIC = frozenset(
    {"and", "or", "if", "unless", "then", "but", "not", "except", "without", "that", "whose",
     "before", "after", "when", "than", "instead", ";", ".", "。", "并", "或", "和", "再", "后"}
)  # fmt: skip
"""With one of these in a sentence, the order of its phrases matters."""

# The next two only explain a refusal: any word that the skill's wording lacks causes one.
QUESTION = re.compile(
    r"\?|^(?:how|why|what|who|where|which|is|are|did|does|has|have|can|should)\b"
    r"|吗|是否|如何|怎么|要不要|了没"
)
NEGATION = re.compile(r"\b(?:not|no|non|never|without|avoid|stop)\b|n't\b|[不别勿没]|无需|禁止")
TIMES = lexicon.word_set("times", HOME)
"""Words for a time. They are never taken for a name, even with a capital."""
SURNAMES = "".join(lexicon.listed("surnames", HOME))
