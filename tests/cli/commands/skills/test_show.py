from tests.cli.records import a_skill


def test_list_marks_weaker_evidence(cli, store, documented):
    strong = a_skill(store)
    assert "*" not in cli("skills", "list").out
    weak = a_skill(store, "pending", "recording", task="Rename the supplier {name}")
    shown = cli("skills", "list").text
    assert f"{strong.name} active costly 80% 1/1 sandbox {weak.name}" in shown
    assert "pending costly 55% 1/1 recording* * Weaker evidence" in shown
    (listed,) = documented(cli("skills", "list", "--state", "pending", "--json").json)
    assert (listed["id"], listed["evidence"]["weak"]) == (weak.id, True)


def test_show_tells_what_a_skill_does_and_why_it_is_trusted(cli, store, documented):
    skill = a_skill(store, basis="recording")
    a_skill(store, "rejected", label="Import", reason="it broke another task")
    shown = cli("skills", "show", skill.name).text
    for said in (
        '1 fill textbox "Name" with "{name}"',
        '2 click button "Save supplier"',
        'Step 2 click button "Save supplier" POST /api/save (expects 201) name = {name}',
        "Weaker: replayed on a recording",
        "failed passed yes 0 Add the supplier Bo Li",
        "From run 0123456789ab",
        "it broke another task",
    ):
        assert said in shown
    data = documented(cli("skills", "show", skill.id[:5], "--json").json)
    assert [(v["version"], v["state"]) for v in data["versions"]] == [
        (1, "active"),
        (2, "rejected"),
    ]
    assert data["writes"] == [
        {
            "step": 2, "method": "POST", "path": "/api/save", "fields": {"name": "{name}"},
            "operation": None, "encodings": [], "untraced": [], "partial": False,
        }
    ]  # fmt: skip


def test_show_gives_the_reason_for_a_rejection(cli, store):
    skill = a_skill(store, "rejected", reason="it never fired")
    assert "Rejected it never fired" in cli("skills", "show", skill.name).text
