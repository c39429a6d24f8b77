"""Sentences on a table: the steps of its account, its sample, and the numbers of its rows."""

from collections.abc import Callable, Sequence
from typing import Any

from eigenreport.base.spelling import listing, percent, plural, quoted
from eigenreport.dataset.account import Step
from eigenreport.dataset.plan import Sample
from eigenreport.dataset.rows.conditions import in_words
from eigenreport.dataset.rows.ids import Numbering
from eigenreport.pipeline.stage import Stage
from eigenreport.pipeline.stages.imputation import Imputation

MOST_NAMED = 5
LEFT_OUT = {
    "empty": "without any value",
    "constant": "that did not vary",
    "date": "holding dates",
    "row counter": "holding ids",
}
ROWS = {
    "rows.drop": "We excluded {rows} with {condition}.",
    "rows.project": "We kept {rows} with {condition} out of every fit, and only projected them.",
    "rows.keep": "We kept only observations with {condition}, which excluded {rows}.",
    "rows.test": "We set aside {rows} with {condition} as a test set, which took part in no fit.",
}


def published_steps(steps: Sequence[Step], stages: Sequence[Stage]) -> list[dict[str, Any]]:
    """Give the steps as profile.json has them, with a sentence in place of their facts."""
    return [
        {key: step[key] for key in ("step", "rows", "features")} | {"sentence": step_sentence(step, stages)}
        for step in steps
    ]


def step_sentence(step: Step, stages: Sequence[Stage], cite: Callable[[str], str] | None = None) -> str:
    """Say what a step of the account did, or nothing if it only counts. `stages` are those of the preparation."""
    if "stage" in step:
        return _stage(step, stages[step["stage"]], cite)
    if step["step"].startswith("filter."):
        return _filter(step)
    return _rows(step) or _columns(step) or _values(step)


def _stage(step: Step, stage: Stage, cite: Callable[[str], str] | None) -> str:
    if isinstance(stage, Imputation):
        values = f"{plural(step['filled'], 'missing value')} ({percent(step['share'])} of all)"
        levels = f" For a missing level, each indicator variable got {stage.words_for_levels}."
        return f"We replaced {values} by {stage.words}.{levels if step['fills_levels'] else ''}"
    sentence = stage.sentence()
    if cite and stage.source:
        sentence = f"{sentence.removesuffix('.')} ({cite(stage.source)})."
    return sentence + (" The indicator variables took no part in this." if step["spares_levels"] else "")


def _rows(step: Step) -> str:
    match step:
        case {"step": name, "dropped": count, "wanted": wanted}:
            condition = in_words(wanted, "and" if name == "rows.keep" else "or")
            return ROWS[name].format(rows=plural(count, "observation"), condition=condition)
        case {"step": "rows.test", "dropped": count, "share": share, "seed": seed, "unit": unit}:
            whole = f", keeping together those that shared a value of {quoted(unit)}" if unit else ""
            return (
                f"We set aside {plural(count, 'observation')} as a test set, which took part in no fit. They were "
                f"drawn at random (seed {seed}), aiming at {100 * share:g}% of "
                f"{'each class' if step['by_class'] else 'all'}{whole}."
            )
        case {"step": "rows.average", "column": column, "dropped": count, "rows": rows, "set_aside": others}:
            return (
                f"Replicates that shared a value of {quoted(column)} were averaged, from {rows + count:,} to "
                f"{rows:,} observations."
            ) + "".join(f" The {name} observations were averaged likewise, to {others[name]:,}." for name in others)
        case {"step": "classes", "labels": labels, "merged_into": name}:
            return f"The labels {listing(labels)} were merged into the class {quoted(name)}."
        case {"step": "missing", "dropped": count}:
            return f"We excluded {plural(count, 'observation')} with missing values."
    return ""


def _columns(step: Step) -> str:
    match step:
        case {"step": "blank"}:
            return "Columns without a name or any value."
        case {"step": "metadata", "names": names}:
            named = f": {listing(names, MOST_NAMED)}" if names else ""
            return f"Labels, ids, text and other columns that serve only as metadata{named}."
        case {"step": "features", "features": count, "span": span}:
            ends = f", at positions from {span[0]} to {span[1]}" if span else ""
            return f"We chose {count:,} of them beforehand{ends}."
        case {"step": "ignore", "names": names}:
            return f"We excluded {_counted(names, 'variable')} beforehand."
        case {"step": "repeats", "dropped": count}:
            return f"{plural(count, 'variable')} repeated the name of another."
        case {"step": "added", "added": count}:
            return f"We added {plural(count, 'variable')} from the descriptions of the samples."
        case {"step": reason, "dropped": count}:
            return f"We left out {plural(count, 'column')} {LEFT_OUT[reason]}."
    return ""


def _values(step: Step) -> str:
    match step:
        case {"step": "read.below_limit", "values": values, "columns": columns}:
            return (
                f"We replaced {plural(values, 'value')} below a detection limit, in {plural(columns, 'variable')}, "
                "by half of that limit."
            )
        case {"step": "read.values", "numbers": numbers}:
            return f"We coded {', '.join(f'{quoted(word)} as {number:g}' for word, number in numbers.items())}."
        case {"step": "read.repeated_features", "joined_by": how}:
            return f"Variables that shared a name were replaced by their {how}."
        case {"step": "categorical", "columns": columns, "levels": levels}:
            return (
                f"We coded {_counted(columns, 'categorical variable')} as "
                f"{plural(levels, 'indicator (0/1) variable')}, one for each level."
            )
    return ""


def _filter(step: Step) -> str:
    tested, removed = plural(step["tested"], "variable"), f"we removed {step['dropped']:,}"
    match step:
        case {"step": "filter.drop", "wanted": wanted}:
            return f"We removed {plural(step['dropped'], 'variable')} with {_annotated(wanted, 'or')}."
        case {"step": "filter.keep", "wanted": wanted}:
            return f"Of {tested}, we kept the {step['tested'] - step['dropped']:,} with {_annotated(wanted, 'and')}."
        case {"step": "filter.max_missing", "limit": 0}:
            return f"Of {tested}, {removed} with any missing value."
        case {"step": "filter.max_missing", "limit": share}:
            return f"Of {tested}, {removed} that were missing in more than {100 * share:g}% of the observations."
        case {"step": "filter.min_value", "limit": value, "in_rows": rows}:
            return f"Of {tested}, {removed} that did not reach {value} in at least {plural(rows, 'observation')}."
    return (
        f"Of {tested}, {removed} whose relative standard deviation among the {step['in_rows']:,} observations with "
        f"{in_words(step['wanted'], 'or')} was above {step['limit']}% or undefined."
    )


def _annotated(wanted: dict[str, list[str]], joint: str) -> str:
    return f" {joint} ".join(f"{column} {listing(values, joint='or')}" for column, values in wanted.items())


def _counted(names: Sequence[str], noun: str) -> str:
    return plural(len(names), noun) + (f" ({listing(names)})" if len(names) <= MOST_NAMED else "")


def sampling_note(sample: Sample) -> str:
    """Say that a result rests on a sample, or nothing if that has every row."""
    if sample.is_whole:
        return ""
    return f"Based on a seeded, stratified sample of {len(sample.codes):,} of the {sample.of_rows:,} rows."


def numbering_note(numbering: Numbering) -> str:
    """Say where row numbers lie in the files, or nothing if the rows have ids of their own."""
    if not numbering.rows:
        return ""
    last = f" and id {numbering.rows} is {numbering.last_place}" if numbering.rows > 1 else ""
    file = "the file" if numbering.files == 1 else "the first file, and the count runs on through the others"
    skipped = " Whatever lies between the rows, such as a blank line, is not counted." if numbering.skips_lines else ""
    return (
        f"The ids are row numbers, since no column of ids was set: id 1 is {numbering.first_place}{last} of {file}."
        f"{skipped}"
    )
