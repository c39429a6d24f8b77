"""Putting one dataset's report together."""

import platform
from collections import Counter
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml

from eigenreport import __version__
from eigenreport.figures.projection import SCALED
from eigenreport.findings import Findings
from eigenreport.messages import axes_note
from eigenreport.report.elsewhere import in_other_tools
from eigenreport.report.exhibits import Exhibits
from eigenreport.report.explorer import explorer_data, packed_plotly
from eigenreport.report.rendering import render
from eigenreport.report.walkthrough import worked_numbers
from eigenreport.storage import read_json

LIBRARIES = ("numpy", "scipy", "pyarrow", "matplotlib", "scikit-learn", "snakemake")


def write_report(name: str, settings: Mapping[str, Any], found: Findings, target: str) -> None:
    figures = read_json(found.files["captions"])
    warnings = [*found.profile["warnings"], *figures["warnings"]]
    for path in (found.files["lda_warnings"], *found.files["prediction_warnings"]):
        warnings += read_json(path)
    versions = {"eigenreport": __version__, "Python": platform.python_version()}
    versions |= {library: version(library) for library in LIBRARIES}
    render(
        "report.html",
        target,
        name=name,
        settings=settings,
        settings_text=yaml.safe_dump({"datasets": {name: settings}}, allow_unicode=True, default_flow_style=None),
        found=found,
        profile=found.profile,
        pca=found.pca,
        lda=found.lda,
        accuracy=found.accuracy,
        scaled=SCALED[found.scaler["method"]],
        verdicts=Counter(check["verdict"] for check in found.checks),
        warnings=warnings,
        axes_note=axes_note,
        exhibits=Exhibits(Path(target).parent, figures["captions"]),
        worked=worked_numbers(found),
        tests_left_out=read_json(found.files["tests_left_out"]),
        elsewhere=in_other_tools(found),
        explorer=explorer_data(found, settings),
        plotly=packed_plotly(),
        versions=versions,
    )
