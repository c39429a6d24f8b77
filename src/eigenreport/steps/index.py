from collections.abc import Sequence

from eigenreport.report.rendering import render
from eigenreport.storage import read_json


def run(names: Sequence[str], profiles: Sequence[str], page: str) -> None:
    render("index.html", page, datasets=dict(zip(names, map(read_json, profiles), strict=True)))
