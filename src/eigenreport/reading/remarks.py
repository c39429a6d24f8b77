"""What reading a file noticed that its owner should know, and the warnings that say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from eigenreport.base import limits
from eigenreport.base.spelling import listing, plural, quoted


@dataclass(frozen=True)
class Remarks:
    """The facts behind one file's warnings. Lines are counted as in the file."""

    unit: str = "line"  # or "row", where the file is no text
    # By column that was found to be text: how many numbers it has, and some of its words.
    mixed: Mapping[str, tuple[int, list[str]]] = field(default_factory=dict)
    misfits: Mapping[str, list[str]] = field(default_factory=dict)  # some cells that a `split` template does not fit
    nameless: int = 0  # a long table's lines without a sample or a feature
    first_nameless: int = 0
    subheadings: Sequence[int] = ()
    footnotes: Sequence[int] = ()
    alike: Mapping[str, list[str]] = field(default_factory=dict)  # "samples" and "features" that differ only in case
    weighted_rows: int = 0
    percentages: Sequence[str] = ()  # the columns whose per cent signs were left off
    other_columns: int = 0  # that could be metadata
    doubtful_row_names: bool = False  # the unnamed first column, which is taken for them, may be a measurement
    annotation_sheet: str = ""
    unannotated: Sequence[str] = ()  # the features for which that sheet has no row
    annotations_offered: int = 0
    annotations_kept: int = 0


def skipped_lines(remarks: Remarks) -> dict[str, str]:
    """Spell the lines that are no rows of the table, such as "line 2, line 3", by what they were taken for."""
    kinds = {"units or further headings": remarks.subheadings, "footnotes or repeated headers": remarks.footnotes}
    spelled = {kind: [f"{remarks.unit} {line}" for line in lines] for kind, lines in kinds.items() if lines}
    return {
        kind: ", ".join(own if len(own) <= 20 else [*own[:10], f"and {len(own) - 10:,} more"])
        for kind, own in spelled.items()
    }


def reading_warnings(remarks: Remarks) -> list[str]:
    """Put one file's remarks into sentences."""
    warnings = [
        f"Column {quoted(name)} has {plural(count, 'number')} among text such as {listing(words)}. "
        "It is kept as metadata, not as a feature."
        for name, (count, words) in remarks.mixed.items()
    ]
    for template, cells in remarks.misfits.items():
        warnings.append(
            f"`split` has the pattern {quoted(template)}, which does not fit {listing(cells)}. "
            "The parts of such rows are empty."
        )
    if remarks.nameless:
        count, first = plural(remarks.nameless, remarks.unit), f"{remarks.unit} {remarks.first_nameless}"
        warnings.append(f"Left out {count} without a sample or a feature, first {first}.")
    warnings += [f"Skipped as {kind}: {lines}." for kind, lines in skipped_lines(remarks).items()]
    for role, names in remarks.alike.items():
        warnings.append(f"These {role} differ only in case, and are kept apart: {listing(names)}.")
    if weighted := remarks.weighted_rows:
        warnings.append(f"The file gives a weight to {plural(weighted, 'row')}. Here every row counts once.")
    if remarks.percentages:
        warnings.append(f"Read as numbers, without their per cent signs: {listing(remarks.percentages)}.")
    if (others := remarks.other_columns) > limits.METADATA_COLUMNS:
        warnings.append(f"Only {limits.METADATA_COLUMNS} of {others:,} other columns are kept as metadata.")
    if remarks.doubtful_row_names:
        warnings.append("The unnamed first column is taken for row names. If it is a measurement, give it a name.")
    sheet, kept, offered = remarks.annotation_sheet, remarks.annotations_kept, remarks.annotations_offered
    if remarks.unannotated:
        count = plural(len(remarks.unannotated), "feature")
        warnings.append(f"The annotation sheet {sheet} has no row for {count}: {listing(remarks.unannotated)}.")
    if kept < offered:
        warnings.append(f"Only {kept} of the {offered} annotations in {sheet} are kept.")
    return warnings
