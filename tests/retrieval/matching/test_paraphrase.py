import pytest
from hypothesis import given
from hypothesis import strategies as st

from evoskill import Task
from evoskill.model.skill import Parameter, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.write import WriteSpec
from evoskill.retrieval.matching.paraphrase import match_paraphrase, may_match, wordings
from evoskill.retrieval.matching.values import mask_task
from tests.support.retrieval import skill

ADD = 'Add the supplier "{a}" in "{b}"'
PHONE = 'Change the phone of the supplier "{a}" to "{b}".'
MOVE = 'Move the stock from "{a}" to "{b}"'
JOIN = 'Add the user "{a}" to the group "{b}"'
PHONE_ZH = "把供应商“{a}”的电话改为“{b}”"


def matched(wording, text, *, known=None, **task):
    task = Task(text, **task)
    known, masked = known or skill(wording), mask_task(task)
    found = match_paraphrase(known, task, masked)
    # Whatever any test here accepts must get past the quick test that a run puts first.
    assert found.objection or any(may_match(text, task, masked) for text in wordings(known))
    return found


@pytest.mark.parametrize(
    ("wording", "text"),
    [
        (ADD, 'Please create a new vendor called "Li Wen" in "Oslo".'),
        (ADD, "Register Li Wen as a supplier in Oslo"),
        (ADD, 'In "Oslo", add the supplier "Li Wen"'),
        (PHONE, 'Set supplier "Li Wen"\'s telephone number to "Oslo"'),
        (PHONE, 'For the supplier "Li Wen", update the phone to "Oslo"'),
        (MOVE, 'Move the stock to "Oslo" from "Li Wen"'),
        (JOIN, 'To the "Oslo" group, add user "Li Wen"'),
        (PHONE_ZH, "请将供应商“Li Wen”的电话号码更新为“Oslo”。"),
        (PHONE_ZH, "修改供应商Li Wen的电话为Oslo"),
        ("添加供应商“{a}”，城市为“{b}”", "新建一个名为“Li Wen”的供应商，城市：“Oslo”"),
    ],
)
def test_other_words_give_the_same_values(wording, text):
    assert matched(wording, text).values == {"a": "Li Wen", "b": "Oslo"}


@pytest.mark.parametrize(
    ("wording", "text", "why"),
    [
        (ADD, 'Delete the supplier "X" in "Y"', 'starts with "delete"'),
        (ADD, 'Create the customer "X" in "Y"', 'adds "customer" and leaves out "supplier"'),
        (ADD, 'Don\'t create the supplier "X" in "Y"', "negation"),
        (ADD, 'Create the supplier "X" in "Y"?', "question"),
        (ADD, 'Create the supplier "X" in "Y" if it is missing', "adds"),
        (ADD, 'Create the supplier "X" for "Y"', "related differently"),
        (ADD, 'Create the supplier "X"', "related differently"),
        (ADD, "Create the supplier Li Wen in Oslo Tomorrow", 'adds "tomorrow"'),
        (ADD, "Create the supplier list in Oslo", 'adds "list"'),
        (ADD, "Create the supplier Li Wen in ALL Cities", "more than a value"),
        (JOIN, 'Create the user "X" in the group "Y"', 'starts with "create"'),
        (JOIN, 'Add the group "Y" to the user "X"', "related differently"),
        ('Remove the user "{a}" from "{b}"', 'Delete the user "X" from "Y"', "starts with"),
        ('Update the plugin "{a}"', 'Edit the plugin "X"', "starts with"),
        ('Delete the manager of "{a}"', 'Remove the manager "X"', "related differently"),
        ('Delete the comment of "{a}"', 'Remove the comments of "X"', 'adds "comments"'),
        ('Change the price of "{a}" to "{b}"', 'Set the price for Monday to "Y"', "monday"),
        ('Change the price of "{a}" to "{b}"', 'Set the price for 2027-01-01 to "Y"', "quote it"),
        ('Approve "{a}" and then pay "{b}"', 'Pay "Y" and then approve "X"', "starts with"),
        ('Set "{a}" to "Done"', 'Change "X" to "Void"', 'other than "Done"'),
        ('Move "{a}" to plan A', 'Move "X" to the plan', "leaves out"),
        ('List "{a}" by name from A to Z', 'Show "X" by name from Z to A', "descending"),
        (PHONE_ZH, "不要把供应商“甲”的电话改成“乙”", "negation"),
        (PHONE_ZH, "把供应商“甲”的电话改成“乙”了吗", "question"),
        (PHONE_ZH, "把供应商“甲”的传真改成“乙”", 'adds "传真"'),
        ("删除供应商{a}", "移除供应商分类", 'adds "分类"'),
    ],
)
def test_a_near_miss_is_turned_down_with_its_reason(wording, text, why):
    found = matched(wording, text)
    assert found.values is None
    assert why in found.objection


def test_a_chinese_name_needs_no_quotes_if_it_is_like_the_example():
    person = skill("添加员工{name}", examples={"name": "张三"})
    assert matched("", "新增一名员工李文", known=person).values == {"name": "李文"}
    assert matched("", "新增员工分组", known=person).values is None


def test_the_tasks_parameters_mark_values_and_may_not_contradict_the_text():
    text = "Create the supplier nuts and bolts in oslo"
    values = {"a": "nuts and bolts", "b": "oslo"}
    assert matched(ADD, text, params=values).values == values
    assert matched(ADD, text, params={"x": "nuts and bolts", "y": "oslo"}).values == values
    assert matched(ADD, text, params={"b": "nuts and bolts", "a": "oslo"}).values is None
    assert matched(ADD, text, params=values | {"limit": "500"}).values is None


def test_pinned_values_and_directions_still_hold():
    pinned = [Parameter(name="a", example="X"), Parameter(name="b", example="Oslo", pinned=True)]
    known = skill(ADD, parameters=pinned, directions=["Click New"])
    text = 'Create the supplier "Y" in "Oslo"'
    assert matched("", text, known=known, steps=["Click New"]).values
    assert not matched("", text, known=known, steps=["Click Import"]).values
    assert not matched("", text.replace("Oslo", "Bonn"), known=known).values


def test_a_value_may_be_called_what_the_skills_own_screen_calls_it():
    pick = SkillStep(
        kind="click", target=Target(role="link", name="{a}"), scene=Scene(headings=["Products"])
    )
    known = skill('Hide "{a}"', steps=[pick])
    assert matched("", 'Hide the product "X"', known=known).values == {"a": "X"}
    assert matched("", 'Hide the category "X"', known=known).values is None


def test_to_open_is_to_view_only_where_the_skill_writes_nothing():
    wording, text = 'Open the account "{a}"', 'View the account "X"'
    step = SkillStep(kind="press", writes=[WriteSpec(method="POST", path="/accounts")])
    assert matched(wording, text).values
    assert not matched("", text, known=skill(wording, steps=[step])).values


REWORDED = ["Update", "the", "phone", "of", "vendor", '"X"', "to", '"Y"']


@given(
    st.integers(0, len(REWORDED)),
    st.text("aeinorstd", min_size=4) | st.sampled_from(["not", "no", "all", "if", "or", "5", "?"]),
)
def test_any_further_word_is_turned_down(at, word):
    assert matched(PHONE, " ".join([*REWORDED[:at], word, *REWORDED[at:]])).values is None


@given(
    st.text(st.sampled_from(list("ab {}|\\$1,?把的'<>%")), min_size=1).map(str.strip).filter(bool)
)
def test_a_quoted_value_arrives_as_it_was_written(value):
    value = " ".join(value.split())
    found = matched(PHONE, f'Set the phone of vendor "{value}" to "555"')
    assert found.values == {"a": value, "b": "555"}


@given(
    st.lists(
        st.sampled_from([*REWORDED, "'s", "of", ",", "named", "把", "\ue000", "{", "."]), min_size=1
    )
)
def test_no_text_raises(pieces):
    found = matched(PHONE, " ".join(pieces))
    assert (found.values is None) == bool(found.objection)
