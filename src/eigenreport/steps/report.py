from collections.abc import Mapping
from typing import Any

from eigenreport.findings import Findings
from eigenreport.report.page import write_report


def run(name: str, settings: Mapping[str, Any], page: str, **files: Any) -> None:
    write_report(name, settings, Findings(files), page)
