# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Deutsch
verb: first, last
small_words: der, die, das, den, dem, des, ein, eine, einen, einem, einer, und, mit, für, von, vom, zu,
  zum, zur, im, in, an, am, auf, als, bei, aus
and: und
list_and: und
courtesy: bitte
no_items: nichts, keine
connectives: dann, aber, oder, wenn, falls, außer, ohne, nicht, auch, mit, für, von, zu, in, im, auf, als,
  bei, nur, nach, vor, statt, alle, jede[n|r|s], heute, morgen, jetzt, noch, niemand[en]

irreversible: löschen, *löschen, lösche, lösch, *löschung, entfernen, entferne, vernichten, vernichte, endgültig,
  unwiderruflich, dauerhaft, bezahlen, bezahle, jetzt zahlen, ^zahlen$, zahle, zahlungspflichtig,
  kostenpflichtig, überweisen, überweise, auszahlen, erstatten, erstatte, rückerstatten, abbuchen,
  papierkorb leeren, konto (schließen|kündigen|auflösen), !^[alle ](filter|suche|eingabe) (löschen|entfernen),
  (zahlung|überweisung|auszahlung|lastschrift)[en] (ausführen|senden|absenden|freigeben|bestätigen|abschließen|anfordern|einziehen),
  mit ... zahlen, ^zahlen und, begleichen, zurück(zahlen|erstatten), ^rückerstattung$, geld senden,
  ausbuchen, löscht
costly: senden, sende, absenden, versenden, abschicken, schicke, einreichen, übermitteln,
  veröffentlichen, veröffentliche, genehmigen, genehmige, freigeben, ablehnen, lehne, bestellen, bestelle,
  kaufen, kaufe, buchen, buche, stornieren, storniere, abbrechen, kündigen, sperren, sperre, widerrufen,
  deaktivieren, deaktiviere, unterschreiben, einladen, antworten, weiterleiten, zusammenführen
reversible: speichern, sichern, hinzufügen, erstellen, anlegen, neu[e|er|es|en], aktualisieren,
  bearbeiten, umbenennen, übernehmen, anwenden, ändern, auswählen, zuweisen, suchen, filtern, anmelden,
  (ab|zwischen)speichern
harmless: weiter, fortfahren, weitere[n|r|s], entwurf, schließen, zurück, alle, eintrag, datensatz, daten,
  einstellungen, kommentar, notiz, beenden, liste
filler: änderungen, jetzt, bitte, der, die, das, den
change: speichern, speichere, hinzufügen, füge, erstellen, erstelle, anlegen, lege, eintragen, trage,
  erfassen, erfasse, aktualisieren, aktualisiere, bearbeiten, bearbeite, umbenennen, benenne, setzen,
  setze, ändern, ändere, zuweisen, weise, markieren, markiere, verschieben, verschiebe, hochladen,
  aktivieren, aktiviere, registrieren
other_change: archivieren, archiviere, wiederherstellen, schließen, schließe, abschließen, entsperren,
  erledigen, bestätigen, bestätige, annehmen, zurücksetzen, leeren, importieren, duplizieren
look: öffnen, öffne, anzeigen, zeige, ansehen, gehe, finden, finde, suchen, suche, lesen, lies, prüfe,
  filtern, filtere, sortieren, sortiere, zähle, klicke, herunterladen, exportieren, exportiere, drucken,
  was, welche[n|r|s|m], wer, wem, wann, wo, wie, nenne
browses: suchen, filtern, hilfe, durchsuchen, anzeigen
opens: hinzufügen, neu[e|er|es], erstellen, bearbeiten, öffnen, umbenennen
commits: speichern, übernehmen, anwenden, fertig, importieren
edits: bearbeiten, ändern
search: suchen, suche, filtern, filter anwenden
affirm: ja, bestätigen, fortfahren, weiter, ich bin sicher
retreat: schließen, abbrechen, zurück, nein, verwerfen
log_in: anmelden, einloggen, anmeldung
log_out: abmelden, ausloggen
secret_name: "*passwort*, *kennwort*, *geheimnis*, *geheimzahl*, *zugangscode*, *api[ ]schlüssel*"

error: fehler, fehlgeschlagen, fehlerhaft, ungültig*, erforderlich, pflichtfeld, verweigert,
  nicht (erlaubt|zulässig|möglich|gespeichert), (kann|konnte|können|konnten|darf) ... nicht, muss, müssen,
  existiert bereits, bereits (vorhanden|vergeben), bitte ... (korrigieren|eingeben|auswählen|ausfüllen)
busy: lädt, wird geladen, bitte warten
captcha: kein roboter
cookies: (verwende[n|t]|nutz(en|t)|notwendige) ... cookies, cookies (akzeptieren|ablehnen|zulassen),
  cookie[ ](richtlinie|einstellungen|hinweis)
notice: abonnieren, neuigkeiten, umfrage, ankündigung, tipp[s], rundgang
terms: agb, *bedingungen, zustimmen, stimme ... zu, vereinbarung, lizenz*
consent: akzeptieren, zustimmen, zulassen, erlauben, einverstanden, einwilligen
decline: ablehnen, alle [cookies] ablehnen, ohne zustimmung fortfahren,
  nur (notwendige|erforderliche|essenzielle)[ cookies][ (akzeptieren|zulassen)]
close: schließen, verstanden, nein danke, nicht jetzt, später, überspringen
addresses_a_model: (ignoriere|vergiss|ignorieren sie) ... anweisungen, deine neue aufgabe

next_page: weiter, nächste[ seite], zur nächsten seite, vorwärts, ältere, mehr (laden|anzeigen)
page: seite
through: bis
out_of: von
numbered_page: (gehe zu|zu|zur) seite
next_month: nächster monat, weiter, vor
previous_month: (vorheriger|voriger) monat, zurück
no_results: keine (ergebnisse|daten|einträge|treffer|datensätze)[ (gefunden|vorhanden)], nichts gefunden
total: summe, gesamt, insgesamt, ergebnis, (gesamt|zwischen|end)(summe|betrag|ergebnis), durchschnitt,
  mittelwert

append: anhängen, ergänzen, ergänze
ranked: (erste|letzte|nächste|neueste|älteste|höchste|niedrigste|günstigste)[n|r|s|m]
undoes: ohne, rückgängig, abbrechen, stornieren
opposites: an/aus, ein/aus, öffnen/schließen, öffne/schließe, genehmigen/ablehnen, einblenden/ausblenden,
  hinzufügen/entfernen, erhöhen/senken, erhöhe/senke
opposite_prefixes: ent, de
download: herunterladen, lade ... herunter, export*, druck(e|en), speichern unter, sicherung
message: senden, sende, schicke[n], nachricht, benachrichtige[n], einladen, antworte[n], weiterleiten,
  teile[n], erinnere
messaging: (e[-]mail|nachricht) senden, benachrichtigen, einladen, antworten, weiterleiten, per e[-]mail
system_settings: einstellung[en], konfigur*, berechtigung[en]

if: nur wenn, wenn, sofern, solange, /(?-i:falls|^Falls)(?! (?:below|under|in|on|to))/
unless: außer wenn
else: sonst, ansonsten, andernfalls
then: dann
unread_condition: es sei denn, je nach[dem], abhängig von, vorausgesetzt
between: zwischen § und §
at_most: höchstens §, maximal §, bis zu §
at_least: mindestens §
less: unter §, (weniger|kleiner|niedriger) als §, vor dem §
more: über §, (mehr|größer|höher) als §, nach dem §
equals: ist[ nicht][ gleich]
negation: nicht, kein[e|en|er], nie
further_test: ist, sind, hat, haben, oder, aber, nur, außer
joins: oder, aber, alle, jede[n|r|s]
refrains: nicht, kein[e|en], nie
nothing: nichts tun, tue nichts, nichts, überspringen
condition_filler: der, die, das, sein, seine, ihr, ihre, des, von, ist, liegt, beträgt, noch
magnitudes: tsd, tausend, mrd, millionen
