"""The words with which a task states a condition or a comparison. No application is known here.

English and Chinese conditions can be read. Those of other languages are only noticed, so that
such a task is declined.
"""

import re

from evoskill.model.skill import Operator

VALUE = "[\ue000-\ue7ff]"
"""In a masked wording, each slot, quotation, number and date is one of these characters."""


def _any(spaced: str, unspaced: str = "") -> re.Pattern[str]:
    """Whole words, or `unspaced` anywhere. § stands for a value."""
    letter = r"[A-Za-zÀ-ɏЀ-ӿ_]"
    either = rf"(?<!{letter})(?<!{letter}-)(?:{spaced})(?!-?{letter})"
    return re.compile((either + (unspaced and f"|{unspaced}")).replace("§", VALUE), re.I)


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_UNLESS = r"unless|except (?:if|when|where)"
UNLESS = _any(_UNLESS, "除非")
IF = _any(
    rf"{_UNLESS}|(?:but )?(?:only )?(?:if(?: and only if)?|when(?:ever)?)|only where"
    r"|(?:provided|providing|assuming|given|in the (?:event|case)) that|on (?:the )?condition that"
    r"|(?:provided|providing|assuming)(?= (?:its?|the|§)|[^,;.]* (?:is|are|has|equals) )"
    r"|(?:as|so) long as|in case(?! §)|iff",
    "除非|如果|假如|假若|倘若|要是|只要|一旦|若(?!干)|只有(?=.*才)|仅?当(?![前天日月年地])(?=.*时)|仅当",
)
"""Opens a condition."""
ELSE = _any(
    r"(?:or )?(?:otherwise|else)|if not(?=,| \w+ it\b|\W*$)|if it (?:is not|isn't)(?=,)",
    "否则|不然|反之",
)
CHOICE = _any(
    r"whichever|depending (?:on|upon)|(?:based on|according to) (?:its|whether)|as appropriate"
    r"|(?:contingent|conditional) (?:on|upon)|where (?:applicable|needed|necessary)|(?<=\? )then"
    r"|the (?:high|low|larg|small|cheap|great|earli|lat)er (?:of|one)"
    r"|should (?:it|its|the \w+) (?:\w+ )?(?:be|exceed)|(?:once|while|until) (?:it|its|the \w+ is)"
    r"|only (?:for|with|after|once)|(?<!the )(?<!its )subject to(?= (?:an?|the|its) )"
    r"|except(?= \w)|(?:once|after) (?:it|its|the \w+) (?:has|have)"
    r"|(?:make sure|ensure|(?:verify|check|confirm) that)(?=[^.;]*\b(?:then|before|first)\b)"
    r"|wenn|(?-i:falls|^Falls)(?! (?:below|under|in|on|to))|sofern|sonst|ansonsten|andernfalls"
    r"|es sei denn|solange|(?-i:si|^Si)|s['’]ils?|sinon|lorsqu(?:e|['’]\w+)|quand|à moins"
    r"|à condition|cuando|a menos que|siempre que|de lo contrario|caso contr[aá]rio|caso (?:o|a)"
    r"|quando|senão|se (?:il|lo|la|l['’]\w+|è|[oa]s?|el[ea]|seu|sua|for|(?:es)?tiver|non|não|§)"
    r"|altrimenti|qualora|purché|indien|tenzij|wanneer|mits|(?-i:anders)|als (?:het|de|er|zijn|dit)"
    r"|hvis|ellers|annars|om(?= .* är )|jeśli|jeżeli|pokud|jestliže|jinak|dacă|eğer|(?-i:jos)"
    r"|если|иначе|якщо",
    "的话|取决于|视情况|(?<![规原准细法守])则|(?<!成)就(?![绪业诊职])|場合|なら|たら|경우|만약",
)
"""Shows a condition in a form that is not read."""
CLAUSE_END = _any("then", r"[,;:，；。)）]|[.!](?= |$)| [-–—] |则|就|那么|的话|时(?![间长效限])|才")
BARE_ELSE = re.compile(r" (?:and|or|but) (?=\w+(?: it)? otherwise\b)", re.I)
"""Ends the condition in "approve it if ... and reject it otherwise"."""

_TAKEN = r"(?:already )?(?:taken|in use|refused)"
_FAILS = rf"(?:is {_TAKEN}|is (?:rejected|invalid|not accepted)|fails|does(?: not|n't) work)"
NO_CONDITION = _any(
    rf"if (?:that(?: one| name)?|this name) {_FAILS}|or\b[^.;]*?\bif it is {_TAKEN}"
    r"|(?:any|no|some|every)(?:thing|one|body|where) else|no one else|(?:even|as) if[^,;.]*"
    r"|(?:if|when) (?:you are |you're )?(?:asked|prompted)(?= to |[,;.)]|$)"
    r"|(?:(?:log|sign) ?in|scroll|page on|turn the page)(?: \w+)?,?"
    r" (?:if|when) (?:needed|necessary)"
    r"|when you(?: are|'re) (?:done|finished)"
    r"|(?:^|save |(?:click|press) \S+ )when (?:done|finished)"
    r"|(?:dismiss|close|accept|decline)[\w ]* (?:banner|notice|pop-?up|dialog|prompt|cookies)s?,?"
    r" (?:if|when) (?:it|one|they|there) (?:appears?|(?:is|are) (?:shown|there|one))"
    r"|(?:when|once) (?:it|the [\w ]{1,30}?) (?:appears?|opens|loads|(?:has|have|is|are) loaded)"
    r"|(?:scroll|wait|page on|(?:click|press) next)[^,;.]* until[^,;.]*"
    r"|if (?:it is |you are )?not already (?:ticked|checked|selected|(?:logged|signed) in)"
    r"|(?:rather|other) than",
    "(?:如果|若)[^，,。]{0,6}(?:被占用|已占用)|如有需要|必要时",
)
"""A fallback after a refusal, what the runtime does unasked, and figures of speech."""
FALLBACK = _any("or else")
QUESTION = _any(
    r"(?:check|see|verify|find out|determine|tell me|say|report|know|look up) (?:if|when)"
    r"|^when (?:is|was|were|did|does|do|will)"
)
"""In a task that writes nothing, these ask for a fact."""

_OR_EQUAL = " or equal to"
_LESS = "(?:less|lower|fewer|smaller|earlier|cheaper) than"
_MORE = "(?:more|greater|higher|larger|bigger|later) than"
COMPARISONS: tuple[tuple[Operator, re.Pattern[str]], ...] = (
    ("between", _any(r"between ?(§) ?and ?(§)", "(?:在|介于) ?(§) ?[和与到至] ?(§) ?之间")),
    ("<=", _any(
        rf"(?:{_LESS}{_OR_EQUAL}|at most|up to|(?:at|on) or (?:below|under|before)) ?(§)"
        r"|(§) or (?:less|fewer|lower|below|under|earlier)",
        "(?:<=|≤|小于或?等于|至多|最多) ?(§)|(§) ?[及或]以下",
    )),
    (">=", _any(
        rf"(?:{_MORE}{_OR_EQUAL}|at least|(?:at|on) or (?:above|over|after)) ?(§)"
        r"|(§) or (?:more|greater|higher|above|over|later)",
        "(?:>=|≥|大于或?等于|至少|达到) ?(§)|(§) ?[及或]以上",
    )),
    ("<", _any(
        rf"(?:{_LESS}|under|below|before) ?(§)",
        "(?:<|小于|低于|少于|早于|不足|不到) ?(§)",
    )),
    (">", _any(
        rf"(?:{_MORE}|over|above|after|exceeds?|exceeding) ?(§)",
        "(?:>|大于|高于|多于|晚于|超过|超出) ?(§)",
    )),
)  # fmt: skip
"""The first that fits counts. Its groups are the thresholds."""
EQUALS = _any(
    r"(?:(?:is|are)(?: not|n't)?(?: equal to| exactly| set to| marked(?: as)?)?"
    r"|equals?|says|reads)(?: still| currently| already)?",
    "!=|≠|==?|等于|为|是",
)
NEGATION = _any(r"not|no|never|\w+n't", "!=|≠|不|未|没有?")
SELECTS = _any(
    r"(?:\w+er|more|less) than|at (?:least|most)|exceed(?:s|ing)?"
    r"|(?:all|every|each|any)\b[^,;.]* (?:under|over|above|below) (?:its|their|budget|limit)",
    "大于|小于|高于|低于|多于|少于|早于|晚于|超过|超出",
)
"""A comparison, even with no number after it."""
BOUNDED = _any(
    r"(?:(?:max(?:imum)?|min(?:imum)?|limit(?:ed to)?|cap(?:ped at)?|ceiling|threshold)"
    r"(?: of|[:.])?"
    r"|within|beyond|unter|über|(?:mehr|weniger) als|(?:plus|moins|más|menos|mais) de"
    r"|(?:più|meno) di|(?:meer|minder) dan|(?:inf|sup)[eé]rie?[ou]r\w* [aà]) ?(§)",
    r"(§) ?\w?以[上下内]",
)
"""A comparison with a number that is not read."""
WHOSE = _any(
    r"(?:(?:whose|where) [\w ]{1,40}? (?:is|are|equals)|that (?:is|are)(?! \w+(?: \w+)? §)"
    r"|(?:whose|where|with) [\w ]{1,40}?(?= ?!?=) ?)( not|n't|!)?=* ?(§|[\w-]+)"
)
"""Picks records by a value."""
FURTHER_TEST = _any(
    r"is|are|was|were|has|have|isn't|except|but|or|only|provided|providing|assuming",
    "且|或|但|除了|是否",
)
JOINS = _any("and|or|but|nor|either|both|their|they|each|every|all|any", "且|或|并|都|所有|[/&]")
"""In a condition, these make it several tests, or a test of several records."""
REFRAINS = _any(r"do not|don't|never", "不要|不予|请勿")
NOTHING = _any(
    r"do nothing|nothing|skip(?: it)?|stop|leave (?:it|the \w+)(?: alone| be| as(?: it)? is"
    r"| unchanged| untouched)?|(?:do not|don't)(?: (?:touch|change) it)?",
    "什么[都也]不做|不做任何\\w{2}|不[作做用]?处理|跳过|保持不变",
)
"""A side of a task that asks for no action."""

FILLER = _set(
    "a an the its it this that s of for in on is are has have does do there now still current "
    "currently shown listed falls drops strictly 的 其 该 它 此 于 为 是"
)
"""Words of a condition that do not say which value it means."""
CAPTION_FILLER = frozenset({"date", "level", "count", "total", "日", "期"})
"""Words that a caption may have beyond those of the task."""
THE_RECORD = re.compile(
    rf"(?:([A-Za-z]+) |([\u4e00-\u9fff]{{1,3}}) ?){VALUE}|^\w+ (?:the|this) ([A-Za-z]+)"
)
"""The noun for a record: "claim" in "Approve the claim {claim}"."""

_CURRENCIES = {
    "$": "usd us$ dollar dollars 美元", "€": "eur euro euros 欧元", "£": "gbp pound pounds 英镑",
    "¥": "cny rmb jpy yuan yen 元", "₹": "inr rupee rupees", "chf": "", "cad": "", "aud": "",
    "sek": "", "nok": "", "dkk": "", "kr": "", "pln": "zł", "brl": "r$",
}  # fmt: skip
CURRENCIES = {name: sign for sign, names in _CURRENCIES.items() for name in (sign, *names.split())}
MAGNITUDES = _set(
    "k m b mn bn mio tsd hundred thousand thousands million millions billion billions 000 000s "
    "cent cents cr dr 百 千 万 亿"
)
"""These change what a number is worth."""
