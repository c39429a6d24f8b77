import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from eigenreport.figures.gallery import draw_all
from eigenreport.findings import Findings
from eigenreport.messages import warn
from eigenreport.storage import write_json


def run(settings: Mapping[str, Any], folder: str, captions: str, **files: Any) -> None:
    found, warnings = draw_all(Findings(files), settings, Path(folder), workers=_cores())
    warn(warnings)
    write_json(captions, {"captions": found, "warnings": warnings})


def _cores() -> int:
    """Snakemake announces a job's threads in this variable."""
    return min(int(os.environ.get("OMP_NUM_THREADS", "1")), os.cpu_count() or 1)
