import os
import subprocess
import sys
from pathlib import Path

import pytest

from evoskill.errors import InputError, MissingExtraError
from evoskill.providers.image_encoder import load_image_encoder
from evoskill.providers.text_encoder import load_encoder

ROOT = Path(__file__).parents[2]


@pytest.mark.heavy
@pytest.mark.long
def test_sentence_transformers_and_open_clip_on_real_weights():
    python = ROOT / ".cache/models/bin/python"
    assert python.exists(), "run scripts/setup-tests-models.sh, as `make test-long` does"
    command = [python, "-m", "pytest", "-q", "--tb=short", "tests/retrieval/model_cases.py"]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 passed" in done.stdout


def test_without_the_extra_the_error_names_it(monkeypatch):
    for module in ("sentence_transformers", "open_clip"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MissingExtraError, match="models"):
        load_encoder("sentence-transformers:any")
    with pytest.raises(MissingExtraError, match="models"):
        load_image_encoder("ViT-B-32:any")
    with pytest.raises(InputError, match="names no weights"):
        load_image_encoder("ViT-B-32")
