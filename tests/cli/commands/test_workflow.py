from pathlib import Path

FLOW = """\
inputs: [file]
steps:
  - csv: "{file}"
    steps:
      - call: put
        with: {name: "{row.name}"}
"""
FUNCTIONS = """\
def put(name):
    print("putting", name)
    with open("written", "a") as file:
        file.write(name)
    if name == "b":
        raise OSError("no answer")
ALL = {"put": put}
"""
USING = ("--functions", "mine.py:ALL")


def test_check_run_and_resume(cli):
    for name, text in {"add.yaml": FLOW, "mine.py": FUNCTIONS, "rows.csv": "Name\na\nb\nc"}.items():
        Path(name).write_text(text)
    start = ("add.yaml", *USING, "--input", "file=rows.csv")
    assert "3 rows" in cli("workflow", "check", *start).text
    assert not Path(".evoskill").exists()
    assert "needs the input 'file'" in cli("workflow", "run", "add.yaml", *USING).error

    stopped = cli("workflow", "run", *start)
    [listed] = cli("workflow", "list", "--json").json
    assert (stopped.status, listed["name"], listed["status"]) == (4, "add", "unknown")
    assert f"--skip: evoskill workflow resume {listed['id']} {' '.join(USING)}" in stopped.text
    assert "is unfinished" in cli("workflow", "run", *start).error
    assert "only one of" in cli("workflow", "resume", listed["id"], "--done", "--skip").error

    resumed = cli("workflow", "resume", listed["id"][:6], "--done", *USING, "--json")
    assert [step["status"] for step in resumed.json["steps"]] == ["success", "done", "success"]
    assert (resumed.status, Path("written").read_text()) == (0, "abc")
    assert "row 2 call: put" in cli("workflow", "show", listed["id"]).text

    again = cli("workflow", "run", *start, "--json").json["id"]
    assert "abandoned" in cli("workflow", "abandon", again).text


def test_a_mistake_in_the_file_names_its_line(cli):
    Path("bad.yaml").write_text("steps:\n  - task: Add\n    with:\n      name: {row.name}\n")
    assert "bad.yaml, line 4" in cli("workflow", "check", "bad.yaml").error
