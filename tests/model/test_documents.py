from typing import Literal

import pytest

from evoskill.errors import InputError
from evoskill.model.base import Data
from evoskill.model.documents import MAX_BYTES, parse_document, read_document


class Line(Data):
    kind: Literal["click", "fill"]
    value: str = "default"
    max_tries: int = 1
    optional: bool = False


class Sheet(Data):
    version: Literal[1] = 1
    title: str = ""
    note: str | None = "none given"
    params: dict[str, str | list[str]] = {}
    lines: list[Line] = []


def read(text: str) -> Sheet:
    return parse_document(text.encode(), Sheet, "sheet.yaml")


@pytest.mark.parametrize("text", ["no", "010", "1.10", "null", "~", "1e3", "12:30", "2024-01-02"])
def test_text_stays_as_typed(text):
    sheet = read(f"title: {text}\nparams: {{On: [{text}]}}")
    assert (sheet.title, sheet.params) == (text, {"On": [text]})


def test_fields_say_what_a_value_is():
    sheet = read(
        "VERSION: 1\nNote: null\nLines:\n- {Kind: Fill, Max-Tries: 010, optional: yes}\n"
        "- &a {kind: click, value: }\n- {<<: *a, value: ''}\n---\n"
    )
    assert sheet.note is None
    assert sheet.lines == [
        Line(kind="fill", max_tries=10, optional=True),
        Line(kind="click"),
        Line(kind="click", value=""),
    ]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [(e, "添加供应商") for e in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gbk")]
    + [("gbk", t) for t in ("保存", "张三", "新建 Order", "删除订单“甲”", "王喆")]
    + [("cp1252", t) for t in ("Müller", "Größe", "café – 5 €", "Zoë’s", "Señor Ávila", "ação")],
)
def test_files_as_people_save_them(encoding, title):
    data = f"title: {title}\r\nlines:\r\n- kind: click\r\n".encode(encoding)
    assert parse_document(data, Sheet, "x").title == title


BOMB = "params:\n  a0: &a0 [x, x]\n" + "".join(
    f"  a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 25)
)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("title: a\ntitle: b", "line 2: 'title' is given twice"),
        ("title: a\nTitle: b", "line 2: 'title' is given twice"),
        ("lines:\n- kind: click\n  valeu: x", "line 3: lines.1.valeu: .*is it 'value'"),
        ("lines:\n- kind: click\n- value: x", "line 3: lines.2: 'kind' is missing"),
        ("title: {name}", "line 1: title: this should be text"),
        ("params:\n\ta: b", "line 2: .*tab"),
        ("title: 'open", "not valid YAML"),
        ("title: !!python/name:len x", "tags are not supported"),
        ("title: a\n---\ntitle: b", "line 3: a second document"),
        ("title: a\nnote: \x07", "line 2: a control character"),
        ("# nothing", "empty"),
        ("just words", "should be a mapping"),
        ("lines: &a [*a]", "no anchor"),
        pytest.param("lines: " + "[" * 40, "nested more than", id="deep"),
        pytest.param("lines: " + "[" * 100_000, "nest", id="very deep"),
        pytest.param(BOMB, "with aliases written out", id="aliases"),
        pytest.param("#" * (MAX_BYTES + 1), "larger than 2 MB", id="large"),
    ],
)
def test_errors_name_the_file_the_line_and_the_cause(text, said):
    with pytest.raises(InputError, match=f"^sheet.yaml.*{said}"):
        read(text)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="cannot be read: No such file"):
        read_document(tmp_path / "gone.yaml", Sheet)
