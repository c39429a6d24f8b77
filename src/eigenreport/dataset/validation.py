"""Settling, over all of a dataset's files, which rows, features and classes are analysed."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from eigenreport.base.levels import level_name
from eigenreport.base.messages import Notice, Refusal
from eigenreport.base.spelling import listing, plural, quoted
from eigenreport.config.settings import removed_columns, with_removed_renamed
from eigenreport.dataset.account import Account, file_steps
from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.features.annotations import annotations_of
from eigenreport.dataset.features.categorical import (
    constant_indicators,
    levels_among,
    levels_of_files,
    with_fitted_levels,
    with_indicators,
)
from eigenreport.dataset.features.filtering import filtered
from eigenreport.dataset.features.matrices import refuse_matrix
from eigenreport.dataset.features.selection import left_out_warnings, measurements, without_variation
from eigenreport.dataset.part_summary import PartSummary, merge_parts, refuse_too_large, summarise_table
from eigenreport.dataset.plan import Plan, Sample
from eigenreport.dataset.rows import gaps
from eigenreport.dataset.rows.faults import refuse_faults
from eigenreport.dataset.rows.ids import sample_sheet_warnings
from eigenreport.dataset.rows.partition import FITTED, KeptRows, NewStore, class_names, partition
from eigenreport.dataset.sampling import draw_sample
from eigenreport.dataset.table import Table
from eigenreport.methods.blocks import UNLABELLED
from eigenreport.methods.summary import Summary
from eigenreport.pipeline.preparation import IMPUTATIONS, STAGES, Preparation, learn, steps_of
from eigenreport.pipeline.stages.removal import SLOPE_HINT
from eigenreport.reading.cells.levels import natural_order, refuse_measurement, refuse_too_many_classes
from eigenreport.reading.cells.notation import Notation
from eigenreport.reading.cells.numbers import looks_numeric
from eigenreport.reading.part import InMemory, Part, Store
from eigenreport.reading.remarks import reading_warnings

# Starts a pass over each file's own summary.
Cached = Callable[[], Iterator[PartSummary]]


class NoFeatures(Refusal):
    """Nothing is left to analyse. `words` are some cells of each column of text."""

    def __init__(self, message: str, words: dict[str, list[str]], notation: Notation) -> None:
        super().__init__(message)
        self.words, self.notation = words, notation


@dataclass(frozen=True)
class Validated:
    """Everything that `validate` settles."""

    table: Table  # the fitted rows
    set_aside: dict[str, Table]  # by the name of their predictions
    plan: Plan
    summary: Summary
    sample: Sample
    account: Account
    profile: dict[str, Any]

    @property
    def dataset(self) -> Dataset:
        """The fitted rows, as later steps see them."""
        return Dataset(self.plan, self.table, self.summary)


def validate(
    parts: Sequence[Part],
    stores: Sequence[Store],
    settings: Mapping[str, Any],
    cached: Cached | None = None,
    new_store: NewStore = lambda _: InMemory(),
    keep_constant: bool = False,
) -> Validated:
    """Apply `rows`, `filter`, `missing` and `transform`, in that order, and summarise what they give."""
    first, account = parts[0], Account()
    account.warnings += refuse_faults(parts, stores, settings)
    features, left_out = measurements(parts)
    levels = levels_of_files(parts)
    left_out |= {column: "empty" for column in levels if not levels[column]}
    settings = _with_removed_named(settings, parts)
    whole = _without(Table(parts, stores, features, [], drop_incomplete=False), left_out)
    refuse_matrix(whole)
    account.dropped_features |= first.left_out
    account.add("read", rows=whole.size, features=len(whole.features) + len(left_out))
    from_file = file_steps(first, [*whole.features, *left_out], whole.size)
    account.add_reading(parts, settings)
    account.add_left_out(left_out)

    whole = with_indicators(whole, levels, new_store)
    set_aside = partition(whole, settings, new_store, account)
    table = with_fitted_levels(set_aside.pop(FITTED), account)
    table = filtered(table, whole, settings.get("filter", {}), account)
    table = replace(
        table,
        classes=_classes(table.parts, list(class_names(whole, settings).values())),
        drop_incomplete=settings["missing"] not in IMPUTATIONS,
        design=_with_slopes(table, settings),
    )
    for aside in set_aside.values() if any(table.design.values()) else []:
        for block in aside.all_blocks():
            for column in filter(table.design.get, table.design):
                block.covariate(column)  # refuses a word now, and not when these rows are predicted
    flat = without_variation(table.parts, table.features, keep_constant, settings["missing"] == "half-minimum")
    flat |= constant_indicators(_without(table, left_out | flat))
    table = _without(table, left_out | flat)
    preparation, summary = _prepare(table, settings, cached)
    # Dropping rows can leave a column constant that was not.
    if not settings["transform"] and not keep_constant and (level := summary.low == summary.high).any():
        flat |= dict.fromkeys(compress(table.features, level), "constant")
        table = _without(table, left_out | flat)
        preparation, summary = _prepare(table, settings, cached)
    account.add_left_out(flat)
    account.add_stages(table, preparation, summary.rows)
    analysed = list(preparation.features(table.features))

    warnings = [*dict.fromkeys(text for part in parts for text in reading_warnings(part.remarks)), *account.warnings]
    warnings += left_out_warnings(left_out | flat)
    if still := list(compress(analysed, ~summary.varying)):
        warnings.append(Notice(f"Constant to within rounding, and so without effect: {listing(still)}."))
    warnings += gaps.gap_warnings(table, settings["missing"], summary.rows)
    if lost := list(compress(table.classes, summary.class_counts == 0)):
        warnings.append(f"Every row of these classes was dropped: {listing(lost)}.")
        table, summary = _without_empty_classes(table, summary)
    if "label" in first.keys:
        warnings += _unlabelled_warning(table, int(summary.counts[-1]))
    sample = draw_sample(table, preparation, settings["read"])
    profile = {
        "rows": summary.rows,
        "features": analysed,
        "classes": dict(zip(table.classes, summary.class_counts.tolist(), strict=True)),
        "warnings": warnings + sample_sheet_warnings(whole, KeptRows(settings)),
        "rows_read": whole.size,
        "rows_unlabelled": summary.counts[-1],
        "values_below_limit": sum(sum(part.below_limit.values()) for part in parts),
        "values_imputed": sum(gaps.gap_counts(table).values()) if preparation.imputes else 0,
        **{key: first.keys.get(key) for key in ("label", "id", "group")},
        "metadata": list(sample.metadata),
        "left_out": {name: why for name, why in first.left_out.items() if why == "ignored"} | left_out | flat,
        "file_steps": from_file,
        "steps": account.steps,
        "transforms": [stage.short_name for stage in preparation.stages if stage.changes_values],
        "files": [origin for part in parts for origin in part.origins],
    }
    plan = Plan(
        list(table.features),
        analysed,
        list(table.classes),
        preparation,
        annotations_of(whole.parts[0], analysed),
        account.left_out_by_class,
        levels_among(table),
        account.replicates,
    )
    return Validated(table, set_aside, plan, summary, sample, account, profile)


def _prepare(table: Table, settings: Mapping[str, Any], cached: Cached | None) -> tuple[Preparation, Summary]:
    """Learn the stages and summarise, refusing what cannot be analysed."""
    missing = settings["missing"]
    refuse_too_large(table.size, len(table.features))
    if missing == "error":
        gaps.refuse_any_gap(table)
    if missing == "half-minimum":
        gaps.refuse_unfillable(table)
    _refuse_unremovable(table, settings)
    idle = [step.name for step in steps_of(settings) if STAGES[step.name].spares_indicators]
    if idle and table.is_indicator.all():
        raise Refusal(
            f"All features are categorical, and {listing(idle)} would leave them alone. Take it out of `transform`."
        )
    if next(table.blocks(), None) is None:
        gaps.refuse_dropping_most(table, rows_used=0)
    with table.naming_places():
        preparation, _ = learn(steps_of(settings), table.raw)
        summary = merge_parts(table, cached(), preparation) if cached else summarise_table(table, preparation)
    gaps.refuse_dropping_most(table, summary.rows)
    if summary.rows < 2:
        raise Refusal(f"The table has {plural(summary.rows, 'usable row')}. At least two are needed.")
    if not summary.varying.any():
        cause = " after `transform`" if settings["transform"] else ""
        raise Refusal(f"No feature varies by more than rounding error{cause}, so there is nothing to analyse.")
    return preparation, summary


def _classes(parts: Sequence[Part], listed: Sequence[str]) -> list[str]:
    """Those that `classes` lists come first, in its order."""
    counts: Counter[str] = sum((Counter(part.labels) for part in parts), Counter())
    if label := parts[0].keys.get("label"):
        refuse_too_many_classes(counts, label)
        refuse_measurement(counts, label)
    return list(dict.fromkeys([*(name for name in listed if name in counts), *natural_order(filter(None, counts))]))


def _unlabelled_warning(table: Table, count: int) -> list[str]:
    places = (block.place(row) for block in table.blocks() for row in np.flatnonzero(block.codes == UNLABELLED)[:1])
    if not count:
        return []
    return [
        f"No label on {plural(count, 'row')}, first in {next(places)}. Such rows take part in the PCA. Any LDA "
        "projects them, but is not shaped by them. Drop any that is not a sample with `rows.drop`."
    ]


def _without(table: Table, left_out: dict[str, str]) -> Table:
    """Leave these columns out, unless no feature would remain."""
    if (rest := table.without(left_out)).features:
        return rest
    first = table.parts[0]
    reading = "; ".join(f"{key}: {value}" for key, value in first.origin.items() if "sha256" not in key)
    raise NoFeatures(
        f"No numeric column with at least two different values is left to analyse{reading and f' ({reading})'}. "
        + "".join(text + " " for text in left_out_warnings(left_out))
        + f"The columns are {listing(first.columns)}. Check `read`, `features` and `ignore`."
        + (" To analyse text, such as genotypes, list its columns in `categorical`." if first.words else ""),
        first.words,
        first.notation,
    )


def _without_empty_classes(table: Table, summary: Summary) -> tuple[Table, Summary]:
    present = np.append(summary.class_counts > 0, True)
    kept = {name: getattr(summary, name)[present] for name in ("counts", "anchors", "shifts")}
    return replace(table, classes=list(compress(table.classes, present))), replace(summary, **kept)


def _with_removed_named(settings: Mapping[str, Any], parts: Sequence[Part]) -> Mapping[str, Any]:
    """Give each position under `remove` or `adjust` its name, since a new table may have its columns elsewhere."""
    for column, transform in removed_columns(settings).items():
        names = dict.fromkeys(part.names_by_position.get(column, column) for part in parts)
        if len(names) > 1:
            raise Refusal(
                f"In `transform`, `{transform}` asks for column {column}, but the files have {listing(names)} there. "
                "Give the column's name."
            )
    return with_removed_renamed(settings, parts[0].names_by_position)


def _with_slopes(table: Table, settings: Mapping[str, Any]) -> dict[str, bool]:
    """Whether each removed column gets a slope. It is settled once, so that every fold fits the same model."""
    as_levels = removed_columns(settings, ["remove"])
    return {column: column not in as_levels and not table.words_in(column) for column in removed_columns(settings)}


def _refuse_unremovable(table: Table, settings: Mapping[str, Any]) -> None:
    """Refuse to remove the label, or the levels of a column that is more like the rows' ids."""
    first = table.parts[0]
    for column, transform in removed_columns(settings).items():
        if "label" in first.keys and first.named.get(column, column) == first.keys["label"]:
            raise Refusal(
                f"In `transform`, `{transform}` names the label {quoted(column)}, "
                "which would remove all that is sought."
            )
        if table.design[column]:
            continue
        sizes = Counter(level_name(cell) for block in table.all_blocks() for cell in block.column(column).to_pylist())
        if 2 * len(alone := [level for level, size in sizes.items() if size == 1]) > table.size:
            words = table.words_in(column)
            hint = f" {SLOPE_HINT}" + (f" This one holds {listing(words[:3])}." if words else "")
            raise Refusal(
                f"In `transform`, `{transform}` names {quoted(column)}, in which most rows have a value of their "
                f"own, such as {listing(alone[:3])}. It takes each value as a batch, and so would leave nothing."
                + (hint if any(map(looks_numeric, alone)) else "")
            )
