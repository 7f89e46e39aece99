"""`evoskill learn`, while a page or another command is learning."""

from evoskill.curation.learning_lock import only_learner


def test_a_second_learn_is_refused_until_the_first_has_ended(cli, store):
    with only_learner(store):
        assert "another `learn` is at work" in cli("learn").error
    assert "nothing new" in cli("learn").text
