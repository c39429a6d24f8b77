"""The explanation beside each row of the diff."""

from eigenreport.crosscheck.checks import SCIKIT_LEARN, TEXTBOOK, Check, Remark
from eigenreport.methods.lda import NoLda
from eigenreport.wording.lda import no_lda

OF_A_SCALER = "Largest difference in a scaled value, as a share of its column's range."
# How each quantity is compared, by the other side, the method and the quantity.
HOW = {
    SCIKIT_LEARN: {
        **{("scaling", method): OF_A_SCALER for method in ("standard", "minmax", "pareto")},
        ("scaling", "l2"): "Largest difference in the first 100 unit rows.",
        ("PCA", "eigenvalues"): "All of them, compared as square roots.",
        ("PCA", "ratios"): "All of them.",
        ("PCA", "axes"): "The kept axes, with signs and ties aligned.",
        ("PCA", "scores"): "On the kept axes.",
        ("PCA", "default solver"): "Its default solver beside its exact one, by their ratios.",
        ("selection", "features"): "How far the F of a feature left out exceeds that of one kept.",
        ("reduction", "PCA scores"): "Their spread.",
        ("PLS", "scores"): "With signs aligned. Theirs are iterated, so hold fewer digits.",
        ("LDA", "eigenvalues"): "Theirs are the Fisher ratios of their scores.",
        ("LDA", "ratios"): "All of them.",
        ("LDA", "axes"): "Standardized coefficients, with signs, ties and the covariance's divisor aligned.",
        ("LDA", "scores"): "On all axes.",
        ("LDA", "posteriors"): "With the covariance's divisor aligned.",
        ("LDA", "Ledoit-Wolf shrinkage"): "On the pooled standardized residuals.",
        ("LDA", "scores from the features"): "With the stages folded in.",
    },
    TEXTBOOK: {
        ("selection", "Wilks' lambda"): "Of the kept features, as a ratio of determinants.",
        ("selection", "last step"): "How far any F lies beyond its threshold to enter or to leave.",
        **{(method, "eigenvalues"): "All of them." for method in ("PCA", "LDA")},
        **{(method, "scores"): "With signs and ties aligned." for method in ("PCA", "LDA")},
        ("PCA", "eigenvalue equation"): "C v − λ v, relative to the first λ.",
        ("PCA", "covariance of scores"): "Scores must have mean 0 and variance λ, and be uncorrelated.",
        ("PCA", "total variance"): "The eigenvalues must add up to the trace of C.",
        ("LDA", "eigenvalue equation"): "S_B w − λ S_W w, free of units.",
        ("LDA", "covariance of scores"): "Within classes, scores must lie about their centroids with unit variance, "
        "and be uncorrelated.",
    },
}
NEVER_FORMED = "would have {entries:,} entries. We work from the rows, and never form it."
# By a remark's code. Its facts fill the braces.
REMARKS = {
    # Circumstances of a comparison.
    "levels by share": "scikit-learn has no scaler for levels, so their 0/1 features are divided by the root of its "
    "means.",
    "both shrunk": "Both sides use our shrunk within-class scatter.",
    "truncated": "scikit-learn classifies on all axes, so theirs are by Bayes' rule on its leading `lda.rank` scores.",
    "delivered": "The delivered fit, on all {rows:,} rows.",
    # Evidence that explains a difference.
    "taken for constant": "scikit-learn takes {columns} column(s) with a tiny spread for constant. Its scaled values "
    "miss the required origin and spread by {theirs:.1e}, ours by {ours:.1e}.",
    "they raise": "scikit-learn raises {kind} ({error}). Residual in the eigenvalue equation: ours {ours:.1e}, with "
    "no separation left over.",
    "residuals": "Residual in the eigenvalue equation: ours {ours:.1e}, scikit-learn's {theirs:.1e}.",
    "infinite axis": "The classes' own scatter on our first axis is {ratio:.1e} of that between them, so its "
    "eigenvalue is infinite. scikit-learn divides by rounding error there, and gets {theirs:.1e}.",
    "they drop axes": "Separation left unaccounted for: ours {ours:.1e} with {our_axes} axes, scikit-learn's "
    "{theirs:.1e} with {their_axes}. Its solver drops directions whose spread is below 1e-4 of the rest.",
    # Reasons to skip a comparison.
    "answer in last digits": "The answer rests on the last digits of the values, so neither solution can be tested.",
    "scores in last digits": "The scores rest on the last digits of the values, so they cannot be tested.",
    "axes differ": "They follow from the axes, where scikit-learn's differ.",
    "too wide for Ledoit-Wolf": "scikit-learn's estimate takes features-by-features work; tried up to {limit:,}.",
    "no spread": "No feature varies within a class.",
    "unsettled": "scikit-learn's iteration does not settle on this table. Ours is solved directly.",
    "too wide for C": f"The table is too wide: the covariance matrix {NEVER_FORMED}",
    "too wide for S_W": f"The table is too wide: S_W {NEVER_FORMED}",
    "no shrinkage": "The textbook formula has no shrinkage, so it answers another question.",
    "singular S_W": "S_W is singular: a feature, or a combination of features, does not vary within the classes. It "
    "has no inverse, so we solve the equation without one.",
    "ill-conditioned C": "The covariance matrix is ill-conditioned: a kept eigenvalue is below {limit:.0e} of the "
    "first, and forming the matrix loses its digits. We factor the rows instead.",
    "ill-conditioned S_W": "S_W is ill-conditioned: with a condition number of {condition:.0e}, inverting it loses "
    "about {digits:.0f} of 16 digits. We whiten a factor of it instead.",
    "ill-conditioned product": "inv(S_W) S_B is ill-conditioned: its eigenvalues run from {largest:.1e} down to "
    "{smallest:.1e}, and forming it loses the small ones' digits. We take singular values of a factor of it instead.",
}


def explanation(check: Check, sampling: str = "") -> str:
    """Say how a check was made, or why it differs or was skipped. `sampling` says which rows it used."""
    how = HOW[check.against][check.method, check.quantity] if check.verdict in ("match", "mismatch") else ""
    return " ".join(filter(None, [how, *map(_worded, check.remarks), sampling]))


def _worded(remark: Remark) -> str:
    facts = remark.facts
    if remark.code == "no LDA":
        return no_lda(NoLda[facts["reason"]])
    if remark.code == "default solver":
        default, exact = (", ".join(f"{ratio:.6f}" for ratio in facts[solver]) for solver in ("default", "exact"))
        return (
            f"scikit-learn's default PCA would be wrong on this table: it gives the ratios {default}, "
            f"where its own exact solver gives {exact}."
        )
    if remark.code == "short of rows":
        cure = "shrink it" if facts["is_shrunk"] else "solve the equation without one"
        return (
            f"The table is too wide: S_W has {facts['features']:,} columns but a rank of at most {facts['freedom']:,}, "
            f"so it is singular and has no inverse. We {cure}."
        )
    return REMARKS[remark.code].format(**facts)
