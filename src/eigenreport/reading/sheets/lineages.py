"""Features that are named by a taxonomic lineage, such as k__Bacteria|p__Firmicutes."""

import re

# From the widest to the narrowest.
RANKS = {
    "d": "domain",
    "k": "kingdom",
    "p": "phylum",
    "c": "class",
    "o": "order",
    "f": "family",
    "g": "genus",
    "s": "species",
    "t": "strain",
}
PREFIX = re.compile(f"[{''.join(RANKS)}]__")
JOINT = re.compile(rf"[|;.] ?(?={PREFIX.pattern})")  # R writes a dot for the others


def lineage_of(name: str) -> tuple[str, ...]:
    """The taxa in a name, from the widest. Empty if the name is no lineage."""
    return tuple(JOINT.split(name)) if PREFIX.match(name) else ()


def rank_of(name: str) -> str:
    """The last rank of a lineage, such as "species". Empty if the name is no lineage."""
    lineage = lineage_of(name)
    return RANKS[lineage[-1][0]] if lineage else ""
