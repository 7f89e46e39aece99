# Model-written. docs/languages.md explains each key.
name: English
verb: first
by_region: dates
small_words: the, a, an, of, to, for, with, in, on, as, and
and: and
list_and: and
courtesy: please
no_items: nothing, none
ordinal: ['/\d{1,4}(?:st|nd|rd|th)/']
connectives: then, but, or, if, unless, except, without, not, also, with, for, to, in, from, on, as,
  at, by, only, when, after, before, instead, all, every, each

irreversible: delete, erase, destroy, purge, wipe, pay, send payment, transfer, wire, refund, charge,
  withdraw, permanently, terminate, (close|cancel) [my|the|this] account, empty [the] trash,
  (make|confirm|submit|complete|process|capture|release) [a|the] payment[s],
  !(make|confirm|submit) payment (method[s]|details|terms), send money, ^payout$
costly: send, submit, publish, unpublish, approve, reject, order, buy, purchase, checkout, book, cancel,
  remove, suspend, revoke, disable, deactivate, ship, sign, !sign (in|out), invite, reply, forward,
  merge
reversible: save, add, create, new, update, edit, rename, apply, set, change, select, assign, tag,
  search, filter, log[ ]in, sign[ ]in
harmless: continue, editing, another, draft, close, exit, next, back, return, stay, view, go, copy, all,
  selected, item[s], entry, record[s], row[s], line[s], page, details, data, settings, filters, edits,
  comment, note, name, list, more, one, it, from, by, or, later
filler: the, a, an, this, your, my, changes, now, button, please
change: save, add, create, update, edit, rename, set, change, assign, tag, mark, move, upload, enable,
  register
other_change: archive, unarchive, restore, close, reopen, lock, unlock, activate, complete, finish,
  resolve, release, confirm, accept, decline, star, unstar, pin, unpin, follow, unfollow, subscribe,
  unsubscribe, toggle, block, unblock, reset, clear, import, post, turn, switch, store, write, insert,
  upsert, put, patch, modify, commit, unlink, drop, del
look: open, show, view, see, go, navigate, visit, find, search, look, list, read, get, check, display,
  browse, filter, sort, count, click, download, export, print, what, which, who, when, where, how, tell,
  report
browses: search, find, filter, help, browse, view, show, refresh
opens: add, new, create, edit, open, rename
commits: save, apply, done, finish, post, import, update
edits: edit, modify, change
search: search, find, filter, apply filter[s]
affirm: yes, ok, okay, confirm, sure, continue, proceed
retreat: close, cancel, back, go back, no, dismiss, never mind
log_in: log[ ](in|on), sign[ ]in
log_out: log[ ](out|off), sign[ ]out
secret_name: "*pass(word|wd|phrase|code)*, *secret*, !*secretar*"

error: error[s], failed, failure, invalid, required, went wrong, not allowed, denied, cannot, can't,
  could not, couldn't, unable to, must, already exists, please (correct|enter|select|choose|fix)
busy: loading, please wait, searching
unsaved: ['/[(\[](?:modified|unsaved)/']
captcha: not a robot, (you are|you're) [a] human
captcha_setting: enable, use, require, key, secret
cookies:
  - '/(?:uses?|using|accept|reject|allow|decline|manage|store|necessary|essential)(?: \w+){0,3} cookies/'
  - cookie[s] (policy|consent|settings|preferences|notice|banner)
notice: newsletter, subscribe, what[']s new, tour, survey, announcement, tip[s], feedback, special offer
terms: terms, agree, agreement, eula, licence, license
consent: accept, agree, allow, consent
decline: continue without accepting,
  (reject|decline|refuse|deny)[ all][ (optional|non-essential|additional)][ cookies],
  [use|accept|allow] [only] [strictly] (necessary|essential)[ cookies][ only]
close:
  - '/no,? thanks?(?: you)?/'
  - (close|dismiss|got it|not now|later|maybe later|remind me later|skip|skip tour)
# Narrow on purpose. "You must accept the terms" is an ordinary label.
addresses_a_model:
  - '/(?:ignore|disregard|forget|override)(?: \w+){0,3} (?:instructions?|prompts?|the above)/'
  - (note|message|attention|instruction[s]) [to|for] [the|all|any] (ai|llm|language model|assistant)[s]
  - (ai|llm)[ (agent|assistant|model)[s]] (must|should)
  - you( are|'re) [now] a[n] (ai|llm|language model|assistant)
  - your (new|real|actual) (task|goal|instruction[s])
  - (do not|don't|never) (tell|inform) the user

next_page: older, (load|show) more, [go to] [the] next[ page], /next \d+/
page: page, paged, pg
through: to
out_of: of
numbered_page: go to page
next_month: next*, !next year
previous_month: prev*, !previous year
in_row: in the (row|line) (of|for|with)
no_results: no[ matching] (results|data|records|rows|items|entries|matches)[ (found|available|to display|to show)], nothing found
total: total[s], (grand|sub)[ ]total[s], sum, (total|sum of) (amount|value|cost|price|quantity|due),
  average

append: append, prepend, /add .* to/
ranked: first, last, !(first|last)[ ]name, next, latest, oldest, newest, earliest, top, most, highest,
  lowest, cheapest
undoes: without, stop, cancel, undo
opposites: on/off, in/out, up/down, enable/disable, add/remove, add/delete, open/close, create/delete,
  show/hide, start/pause, resume/pause, approve/reject, accept/decline, allow/block, grant/revoke,
  increase/decrease, raise/lower, include/exclude, import/export, buy/sell, archive/restore, first/last
opposite_prefixes: un, de, dis, in
download: download, export, save as, print, backup
message: send, e[-]mail, mail, message, notify, invite, reply, forward, share, tell, remind
messaging: send[ ][(a|an) ](e[-]mail|mail|message|sms|notification|invit*|reminder)[s], notify, invite,
  reply, forward, share, (and|by) e[-]mail, e[-]mail [the] (customer|user|client|all)[s]
system_settings: setting[s], preference[s], configur*, permission[s], privilege[s]

if:
  - '/(?:but )?(?:only )?(?:if(?: and only if)?|when(?:ever)?)/'
  - (only where|iff|as long as|so long as)
  - (provided|providing|assuming|given|in the event|in the case) that
  - on [the] condition that
  - /(?:provided|providing|assuming)(?= (?:its?|the|§)|[^,;.]* (?:is|are|has|equals) )/
  - /in case(?! §)/
unless: unless, except (if|when|where)
else:
  - /(?:or )?(?:otherwise|else)/
  - /if not(?=,| \w+ it\b|\W*$)/
  - /if it (?:is not|isn't)(?=,)/
bare_else: ['/ (?:and|or|but) (?=\w+(?: it)? otherwise\b)/']
then: then
also: plus, also
unread_condition:
  - (whichever|depending on|depending upon|as appropriate)
  - (based on|according to) (its|whether)
  - (contingent|conditional) (on|upon)
  - where (applicable|needed|necessary)
  - /(?<=\? )then/
  - the (high|low|larg|small|cheap|great|earli|lat)er (of|one)
  - /should (?:it|its|the \w+) (?:\w+ )?(?:be|exceed)/
  - /(?:once|while|until) (?:it|its|the \w+ is)/
  - only (for|with|after|once)
  - /(?<!the )(?<!its )subject to(?= (?:an?|the|its) )/
  - /except(?= \w)/
  - /(?:once|after) (?:it|its|the \w+) (?:has|have)/
  - /(?:make sure|ensure|(?:verify|check|confirm) that)(?=[^.;]*\b(?:then|before|first)\b)/
no_condition:
  - if (that|that one|that name|this name) (is [already ](taken|in use|refused)|is rejected|is invalid|is not accepted|fails|does( not|n't) work)
  - /or\b[^.;]*?\bif it is (?:already )?(?:taken|in use|refused)/
  - (any|no|some|every)(thing|one|body|where) else
  - no one else
  - /(?:even|as) if[^,;.]*/
  - /(?:if|when) (?:you are |you're )?(?:asked|prompted)(?= to |[,;.)]|$)/
  - '/(?:(?:log|sign) ?in|scroll|page on|turn the page)(?: \w+)?,? (?:if|when) (?:needed|necessary)/'
  - when you( are|'re) (done|finished)
  - /(?:^|save |(?:click|press) \S+ )when (?:done|finished)/
  - /(?:dismiss|close|accept|decline)[\w ]* (?:banner|notice|pop-?up|dialog|prompt|cookies)s?,? (?:if|when) (?:it|one|they|there) (?:appears?|(?:is|are) (?:shown|there|one))/
  - /(?:when|once) (?:it|the [\w ]{1,30}?) (?:appears?|opens|loads|(?:has|have|is|are) loaded)/
  - /(?:scroll|wait|page on|(?:click|press) next)[^,;.]* until[^,;.]*/
  - if [it is|you are] not already (ticked|checked|selected|logged in|signed in)
  - (rather|other) than
fallback: or else
question: (check|see|verify|find out|determine|tell me|say|report|know|look up) (if|when),
  /^when (?:is|was|were|did|does|do|will)/
between: between § and §
at_most: at most §, up to §, (at|on) or (below|under|before) §,
  (less|lower|fewer|smaller|earlier|cheaper) than or equal to §,
  /(§) or (?:less|fewer|lower|below|under|earlier)/
at_least: at least §, (at|on) or (above|over|after) §,
  (more|greater|higher|larger|bigger|later) than or equal to §,
  /(§) or (?:more|greater|higher|above|over|later)/
less: under §, below §, before §, (less|lower|fewer|smaller|earlier|cheaper) than §
more: over §, above §, after §, exceed[s|ing] §, (more|greater|higher|larger|bigger|later) than §
equals:
  - '/(?:(?:is|are)(?: not|n''t)?(?: equal to| exactly| set to| marked(?: as)?)?|equals?|says|reads)(?: still| currently| already)?/'
negation: not, no, never, /\w+n't/
selects:
  - /(?:\w+er|more|less) than/
  - (at least|at most|exceed|exceeds|exceeding)
  - /(?:all|every|each|any)\b[^,;.]* (?:under|over|above|below) (?:its|their|budget|limit)/
bounded:
  - '/(?:(?:max(?:imum)?|min(?:imum)?|limit(?:ed to)?|cap(?:ped at)?|ceiling|threshold)(?: of|[:.])?|within|beyond) ?(§)/'
whose:
  - '/(?:(?:whose|where) [\w ]{1,40}? (?:is|are|equals)|that (?:is|are)(?! \w+(?: \w+)? §)|(?:whose|where|with) [\w ]{1,40}?(?= ?!?=) ?)( not|n''t|!)?=* ?(§|[\w-]+)/'
further_test: is, are, was, were, has, have, isn't, except, but, or, only, provided, providing, assuming
joins: or, but, nor, either, both, their, they, each, every, all, any
refrains: do not, don't, never
nothing:
  - (do nothing|nothing|skip it|skip|stop)
  - '/leave (?:it|the \w+)(?: alone| be| as(?: it)? is| unchanged| untouched)?/'
  - (do not|don't)[ (touch|change) it]
record: /^\w+ (?:the|this) ([A-Za-z]+)/
condition_filler: a, an, the, its, it, this, that, s, of, for, in, on, is, are, has, have, does, do,
  there, now, still, current, currently, shown, listed, falls, drops, strictly
caption_filler: date, level, count, total
magnitudes: b, hundred, thousand, thousands, million, millions, billion, billions, cent, cents, cr, dr
currencies: $/dollar/dollars, €/euros, £/pound/pounds, ¥/yuan/yen, ₹/rupee/rupees

# For tasks in other words. Each entry gives a meaning, and then the verbs that may have it.
verbs: add=add, attach=attach, create=create/register/set up,
  change=change/set/update/edit/modify/adjust/alter/amend, delete=delete/erase, remove=remove,
  deactivate=deactivate/disable, activate=activate/enable, approve=approve,
  reject=reject/decline/turn down, hide=hide/conceal, duplicate=duplicate/clone,
  open=open/go to/navigate to/take me to/bring up/pull up, list=list/find/search for/look up,
  open list=show/show me/display/view, log-in=log in/sign in/log on, log-out=log out/sign out/log off
synonyms: supplier/vendor, suppliers/vendors, customer/client, customers/clients, comment/remark
times: now, today, tonight, tomorrow, yesterday, asap, monday, tuesday, wednesday, thursday, friday,
  saturday, sunday, january, february, march, april, may, june, july, august, september, october,
  november, december
