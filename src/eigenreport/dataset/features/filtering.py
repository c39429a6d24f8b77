"""`filter`: quality control of the features. It is applied once, and so should not see a label."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from eigenreport.base.messages import Refusal
from eigenreport.base.spelling import listing, percent, plural
from eigenreport.dataset.account import Account
from eigenreport.dataset.features.annotations import failing_annotations
from eigenreport.dataset.rows.conditions import Conditions, in_words
from eigenreport.dataset.rows.gaps import gaps_by_feature
from eigenreport.dataset.table import Block, Table
from eigenreport.methods.blocks import Array

ROUNDING = 1e-12  # every limit is inclusive


class _Test(NamedTuple):
    passes: Array  # (p,)
    findings: list[str]  # for each feature, what was measured
    best: int  # the feature that comes nearest to passing
    facts: dict[str, Any]  # for the account, with limits as text where JSON might not hold them


def filtered(fitted: Table, whole: Table, settings: Mapping[str, Any], account: Account) -> Table:
    """Keep the features of `fitted` that pass every filter. QC rows are looked for in the `whole` table."""
    for key in ("drop", "keep"):
        if key in settings:
            reasons = failing_annotations(whole.parts[0], fitted.features, f"filter.{key}", settings[key], account)
            account.drop_features(f"filter.{key}", reasons, tested=len(fitted.features), wanted=settings[key])
            fitted = fitted.without(reasons)
    for key, test in (("max_missing", _missing), ("min_value", _low), ("max_rsd", _unsteady)):
        if key not in settings:
            continue
        tested = fitted if key == "max_missing" else fitted.measured  # a level has no amount
        if not tested.features:
            raise Refusal(f"All features are categorical, and `filter.{key}` would leave them alone. Take it out.")
        rows = replace(whole, features=tested.features) if key == "max_rsd" else tested
        found, names = test(rows, settings[key], account), tested.features
        if not found.passes.any() and len(names) == len(fitted.features):
            raise Refusal(
                f"`filter.{key}` leaves none of {plural(len(names), 'feature')}. The nearest to passing is "
                f"{names[found.best]!r}, {found.findings[found.best]}. Loosen the filter."
            )
        reasons = {names[at]: f"filter.{key}: {found.findings[at]}" for at in np.flatnonzero(~found.passes).tolist()}
        account.drop_features(f"filter.{key}", reasons, tested=len(names), **found.facts)
        if key == "max_rsd" and reasons and (classes := _classes_singled_out(fitted, whole, settings[key]["among"])):
            account.left_out_by_class = list(reasons)
            account.warnings.append(
                f"`filter.max_rsd.among` picks fitted rows of {listing(classes)} alone, so the filter sees the label "
                "and flatters the accuracy and the tests. If these are quality controls, put them under `rows.project`."
            )
        fitted = fitted.without(reasons)
    return fitted


def _classes_singled_out(fitted: Table, whole: Table, among: Mapping[str, Any]) -> list[str]:
    """The fitted classes that have rows `among` which the spread is taken, unless all have."""
    conditions = Conditions("filter.max_rsd.among", among)
    # Fitted rows may have been renamed or averaged, so they are recognised by their place in the file.
    picked = set[tuple[str, int]]()
    for block in whole.all_blocks():
        picked.update(_places(block.where(np.flatnonzero(conditions.hold(block).any(axis=0)))))
    classes, singled_out = set[str](), set[str]()
    for block in fitted.all_blocks():
        is_picked = [place in picked for place in _places(block)]
        classes.update(block.labels.unique().to_pylist())
        singled_out.update(block.labels.filter(is_picked).unique().to_pylist())
    return sorted(singled_out - {""}) if classes - singled_out - {""} else []


def _places(block: Block) -> list[tuple[str, int]]:
    return [(block.source(row), line) for row, line in enumerate(block.lines.tolist())]


def _missing(table: Table, limit: float, _: Account) -> _Test:
    shares = gaps_by_feature(table) / table.size
    findings = [f"missing in {percent(share)} of the rows" for share in shares]
    return _Test(shares <= limit + ROUNDING, findings, int(shares.argmin()), {"limit": limit})


def _low(table: Table, limit: Mapping[str, Any], _: Account) -> _Test:
    counts = np.sum([np.count_nonzero(block.values >= limit["value"], axis=0) for block in table.all_blocks()], axis=0)
    findings = [f"at least {limit['value']:g} in {plural(count, 'row')}" for count in counts]
    facts = {"limit": f"{limit['value']:g}", "in_rows": limit["rows"]}
    return _Test(counts >= limit["rows"], findings, int(counts.argmax()), facts)


def _unsteady(table: Table, limit: Mapping[str, Any], account: Account) -> _Test:
    among, rows = Conditions("filter.max_rsd.among", limit["among"]), 0
    counts, sums, squares = np.zeros((3, len(table.features)))
    for block in table.all_blocks():
        values = block.values[among.hold(block).any(axis=0)]
        counts += np.count_nonzero(~np.isnan(values), axis=0)
        sums += np.nansum(values, axis=0)
        rows += len(values)
    account.warnings += among.warnings()
    if rows < 2:
        raise Refusal(f"`{among.setting}` matches one row, with {in_words(among.wanted, 'or')}. A spread needs two.")
    with np.errstate(divide="ignore", invalid="ignore"):
        for block in table.all_blocks():
            squares += np.nansum((block.values[among.hold(block).any(axis=0)] - sums / counts) ** 2, axis=0)
        spreads = 100 * np.sqrt(squares / (counts - 1)) / np.abs(sums / counts)
    spreads[(counts < 2) | np.isnan(spreads)] = np.inf
    findings = [f"an RSD of {spread:.1f}%" if spread < np.inf else "too few values for an RSD" for spread in spreads]
    facts = {"limit": f"{limit['percent']:g}", "in_rows": rows, "wanted": among.wanted}
    return _Test(spreads <= limit["percent"] * (1 + ROUNDING), findings, int(spreads.argmin()), facts)
