"""Checks for columns that measure nothing or count twice, judged by their numbers or by the file's own types."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.dataset.features.row_counters import counts_up, is_row_counter
from eigenreport.methods.blocks import Array
from eigenreport.reading.annotations import RANKS, lineage_of, rank_of

ROUNDING = 0.01
COLUMNS_TRIED = 30  # as that within which a counter starts again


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
    """Find row numbers that have gaps, are in another order, or start again within another column."""
    if seen.part.places.transposed:
        return
    rows = seen.leading
    is_whole = ~np.any(rows.values % 1 > 0, axis=0)
    columns = dict(zip(compress(rows.features, is_whole), rows.values.T[is_whole], strict=True))
    outer = {name: rows.texts[name].to_numpy() for name in rows.texts} | dict(list(columns.items())[:COLUMNS_TRIED])
    stays = {name: cells[1:] == cells[:-1] for name, cells in outer.items()}
    names = []
    for name, column in columns.items():
        steps = np.diff(column)
        is_stepwise = np.mean(steps == 1) >= 1 / 3  # this spares most columns the search
        within = [other for other, same in stays.items() if is_stepwise and _restarts(steps, same)]
        names += [other for other in within if other in columns and _numbers_runs(columns[other])]
        if within or is_row_counter(column):
            names.append(name)
    names = list(dict.fromkeys(names))
    if seen.can_spare(names):
        yield Advice(f"These count upwards like row numbers, and measure nothing: {listing(names)}.", {"ignore": names})


def _restarts(steps: Array, stays: Array) -> bool:
    """Whether it counts up while another column `stays` the same, and mostly falls back where that changes."""
    return bool(0.6 <= stays.mean() < 1 and np.mean(steps[~stays] <= 0) >= 0.5 and counts_up(steps[stays]))


def _numbers_runs(column: Array) -> bool:
    """Such as 1, 1, 1, 2, 2, 3, unlike a measurement that a subject's rows share."""
    steps = np.diff(column)
    moves = steps[steps != 0]
    return bool(len(moves) >= 2 and np.all(moves > 0) and np.mean(moves == 1) >= 2 / 3)
