"""SPSS, Stata and SAS files. Features keep their codes; any other column shows its value labels."""

import codecs
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from eigenreport.base.messages import Refusal
from eigenreport.reading.cells.grid import tidy
from eigenreport.reading.formats.frames import FrameTable, as_text, refuse_too_many_cells

# Display formats of points in time. The library turns the commonest into dates, and leaves the others as numbers.
DATE_FORMAT = re.compile(
    r"([AEJS]?DATE|(DATE|D)?TIME|YMDHMS|MOYR|QYR|WKYR|MONTH|WKDAY"  # SPSS
    r"|(YYMM|MMDDYY|DDMMYY|MONYY|YYQ|WEEKDAT|WORDDAT|[BE]8601|IS8601|HHMM|TOD)[A-Z]*)[\d.]*$"  # SAS
    r"|%-?(t[cCdwmqhyb]|d)"  # Stata
)
READERS: dict[str, Callable[..., Any]] = {
    "SPSS": pyreadstat.read_sav,
    "Stata": pyreadstat.read_dta,
    "SAS": pyreadstat.read_sas7bdat,
    "SAS transport": pyreadstat.read_xport,
}
ITEMS_OF_A_SCALE = 3
MOST_UNLABELLED_CODES = 10


class StatisticsFile(FrameTable):
    """Such a file as a source of cells, in which user-missing values are gaps."""

    def __init__(self, path: Path, kind: str, encoding: str) -> None:
        """The default `encoding`, UTF-8, leaves it to the file to name its own."""
        codec = codecs.lookup(encoding).name
        override = None if codec.startswith("utf-8") else codec.replace("_", "-")
        read = partial(READERS[kind], str(path), encoding=override)
        try:
            _, described = read(metadataonly=True)
            refuse_too_many_cells((described.number_rows or 0) * (described.number_columns or 0), kind)
            frame, described = _with_dates(read)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            is_text_at_fault = isinstance(error, UnicodeError) or re.search("encoding|character set", str(error))
            cure = "Set `read.encoding` to its own, such as cp1252 or cp932" if is_text_at_fault else "Save it again"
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
        dates = _dates_among(numeric, described)
        nominal = dict.fromkeys(_categories(numeric, described), "nominal")
        self.declared = {tidy(name): what for name, what in (nominal | dict.fromkeys(dates, "dates")).items()}


def _with_dates(read: Callable[..., Any]) -> tuple[pd.DataFrame, Any]:
    """A column with a date beyond the calendar, such as a code for "unknown", keeps its numbers."""
    with suppress(OverflowError):
        return read()
    frame, described = read(disable_datetime_conversion=True)
    for name in _dates_among(frame, described):
        with suppress(OverflowError):
            frame[name] = read(usecols=[name])[0][name]
    return frame, described


def _dates_among(frame: pd.DataFrame, described: Any) -> list[str]:
    return [name for name in frame if DATE_FORMAT.match(described.original_variable_types[name] or "")]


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
