from tests.decisions.desk import Desk


def test_a_change_is_previewed_made_once_listed_and_undone(cli, store, documented, monkeypatch):
    monkeypatch.setenv("EVOSKILL_REVIEWER", "Ann")
    desk = Desk(store)
    skill, run_id = desk.teach()
    preview = cli("runs", "mark", run_id, "--failed", "--dry-run")
    assert preview.status == 0 and f"{skill.name} is out of use" in preview.text
    assert desk.state(skill) == (1, "active")

    first, second = (cli("runs", "mark", run_id, "--failed") for _ in range(2))
    assert (first.status, second.status, desk.state(skill)) == (0, 0, (1, "rejected"))
    latest, _ = documented(cli("changes", "--json").json)
    assert latest["who"] == "Ann" and f"undo {latest['id']}" in first.text
    assert "Ann" in cli("skills", "history", skill.name).text

    assert f"{skill.name} serves again." in cli("undo", latest["id"][:6]).text
    assert cli("undo", latest["id"]).status == 0 and desk.state(skill) == (1, "active")
    assert "Undone by Ann." in cli("changes").text
    assert "no change" in cli("undo", "zzz").error
