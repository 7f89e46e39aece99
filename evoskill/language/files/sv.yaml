# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Svenska
verb: first
small_words: en, ett, den, det, och, med, för, till, från, i, på, av, som, se
and: och
list_and: och
courtesy: snälla, vänligen
no_items: inget, inga, ingenting
connectives: sedan, men, eller, om, utom, utan, inte, också, med, för, till, från, i, på, som, bara, när,
  efter, före, alla, varje

irreversible: radera, *radera, *radering, ta bort, ta ... bort, tag bort, borttagning, förstör, betala, överför, återbetala,
  debitera, töm papperskorg[en], (avsluta|stäng) konto[t], ^permanent, oåterkallelig*,
  !(ta bort|radera) [alla] filt(er|ret|ren),
  (genomför|bekräfta|skicka|slutför) (betalning|överföring)[en], utbetala, skicka pengar, avlägsna
costly: skicka, sänd, publicera, avpublicera, godkänn, attestera, avslå, avvisa, neka, beställ, köp, boka,
  bokför, avbryt, avboka, makulera, återkalla, inaktivera, signera, bjud in, svara, vidarebefordra,
  slå ihop
reversible: spara, lägg till, skapa, ny[tt|a], uppdatera, redigera, ändra, byt namn, tillämpa, verkställ,
  använd, välj, tilldela, sök, filtrera, logga in
harmless: fortsätt, annan, utkast, stäng, tillbaka, alla, uppgifter, inställningar, kommentar, anteckning
filler: ändringar, ändringarna, nu
change: spara, lägg, skapa, uppdatera, redigera, ändra, byt, sätt, ange, tilldela, markera, flytta,
  ladda upp, aktivera, registrera
other_change: arkivera, återställ, stäng, återöppna, lås, slutför, bekräfta, acceptera, blockera, rensa,
  töm, importera, duplicera
look: öppna, visa, gå, hitta, sök, lista, läs, kontrollera, filtrera, sortera, räkna, klicka, hämta,
  ladda ne(r|d), exportera, skriv ut, vad, vilk(en|et|a), vem, hur
browses: sök, filtrera, hjälp, bläddra, visa
opens: lägg till, ny[tt], skapa, redigera, öppna, byt namn
commits: spara, verkställ, tillämpa, klar, slutför, importera
edits: redigera, ändra
search: sök, filtrera, (använd|tillämpa) filter
affirm: ja, bekräfta, fortsätt, jag är säker
retreat: stäng, avbryt, tillbaka, nej
log_in: logga in, inloggning
log_out: logga ut
secret_name: "*lösenord*, *lösenkod*, *api[ ]nyckel*, hemlig nyckel"

error: fel, felet, felen, felaktig*, misslyckades, ogiltig*, obligatorisk[t], krävs, inte tillåt(en|et),
  nekad[es], (kan|kunde|får|gick) inte, måste, finns redan, rätta
busy: laddar, läser in, vänta
captcha: inte en robot
cookies: (använder|acceptera|godkänn|avvisa|nödvändiga) ... (cookies|kakor), cookie(policy|inställningar)
notice: nyhetsbrev, prenumerera, nyheter, enkät, rundtur
terms: "*villkor[en], avtal, licens, samtycker"
consent: acceptera, godkänner, godkänn alla, tillåt, samtyck*
decline: (avvisa|neka|avböj)[ alla][ (cookies|kakor)], [acceptera] (endast|bara) nödvändiga[ (cookies|kakor)]
close: stäng, jag förstår, nej tack, inte nu, senare, hoppa över
addresses_a_model: (ignorera|glöm) ... instruktioner[na], din nya uppgift

next_page: nästa[ sida], äldre, (visa|ladda) (fler|mer)
page: sida
through: till
out_of: av
numbered_page: gå till sida
next_month: nästa[ månad]
previous_month: föregående[ månad]
no_results: inga (resultat|data|poster|träffar)[ hittades]
total: summa, totalt, delsumma, totalsumma, totalbelopp, sammanlagt, medelvärde, genomsnitt

append: lägg till ... i slutet
ranked: första, sista, nästa, senaste, äldsta, högsta, lägsta, billigaste
undoes: utan, ångra, avbryt
opposites: på/av, öppna/stäng, godkänn/avslå, visa/dölj, höj/sänk
opposite_prefixes: av, in
download: ladda ne(r|d), hämta, exportera, skriv ut, spara som
message: skicka, e[-]post, mejl[a], meddela[nde], bjud in, svara, vidarebefordra, dela, påminn
messaging: skicka (e[-]post|mejl|meddelande), meddela, bjud in, svara, vidarebefordra, via e[-]post
system_settings: inställning[ar|arna], behörighet[er]

if: ['/(?:bara |endast )?om(?= .*\b(?:är|har|finns|överstiger|understiger|ligger)\b)/', när, ifall, såvida]
else: annars
then: så
unread_condition: beroende på, förutsatt att, om inte
between: mellan § och §
at_most: högst §
at_least: minst §
less: under §, understiger §, (mindre|lägre) än §, före §
more: över §, överstiger §, (mer|större|högre) än §, efter §
equals: är[ inte][ lika med]
negation: inte, ej, aldrig
further_test: är, har, eller, men, bara, utom
joins: eller, men, alla, varje
refrains: inte, ej, aldrig
nothing: gör (inget|ingenting), ingenting, hoppa över
condition_filler: den, det, dess, är, ligger
magnitudes: tkr, mkr, tusen, miljoner
