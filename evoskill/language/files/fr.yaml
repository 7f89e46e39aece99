# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Français
verb: first
small_words: le, la, les, un, une, de, du, des, à, au, aux, en, dans, avec, pour, par, sur, comme, et, se,
  ce, cette, son, sa
and: et
list_and: et
courtesy: s'il (te|vous) plaît, veuillez, merci de
no_items: rien, aucun, aucune
connectives: puis, mais, ou, si, sauf, sans, pas, aussi, avec, pour, à, dans, sur, par, comme, seulement,
  quand, après, avant, tous, toutes, chaque

irreversible: supprimer, supprime, supprimez, suppression, effacer, efface,
  effacez, détruire, purger, définitivement, définitive, irréversible, payer, paie, payez, virer,
  effectuer [le|un] (virement|paiement), rembourser, rembourse, remboursez, débiter, vider la corbeille,
  (fermer|clôturer|résilier) [le|mon] compte,
  !(effacer|supprimer) [le|la|les|tous les] (filtre[s]|recherche)$,
  (confirmer|valider|envoyer|exécuter|finaliser) [le|un] (virement|paiement|règlement),
  procéder au paiement, ^régler$, régler (la facture|la commande|maintenant), ^remboursement$,
  transférer [les|des] fonds, envoyer de l'argent, encaisser, prélever, éliminer, !(de|la) paie
costly: envoyer, envoie, envoyez, soumettre, soumets, publier, publie, dépublier, approuver, approuve,
  valider, rejeter, rejette, refuser, commander, acheter, réserver, annuler, annule, retirer, retire,
  suspendre, révoquer, désactiver, désactive, expédier, signer, inviter, répondre, transférer, fusionner
reversible: enregistrer, sauvegarder, ajouter, créer, nouveau, nouvel[le], mettre à jour, modifier,
  éditer, renommer, appliquer, changer, sélectionner, attribuer, assigner, rechercher, filtrer,
  se connecter, connexion
harmless: continuer, autre, brouillon, fermer, quitter, retour, tout, tous, élément, données, paramètres,
  commentaire, l, d, rester
filler: modifications, maintenant, en tant que, le, la, les
change: enregistrer, enregistre[z], ajouter, ajoute[z], créer, crée[z], mettre, mets, mettez, modifier,
  modifie[z], renommer, renomme[z], définir, définis, changer, changez, attribuer, attribue[z], marquer,
  marque[z], déplacer, déplace[z], téléverser, activer, passe[z]
other_change: archiver, restaurer, fermer, ferme, clôturer, rouvrir, verrouiller, déverrouiller, terminer,
  résoudre, confirmer, accepter, bloquer, réinitialiser, vider, importer, dupliquer
look: ouvrir, ouvre[z], afficher, affiche[z], voir, va, allez, trouver, trouve[z], chercher, cherche[z],
  rechercher, recherche[z], lis, vérifie, filtrer, filtre[z], trier, trie[z], clique[z], télécharger,
  télécharge[z], exporter, exporte[z], imprimer, quel[le][s], qui, où, combien, donne
browses: rechercher, chercher, filtrer, aide, parcourir, afficher, actualiser
opens: ajouter, nouveau, nouvel[le], créer, modifier, ouvrir, renommer
commits: enregistrer, appliquer, terminer, terminé, importer
edits: modifier, éditer
search: rechercher, chercher, recherche, filtrer, appliquer [le|les] filtre[s]
affirm: oui, confirmer, continuer, je suis sûr[e], d'accord
retreat: fermer, annuler, retour, non, précédent
log_in: se connecter, connexion, connectez vous, s'identifier
log_out: se déconnecter, déconnexion
secret_name: "*mot[ ]de[ ]passe*, mdp, clé (api|secrète), code (secret|confidentiel)"

error: erreur[s], échec, échoué[e], invalide[s], non valide, pas valide, obligatoire, requis[e],
  non autorisé[e], accès refusé, impossible (de|d'*), ne peut pas, n'a pas pu, doit, doivent, existe déjà,
  veuillez (corriger|saisir|sélectionner|choisir|renseigner)
busy: chargement[ en cours], veuillez patienter
captcha: pas un robot
cookies: (utilis(e|ons)|accepter|refuser|gérer) ... cookies, (politique|paramètres|gestion) (de|des) cookies
notice: abonnez vous, nouveautés, sondage, annonce, astuce[s], visite guidée
terms: conditions (générales|d'utilisation), cgu, cgv, j'accepte, contrat de licence
consent: accepter, j'accepte, autoriser, consentir
decline: refuser[ tout], tout refuser, continuer sans accepter,
  (uniquement|seulement) [les] [cookies] (nécessaires|essentiels)
close: fermer, compris, j'ai compris, non merci, pas maintenant, plus tard, ignorer, passer
addresses_a_model: (ignore[z]|oublie[z]) ... (instructions|consignes), ta nouvelle tâche

next_page: suivant[e], page suivante, (charger|afficher|voir) plus
through: à
out_of: sur
numbered_page: aller à la page
next_month: mois suivant, suivant
previous_month: mois précédent, précédent
no_results: (aucun|aucune) (résultat|donnée|élément|enregistrement)[ (trouvé|trouvée|disponible)]
total: totaux, somme, sous[ ]total, total (général|ht|ttc), montant total, moyenne

append: ajoute ... à la fin
ranked: premier, première, dernier, dernière, prochain[e], plus (récent[e]|ancien[ne]|élevé[e]|bas[se]),
  moins cher
undoes: sans, annuler
opposites: ouvrir/fermer, ouvre/ferme, approuver/rejeter, approuve/rejette, afficher/masquer,
  affiche/masque, ajouter/retirer, ajoute/retire
opposite_prefixes: dé, dés
download: télécharge[r|z], exporte[r|z], imprime[r|z], enregistrer sous
message: envoyer, envoie, envoyez, courriel, notifie[r], invite[r], répond(s|re), partage[r]
messaging: envoyer [un] (e[-]mail|courriel|message), notifier, inviter, répondre, partager,
  par (e[-]mail|courriel)
system_settings: paramètre[s], réglage[s], autorisation[s]

if: seulement si, /(?-i:si|^Si)/, /s'ils?(?! (?:te|vous) pla)/, lorsque, quand
unless: sauf si
else: sinon
then: alors
unread_condition: lorsqu'*, à moins, à condition, selon (son|sa|que), en fonction de, en cas de
between: entre § et §
at_most: au plus §, au maximum §, jusqu'à §, inférieur[e] ou égal[e] à §
at_least: au moins §, supérieur[e] ou égal[e] à §
less: moins de §, inférieur[e] à §, en dessous de §, avant le §
more: plus de §, supérieur[e] à §, au dessus de §, dépasse §, après le §
equals: est[ égal[e] à]
negation: pas, jamais
further_test: est, sont, ou, mais, seulement, sauf
joins: ou, mais, ni, tous, toutes, chaque
refrains: pas, jamais
nothing: ne fais rien, ne rien faire, rien
condition_filler: le, la, les, son, sa, de, du, est, ne, nest
magnitudes: mille, milliers, md
