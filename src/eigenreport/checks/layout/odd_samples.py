"""Where samples are columns: those that were read as samples, and whose cells show that they are none."""

from collections.abc import Iterator

import numpy as np

from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.annotations import shape_of
from eigenreport.checks.observed import Observed
from eigenreport.reading.cells.numbers import USUAL_MARKERS, looks_numeric
from eigenreport.reading.vocabulary import is_word

FEWEST_FEATURES = 10


def feature_as_header(seen: Observed) -> Iterator[Advice]:
    """A table without a header, whose first feature's values became the samples' ids."""
    if not seen.part.places.transposed or seen.settings["read"]["header"] != "auto" or "samples" in seen.settings:
        return
    is_like_features = seen.id_name not in seen.part.unnamed and shape_of(seen.id_name) in map(shape_of, seen.features)
    if is_like_features and all(map(looks_numeric, seen.texts[seen.id_name])):
        saw = f"The first row, {quoted(seen.id_name)}, seems to be a feature and no header."
        yield Advice(saw, {"read": {"header": False, "feature_names": 1}})


def summaries_as_samples(seen: Observed) -> Iterator[Advice]:
    """Columns that one line above the header calls an average or a deviation, while another gives them no class."""
    if not seen.part.places.transposed:
        return
    ids, described = seen.texts[seen.id_name], seen.texts.drop(columns=seen.id_name)
    lacks_class = described.map(lambda cell: cell.lower() in USUAL_MARKERS).any(axis=1)
    for line, cells in described.items():
        words = [word for word in cells[lacks_class].unique() if is_word(word, "summaries")]
        is_summary = cells.isin(words)
        if words and not is_summary.all() and lacks_class[is_summary].all():
            names = ids[is_summary].unique().tolist()
            shares_name = ids[~is_summary].isin(names).any()  # `ignore` would take that sample too
            saw = f"The columns marked {listing(words)} seem to sum up the others, and to be no samples."
            yield Advice(saw, {"rows": {"drop": {line: words}}} if shares_name else {"ignore": names})


def unlike_the_samples(seen: Observed) -> Iterator[Advice]:
    """A column without a class, named unlike the samples, that holds another kind of number."""
    if not seen.part.places.transposed or len(seen.features) < FEWEST_FEATURES or "samples" in seen.settings:
        return
    names, sizes = seen.texts[seen.id_name].to_numpy(), np.nan_to_num(np.abs(seen.values))
    largest, is_whole = sizes.max(axis=1), (sizes % 1 == 0).all(axis=1)
    usual_largest = np.quantile(largest, 0.75)
    is_small = (largest > 0) & (100 * largest < usual_largest)
    is_filled = np.median(sizes, axis=1) > 0  # a blank is small too, but mostly empty
    kinds = {
        "fractions, where the samples have counts": ~is_whole & (is_whole.mean() > 0.7),
        "shares of 1, where the samples have far larger numbers": is_small & is_filled & (largest <= 1),
        "counts of samples, where the samples have far larger numbers": (
            is_small & is_filled & is_whole & (largest <= len(names))
        ),
    }
    is_odd = np.any(list(kinds.values()), axis=0)
    shapes = set(map(shape_of, names[~is_odd]))
    is_stranger = (seen.labels == "") & np.array([shape_of(name) not in shapes for name in names])
    for kind, has_kind in kinds.items():
        odd = names[has_kind & is_stranger].tolist()
        if odd and (~is_odd).sum() > 2:
            yield Advice(f"These columns seem to be no samples: {listing(odd)}. They hold {kind}.", {"ignore": odd})
            return
