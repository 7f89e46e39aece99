import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_quick_start_works_as_printed(serve, capsys):
    form = "<label>Name <input id=n></label><button onclick=\"post('add', $('#n').value)\">Save</button>"
    site = serve({"/": form})
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.S)
    exec(code, {"URL": site.url})
    assert site.writes == [("add", "Acme"), ("add", "Birch")]
    assert "success: The skill's postconditions hold" in capsys.readouterr().out


def test_every_link_in_the_docs_leads_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            assert target.exists(), f"{page.name} links to {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
                slugs = [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
                assert anchor in slugs, f"{page.name} links to {file}#{anchor}"
