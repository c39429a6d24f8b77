"""What the robust screen says of outliers that hide each other."""

from eigenreport.base.spelling import in_a_series, plural, sentences
from eigenreport.checks.advice import as_typed
from eigenreport.dataset.plan import Sample
from eigenreport.statistics.pca.masking import FEWEST_SPECIMENS, MOST_CLASSES, Screen
from eigenreport.wording.account import sampling_note

SMALL_CLASS = 30
IDS_NAMED, IDS_ON_PAGE = 25, 10


def _left_out(result: Screen) -> str:
    counts = {
        f"fewer than {FEWEST_SPECIMENS} {'groups' if result.has_repeats else 'rows'}": result.too_small,
        "too many tied values": result.too_tied,
        f"no place among the {MOST_CLASSES} largest": result.too_many,
    }
    parts = [
        f"{plural(count, 'class', 'classes') if result.has_labels else 'a table'} with {reason}"
        for reason, count in counts.items()
        if count
    ]
    return "; ".join([*parts, "the rows without a label"] if result.skips_unlabelled else parts)


def screen_summary(result: Screen, sample: Sample) -> dict[str, str | bool]:
    """Give the page's `sentence` on the screen, whether it `names_rows`, and its `remark` on what was left out."""
    left_out = _left_out(result)
    if not result.classes:
        sentence = f"The robust screen for outliers that hide each other leaves out {left_out}."
        return {"sentence": sentence, "names_rows": False, "remark": ""}
    verdict = (
        "Outliers may hide each other" if result.hiding else "There is no clear sign that outliers hide each other"
    )
    ids = [row.id for row in result.apart]
    named = in_a_series([*ids[:IDS_ON_PAGE], f"{len(ids) - IDS_ON_PAGE:,} more"] if ids[IDS_ON_PAGE:] else ids)
    sentence = (
        f"{verdict}: in a robust screen{' within classes' if result.has_labels else ''}, a gap parts "
        f"{len(ids) or 'none'} of {sum(one.size for one in result.classes):,} rows from the bulk"
        + (f" ({named})." if ids else ".")
    )
    if ids and not result.hiding:
        sentence += " The long tail of a skewed feature can do that too."
    remarks = [f"The screen leaves out {left_out}." if left_out else ""]
    if any(one.size < SMALL_CLASS for one in result.classes):
        remarks.append(f"With fewer than {SMALL_CLASS} rows to a fit, it is only a guide.")
    if any(one.ignores_features for one in result.classes):
        scope = "a class's rows" if result.has_labels else "the rows"
        remarks.append(f"It ignores features in which most of {scope} have one value.")
    return {"sentence": sentence, "names_rows": bool(ids), "remark": sentences(*remarks, sampling_note(sample))}


def masking_warnings(result: Screen, sample: Sample, id_column: str = "id") -> list[str]:
    """Warn if outliers hide each other, and say how to drop them. `rows.drop` knows the ids by `id_column`."""
    if not result.hiding:
        return []
    missed = sum(row.classical == "within" for row in result.hiding)
    hiding_ids = {row.id for row in result.hiding}
    ids = [name for name in sample.ids if name in hiding_ids]
    observation = (
        f"{plural(len(result.hiding), 'row' if sample.is_whole else 'sampled row')} stand apart from the bulk of "
        f"{'their class' if result.has_labels else 'the table'}, and the limits of T² and Q miss {missed:,} of them; "
        "see pca/robust_outliers.tsv. They may be faulty, or a kind of their own."
    )
    if not sample.is_whole or len(ids) > len(result.hiding):  # ids would take too few rows, or too many
        return [f"{observation} To set such rows aside, name what they have in common under `rows.drop`."]
    if len(ids) > IDS_NAMED:
        setting = f"`rows.drop: {{{id_column}: [...]}}`"
        return [f"{observation} To set them aside, list those marked `apart` under {setting}."]
    return [f"{observation} To set them aside, add {as_typed({'rows': {'drop': {id_column: ids}}})}."]
