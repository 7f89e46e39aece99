"""The shipped language files, and the syntax of their entries."""

import re

import pytest

from evoskill.language import lexicon, phrases, sentences, shipped, wording
from evoskill.model.language_file import checked_entries
from evoskill.model.risk import risk_of

FILES = shipped.files()
# Delete a record; save; log in; the next page; an error; a password; decline cookies.
SAID = {
    "en": ("Delete tag", "Save changes", "Sign in", "Next ›", "It failed", "Password", "Reject all"),
    "zh": ("删 除", "保存并继续编辑", "登录", "下一页", "保存失败", "密码", "全部拒绝"),
    "es": ("Sí, eliminar", "Guardar cambios", "Iniciar sesión", "Siguiente", "No se pudo guardar", "Contraseña", "Rechazar todo"),
    "de": ("Tag löschen", "Sichern und weiter bearbeiten", "Anmelden", "Weiter", "Fehler beim Speichern", "Passwort", "Nur notwendige Cookies"),
    "fr": ("SUPPRIMER DEFINITIVEMENT", "Enregistrer et ajouter un nouveau", "Se connecter", "Page suivante", "Ce champ est obligatoire.", "mot_de_passe", "Tout refuser"),
    "pt": ("Excluir selecionados", "Salvar e continuar editando", "Entrar", "Próxima", "Valor inválido", "Senha", "Rejeitar todos"),
    "it": ("Elimina", "Salva le modifiche", "Accedi", "Successiva", "Valore non valido", "Password", "Rifiuta tutto"),
    "nl": ("Klant verwijderen", "Opslaan en opnieuw bewerken", "Inloggen", "Volgende", "Opslaan mislukt", "Wachtwoord", "Alles weigeren"),
    "pl": ("Usuń zaznaczone", "Zapisz zmiany", "Zaloguj się", "Następna", "Wystąpił błąd", "Hasło", "Odrzuć wszystkie"),
    "cs": ("Smazat", "Uložit změny", "Přihlásit se", "Další", "Neplatná hodnota", "Heslo", "Odmítnout vše"),
    "sv": ("Ta bort", "Spara och stäng", "Logga in", "Nästa", "Ett fel uppstod", "Lösenord", "Endast nödvändiga"),
    "tr": ("KAYDI SİL", "Değişiklikleri kaydet", "Giriş yap", "Sonraki", "Geçersiz değer", "Şifre", "Tümünü reddet"),
    "ru": ("Удалить выбранные", "Сохранить и продолжить редактирование", "Войти", "Далее", "Произошла ошибка", "Пароль", "Отклонить все"),
    "uk": ("Видалити", "Зберегти зміни", "Увійти", "Наступна", "Сталася помилка", "Пароль", "Відхилити всі"),
    "ja": ("削除する", "保存して編集を続ける", "ログイン", "次へ", "エラーが発生しました", "パスワード", "すべて拒否"),
    "ko": ("선택 항목 삭제", "변경 사항 저장", "로그인", "다음", "저장에 실패했습니다", "비밀번호", "모두 거부"),
}  # fmt: skip
NEEDED = {"irreversible", "costly", "reversible", "change", "look", "log_in", "log_out", "affirm", "retreat",
          "next_page", "error", "consent", "cookies", "secret_name", "negation", "unread_condition", "total"}  # fmt: skip


@pytest.mark.parametrize("code", SAID)
def test_each_language_knows_the_everyday_words(code):
    delete, save, log_in, onward, error, secret, decline = SAID[code]
    assert risk_of(delete, language=code) == "irreversible"
    assert risk_of(save, ["POST /x"], language=code) == "reversible"
    assert wording.LOG_IN.search(log_in) and wording.NEXT_PAGE.search(onward)
    assert wording.ERROR.search(error) and not wording.ERROR.search(save)
    assert wording.SECRET_NAME.search(secret) and wording.DECLINE.search(decline)
    assert FILES[code].keys() >= NEEDED


@pytest.mark.parametrize("code", FILES)
def test_every_entry_can_be_read_and_its_needle_hides_no_match(code):
    for listed in FILES[code].values():
        for entry in phrases.entries(checked_entries(listed)):
            assert entry.startswith("/") == entry.endswith("/")
            if not re.search(r"[][()|*^$/!§.]", entry):
                assert phrases.parse(entry).needle in phrases.folded(entry)
                assert re.fullmatch(phrases.parse(entry).pattern, entry)


@pytest.mark.parametrize(
    ("entry", "hits", "misses"),
    [
        ("write off", ["Write off", "write-off", "/write_off"], ["writeoff", "rewrite off"]),
        ("storn*", ["Stornieren"], ["Teilstorno"]),
        ("void", ["VOID", "void_it", "void2", "请void订单"], ["avoid", "voided", "请avoid订单"]),
        ("close [the|my] book[s]", ["Close books", "close my book"], ["close your book"]),
        ("lege ... ab", ["Lege es ab"], ["Legende ab", "Lege Kabel"]),
        ("^ab$", ["Ab!"], ["ab Lager"]),
        ("ausbüchen", ["AUSBUCHEN", "ausbuechen"], []),
        ("öde", ["Öde"], ["ode"]),
        ("作废", ["全部作 废"], []),
        ("a.b+", ["a.b+"], ["axbb"]),
        ("purge, !purge cache", ["Purge all"], ["Purge cache"]),
    ],
)
def test_the_syntax_of_an_entry(entry, hits, misses):
    meaning = lexicon.Meaning("own")
    with lexicon.extended([("xx", {"own": entry})]):
        assert [text for text in (*hits, *misses) if meaning.search(text)] == hits
    assert not meaning.search(hits[0])


@pytest.mark.parametrize(
    ("sentence", "language", "verb"),
    [
        ("Please add a supplier in Las Vegas", "en", "add"),
        ("… als Lieferant anlegen", "de", "anlegen"),
        ("Ändere den Preis von …", "de", "Ändere"),
        ("Voeg … toe als leverancier", "nl", "Voeg"),
        ("Пожалуйста, удали клиента …", "ru", "удали"),
        ("… tedarikçisini ekle", "tr", "ekle"),
        ("仕入先…を追加してください", "ja", "を追加してください"),
        ("공급업체 …를 삭제해 주세요", "ko", "삭제해 주세요"),
    ],
)
def test_a_sentences_language_and_verb(sentence, language, verb):
    assert (lexicon.languages_of(sentence), sentences.verb_of(sentence)) == ({language}, verb)
