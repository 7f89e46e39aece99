"""The labelled queries, filled with values and split by template."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.tasks import TEMPLATES

LABELS = yaml.safe_load(Path(__file__).with_name("queries.yaml").read_text(encoding="utf-8"))
_TEMPLATES = {template.id: template for template in TEMPLATES if template.id in LABELS}
SPLITS = {id_: ("tuning", "test")[i % 2] for i, id_ in enumerate(sorted(LABELS))}


@dataclass(frozen=True)
class Query:
    template: str
    language: str
    kind: str
    """Either "same", or the way in which a near miss differs."""
    text: str
    values: dict[str, str]


def values_for(template: str, seed: int) -> dict[str, str]:
    return _TEMPLATES[template].values(seed)


def queries(template: str) -> Iterator[Query]:
    labels = LABELS[template]
    for language, entry in (("en", labels), ("zh", labels.get("zh"))):
        kinds = {"same": entry["same"], **entry["near"]} if entry else {}
        wordings = [(kind, text) for kind, texts in kinds.items() for text in texts]
        for seed, (kind, text) in enumerate(wordings):
            values = values_for(template, seed)
            yield Query(template, language, kind, text.format_map(values), values)
