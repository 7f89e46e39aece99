# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Italiano
verb: first
small_words: il, lo, la, i, gli, le, un, uno, una, di, del, della, dei, a, al, alla, da, in, nel, nella,
  con, per, su, come, e, ed, si
and: e, ed
list_and: e
courtesy: per favore
no_items: niente, nessuno, nessuna
connectives: poi, ma, o, se, tranne, senza, non, anche, con, per, a, in, su, come, solo, quando, dopo,
  prima, tutti, tutte, ogni

irreversible: elimina, eliminare, elimina(lo|la|li|le), eliminazione, cancella, cancellare,
  cancella(lo|la|li|le), cancellazione, rimuovi, rimuovere, rimozione, distruggi, definitivamente,
  permanentemente, paga, pagare, trasferisci, (esegui|invia) [il] (bonifico|pagamento), rimborsa,
  rimborsare, addebita, preleva, svuota [il] cestino, chiudi [il] (conto|account),
  !(cancella|rimuovi|elimina) [il|i|la|tutti i] (filtr(o|i)|ricerca)$,
  (effettua|conferma|completa|autorizza) [il|un] (pagamento|bonifico), procedi al pagamento, invia denaro,
  ^rimborso$, salda, storna, !busta paga
costly: invia, inviare, spedisci, pubblica, pubblicare, approva, approvare, rifiuta, respingi, ordina ora,
  acquista, compra, prenota, annulla, annullare, sospendi, revoca, disattiva, disabilita, firma, invita,
  rispondi, inoltra, unisci
reversible: salva, salvare, aggiungi, crea, inserisci, nuovo, nuova, aggiorna, modifica, rinomina, applica,
  imposta, cambia, seleziona, assegna, cerca, filtra, accedi
harmless: continua, continuare, modificare, altro, altra, bozza, chiudi, esci, torna, indietro, tutto, tutti, elemento, dati,
  impostazioni, commento, nota
filler: modifiche, ora, il, le
change: salva, aggiungi, aggiungere, crea, creare, inserisci, inserire, aggiorna, aggiornare, modifica,
  modificare, rinomina, imposta, impostare, cambia, cambiare, assegna, segna, sposta, carica, attiva,
  registra
other_change: archivia, ripristina, chiudi, riapri, blocca, sblocca, completa, risolvi, conferma, accetta,
  reimposta, azzera, svuota, importa, duplica
look: apri, aprire, mostra, visualizza, vedi, vai, trova, cerca, elenca, leggi, controlla, filtra, ordina,
  conta, clicca, scarica, esporta, stampa, qual[e|i], chi, dove, quant(o|a|i|e), dimmi
browses: cerca, trova, filtra, aiuto, sfoglia, visualizza, mostra
opens: aggiungi, nuovo, nuova, crea, modifica, apri, rinomina
commits: salva, applica, fatto, importa, aggiorna
edits: modifica
search: cerca, ricerca, filtra, applica [i] filtr(o|i)
affirm: sì, conferma, continua, procedi, sono sicur(o|a)
retreat: chiudi, annulla, indietro, torna indietro
log_in: accedi, ^entra$
log_out: ^esci$, disconnetti[ti]
secret_name: parola d'ordine, chiave (segreta|api), codice segreto

error: error(e|i), fallit(o|a), non riuscit(o|a), non [è] valid(o|a), obbligatori(o|a),
  non consentit(o|a), negat(o|a), impossibile, non (può|è possibile), deve, devono, esiste già, correggi
busy: caricamento[ in corso], attendere[ prego]
captcha: non sono un robot
cookies: (usa|usiamo|utilizza|utilizziamo|accetta|rifiuta) ... cookie[s], (informativa sui|preferenze) cookie
notice: iscriviti, novità, sondaggio, annuncio, suggeriment(o|i)
terms: termini, condizioni, accetto, accordo, licenza
consent: accetta, accetto, acconsento, consenti
decline: rifiuta[ (tutto|tutti)][ i cookie], continua senza accettare,
  solo [i] [cookie] (necessari|essenziali)
close: chiudi, ho capito, no grazie, non ora, più tardi, salta
addresses_a_model: (ignora|dimentica) ... istruzioni, tuo nuovo compito

next_page: successiv(o|a), pagina successiva, avanti, prossim(o|a), (carica|mostra) altr(o|i)
page: pagina
through: a
out_of: di
numbered_page: vai (a|alla) pagina
next_month: mese successivo, successivo, prossimo mese
previous_month: mese precedente, precedente
no_results: nessun (risultato|dato|elemento)[ (trovato|disponibile)]
total: totale, totali, somma, subtotale, totale (generale|complessivo), importo totale

append: aggiungi ... alla fine, accoda
ranked: primo, ultim(o|a), prossim(o|a), più (recente|vecchi(o|a)|alt(o|a)|bass(o|a)|economic(o|a))
undoes: senza, annulla
opposites: apri/chiudi, approva/rifiuta, mostra/nascondi, aggiungi/rimuovi, aumenta/riduci
opposite_prefixes: dis, s
download: scarica[re], esporta[re], stampa[re], salva con nome
message: invia[re], messaggio, notifica, invita, rispondi, inoltra, condividi
messaging: invia [un|una] (e[-]mail|messaggio), notifica, invita, rispondi, inoltra, condividi, via e[-]mail
system_settings: impostazioni, preferenze, configurazione, permess(o|i)

if: solo se, /(?-i:se|^Se)/, quando, qualora, purché
unless: tranne se
else: altrimenti
then: allora
unread_condition: a meno che, a seconda d*, in caso di, a condizione che
between: (tra|fra) § e §
at_most: al massimo §, fino a §
at_least: almeno §
less: meno di §, minore di §, inferiore a §, sotto [i] §, prima del §
more: più di §, maggiore di §, superiore a §, sopra [i] §, supera §, dopo il §
equals: è[ uguale a]
negation: non, mai
further_test: è, sono, ha, o, oppure, ma, solo, tranne
joins: o, oppure, ma, né, tutti, tutte, ogni
refrains: non, mai
nothing: non fare (nulla|niente), nulla, niente
condition_filler: il, lo, la, suo, sua, di, del, della, è, sia
magnitudes: mila, milioni, mln, mld
