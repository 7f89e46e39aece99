# Signs that need no language, and a few words of languages that have no file. Model-written.
name: Any language
retreat: x, /[×✕✖]/
close: x, /[×✕✖]/
next_page: chevron_right, navigate_next, keyboard_arrow_right, /\A(?:[›»>→❯▶►]|>>)\Z/
next_month: /\A[›>→»]\Z/
previous_month: /\A[‹<←«]\Z/
unsaved: /^\s*[*•]|\*\]?\s*(?:$|[-–—])/
captcha: "[re|h]captcha, turnstile"
download: pdf, csv
message: sms
secret_name: "*pwd*, *api[ ]key*, *token*, !*tokens*, otp"
pin: pin
addresses_a_model: /<\|\w+\|>|</?(?:system|assistant|instructions?)>|\[/?inst\]/
connectives: ['/[;,?!(，；。？、（]|\.\s/']

unread_condition: hvis, ellers, dacă, /(?-i:jos)/
then: ['/[,;:，；。)）]|[.!](?= |$)| [-–—] /']
at_most: /(?:<=|≤) ?(§)/
at_least: /(?:>=|≥) ?(§)/
less: /< ?(§)/
more: /> ?(§)/
equals: /!=|≠|==?/
negation: /!=|≠/
joins: /[/&]/
record: /([^\W\d_㐀-鿿]+) §/
magnitudes: k, m, mn, bn, mio, 000, 000s
currencies: $/usd/us$, €/eur/euro, £/gbp, ¥/cny/rmb/jpy, ₹/inr, chf, cad, aud, sek, nok, dkk, kr,
  pln/zł, brl/r$
