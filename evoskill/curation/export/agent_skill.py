"""A skill as a folder in the Agent Skills format: instructions, and a script where one can be."""

import json
import re
import unicodedata
from contextlib import suppress

from evoskill.curation import skill_requests
from evoskill.curation.display import tally
from evoskill.curation.export import script
from evoskill.curation.export.rendering import markdown_line, one_line, render
from evoskill.model import template
from evoskill.model.text import quote, shorten
from evoskill.store.exchange.format import dump_skill
from evoskill.store.exchange.scrub import Scrubbed

_NAME, _DESCRIPTION = 58, 900  # within the format's 64 and 1024, with room for a number


def folder_name(name: str) -> str:
    lower = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).lower())
    return "-".join(re.findall(r"[^\W_]+", lower))[:_NAME].strip("-") or "skill"


def write(name: str, clean: Scrubbed) -> dict[str, str]:
    skill, scripts = clean.skill, {}
    with suppress(script.Unscriptable):
        scripts["scripts/run.py"] = script.write(name, skill)
    fixed = {p.name: p.example for p in skill.parameters if p.pinned}
    tasks = [quote(template.show(text, fixed), 200) for text in (skill.task, *skill.wordings)]
    about = (
        f"Does the task {tasks[0]} in a web application. Use when asked to {' or '.join(tasks)}."
    )
    if skill.trigger:
        where = "in that application" if skill.is_lifted else "on that screen"
        about = f"{skill.describe()} Use when working {where} in a browser."
    # The format's parsers end the front matter at the first three dashes, wherever they stand.
    description = re.sub("-{3,}", "–", shorten(one_line(about), _DESCRIPTION))
    description = description.replace("<", "‹").replace(">", "›")  # the format allows no tags
    instructions = render(
        "SKILL.md.j2", name=name, description=json.dumps(description, ensure_ascii=False),
        skill=skill, scripted=bool(scripts), options=script.options(skill), line=markdown_line,
        show=template.show, writes=skill_requests.declared(skill),
        lookups=tally(skill_requests.named(skill.background)),
        incidental=tally(skill_requests.named(skill.incidental), limit=None),
    )  # fmt: skip
    source = dump_skill(name, skill, [f"Removed: {what}" for what in clean.removed])
    return {"SKILL.md": instructions, "references/skill.yaml": source, **scripts}
