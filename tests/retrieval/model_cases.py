"""The `models` extra on real weights. test_models.py runs this file in its own environment."""

import json
import sys
from io import BytesIO

import pytest
import torch
from PIL import Image, ImageDraw

from evoskill import Task
from evoskill.providers.text_encoder import TransformersEncoder, load_encoder, similarities
from evoskill.retrieval.search import SkillSearch
from tests.support.retrieval import ORIGIN, WORDS, add, past_run, screen, served

MULTILINGUAL = "sentence-transformers:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOWER = {
    "embed_dim": 512,
    "vision_cfg": {
        "timm_model_name": "resnet18.a1_in1k",
        "timm_pool": "avg",
        "timm_proj": "none",
        "image_size": 224,
    },
    "text_cfg": {"context_length": 8, "vocab_size": 16, "width": 8, "heads": 1, "layers": 1},
}

try:
    import torchvision  # noqa: F401
except RuntimeError:
    # The usual torchvision cannot load its compiled operators beside a CPU build of torch. No
    # model here calls them, but the import wants them declared.
    for module in [name for name in sys.modules if name.startswith("torchvision")]:
        del sys.modules[module]
    for operator in ("nms", "qnms"):
        torch.library.define(
            f"torchvision::{operator}",
            "(Tensor dets, Tensor scores, float iou_threshold) -> Tensor",
        )


def test_a_multilingual_model_takes_over_and_recalls_across_languages(store):
    encoder = load_encoder(MULTILINGUAL)
    assert isinstance(encoder, TransformersEncoder)
    near, far = similarities(encoder, "添加供应商", ["Add a supplier", "Print the weather chart"])
    assert near > far + 0.3
    add(store, "添加供应商“{name}”")
    add(store, "打印图表“{name}”")
    assert served(store, "新建供应商“甲”") == ["添加供应商"]
    settings = WORDS.model_copy(update={"encoder": MULTILINGUAL})
    assert served(store, "新建供应商“甲”", settings=settings) == ["添加供应商"]
    assert served(store, "不要新建供应商“甲”", settings=settings) == []
    search = SkillSearch(store, settings, Task('Plot the graph "Sales" on paper'), ORIGIN)
    search.by_meaning()
    assert search.ranked()[0].summary.name == "打印图表"


def picture(kind, shift=0):
    image = Image.new("RGB", (1280, 720), "white")
    draw = ImageDraw.Draw(image)
    for n in range(12):
        if kind == "table":
            draw.rectangle(
                (40, 60 + 50 * n + shift, 1240, 100 + 50 * n + shift), outline="grey", width=3
            )
        else:
            draw.pieslice(
                (340 + shift, 60, 940 + shift, 660), 30 * n, 30 * n + 28, (20 * n, 90, 200)
            )
    image.save(buffer := BytesIO(), "JPEG")
    return buffer.getvalue()


@pytest.fixture
def image_encoder(tmp_path):
    """An open_clip model whose image tower is a trained ResNet, which is a small download."""
    import open_clip

    (tmp_path / "small-tower.json").write_text(json.dumps(TOWER))
    open_clip.add_model_config(tmp_path / "small-tower.json")
    model = open_clip.create_model("small-tower", pretrained_image=True)
    torch.save(model.state_dict(), tmp_path / "weights.pt")
    return f"small-tower:{tmp_path / 'weights.pt'}"


def test_the_look_tells_apart_two_screens_of_one_structure(store, image_encoder):
    for kind in ("table", "chart"):
        run = past_run(store, "Look")
        store.runs.save_screenshot(run, 0, picture(kind))
        add(store, f"Export the {kind}", source_run=run)

    def scores(settings, kind):
        search = SkillSearch(store, settings, Task("Save it"), ORIGIN)
        search.by_screen(screen(), lambda: picture(kind, shift=15))
        return {c.summary.name: c.scores["screen"] for c in search.ranked()}

    assert len(set(scores(WORDS, "chart").values())) == 1
    for kind, other in (("table", "chart"), ("chart", "table")):
        seen = scores(WORDS.model_copy(update={"image_encoder": image_encoder}), kind)
        assert seen[f"export-{kind}"] > seen[f"export-{other}"] + 0.02
