import pytest

from evoskill import Task
from evoskill.model.skill import Parameter
from evoskill.retrieval.matching.exact import bind_wording

NAME = [Parameter(name="name", example="Ada Park")]


def bound(text, wording="Add the supplier {name}", parameters=NAME, **options):
    return bind_wording(wording, [], parameters, Task(text, **options))


@pytest.mark.parametrize(
    ("text", "params"),
    [
        ("Add the supplier Li Wen", {}),
        ("Please add the supplier Li Wen.", {}),
        ("add supplier Li Wen", {"name": "Li Wen"}),
        ("Add the supplier Li Wen", {"who": "Li Wen"}),
    ],
)
def test_the_same_task_binds(text, params):
    assert bound(text, params=params) == {"name": "Li Wen"}


@pytest.mark.parametrize(
    "text",
    [
        "Delete the supplier Li Wen",
        "Add the customer Li Wen",
        "Do not add the supplier Li Wen",
        "Add the supplier Li Wen?",
        "Add the supplier Li Wen and email her",
        "Add the supplier Li Wen tomorrow",
        "Add the supplier Li Wen to the blocklist",
    ],
)
@pytest.mark.parametrize("params", [{}, {"name": "Li Wen"}])
def test_a_near_miss_does_not(text, params):
    assert bound(text, params=params) is None


def test_a_parameter_that_the_skill_would_ignore_does_not_bind():
    assert bound("Add the supplier Li Wen", params={"name": "Li Wen", "city": "Oslo"}) is None


def test_directions_that_the_skill_never_saw_do_not_bind():
    assert bound("Add the supplier Li Wen", steps=['Tick "Preferred"']) is None


def test_a_pinned_value_holds_the_skill_to_it():
    pinned = [Parameter(name="name", example="Ada Park", pinned=True)]
    assert bound("Add the supplier Ada Park", parameters=pinned)
    assert bound("Add the supplier Li Wen", parameters=pinned) is None


def test_quotes_let_a_value_hold_anything():
    assert bound('Note "milk and eggs, too"', 'Note "{name}"') == {"name": "milk and eggs, too"}


def test_chinese():
    example = [Parameter(name="name", example="张三")]
    assert bound("新增供应商王小五", "新增供应商{name}", example) == {"name": "王小五"}
    assert bound("新增供应商王五并删除李四", "新增供应商{name}", example) is None


@pytest.mark.parametrize(
    ("said", "fits"),
    [
        ("O'Brien", True),
        ("rock 'n' roll", True),
        ("red' and 'green", False),
        ("red' to the order 'A-17", False),
    ],
)
def test_a_value_in_single_quotes_ends_where_they_close(said, fits):
    values = bound(f"Add the tag '{said}'", "Add the tag '{name}'")
    assert values == ({"name": said} if fits else None)
