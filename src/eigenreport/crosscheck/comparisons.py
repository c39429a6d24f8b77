"""All comparisons of one fit with others' fits to the same rows."""

from dataclasses import replace

import numpy as np

from eigenreport.crosscheck.checks import Diff, judged, relative_gap
from eigenreport.crosscheck.lda import check_lda, check_shrinkage
from eigenreport.crosscheck.pca import check_pca, check_scalers
from eigenreport.crosscheck.reduction import check_reduction
from eigenreport.crosscheck.textbook import check_textbook_lda, check_textbook_pca
from eigenreport.methods.pca import Pca
from eigenreport.methods.scaling import Scaler
from eigenreport.methods.summary import Summary
from eigenreport.methods.whitening import is_estimated
from eigenreport.pipeline.reduced_lda import ReducedLda
from eigenreport.pipeline.rows import Rows


def compare_with_others(
    rows: Rows, summary: Summary, scaler: Scaler, pca: Pca, reduced_lda: ReducedLda, shrinkage: str | float
) -> Diff:
    """Check what was fitted to the prepared `rows`."""
    values, codes, reduction = rows.values, rows.codes, reduced_lda.reduction
    reduced, lda, inner = reduction.apply(rows).values, reduced_lda.of_features(summary), reduced_lda.inner
    if reduction.stages:  # give the inner axes the signs of the delivered ones
        axes = len(lda.eigenvalues)
        flips = np.sign(np.sum(inner.scores(reduced, axes) * lda.scores(values, axes), axis=0))
        inner = replace(inner, coefficients=inner.coefficients * flips)
    pca_checks, pca_scores = check_pca(values, scaler, pca)
    lda_checks, lda_scores = check_lda(reduced, codes, inner)
    checks = [
        *check_scalers(values, summary, scaler, rows.is_indicator),
        *pca_checks,
        *check_reduction(rows, reduction, scaler.scale),
        *lda_checks,
    ]
    if not lda.why_absent:
        seen = reduced_lda.inner_summary(summary)
        if reduced_lda.tuning.shrinks or is_estimated(shrinkage, int(seen.varying.sum()), seen.degrees_of_freedom):
            checks += check_shrinkage(reduced, codes, inner)
        all_match = all(check.verdict == "match" for check in lda_checks)
        if reduction.stages and lda_scores.shape[1] >= lda.kept and all_match:
            gap = relative_gap(lda.scores(values), lda_scores[:, : lda.kept])
            checks.append(judged("LDA", "scores from the features", gap, lda_checks[0].tolerance))
    checks += check_textbook_pca(values, scaler, pca) + check_textbook_lda(reduced, codes, inner)
    scores = pca.scores(values), pca_scores, lda.scores(values), lda_scores
    return Diff(checks, *(own[:, :2] for own in scores))
