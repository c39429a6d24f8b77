from collections.abc import Sequence
from pathlib import Path

from eigenreport.report.workbook import write_workbook


def run(tables: Sequence[str], predictions: Sequence[str], book: str) -> None:
    write_workbook([Path(path) for path in (*tables, *predictions)], book)
