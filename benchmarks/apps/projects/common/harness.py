"""What a project's settings and seed script get from the benchmark."""

import json
import os
from pathlib import Path
from typing import Any

DATA = Path(os.environ["BENCHMARK_DATA"])

# Pages may load nothing from another origin.
CONTENT_SOURCES = ["'self'", "'unsafe-inline'", "'unsafe-eval'", "data:", "blob:"]


def load_records() -> dict[str, Any]:
    return json.loads((DATA / "records.json").read_text())
