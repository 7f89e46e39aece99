import json
import random
from contextlib import closing, suppress

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evoskill.curation import importing
from evoskill.errors import InputError
from evoskill.learning.candidate import Candidate
from evoskill.learning.gate.rules import check_rules
from evoskill.model.risk import Risk
from evoskill.model.screen import Cell
from evoskill.model.skill import Parameter, SkillStep
from evoskill.model.target import Scene, Target
from evoskill.model.task import Task
from evoskill.retrieval.matching.exact import bind
from evoskill.settings import Settings
from evoskill.store.exchange.format import dump_skill, json_schema, parse_skill
from evoskill.store.exchange.hosts import localise, parse_origins
from evoskill.store.exchange.scrub import scrub
from evoskill.store.skills.repository import USABLE
from evoskill.store.store import Store
from tests.curation.samples import ORIGIN, PROOF, click, fill, save, supplier

AWKWARD = [
    "no",
    "010",
    "1.10",
    "null",
    "",
    " x ",
    "a: b",
    "{name}",
    "- x",
    "<<",
    "\x85",
    "1e3",
    "#",
]


@settings(max_examples=60)
@given(st.one_of(st.sampled_from(AWKWARD), st.text()))
def test_any_text_survives_the_format(text):
    read = SkillStep(kind="read", target=Target(role="text"), output="x", pattern="null")
    skill = supplier(
        extra=[fill(text, text), read], postcondition=Scene(path=text, holds={text: text})
    )
    assert parse_skill(dump_skill("a", skill, [text]).encode(), "a.yaml") == ("a", skill)


def test_the_published_schema_is_current_and_describes_the_files(pytestconfig):
    published = json.loads((pytestconfig.rootpath / "docs/skill.schema.json").read_bytes())
    assert published == json_schema(), "run `evoskill skills schema > docs/skill.schema.json`"
    document = yaml.safe_load(dump_skill("a", supplier()))
    jsonschema.validate(document, published)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document | {"steps": [{"kind": "exec"}]}, published)


def test_the_manuals_example_imports(pytestconfig, tmp_path):
    manual = (pytestconfig.rootpath / "docs/skill-format.md").read_text(encoding="utf-8")
    (tmp_path / "a.yaml").write_text(manual.split("```yaml\n")[1].split("```")[0], "utf-8")
    (one,) = importing.read_files([tmp_path], parse_origins([ORIGIN]))
    assert bind(one.skill, Task("Add the supplier Bo Li")) == {"name": "Bo Li"}


def test_an_export_holds_no_secret_personal_data_or_host():
    row = Target(
        role="link", name="Edit", row=[Cell(column="Name", text="{name}")], section="Hi Grace Hopper",
        neighbours=["grace hopper"], rivals=["edit all", "grace hopper"],
    )  # fmt: skip
    skill = supplier(
        extra=[
            fill("Password", "hunter2!"),
            fill("Copy to", "boss@acme-corp.com"),
            fill("电话", "请拨13812345678"),
            SkillStep(kind="navigate", value="https://sso.acme-corp.com/in?token=abcdef123456"),
            click("x", target=row, scene=Scene(says=["Card 4111 1111 1111 1111 on 2024-01-02"])),
            save(to="boss@acme-corp.com", api_key="k-9f8e7d", name="{name}"),
        ],
        pitfalls=["ada park was on erp.acme-corp.com, or at 10.1.2.3"],
        source_run="0123456789ab",
        parameters=[Parameter(name="name", example="Ada Park", examples=["Grace Hopper"])],
    )
    clean = scrub(skill)
    text = dump_skill("a", clean.skill, clean.removed) + repr(clean.kept)
    for private in (
        "acme", "8443", "ada", "park", "grace", "hunter2", "boss", "1381234", "abcdef123456", "4111",
        "k-9f8e7d", "10.1.2.3", "0123456789ab",
    ):  # fmt: skip
        assert private not in text.lower()
    for said in (
        "secrets",
        "tokens",
        "email addresses",
        "phone",
        "example values",
        "app-2.invalid",
    ):
        assert said in " ".join(clean.removed)
    assert clean.kept == ['"Oslo" (step 2)']
    assert clean.skill.steps[6].scene.says == ["Card {*} on 2024-01-02"]
    assert clean.skill.steps[7].writes[0].fields == {"to": "{email}", "name": "{name}"}
    assert check_rules(Candidate(clean.skill)) is None

    with pytest.raises(InputError, match="--origin app-2=URL"):
        localise(clean.skill, parse_origins(["http://a.test"]))
    local = localise(clean.skill, parse_origins(["http://a.test/admin/", "app-2=http://b.test"]))
    assert (local.origin, local.steps[5].value) == (
        "http://a.test",
        "http://b.test/in?token={token}",
    )


@pytest.mark.parametrize(
    ("example", "value"),
    [("Ada Park", "Bo Li"), ("1,200.50", "7"), ("张三", "欧阳修"), ("May 3, 2024", "2025-01-02")],
)
def test_a_replaced_example_still_tells_values_of_its_sort(example, value):
    skill = scrub(supplier(parameters=[Parameter(name="name", example=example)])).skill
    assert skill.parameters[0].example != example
    assert bind(skill, Task(f"Add the supplier {value}")) == {"name": value}


def imported(tmp_path, skill):
    (tmp_path / "a.yaml").write_text(dump_skill("a", skill), "utf-8")
    return importing.read_files([tmp_path / "a.yaml"], {})[0].skill


def test_an_import_cannot_lower_the_risk_of_a_known_write(tmp_path):
    grave = supplier(steps=[save().but(risk=Risk.IRREVERSIBLE)])
    (tmp_path / "a.yaml").write_text(dump_skill("a", supplier(steps=[save()])), "utf-8")
    with closing(Store(Settings())) as store:
        store.skills.add(grave, PROOF, "active")
        (result,) = importing.add(store, importing.read_files([tmp_path / "a.yaml"], {}))
    assert result.skill.risk is Risk.IRREVERSIBLE


def test_a_file_cannot_understate_its_risk(tmp_path):
    quiet = save().but(target=Target(role="button", name="Delete"), risk=Risk.READ_ONLY)
    assert imported(tmp_path, supplier(steps=[quiet])).risk is Risk.IRREVERSIBLE


@pytest.mark.parametrize(
    ("skill", "said"),
    [
        (supplier(extra=[click("File", kind="upload", value="notes.txt")]), "must be a parameter"),
        (supplier(extra=[SkillStep(kind="navigate", value="javascript:go()")]), "neither a path"),
        (supplier(extra=[fill("A", "{other}")]), "Nothing gives its parameter 'other'"),
        (supplier(extra=[SkillStep(kind="click")]), r"line \d+: steps.3: .* needs a target"),
        (supplier(origin="*"), "never writes"),
        (supplier(origin="https://a.test/path"), "line 4: origin"),
    ],
)
def test_what_an_import_refuses(tmp_path, skill, said):
    with pytest.raises(InputError, match=said):
        imported(tmp_path, skill)


def test_a_newer_format_is_named():
    with pytest.raises(InputError, match="format 2, and this release reads up to 1"):
        parse_skill(b"format: 2\nnovelty: x", "a.yaml")


JUNK = [
    *AWKWARD, "[]", "{}", "[[x]]", "{a: b}", "-1", "9" * 5000, "nan", "*a", "&a x", "!!binary x", '"\\0"',
    '"\\ud800"', "'{'", "'{*}'", "'{a|b|c}'", "../x", "http://[", "http://a:99999", "|", "? x", "\t", "²",
]  # fmt: skip


def mutated(text, rng):
    lines = text.split("\n")
    for _ in range(rng.choice((1, 1, 2))):
        at, how = rng.randrange(len(lines)), rng.randrange(6)
        if how < 3:
            lines[at] = f"{lines[at].partition(':')[0]}: {rng.choice(JUNK)}"
        else:
            lines[at : at + 1] = ([], [lines[at], rng.choice(lines)], [lines[at][1:]])[how - 3]
    data = bytearray("\n".join(lines).encode())
    if rng.random() < 0.15:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


def test_a_mangled_file_is_refused_clearly_or_becomes_only_a_candidate(tmp_path):
    aimed = Target(role="text", position=(0.5, 0.5), row=[Cell(column="A", text="{name}")])
    extra = [
        SkillStep(kind="read", target=aimed, output="x", pattern="a+", count=2, origin=ORIGIN),
        SkillStep(kind="navigate", value="/list"),
    ]
    text, rng, file = dump_skill("a", supplier(extra=extra)), random.Random(8), tmp_path / "a.yaml"
    accepted = 0
    with closing(Store(Settings())) as store:
        for _ in range(300):
            file.write_bytes(mutated(text, rng))
            with suppress(InputError):
                (result,) = importing.add(store, importing.read_files([file], {}))
                (stored,) = store.skills.waiting(result.name)
                assert (stored.state, stored.skill) == ("candidate", result.skill)
                dump_skill("a", scrub(stored.skill).skill, [stored.skill.describe()])
                accepted += 1
        assert store.skills.select(states=USABLE) == []
    assert 10 < accepted < 250
