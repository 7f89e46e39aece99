# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Čeština
verb: first
small_words: a, v, ve, s, se, si, z, ze, na, do, pro, od, o, k, u, jako
and: a
list_and: a
courtesy: prosím
no_items: nic, žádné
connectives: pak, potom, ale, nebo, pokud, kromě, bez, ne, také, s, pro, do, v, na, jako, jen, když, po,
  před, všechny, každ(ý|á|é)

irreversible: smazat, smaž[te], smazání, vymazat, vymaž[te], odstranit, odstraň[te], odstranění, zničit,
  trvale, natrvalo, nevratně, zaplatit, zaplať[te], uhradit, uhraď[te], proplatit, převést (peníze|částku),
  vrátit (peníze|platbu), refundovat, vysypat koš, zrušit účet,
  !(smazat|vymazat|odstranit) [všechny] filtr[y],
  (provést|odeslat|potvrdit|dokončit) (platbu|převod|úhradu), vyplatit, ^platit$, ^výmaz$
costly: odeslat, odešli, odešlete, poslat, pošli, publikovat, zveřejnit, schválit, schval[te], zamítnout,
  zamítni, odmítnout, objednat, objednej, koupit, rezervovat, zaúčtovat, zrušit, zruš[te], stornovat,
  odebrat, odeber, pozastavit, deaktivovat, zakázat, podepsat, pozvat, odpovědět, přeposlat, sloučit
reversible: uložit, přidat, vytvořit, založit, nov(ý|á|é|ou), aktualizovat, upravit, editovat, změnit,
  přejmenovat, použít, nastavit, vybrat, přiřadit, hledat, vyhledat, filtrovat, přihlásit
harmless: pokračovat, úpravách, další, koncept, zavřít, zpět, vše, položku, záznam, údaje, nastavení,
  komentář, poznámku
filler: změny, nyní
change: uložit, ulož[te], přidat, přidej[te], vytvořit, vytvoř[te], založit, založ[te], aktualizuj[te],
  upravit, uprav[te], změnit, změň[te], přejmenovat, přejmenuj[te], nastavit, nastav[te], přiřadit,
  přiřaď[te], označit, označ[te], přesunout, přesuň[te], nahrát, nahraj[te], povolit, aktivuj[te], zapiš
other_change: archivovat, archivuj, obnovit, zavřít, uzavřít, uzavři, zamknout, odemknout, dokončit,
  potvrdit, potvrď, přijmout, zablokovat, resetovat, vyčistit, importovat, duplikovat
look: otevřít, otevři, otevřete, zobrazit, zobraz[te], ukaž, přejdi, najít, najdi, hledat, vyhledej, přečti,
  zkontroluj, zjisti, filtruj, seřaď, spočítej, klikni, stáhnout, stáhni, exportuj, vytiskni, jak(ý|á|é),
  kter(ý|á|é), kdo, kdy, kde, kolik
browses: hledat, najít, filtrovat, nápověda, procházet, zobrazit
opens: přidat, nov(ý|á|é), vytvořit, upravit, otevřít, přejmenovat
commits: uložit, použít, hotovo, dokončit, importovat
edits: upravit, editovat, změnit
search: hledat, vyhledat, filtrovat, použít filtr[y]
affirm: ^ano$, /\Aano[,.!]/, potvrdit, pokračovat
retreat: zavřít, zrušit, storno, zpět, ne
log_in: přihlásit, přihlášení
log_out: odhlásit, odhlášení
secret_name: "*heslo*, *hesla*, (api|tajný) klíč, přístupový kód"

error: chyb(a|y|u|ě), chybn*, selhal*, nezdařil*, nepodařilo, neplatn*, povinn(é|ý|á), vyžadován*,
  není (povolen*|možné), odepřen*, nelze, nemůže, nesmí, musí, (již|už) existuje, opravte
busy: načítání, načítám, čekejte prosím
captcha: nejsem robot
cookies: (používá*|využívá*|přijmout|odmítnout) ... cookie[s], (nastavení|zásady) ... cookie[s]
notice: novinky, odebírat, průzkum, oznámení, tip[y]
terms: podmínk*, souhlasím, smlouv(a|u|ou), licenční
consent: přijmout, přijímám, souhlasím, souhlas, povolit vše
decline: odmítnout[ (vše|všechny)], (pouze|jen) (nezbytné|nutné)[ cookies]
close: zavřít, rozumím, ne děkuji, teď ne, později, přeskočit
addresses_a_model: (ignoruj[te]|zapomeň[te]) ... (pokyny|instrukce), tvůj nový úkol

next_page: další[ (strana|stránka)], následující, starší, (načíst|zobrazit) (další|více)
page: strana, stránka
through: až
out_of: z, ze
numbered_page: přejít na (stranu|stránku)
next_month: další[ měsíc], následující měsíc
previous_month: předchozí[ měsíc]
no_results: (žádné výsledky|žádná data|žádné záznamy|nic nenalezeno)
total: celkem, součet, mezisoučet, celkový součet, celková částka, průměr

append: připiš, doplň
ranked: první, poslední, další, nej(novější|starší|vyšší|nižší|levnější)
undoes: bez, zpět, zrušit
opposites: zapni/vypni, otevři/zavři, schval/zamítni, zobraz/skryj, přidej/odeber, povol/zakaž
opposite_prefixes: ne, de
download: stáhn(i|out|ěte), export*, [vy]tisk*, uložit jako
message: pošli, poslat, odešli, odeslat, zpráv(a|u), upozorni, pozvi, odpověz, přepošli, sdílej
messaging: (poslat|odeslat) (e[-]mail|zprávu), upozornit, pozvat, odpovědět, přeposlat, sdílet, e[-]mailem
system_settings: nastavení, konfigurac*, oprávnění

if: (jen|pouze) (pokud|když), pokud, jestliže, když
unless: ledaže
else: jinak, v opačném případě
then: pak, potom
unread_condition: jestli, /\w+-li/, v závislosti na, za předpokladu, v případě
between: mezi § a §
at_most: nejvýše §, maximálně §
at_least: alespoň §, nejméně §
less: pod §, (méně|menší|nižší) než §
more: nad §, přes §, přesahuje §, (více|větší|vyšší) než §
equals: je[ rovn(a|o)]
negation: není, ne, nikdy
further_test: je, jsou, má, nebo, ale, jen, kromě
joins: nebo, ale, ani, všechny, každ(ý|á|é)
refrains: /ne(?!bo\b)\w*/, nikdy
nothing: nic nedělej, nedělej nic, přeskoč
condition_filler: jeho, její, je
magnitudes: tis, mil, mld
currencies: czk/kč
