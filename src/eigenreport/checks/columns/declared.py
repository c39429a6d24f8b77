"""Columns that a file's format declares to be no measurements."""

from collections.abc import Iterator

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed


def declared_columns(seen: Observed) -> Iterator[Advice]:
    """Such as months, or the codes of districts, which SPSS and Stata store as numbers."""
    declared = seen.part.declared
    for kind in dict.fromkeys(declared.values()):
        names = [name for name in seen.features if declared.get(name) == kind]
        if names and not seen.part.chosen:
            saw = f"The file declares {listing(names)} as {kind}, so the numbers seem to measure nothing."
            yield Advice(saw, {"ignore": names}, is_doubtful=len(seen.features) - len(names) < 2)
