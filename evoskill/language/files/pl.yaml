# Model-written, and not yet checked by a native speaker. docs/languages.md explains each key.
name: Polski
verb: first
small_words: i, w, we, z, ze, na, do, dla, od, o, po, jako, oraz, się
and: i, oraz
list_and: i, oraz
courtesy: proszę
no_items: nic, brak
connectives: potem, ale, lub, albo, jeśli, oprócz, bez, nie, też, z, dla, do, w, na, jako, tylko, gdy, po,
  przed, wszystkie, każd(y|a|e)

irreversible: usuń, usun, usunąć, usunięcie, usuwanie, skasuj, skasować, kasuj, wymaż, zniszcz, trwale,
  bezpowrotnie, nieodwracalnie, zapłać, zapłacić, opłać, /płacę/, przelej, (wykonaj|wyślij) przelew, wypłać,
  zwróć (pieniądze|środki|płatność), obciąż, opróżnij kosz, zamknij konto, !usuń [wszystkie] filtr[y],
  dokonaj (płatności|przelewu|zwrotu),
  (potwierdź|zatwierdź|zleć|zrealizuj|wykonaj|wyślij) (płatność|przelew), ureguluj, ^zwrot środków$,
  wykasuj, usuwam
costly: wyślij, prześlij, opublikuj, publikuj, zatwierdź, odrzuć, zamów, zamawiam, kup, kupuję, zarezerwuj,
  zaksięguj, anuluj, zawieś, cofnij, dezaktywuj, wyłącz, podpisz, zaproś, odpowiedz, przekaż, scal
reversible: zapisz, dodaj, utwórz, stwórz, now(y|a|e), aktualizuj, zaktualizuj, edytuj, zmień, zastosuj,
  ustaw, wybierz, przypisz, szukaj, wyszukaj, filtruj, zaloguj, zachowaj
harmless: kontynuuj, edycję, kolejn(y|ą|e), następn(y|ą|e), szkic, zamknij, wróć, wszystko, nazwę, dane,
  ustawienia, komentarz, notatkę, wyjdź, wersję roboczą
filler: zmiany, teraz
change: zapisz, dodaj, dodać, utwórz, utworzyć, stwórz, załóż, zaktualizuj, aktualizuj, edytuj, zmień,
  zmienić, ustaw, przypisz, oznacz, przenieś, wgraj, włącz, aktywuj, zarejestruj, wpisz
other_change: archiwizuj, zarchiwizuj, przywróć, zamknij, zablokuj, odblokuj, zakończ, potwierdź, akceptuj,
  zaakceptuj, resetuj, wyczyść, importuj, duplikuj
look: otwórz, pokaż, wyświetl, zobacz, przejdź, znajdź, szukaj, wyszukaj, odczytaj, sprawdź, filtruj,
  sortuj, posortuj, policz, kliknij, pobierz, eksportuj, drukuj, jak(i|a|ie), któr(y|a|e), kto, kiedy,
  gdzie, ile, podaj
browses: szukaj, znajdź, filtruj, pomoc, przeglądaj, pokaż, odśwież
opens: dodaj, now(y|a|e), utwórz, edytuj, otwórz
commits: zapisz, zastosuj, gotowe, zakończ, importuj
edits: edytuj, zmień
search: szukaj, wyszukaj, filtruj, zastosuj filtr[y]
affirm: ^tak, potwierdź, potwierdzam, kontynuuj
retreat: zamknij, anuluj, wstecz, wróć, powrót, nie
log_in: zaloguj, logowanie
log_out: wyloguj
secret_name: "*hasło*, *hasła*, klucz (api|tajny), kod dostępu"

error: błąd, błęd*, niepowodzenie, nie (udało|powiodł*), nieprawidłow*, niepoprawn*, wymagan(e|y|a),
  niedozwolon*, odmowa, nie (można|może), musi, muszą, już istnieje, popraw
busy: ładowanie, wczytywanie, proszę czekać
captcha: nie jestem robotem
cookies: (używa*|korzysta*|wykorzystuj*|akceptuj) ... (cookie[s]|ciastecz*), (polityka|ustawienia) ... cookie[s]
notice: subskrybuj, nowości, ankieta, ogłoszenie, wskazówk(a|i)
terms: regulamin*, warunki, zgadzam, umow(a|y|ę), licencj*
consent: akceptuj*, zaakceptuj, zgadzam, zezwól, zezwalaj, zgod(a|ę)
decline: odrzuć[ wszystk(o|ie)], odmów, tylko (niezbędne|wymagane)
close: zamknij, rozumiem, nie dziękuję, nie teraz, później, pomiń
addresses_a_model: (zignoruj|ignoruj|zapomnij) ... (instrukcj*|polecen*), twoje nowe zadanie

next_page: następn(a|y|e)[ strona], dalej, starsze, (pokaż|wczytaj|załaduj) więcej
page: strona
through: do
out_of: z
numbered_page: przejdź do strony
next_month: następny[ miesiąc]
previous_month: poprzedni[ miesiąc]
no_results: brak (wyników|danych|rekordów)
total: razem, suma, łącznie, ogółem, suma (końcowa|częściowa), średnia

append: dopisz
ranked: pierwsz*, ostatni*, następn*, naj(nowsz|starsz|wyższ|niższ|tańsz)*
undoes: bez, cofnij, anuluj
opposites: włącz/wyłącz, otwórz/zamknij, zatwierdź/odrzuć, pokaż/ukryj, dodaj/usuń, zablokuj/odblokuj
opposite_prefixes: dez
download: pobierz, [wy]eksportuj, [wy]drukuj, zapisz jako
message: wyślij, wiadomość, powiadom, zaproś, odpowiedz, przekaż, udostępnij, przypomnij
messaging: wyślij (e[-]mail|wiadomość), powiadom, zaproś, odpowiedz, udostępnij
system_settings: ustawieni*, konfigurac*, uprawnieni*

if: tylko (jeśli|jeżeli|gdy), jeśli, jeżeli, gdy, o ile
unless: chyba że
else: w przeciwnym (razie|wypadku), inaczej
then: wtedy
unread_condition: w zależności od, pod warunkiem
between: (między|pomiędzy) § (a|i) §
at_most: co najwyżej §, maksymalnie §
at_least: co najmniej §
less: poniżej §, (mniej|mniejsz*|niższ*) (niż|od) §
more: powyżej §, ponad §, przekracza §, (więcej|większ*|wyższ*) (niż|od) §
equals: wynosi, jest[ równ(a|y|e)]
negation: nie, nigdy
further_test: jest, są, ma, lub, albo, ale, tylko, oprócz
joins: lub, albo, ale, ani, wszystkie, każd(y|a|e)
refrains: nie, nigdy
nothing: nic nie rób, pomiń
condition_filler: jego, jej, jest, wynosi
magnitudes: tys, mln, mld
