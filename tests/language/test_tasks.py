"""Tasks in other languages: their values, their names and their conditions."""

import pytest

from evoskill import Task
from evoskill.learning.tasks.template import TaskTemplate, infer_parameters
from evoskill.model.action import Action
from evoskill.model.screen import Element, Screen
from evoskill.model.skill import Skill, SkillStep
from evoskill.model.stated_condition import stated_condition
from evoskill.model.trajectory import Step
from evoskill.store.skills.rows import name_for


def typed(label, text):
    field = Element(role="textbox", name=label, input="text")
    action = Action(kind="fill", ref="1", text=text)
    return Step(index=0, source="page", action=action, screen=Screen(), target=field, value=text)


@pytest.mark.parametrize(
    ("text", "label", "value", "other", "wanted", "name"),
    [
        ("Acme als Lieferant anlegen", "Name", "Acme", "Birke als Lieferant anlegen", {"name": "Birke"}, "lieferant-anlegen"),
        ("Lege ein Ticket mit dem Thema „Tür klemmt“ an", "Thema", "Tür klemmt", "Lege ein Ticket mit dem Thema „Licht und Luft“ an", {"thema": "Licht und Luft"}, "lege-ticket-thema"),
        ("Ajoute le fournisseur « Acme »", "Nom", "Acme", "Ajoute le fournisseur « Bois et Fils »", {"nom": "Bois et Fils"}, "ajoute-fournisseur"),
        ("Добавь поставщика Ромашка", "Название", "Ромашка", "Добавь поставщика Берёзка", {"название": "Берёзка"}, "добавь-поставщика"),
        ("山田商事を仕入先に追加して", "名前", "山田商事", "佐藤工業を仕入先に追加して", {"名前": "佐藤工業"}, "仕入先に追加して"),
        ("한빛상사를 거래처에 추가해 줘", "이름", "한빛상사", "대한물산을 거래처에 추가해 줘", {"이름": "대한물산"}, "거래처에-추가해"),
        ("Acme'yi tedarikçi olarak ekle", "Ad", "Acme", "Bora'yı tedarikçi olarak ekle", {"ad": "Bora"}, "tedarikçi-ekle"),
        ("เพิ่มลูกค้าสมชายในระบบ", "name", "สมชาย", "เพิ่มลูกค้ามานะในระบบ", {"name": "มานะ"}, "เพิ่มลูกค้า-ในระบบ"),
    ],
)  # fmt: skip
def test_a_value_is_found_wherever_it_stands(text, label, value, other, wanted, name):
    values = infer_parameters(text, [typed(label, value)])
    template = TaskTemplate.of(Task(text), values)
    assert ([*values.values()], template.bind(Task(other))) == ([value], wanted)
    skill = Skill(kind="composite", origin="", task=template.text, steps=[SkillStep(kind="wait")])
    assert name_for(skill) == name


@pytest.mark.parametrize(
    ("text", "value", "other"),
    [
        ("Acme als Lieferant anlegen", "Acme", "Birke nicht als Lieferant anlegen"),
        ("Lösche den Kunden kleine firma gmbh", "kleine firma gmbh", "Lösche den Kunden a und b"),
        ("山田商事を仕入先に追加して", "山田商事", "佐藤と鈴木を仕入先に追加して"),
        ("山田商事を仕入先に追加して", "山田商事", "佐藤や鈴木を仕入先に追加して"),
        ("山田商事を仕入先に追加して", "山田商事", "佐藤だけを仕入先に追加して"),
        ("山田商事を仕入先に追加して", "山田商事", "明日佐藤を仕入先に追加して"),
        ("한빛상사를 거래처에 추가해 줘", "한빛상사", "대한과 민국을 거래처에 추가해 줘"),
        ("한빛상사를 거래처에 추가해 줘", "한빛상사", "내일 대한을 거래처에 추가해 줘"),
        ("Acme als Lieferant anlegen", "Acme", "Morgen Birke als Lieferant anlegen"),
        ("Acme'yi tedarikçi olarak ekle", "Acme", "Yarın Bora'yı tedarikçi olarak ekle"),
        ("添加供应商华为", "华为", "添加供应商小米吧"),
    ],
)
def test_a_further_instruction_is_no_value(text, value, other):
    assert TaskTemplate.of(Task(text), {"name": value}).bind(Task(other)) is None


@pytest.mark.parametrize(
    ("said", "entered"), [("12,50", "12.50"), ("1.200,50", "1200.50"), ("1 200", "1200")]
)
def test_an_amount_that_a_field_took_in_another_form_is_a_value(said, entered):
    steps = [typed("Preis", entered)]
    assert infer_parameters(f"Setze den Preis auf {said}", steps) == {"preis": said}


def test_a_verb_that_an_option_repeats_is_no_value():
    select = Element(role="combobox", name="Action", input="select")
    step = typed("", "Escalate").but(target=select)
    assert infer_parameters("Escalate the ticket", [step]) == {}


def test_a_last_verb_that_a_link_repeats_is_no_value():
    link = Element(role="link", name="追加", row="2", column="リンク")
    opened = typed("", "").but(target=link, action=Action(kind="click", ref="1"))
    steps = [opened, typed("名前", "文房具")]
    assert infer_parameters("文房具をカテゴリに追加して", steps) == {"名前": "文房具"}


@pytest.mark.parametrize(
    ("text", "subject", "operator", "if_true", "if_false"),
    [
        ("Genehmige den Antrag, wenn der Betrag unter 500 liegt, sonst lehne ihn ab", "betrag", "<", "Genehmige", "lehne"),
        ("Genehmige den Antrag, wenn der Betrag nicht über 500 liegt", "betrag", ">", "", "Genehmige"),
        ("Genehmige den Antrag nicht, wenn der Betrag über 500 liegt", "betrag", ">", "", "Genehmige"),
        ("Approuve la demande si le montant n'est pas supérieur à 500", "montant", ">", "", "Approuve"),
        ("Aprueba la solicitud si el importe es menor que 500", "importe", "<", "Aprueba", ""),
        ("Aprove o pedido se o valor for inferior a 500", "valor", "<", "Aprove", ""),
        ("Approva la richiesta se il totale supera 500, altrimenti rifiuta", "totale", ">", "Approva", "rifiuta"),
        ("Keur de aanvraag goed als het bedrag lager is dan 500", "bedrag", "<", "Keur", ""),
        ("Godkänn ansökan om beloppet är under 500", "beloppet", "<", "Godkänn", ""),
        ("Zatwierdź wniosek, jeśli kwota nie przekracza 500", "kwota", ">", "", "Zatwierdź"),
        ("Schval žádost, pokud je částka nižší než 500", "částka", "<", "Schval", ""),
        ("Если сумма меньше 500, одобри заявку, иначе отклони", "сумма", "<", "одобри", "отклони"),
        ("Схвали заявку, якщо сума перевищує 500", "сума", ">", "Схвали", ""),
    ],
)  # fmt: skip
def test_a_condition_is_read(text, subject, operator, if_true, if_false):
    test = stated_condition([text], ()).test
    sides = ["".join(side.split()[:1]) for side in (test.if_true, test.if_false)]
    assert (test.subject, test.operator, test.bounds) == ({subject}, operator, ("500",))
    assert sides == [if_true, if_false]


@pytest.mark.parametrize(
    "text",
    [
        "Genehmige den Antrag, wenn der Betrag unter 500 liegt und er offen ist",
        "Genehmige alle Anträge unter 500",
        "金額が500未満の場合は申請を承認して",
        "금액이 500 미만이면 승인해 줘",
        "Tutar 500'den azsa talebi onayla",
        "Stok yoksa ürünü kapat",
        "Godkend ansøgningen hvis beløbet er lavt",
    ],
)
def test_another_condition_is_noticed_and_not_read(text):
    assert stated_condition([text], ()).test is None


@pytest.mark.parametrize(
    "text",
    [
        "Acme als Lieferant anlegen",
        "Voeg Acme toe als leverancier",
        "Añade el cliente que se llama Ana",
        "Přidej si kontakt do seznamu",
        "Skriv en kommentar om leveransen",
        "Bursa şubesini ekle",
        "画面の名前を変更して",
        "화면 이름을 변경해 줘",
    ],
)
def test_an_everyday_word_is_no_condition(text):
    assert stated_condition([text], ()) is None
