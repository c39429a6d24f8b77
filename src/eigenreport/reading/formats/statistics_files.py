"""SPSS .sav and Stata .dta files. Features keep their codes; any other column shows its value labels."""

import codecs
import re
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from eigenreport.base.messages import Refusal
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.formats.frames import FrameTable, as_text, refuse_too_many_cells

# Display formats of points in time. The library turns the commonest into dates, and leaves the others as numbers.
DATE_FORMAT = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR|MONTH|WKDAY)[\d.]*$|%-?(t[cCdwmqhyb]|d)")
ITEMS_OF_A_SCALE = 3
MOST_UNLABELLED_CODES = 10


class StatisticsFile(FrameTable):
    """An SPSS or Stata file as a source of cells, in which user-missing values are gaps."""

    def __init__(self, path: Path, is_spss: bool, encoding: str) -> None:
        """The default `encoding`, UTF-8, leaves it to the file to name its own."""
        read, kind = (pyreadstat.read_sav, "SPSS") if is_spss else (pyreadstat.read_dta, "Stata")
        codec = codecs.lookup(encoding).name
        override = None if codec.startswith("utf-8") else codec.replace("_", "-")
        try:
            _, described = read(str(path), metadataonly=True, encoding=override)
            refuse_too_many_cells((described.number_rows or 0) * (described.number_columns or 0), kind)
            frame, described = read(str(path), encoding=override)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            is_text_at_fault = isinstance(error, UnicodeError) or re.search("encoding|character set", str(error))
            cure = "Set `read.encoding` to that of its text, such as cp1252" if is_text_at_fault else "Save it again"
            raise Refusal(f"The {kind} file cannot be read ({error}). {cure}, or export it as CSV.") from None
        super().__init__(frame, range(frame.shape[1]))
        self.description = {"format": kind} | ({"encoding": encoding} if override else {})
        self.value_labels = {
            list(frame.columns).index(name): {as_text(code): label for code, label in labels.items()}
            for name, labels in described.variable_value_labels.items()
        }
        self.variable_labels = {
            tidy(name): tidy(label) for name, label in described.column_names_to_labels.items() if label
        }
        numeric = frame.select_dtypes("number")
        dates = [name for name in numeric if DATE_FORMAT.match(described.original_variable_types[name] or "")]
        nominal = dict.fromkeys(_categories(numeric, described), "nominal")
        self.declared = {tidy(name): what for name, what in (nominal | dict.fromkeys(dates, "dates")).items()}


def _categories(numeric: pd.DataFrame, described: Any) -> list[str]:
    """The columns that are declared nominal, and seem to be.

    Files often say so of scores and rating items too. So a column counts if its codes have labels that are not those
    of a scale or, in a file whose other columns are mostly not nominal, if it has few codes.
    """
    nominal = [name for name in numeric if described.variable_measure.get(name) == "nominal"]
    is_exception = 2 * len(nominal) < numeric.shape[1]
    labels = described.variable_value_labels
    uses = Counter(frozenset(codes.items()) for codes in labels.values())

    def is_category(name: str) -> bool:
        codes = set(numeric[name].dropna())
        if codes & set(labels.get(name, {})) and uses[frozenset(labels[name].items())] >= ITEMS_OF_A_SCALE:
            return False
        return codes <= set(labels.get(name, {})) or (is_exception and len(codes) <= MOST_UNLABELLED_CODES)

    return list(filter(is_category, nominal))
