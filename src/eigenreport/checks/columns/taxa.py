"""A table that holds several taxonomic ranks, and so counts each organism several times."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from eigenreport.base.spelling import listing
from eigenreport.checks.advice import Advice
from eigenreport.checks.observed import Observed
from eigenreport.reading.annotations import RANKS, lineage_of, rank_of

ROUNDING = 0.01


def nested_ranks(seen: Observed) -> Iterator[Advice]:
    """Species are the usual choice; failing them, the narrowest rank."""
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
