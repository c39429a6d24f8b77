"""Putting lda/pairs.tsv together, with the words that go with it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from eigenreport.dataset.dataset import Dataset
from eigenreport.dataset.plan import Sample
from eigenreport.design.anova import NotApplicable, Specimens, has_independent_rows
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.reduced_lda import ReducedLda
from eigenreport.pipeline.rows import as_blocks
from eigenreport.statistics.lda.pairs import (
    PairFindings,
    alike_sentence,
    are_alike,
    holm,
    listed_pairs,
    pair_accuracies,
    pair_aucs,
    pair_shuffles,
    pairs_summary,
    squared_distances,
)
from eigenreport.statistics.lda.significance import pair_tests, pair_tests_under_design


def compare_pairs(
    dataset: Dataset, reduced: ReducedLda, scaled: Sample, evidence: Iterable[Array], validation: Mapping[str, Any]
) -> tuple[pd.DataFrame, PairFindings]:
    """`scaled` has the values that the PCA sees. `evidence` gives blocks (m, K) of all rows' held-out log evidence."""
    classes, design = dataset.plan.classes, dataset.design.where(scaled.positions)
    distances = squared_distances(reduced.inner)
    pairs = listed_pairs(distances)
    f_tests, on_f_tests = _f_tests(dataset, reduced, distances, pairs)
    shuffles = pair_shuffles(scaled.values, design, pairs, validation["permutations"], validation["seed"])
    accuracies, sampled_evidence = _held_out(evidence, dataset.design.codes, scaled.mask, len(classes))
    table = pd.DataFrame(
        {
            "pair": [f"{classes[first]} vs {classes[second]}" for first, second in pairs],
            "distance": distances[*pairs.T],
            "f": f_tests[:, 0],
            "p_value": f_tests[:, 1],
            "r_squared": shuffles.r_squared,
            "permutation_p": shuffles.p_values,
            "adjusted_p_value": holm(shuffles.p_values),
            "accuracy": accuracies[*pairs.T],
            "auc": pair_aucs(sampled_evidence, design.codes, pairs),
        }
    )
    is_alike = are_alike(table, design.specimen_counts(len(classes))[pairs])
    notes = [_on_distances(reduced, len(pairs), len(classes)), on_f_tests, shuffles.note]
    if not scaled.is_whole:
        notes.append(f"Any PERMANOVA and the AUC use a seeded, stratified sample of {len(scaled.codes):,} rows.")
    return table, PairFindings(
        distances,
        pairs[is_alike],
        alike_sentence(table, pairs, is_alike, classes),
        pairs_summary(table, pairs, shuffles, classes),
        " ".join(filter(None, notes)),
        shuffles.permutations,
    )


def _held_out(evidence: Iterable[Array], codes: Array, is_sampled: Array, classes: int) -> tuple[Array, Array]:
    """In one pass: the pairs' accuracies (K, K) over all rows, and the sampled rows' evidence."""
    sampled = []

    def with_codes() -> Iterator[tuple[Array, Array]]:
        start = 0
        for block in evidence:
            span = slice(start, start + len(block))
            start = span.stop
            sampled.append(block[is_sampled[span]])
            yield block, codes[span]

    accuracies = pair_accuracies(with_codes(), classes)
    return accuracies, np.concatenate(sampled)


def _f_tests(dataset: Dataset, reduced: ReducedLda, distances: Array, pairs: Array) -> tuple[Array, str]:
    """Each pair's F and p-value (P, 2), and a sentence on the design or on why they are missing."""
    design = dataset.design
    try:
        if any(stage.name != "pca" for stage in reduced.reduction.stages):
            raise NotApplicable("the labels chose the columns that it would test")
        if has_independent_rows(design.where(design.is_labelled)):
            return pair_tests(reduced.inner, distances, pairs), ""
        specimens = Specimens.of(design, as_blocks(reduced.reduction.of(dataset.prepared)), design.is_labelled)
        tests = pair_tests_under_design(specimens, reduced.inner, pairs)
    except NotApplicable as reason:
        return np.full((len(pairs), 2), np.nan), f"The F test is left out: {reason}."
    sentence = f"The distances describe the rows, but F is taken {specimens.allowances()}."
    if np.isnan(tests).any():
        sentence += " Classes that no blocks link have no F."
    return tests, sentence


def _on_distances(reduced: ReducedLda, listed: int, classes: int) -> str:
    sentences = []
    all_pairs = classes * (classes - 1) // 2
    if listed < all_pairs:
        sentences.append(f"Only the closest {listed:,} of the {all_pairs:,} pairs are compared.")
    if reduced.reduction.stages:
        sentences.append("Distances are in the columns that the LDA was fitted to.")
    if reduced.inner.shrinkage:
        sentences.append("Distances are under the shrunk covariance.")
    return " ".join(sentences)
