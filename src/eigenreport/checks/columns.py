"""Checks for columns that measure nothing or count twice, judged by their numbers or by the file's own types."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.features.derived import WIDEST, derived_columns
from eigenreport.dataset.features.leaks import cut_columns, score_columns
from eigenreport.dataset.features.row_counters import is_dealt_evenly, is_row_counter, serial_digits
from eigenreport.methods.blocks import Array
from eigenreport.reading.annotations import RANKS, lineage_of, rank_of

ROUNDING = 0.01
FEW, CHANCE, COMPARED = 2, 0.002, 500


def declared_columns(seen: Observed) -> Iterator[Advice]:
    """Find months, districts' codes and the like, which SPSS and Stata store as numbers and declare as such."""
    declared = seen.part.declared
    for kind in dict.fromkeys(declared.values()):
        names = [name for name in seen.features if declared.get(name) == kind]
        if names and not seen.part.chosen:
            observation = f"The file declares {listing(names)} as {kind}, so the numbers seem to measure nothing."
            yield Advice(observation, {"ignore": names}, is_doubtful=len(seen.features) - len(names) < 2)


def nested_ranks(seen: Observed) -> Iterator[Advice]:
    """Find features of several taxonomic ranks, and advise keeping the species or else the narrowest rank."""
    if seen.part.chosen or "rank" in seen.settings.get("filter", {}).get("keep", {}) or not _includes_members(seen):
        return
    present = set(map(rank_of, seen.features))
    ranks = [rank for rank in RANKS.values() if rank in present]
    choice = "species" if "species" in ranks else ranks[-1]
    yield Advice(
        f"The features seem to be of several ranks, each of which includes the next: {listing(ranks, len(RANKS))}. "
        "One rank counts each organism once.",
        {"filter": {"keep": {"rank": choice}}},
    )


def _includes_members(seen: Observed) -> bool:
    """Whether most taxa hold at least their members' sum. In other tables a taxon holds what no member was given."""
    positions = {lineage_of(name): at for at, name in enumerate(seen.features)}
    members = defaultdict(list)
    for lineage, at in positions.items():
        if len(lineage) > 1 and lineage[:-1] in positions:
            members[positions[lineage[:-1]]].append(at)
    totals = np.nansum(seen.values, axis=0)
    inclusive = [totals[taxon] >= (1 - ROUNDING) * totals[below].sum() for taxon, below in members.items()]
    return sum(inclusive) > 0.8 * len(inclusive)


def counters(seen: Observed) -> Iterator[Advice]:
    """Find row numbers, and the numbers of the runs within which they start again."""
    columns = _whole_columns(seen.leading)
    names = [name for name, column in columns.items() if is_row_counter(column)]
    restarts = [falls for name in names if (falls := np.diff(columns[name]) <= 0).sum() >= 2]
    names += [name for name, own in columns.items() if any(np.array_equal(np.diff(own), at) for at in restarts)]
    yield from seen.ignoring(names, "These count upwards like row numbers, and measure nothing")


def codes(seen: Observed) -> Iterator[Advice]:
    """Find the codes of judges or plots, and account numbers. Where many columns look so, they are measurements."""
    columns = _whole_columns(seen) if len(seen.features) <= WIDEST else {}
    large = [name for name, column in columns.items() if np.nanmedian(column) >= 10_000]
    is_sure = {}
    for name, column in columns.items():
        if (digits := serial_digits(column)) >= 6 and len(large) <= FEW:
            is_sure[name] = digits >= 9 or (digits >= 7 and np.nanmax(column) < 1.25 * np.nanmin(column))
        elif is_dealt_evenly(column, CHANCE / len(columns)):  # so is a subject's age, but that skips numbers
            is_sure[name] = np.mean(np.diff(np.unique(column)) == 1) >= 0.85
    for sure in (True, False) if 2 * len(is_sure) <= len(seen.features) else ():
        names = [name for name in is_sure if is_sure[name] == sure]
        yield from seen.ignoring(names, "These look like codes, being all equally long or equally frequent", not sure)


def _whole_columns(seen: Observed) -> dict[str, Array]:
    is_whole = ~np.any(seen.values % 1 > 0, axis=0) & ~np.isnan(seen.values).all(axis=0)
    is_whole &= not seen.part.places.transposed
    return dict(zip(compress(seen.features, is_whole), seen.values.T[is_whole], strict=True))


def derived(seen: Observed) -> Iterator[Advice]:
    """Find sums, means and copies of other columns."""
    names = [seen.features[at] for at in derived_columns(seen.values[:: 1 + len(seen.values) // COMPARED])]
    yield from seen.ignoring(names, "These are sums, means or copies of other columns, which would count twice")


def leaks(seen: Observed) -> Iterator[Advice]:
    """Find a column that gives the label away. It may be a true marker, so only the user can leave it out."""
    classes = [seen.values[seen.labels == name] for name in seen.table.classes]
    names = [seen.features[at] for at in sorted({*cut_columns(classes), *score_columns(classes)})]
    if len(names) <= FEW:
        why = "These give the label away, like a score made from it or the measurement from which it was cut"
        yield from seen.ignoring(names, why, is_doubtful=True)
