"""What labels and messages mean, in English and Chinese. No application is known here."""

import re


def _spaced(pattern: str) -> str:
    """A button of two characters is often drawn with a space between them, as "删 除"."""
    return re.sub(
        r"\[[^]]*]|([\u4e00-\u9fff])(?=[\u4e00-\u9fff])",
        lambda found: f"{found[1]} ?" if found[1] else found[0],
        pattern,
    )


def _any(english: str, chinese: str = "") -> re.Pattern[str]:
    either = rf"(?<![a-z])(?:{english})(?![a-z])" + (chinese and f"|{_spaced(chinese)}")
    return re.compile(either, re.I)


def _exactly(labels: str) -> re.Pattern[str]:
    return re.compile(rf"\A\W*(?:{_spaced(labels)})\W*\Z", re.I)


IRREVERSIBLE = _any(
    r"delete|erase|destroy|purge|wipe|pay|send payment|transfer|wire|refund|charge|withdraw"
    r"|permanently|terminate|(?:close|cancel) (?:my |the |this )?account|empty (?:the )?trash",
    "删除|刪除|清空|销毁|永久|支付|付款|转账|轉帳|汇款|退款|提现|注销账[户号]",
)
COSTLY = _any(
    r"send|submit|publish|unpublish|approve|reject|order|buy|purchase|checkout|book|cancel|remove"
    r"|suspend|revoke|disable|deactivate|ship|sign(?! ?(?:in|out))|invite|reply|forward|merge",
    "发送|發送|提交|发布|批准|审批|通过|驳回|拒绝|下单|购买|订购|取消|移除|停用|禁用|发货|邀请|回复|转发",
)
REVERSIBLE = _any(
    r"save|add|create|new|update|edit|rename|apply|set|change|select|assign|tag|search|filter"
    r"|log ?in|sign ?in",
    "保存|儲存|新增|新建|添加|创建|更新|编辑|修改|应用|选择|搜索|查询|筛选|登录",
)
CHANGE = _any(
    r"save|add|create|update|edit|rename|set|change|assign|tag|mark|move|upload|enable|register",
    "保存|新增|新建|添加|创建|更新|编辑|修改|设置|上传",
)
OTHER_CHANGE = _any(
    r"archive|unarchive|restore|close|reopen|lock|unlock|activate|complete|finish|resolve|release"
    r"|confirm|accept|decline|star|unstar|pin|unpin|follow|unfollow|subscribe|unsubscribe|toggle"
    r"|block|unblock|reset|clear|import|post|turn|switch|store|write|insert|upsert|put|patch"
    r"|modify|commit|unlink|drop|del",
    "归档|恢复|关闭|锁定|解锁|启用|完成|导入|重置|开启",
)
LOOK = _any(
    r"open|show|view|see|go|navigate|visit|find|search|look|list|read|get|check|display|browse"
    r"|filter|sort|count|click|download|export|print|what|which|who|when|where|how|tell|report",
    "打开|查看|查找|查询|搜索|显示|浏览|前往|进入|下载|导出|点击|筛选",
)
# The next ones read the names of operations, paths and fields, which are mostly English.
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
SEARCH = _exactly(r"search|find|filter|apply filters?|搜索|查询|查找|筛选")
NO_ITEMS = re.compile("nothing|none|无", re.I)
APPEND = _any(r"append|prepend|add .* to", "追加|补充")
RANKED = _any(
    r"(?:first|last)(?! ?name)|next|latest|oldest|newest|earliest|top|most|highest|lowest|cheapest",
    "第一|最[新早后高低多少]|下一",
)
LOG_OUT = _any(r"log ?(?:out|off)|sign ?out", "退出|登出")
AFFIRM = _any(r"yes|ok|okay|confirm|sure|continue|proceed", "确定|确认|是的|继续")
RETREAT = _exactly(r"close|cancel|back|go back|no|dismiss|never mind|x|[×✕✖]|关闭|取消|返回")
ERROR = _any(
    r"errors?|failed|failure|invalid|required|went wrong|not allowed|denied|cannot|can't|could not"
    r"|couldn't|unable to|must|already exists|please (?:correct|enter|select|choose|fix)",
    "错误|失败|无效|必填|不能|无法|请输入|请选择|已存在",
)
BUSY = _exactly(r"loading|please wait|searching|加载中|正在加载|请稍候")
LOG_IN = _any(r"log ?(?:in|on)|sign ?in", "登录|登入|登陆")
CAPTCHA = _any(
    r"(?:re|h)?captcha|turnstile|not a robot|(?:you are|you're) (?:a )?human",
    "人机验证|图形验证码|拖动滑块|我不是机器人",
)
CAPTCHA_SETTING = _any(r"enable|use|require|key|secret", "启用|密钥")
COOKIES = _any(
    r"(?:uses?|using|accept|reject|allow|decline|manage|store|necessary|essential)(?: \w+){0,3}"
    r" cookies|cookies? (?:policy|consent|settings|preferences|notice|banner)",
    r"使用.{0,6}cookie|cookie\s?(?:政策|设置|偏好)",
)
NOTICE = _any(
    r"newsletter|subscribe|what'?s new|tour|survey|announcement|tips?|feedback|special offer",
    "订阅|公告|新功能|问卷|引导|优惠",
)
TERMS = _any(r"terms|agree|agreement|eula|licen[cs]e", "条款|同意|协议")
DECLINE = _exactly(
    r"(?:reject|decline|refuse|deny)(?: all)?(?: (?:optional|non-essential|additional))?"
    r"(?: cookies)?|(?:use |accept |allow )?(?:only )?(?:strictly )?(?:necessary|essential)"
    r"(?: cookies)?(?: only)?|continue without accepting|(?:全部)?拒绝(?:全部|所有)?|仅.{0,2}必要.*"
)
CLOSE = _exactly(
    r"close|dismiss|got it|no,? thanks?(?: you)?|not now|(?:maybe |remind me )?later"
    r"|skip(?: tour)?|x|[×✕✖]|关闭|我?知道了|跳过|稍后再说|不用了"
)
CONSENT = _any(r"accept|agree|allow|consent", "同意|接受|允许")
NEXT_PAGE = re.compile(
    r"\A(?:\W*(?:(?:go to )?(?:the )?next(?: page| \d+)?|older|(?:load|show) more|下一页|加载更多"
    r"|chevron_right|navigate_next|keyboard_arrow_right)\W*|[›»>→❯▶►]|>>)\Z",
    re.I,
)
PAGE = _any(r"page|paged|pg", "页")
PAGE_FIELD = re.compile(r"(?:.*[._$])?(?:page(?:_?(?:no|num|number|index))?|offset|cursor)", re.I)
DOWNLOAD = _any(r"download|export|save as|print|pdf|csv|backup", "下载|导出|打印|备份")
MESSAGE = _any(
    r"send|e-?mail|mail|message|notify|invite|reply|forward|share|sms|tell|remind",
    "发送|邮件|消息|通知|邀请|回复|转发|分享|短信",
)
MESSAGING = _any(
    r"send[ _-]?(?:an? )?(?:e-?mail|mail|message|sms|notification|invit\w+|reminder)s?|notify"
    r"|invite|reply|forward|share|(?:and|by) e-?mail"
    r"|e-?mail (?:the )?(?:customer|user|client|all)s?",
    "发送(?:邮件|消息|短信|通知)|通知|邀请|回复|转发|分享",
)
SYSTEM_SETTINGS = _any(
    r"settings?|preferences?|configur\w+|permissions?|privileges?", "设置|配置|权限"
)
SECRET_NAME = re.compile(
    r"pass(?:word|wd|phrase|code)|pwd|secret(?!ar)|api[_ -]?key|token(?!s)|(?<![a-z])otp(?![a-z])"
    r"|密码|口令|密钥",
    re.I,
)
# Words that a redesign adds to a label without changing what the control does.
FILLER = frozenset({"the", "a", "an", "this", "your", "my", "changes", "now", "button", "please"})
# What learning never tries on its own.
NEVER_UNASKED = (CONSENT, TERMS, IRREVERSIBLE, LOG_OUT)
