"""What a task may hold."""

import pytest

from evoskill import EvoskillError, Task


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"text": " "}, "needs text"),
        ({"text": "x" * 20_001}, "20000 characters"),
        ({"text": "x", "url": "example.com"}, "whole address"),
        ({"text": "x", "params": {"a": {"b": 1}}}, "nested"),
        ({"text": "x", "params": {"a|b": 1}}, "cannot name a value"),
        ({"text": "x", "expect": {"title": "y"}}, "title"),
        ({"text": "x", "steps": "Click"}, "list of sentences"),
    ],
)
def test_a_bad_task_names_its_fault(given, said):
    with pytest.raises(EvoskillError, match=said):
        Task(**given)


def test_a_task_does_not_print_its_secrets():
    assert "hunter" not in repr(Task("x", secrets={"key": "hunter"}))
