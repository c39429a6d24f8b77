"""Where samples are columns: checks for the columns that are none, by their headings, place and cells."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np

from eigenreport.base.spelling import listing, quoted
from eigenreport.checks.advice import Advice
from eigenreport.checks.layout.forms import ids_by_column
from eigenreport.checks.layout.preview import Preview
from eigenreport.checks.observed import Observed
from eigenreport.reading.cells.numbers import USUAL_MARKERS, looks_numeric
from eigenreport.reading.layouts.transposed import possible_samples
from eigenreport.reading.vocabulary import is_word, word_within

FEWEST_FEATURES = 10


def shape_of(name: str) -> str:
    """Replace the numbers in a name, so that "inj07" gives "inj#". A study's ids tend to share one shape."""
    return re.sub(r"\d+", "#", name)


def annotation_advice(names: Sequence[str]) -> Advice:
    """Advise ignoring these columns, which describe the features."""
    observation = f"These columns seem to describe the features, and to be no samples: {listing(names)}."
    return Advice(observation, {"ignore": list(names)})


def other_columns(table: Preview, ids: Sequence[str]) -> list[str]:
    """List the columns of an unread table that would be taken for samples, and are none."""
    form, known, labels = table.read.get("sample_columns", "{id}"), set(ids), table.label_row
    possible = set(possible_samples(table.source, table.top, table.read))
    columns = {at: name for at, name in ids_by_column(form, table.headings).items() if at in possible}
    texts = {at for at in columns if table.holds_text(at)}

    def is_sample(at: int) -> bool:
        if ids or labels:
            return columns[at] in known if ids or not labels else bool(labels[at])
        return bool(word_within(table.headings[at], "run_files")) and form == "{id}"

    headings = [table.headings[at] for at in columns]
    others = {table.headings[at] for at in texts}
    others.update(_annotation_names(headings, [is_sample(at) and at not in texts for at in columns]))
    if form != "{id}":  # "{id} Intensity" also fits "a1 Unique Intensity"
        fitting = [table.headings[at] for at in columns if not is_sample(at)]
        derived = [name for name in fitting if word_within(name, "derived") and not word_within(form, "derived")]
        others.update(derived if len(derived) < len(columns) else [])
    elif ids:
        others.update(_strangers(headings, ids))
    elif not labels:
        others.update(_among_annotations(headings, others))
    return [name for name in dict.fromkeys(headings) if name in others]


def annotations_as_samples(seen: Observed) -> Iterator[Advice]:
    """Find columns such as mz and rt that were read as samples, since they hold numbers too."""
    if seen.part.places.transposed and "sample_columns" not in seen.settings["read"]:
        names = _annotation_names(seen.texts[seen.id_name].tolist(), (seen.labels != "").tolist())
        if names:
            yield annotation_advice(names)


def _annotation_names(headings: Sequence[str], is_known_sample: Sequence[bool]) -> list[str]:
    """Those that are named like annotations, or that stand before all known samples and have no sample's shape."""
    shapes = {shape_of(name) for name, known in zip(headings, is_known_sample, strict=True) if known}
    first = list(is_known_sample).index(True) if shapes else 0
    unknown = {at: name for at, name in enumerate(headings) if name and not is_known_sample[at]}
    return [
        name
        for at, name in unknown.items()
        if is_word(name, "mass_to_charge", "retention", "annotations") or (at < first and shape_of(name) not in shapes)
    ]


def _strangers(headings: Sequence[str], ids: Sequence[str]) -> list[str]:
    """Those that the sample sheet lacks. One that is named like its ids is left to be refused as a slip."""
    shapes, spare = set(map(shape_of, ids)), sorted(set(ids).difference(headings))
    return [name for name in headings if shape_of(name) not in shapes and not get_close_matches(name, spare, 1, 0.75)]


def _among_annotations(headings: Sequence[str], annotations: set[str]) -> list[str]:
    """Those that stand before an annotation, if numbered samples follow the last one and none stands before it."""
    last = max((at for at, name in enumerate(headings[:-2]) if name in annotations), default=0)
    before = [name for name in headings[:last] if name not in annotations]
    after = [name for name in headings[last:] if name not in annotations]
    are_numbered = len(after) > 2 and all("#" in shape_of(name) for name in after)
    return before if are_numbered and not any(re.search(r"\d", name) for name in before) else []


def feature_as_header(seen: Observed) -> Iterator[Advice]:
    """Find a table without a header, whose first feature's values became the samples' ids."""
    if not seen.part.places.transposed or seen.settings["read"]["header"] != "auto" or "samples" in seen.settings:
        return
    is_like_features = seen.id_name not in seen.part.unnamed and shape_of(seen.id_name) in map(shape_of, seen.features)
    if is_like_features and all(map(looks_numeric, seen.texts[seen.id_name])):
        observation = f"The first row, {quoted(seen.id_name)}, seems to be a feature and no header."
        yield Advice(observation, {"read": {"header": False, "feature_names": 1}})


def summaries_as_samples(seen: Observed) -> Iterator[Advice]:
    """Find columns that one line above the header calls an average or the like, while another gives no class."""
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
            observation = f"The columns marked {listing(words)} seem to sum up the others, and to be no samples."
            yield Advice(observation, {"rows": {"drop": {line: words}}} if shares_name else {"ignore": names})


def unlike_the_samples(seen: Observed) -> Iterator[Advice]:
    """Find columns without a class, named unlike the samples, that hold another kind of number."""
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
