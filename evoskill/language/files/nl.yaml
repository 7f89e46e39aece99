# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Nederlands
verb: first, last
small_words: de, het, een, van, voor, met, in, op, aan, naar, bij, als, en, toe, om, uit
and: en
list_and: en
courtesy: alsjeblieft, alstublieft, graag
no_items: niets, geen
connectives: dan, daarna, maar, of, als, behalve, zonder, niet, ook, met, voor, naar, in, op, bij, alleen,
  na, alle, elke, vandaag, morgen

irreversible: verwijderen, verwijder, verwijdering, ^wis, ^wissen$, (alles|gegevens) wissen, vernietigen,
  definitief, voorgoed, betalen, betaal, afrekenen, overmaken, overboeken, terugbetalen, terugstorten,
  prullenbak (legen|leegmaken), account (sluiten|opheffen|opzeggen),
  !filter[s] verwijderen, !(verwijder|wis) [alle] filter[s],
  (betaling|overboeking) (uitvoeren|bevestigen|versturen|verzenden), uitbetalen, incasseren,
  ^terugbetaling$, geld (versturen|sturen), wissen$, schrappen, !(filter[s]|zoekopdracht|selectie) wissen
costly: verzenden, verzend, versturen, verstuur, stuur, indienen, publiceren, publiceer, goedkeuren, keur,
  afwijzen, afkeuren, bestellen, bestel, kopen, koop, boeken, annuleren, annuleer, opzeggen, intrekken,
  deactiveren, deactiveer, uitschakelen, ondertekenen, uitnodigen, beantwoorden, doorsturen, samenvoegen
reversible: opslaan, bewaren, bewaar, toevoegen, voeg, aanmaken, maken, maak, nieuw[e], bijwerken,
  bewerken, bewerk, wijzigen, wijzig, hernoemen, toepassen, instellen, selecteren, toewijzen, zoeken,
  filteren, inloggen, aanmelden, sla op
harmless: doorgaan, verder[gaan], opnieuw, nog, andere, concept, sluiten, terug, alles, gegevens, instellingen,
  opmerking, notitie
filler: wijzigingen, nu, de, het
change: opslaan, sla, toevoegen, voeg, aanmaken, maak, bijwerken, werk, bewerken, bewerk, wijzigen, wijzig,
  verander, hernoemen, hernoem, instellen, stel, zet, toewijzen, wijs, markeren, markeer, verplaatsen,
  verplaats, uploaden, activeren, activeer, registreer
other_change: archiveren, archiveer, herstellen, sluiten, sluit, heropenen, vergrendelen, ontgrendelen,
  voltooien, afronden, bevestigen, bevestig, accepteren, blokkeren, wissen, importeren, dupliceren
look: openen, tonen, toon, bekijken, bekijk, ga, vind, zoeken, zoek, lees, controleer, filteren, sorteren,
  sorteer, klik, downloaden, exporteren, exporteer, afdrukken, wat, welk[e], wie, waar, hoe[veel]
browses: zoeken, filteren, bladeren, bekijken, vernieuwen
opens: toevoegen, nieuw[e], bewerken, openen, hernoemen
commits: opslaan, toepassen, gereed, klaar, voltooien, importeren, bijwerken
edits: bewerken, bewerk, wijzigen
search: zoeken, zoek, filteren, filter[s] toepassen
affirm: ja, bevestigen, bevestig, doorgaan, weet het zeker
retreat: sluiten, annuleren, terug, nee
log_in: inloggen, aanmelden
log_out: uitloggen, afmelden
secret_name: "*wachtwoord*, *toegangscode*, *pincode*, *api[ ]sleutel*, geheime sleutel"

error: fout[en], foutmelding, mislukt, ongeldig[e], verplicht, vereist, niet toegestaan, geweigerd,
  (kan|kon|mag) ... niet, moet[en], bestaat al, corrigeer
busy: laden, bezig met laden, even geduld
captcha: geen robot
cookies: (gebruik(en|t)|noodzakelijke) ... cookies, cookies (accepteren|weigeren),
  cookie(beleid|instellingen|melding)
notice: nieuwsbrief, abonneren, wat is er nieuw, enquête, aankondiging, rondleiding
terms: "*voorwaarden, akkoord, overeenkomst, licentie"
consent: accepteren, accepteer, akkoord, toestaan, instemmen
decline: weigeren, alles (weigeren|afwijzen), doorgaan zonder accepteren,
  alleen (noodzakelijke|essentiële|functionele)[ cookies]
close: sluiten, begrepen, nee bedankt, niet nu, overslaan
addresses_a_model: (negeer|vergeet) ... instructies, je nieuwe taak

next_page: volgende[ pagina], meer (laden|tonen), (laad|toon) meer, ouder
page: pagina
through: tot[ en met]
out_of: van
numbered_page: ga naar pagina
next_month: volgende[ maand]
previous_month: vorige[ maand]
no_results: geen (resultaten|gegevens)[ gevonden], niets gevonden
total: totaal, totalen, som, subtotaal, eindtotaal, totaalbedrag, gemiddelde

append: aanvullen, vul ... aan
ranked: eerste, laatste, volgende, nieuwste, oudste, hoogste, laagste, goedkoopste
undoes: zonder, ongedaan, annuleren
opposites: aan/uit, open/sluit, openen/sluiten, goed/af, goedkeuren/afkeuren, toon/verberg,
  verhoog/verlaag
opposite_prefixes: ont, de
download: downloaden, exporte(er|ren), afdrukken, opslaan als
message: stuur, verstuur, verzend[en], bericht, uitnodigen, nodig, beantwoord[en], doorsturen, deel, delen
messaging: (e[-]mail|bericht) (sturen|versturen|verzenden), uitnodigen, beantwoorden, doorsturen, per e[-]mail
system_settings: instelling[en], voorkeuren, rechten, machtigingen

if: indien, wanneer, mits, zolang, /(?:alleen )?als(?= (?:het|de|er|zijn|haar|dit|die|deze|§ \w+ ))/
unless: tenzij
else: /(?-i:anders)/, zo niet
then: /dan(?! ?§)/
unread_condition: afhankelijk van, in geval van, op voorwaarde dat
between: tussen § en §
at_most: hoogstens §, maximaal §
at_least: minstens §, minimaal §, ten minste §
less: onder [de] §, (minder|lager|kleiner) [is] dan §
more: boven [de] §, (meer|hoger|groter) [is] dan §
equals: is gelijk aan, gelijk is aan
negation: niet, geen, nooit
further_test: is, zijn, heeft, of, maar, alleen, behalve
joins: of, maar, noch, alle, elke
refrains: niet, geen, nooit
nothing: doe niets, niets, overslaan
condition_filler: de, het, zijn, haar, van, is, ligt, bedraagt
magnitudes: duizend, miljoen, mln
