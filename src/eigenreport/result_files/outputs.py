"""Every result table, declared once: the steps, the workbook and the page all read this list."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from eigenreport.base.limits import SAMPLE_ROWS

# How a column is shown. FIXED numbers share a scale, so that they line up.
TEXT, NUMBER, FIXED, SHARE, P_VALUE = "text", "number", "fixed", "share", "p"
COMPUTED_HEADING = re.compile(
    r"(PC|LD|RC)\d+|PC\d+_(low|high)|(posterior|distance|typicality)_.*|communality|selected|vip", re.DOTALL
)
AXES = r"(PC|LD)\d+"
# Readers look a feature up in these, so sheets and the page make room for every gene of a genome.
MARKERS_TABLE, LOADINGS_TABLE, MAIN_ROWS = "lda/feature_tests.tsv", "pca/loadings.tsv", 65_000
# The steps of a profile that change values before any stage does.
BEFORE_TRANSFORMS = {
    "read.below_limit": "halving detection limits",
    "read.values": "coding words as numbers",
    "read.repeated_features": "merging features of one name",
    "rows.average": "averaging replicates",
}
RANKED_BY = {
    **{f"pca/{name}.tsv": AXES for name in ("loadings", "correlations", "contributions", "cos2")},
    **{f"lda/{name}.tsv": AXES for name in ("directions", "structure", "standardized_coefficients", "coefficients")},
    "pca/loading_intervals.tsv": r"PC\d+_(low|high)",
    "pca/associations.tsv": "r_squared",
    "pca/outliers.tsv": "t2|q",
    "lda/misclassified.tsv": "posterior",
    MARKERS_TABLE: "q_value",
    "lda/classification_functions.tsv": ".*",
}


@dataclass(frozen=True)
class Table:
    """A TSV under results/<dataset>/."""

    path: str
    title: str  # the first sentence of its caption
    columns: Mapping[str, str]  # the leading ones, and how each is shown
    further: str = FIXED  # how the columns of axes or classes after them are shown
    users_headings: bool = False  # features or classes head those further columns
    on_request: bool = False  # its step runs only if a setting asks for it
    is_optional: bool = False  # it is empty unless a setting asks for it
    note: str = ""  # the rest of its caption
    takes_values: bool = False  # its caption speaks of the values as analysed
    off_page: tuple[str, ...] = ()  # columns that would give the page a second answer to one question

    def notes(self, values: str = "") -> str:
        """Return what follows the title in the caption. `values` is the run's `values_note`."""
        return f"{self.note} {values if self.takes_values else ''}".strip()

    @property
    def ranked_by(self) -> str:
        """Return a pattern for the headings whose values make a row strong, or "" to keep the file's order."""
        return RANKED_BY.get(self.path, "")

    def kind(self, position: int, heading: str) -> str:
        """Tell how the column at `position` is shown."""
        if position < len(self.columns):
            return self.columns[heading]
        return self.further if self.users_headings or COMPUTED_HEADING.fullmatch(heading) else TEXT


_FEATURE, _CLASS, _ROW = {"feature": TEXT}, {"class": TEXT}, {"id": TEXT, "class": TEXT}
_VARIANCE = {"component": TEXT, "eigenvalue": NUMBER, "ratio": SHARE, "cumulative": SHARE}
_CHI_SQUARE = {"chi_square": NUMBER, "df": NUMBER, "p_value": P_VALUE}

_DECLARED = [
    Table(
        "data/dropped_rows.tsv",
        "Rows left out.",
        {"id": TEXT, "place": TEXT, "missing": TEXT, "reason": TEXT},
    ),
    Table(
        "data/dropped_features.tsv",
        "Features left out, with any other columns that the settings exclude.",
        _FEATURE | {"reason": TEXT},
    ),
    Table(
        "data/class_summary.tsv",
        "Each feature in each class, before any transform.",
        _FEATURE | _CLASS | {"n": NUMBER, "mean": NUMBER, "sd": NUMBER, "median": NUMBER},
        note=f"Only analysed rows count, and no gap. Above {SAMPLE_ROWS:,} rows, the median is that of a sample.",
    ),
    Table(
        "scale/comparison.tsv",
        "The first two components under each scaling.",
        {"scaling": TEXT, "ratio": SHARE, "silhouette": NUMBER},
    ),
    Table("pca/variance.tsv", "Explained variance.", _VARIANCE),
    Table(
        "pca/loadings.tsv",
        "Loadings: the unit eigenvectors.",
        _FEATURE,
        takes_values=True,
        note="A score is the sum of loading × (value − mean) / scale, with no constant. The mean is the feature's over"
        " the analysed rows, and the scale is in scale/scaler.json.",
    ),
    Table(
        "pca/intervals.tsv",
        "95% bootstrap intervals of the explained variance, and the angle in degrees within which each axis stays.",
        {"component": TEXT, "ratio_low": SHARE, "ratio_high": SHARE, "angle": NUMBER},
    ),
    Table("pca/loading_intervals.tsv", "95% bootstrap intervals of the loadings, each taken alone.", _FEATURE),
    Table("pca/scores.tsv", "Each row's principal component scores.", _ROW),
    Table(
        "pca/retention.tsv",
        "Components that each rule would keep. The report goes by parallel analysis.",
        {"rule": TEXT, "components": NUMBER},
    ),
    Table("pca/correlations.tsv", "Correlation of each feature with each component.", _FEATURE),
    Table(
        "pca/contributions.tsv",
        "Contributions: each feature's part in a component, in per cent.",
        _FEATURE,
    ),
    Table("pca/cos2.tsv", "cos²: the share of a feature's variance that a component shows.", _FEATURE),
    Table(
        "pca/associations.tsv",
        "Share of each component's variance that a column accounts for.",
        {"column": TEXT, "kind": TEXT, "component": TEXT, "r_squared": FIXED, "p_value": P_VALUE},
        off_page=("p_value",),
    ),
    Table(
        "pca/terms.tsv",
        "Each factor and interaction in the whole table, with p from shuffles.",
        {"term": TEXT, "df": NUMBER, "r_squared": FIXED, "f": NUMBER, "p_value": P_VALUE},
        is_optional=True,
    ),
    Table(
        "pca/outliers.tsv",
        "Rows beyond a limit.",
        _ROW | {"beyond": TEXT, "t2": NUMBER, "t2_limit": NUMBER, "q": NUMBER, "q_limit": NUMBER},
    ),
    Table(
        "pca/robust_outliers.tsv",
        "Rows beyond the limits that a robust fit sets for normal data, farthest first.",
        _ROW
        | {"excess": NUMBER, "score_distance": NUMBER, "score_limit": NUMBER}
        | {"orthogonal_distance": NUMBER, "orthogonal_limit": NUMBER, "classical": TEXT, "apart": TEXT},
        note="An excess of 1 is the limit. Only rows that are “apart”, beyond a gap, count as far from the bulk: "
        "skewed features alone can put the others here.",
    ),
    Table(
        "pca/rotated_variance.tsv",
        "Variance of the rotated components.",
        {"component": TEXT, "variance": NUMBER, "ratio": SHARE, "cumulative": SHARE},
        is_optional=True,
    ),
    Table(
        "pca/rotated_loadings.tsv",
        "Rotated loadings, sorted by the component that each feature loads on most, and communalities.",
        _FEATURE,
        is_optional=True,
        note="They are eigenvectors × √eigenvalue, rotated. They describe the components, and give no scores.",
    ),
    Table(
        "pca/rotated_correlations.tsv",
        "Correlations among the rotated components.",
        {"component": TEXT},
        is_optional=True,
    ),
    Table("pca/covariance.tsv", "Covariance of the scaled features.", _FEATURE, NUMBER, users_headings=True),
    Table(
        "lda/variance.tsv",
        "Explained variance between classes, which are weighted by their priors.",
        _VARIANCE,
    ),
    Table(
        "lda/directions.tsv",
        "Directions: the raw coefficients, brought to unit length.",
        _FEATURE,
        NUMBER,
        takes_values=True,
        note="They take the same values, and give the scores only up to a factor and a shift.",
    ),
    Table("lda/scores.tsv", "Each row's discriminant scores.", _ROW),
    Table(
        "lda/confusion.tsv",
        "True classes (rows) by predicted classes (columns).",
        _CLASS,
        NUMBER,
        users_headings=True,
    ),
    Table(
        "lda/misclassified.tsv",
        "Rows misclassified when held out.",
        _ROW | {"predicted": TEXT, "posterior": FIXED},
    ),
    Table(
        "lda/ranks.tsv",
        "Errors when only the first 1, 2, … discriminants classify: among held-out rows, and among any test rows.",
        {"rank": NUMBER, "errors": NUMBER, "rows": NUMBER, "test_errors": NUMBER, "test_rows": NUMBER},
    ),
    Table(
        "lda/thresholds.tsv",
        "The second class as positive at or above each held-out posterior.",
        {"threshold": FIXED, "sensitivity": SHARE, "specificity": SHARE, "ppv": SHARE, "npv": SHARE},
        note="The positive and negative predictive values (PPV, NPV) hold only at this table's prevalence.",
    ),
    Table(
        "lda/tests.tsv",
        "Wilks' lambda and Bartlett's test that the axes from each one on separate nothing.",
        {"from_component": NUMBER, "wilks_lambda": NUMBER, **_CHI_SQUARE, "canonical_correlation": NUMBER},
        note="The priors play no part.",
    ),
    Table(
        "lda/box_m.tsv",
        "Box's M: a small p means that the classes differ in covariance or are not normal, so posteriors and "
        "tests are approximate.",
        {"box_m": NUMBER, **_CHI_SQUARE},
    ),
    Table(
        "lda/feature_tests.tsv",
        "Each feature alone: where the design allows a test, its F, and the q that decides whether it is a marker.",
        _FEATURE
        | {"wilks_lambda": NUMBER, "f": NUMBER, "p_value": P_VALUE, "adjusted_p_value": P_VALUE}
        | {"highest": TEXT, "lowest": TEXT, "difference": NUMBER, "q_value": P_VALUE},
        note="The priors play no part.",
        off_page=("wilks_lambda", "p_value", "adjusted_p_value"),
    ),
    Table(
        "lda/feature_terms.tsv",
        "Each factor and interaction in each feature, smallest p first, with p adjusted within the term.",
        _FEATURE | {"term": TEXT, "f": NUMBER, "p_value": P_VALUE, "adjusted_p_value": P_VALUE},
        is_optional=True,
    ),
    Table(
        "lda/pairs.tsv",
        "Each pair of classes: squared Mahalanobis distance, R², the permutation test's p after Holm's adjustment, "
        "and held-out accuracy and AUC between the two.",
        {"pair": TEXT, "distance": NUMBER, "f": NUMBER, "p_value": P_VALUE, "r_squared": FIXED}
        | {"permutation_p": P_VALUE, "adjusted_p_value": P_VALUE, "accuracy": SHARE, "auc": FIXED},
        off_page=("f", "p_value", "permutation_p"),
    ),
    Table("lda/centroids.tsv", "Class centroids, about a centre that is weighted by the priors.", _CLASS),
    Table(
        "lda/structure.tsv",
        "Structure matrix: pooled within-class correlations of features with scores.",
        _FEATURE,
        note="They describe the axes, and give no scores.",
    ),
    Table(
        "lda/standardized_coefficients.tsv",
        "Standardized coefficients.",
        _FEATURE,
        takes_values=True,
        note="A score is the sum of coefficient × (value − centre) / pooled within-class standard deviation, with no "
        "constant. The centre is the mean of the class means, weighted by the priors.",
    ),
    Table(
        "lda/coefficients.tsv",
        "Raw coefficients.",
        _FEATURE,
        NUMBER,
        takes_values=True,
        note="A score is the constant plus the sum of coefficient × value, with no further centring or scaling.",
    ),
    Table(
        "lda/classification_functions.tsv",
        "Fisher's classification functions.",
        _FEATURE,
        NUMBER,
        takes_values=True,
        users_headings=True,
        note="A row goes to the class with the highest constant plus sum of coefficient × value, with no further "
        "centring or scaling. The constants include the priors.",
    ),
    Table(
        "lda/held_out.tsv",
        "Each row as the fit that never saw it classifies and scores it.",
        _ROW | {"predicted": TEXT, "fold": NUMBER},
    ),
    Table(
        "lda/tuning.tsv",
        "The choices that the inner cross-validation tried; 0 means that no such number was set.",
        {"features": NUMBER, "components": NUMBER, "accuracy": SHARE, "chosen": TEXT},
        is_optional=True,
    ),
    Table(
        "lda/stepwise.tsv",
        "The steps of the selection on all fitted rows, with Wilks' lambda after each.",
        {"step": NUMBER, "feature": TEXT, "action": TEXT, "f": NUMBER, "wilks_lambda": NUMBER},
        is_optional=True,
        note="Each F is the most extreme of many, so it is no test. Each fold made its own selection.",
    ),
    Table(
        "lda/classifiers.tsv",
        "Other classifiers on the same folds and stages.",
        {
            "classifier": TEXT,
            "errors": NUMBER,
            "accuracy": SHARE,
            "balanced_accuracy": SHARE,
            "p_value": P_VALUE,
            "note": TEXT,
            "test_errors": NUMBER,
        },
        on_request=True,
        note="A small p means better than the LDA in those folds (McNemar's exact test).",
    ),
    Table(
        "lda/reductions.tsv",
        "Five nearest neighbours on the first axes of each method, and on all scaled features, when held out.",
        {"method": TEXT, "axes": NUMBER, "errors": NUMBER, "accuracy": SHARE},
        on_request=True,
    ),
    Table("lda/class_means.tsv", "Class means.", _CLASS, NUMBER, users_headings=True, takes_values=True),
    Table("lda/scatter_within.tsv", "Within-class scatter.", _FEATURE, NUMBER, users_headings=True),
    Table(
        "lda/scatter_between.tsv",
        "Between-class scatter, with classes weighted by their priors.",
        _FEATURE,
        NUMBER,
        users_headings=True,
    ),
    Table(
        "sklearn/diff.tsv",
        "Differences.",
        {"method": TEXT, "quantity": TEXT, "difference": NUMBER, "tolerance": NUMBER}
        | {"verdict": TEXT, "explanation": TEXT, "against": TEXT},
    ),
]
TABLES = {table.path: table for table in _DECLARED}
PREDICTIONS = Table("predictions/{table}.tsv", "Predictions.", {"id": TEXT, "predicted": TEXT, "atypical": TEXT})
TRUE_CLASS = "class"  # follows the numbers, if the predicted table has labels


def values_note(profile: Mapping[str, Any]) -> str:
    """Say which values a run's coefficients and loadings take, by its data/profile.json."""
    steps = {step["step"] for step in profile["steps"]}
    changes = [words for step, words in BEFORE_TRANSFORMS.items() if step in steps]
    changes += ["filling gaps"] if profile["values_imputed"] else []
    changes += profile["transforms"]
    note = "Values are the file's own."
    if changes:
        note = f"Values are not the file's own, but those after {', then '.join(changes)}."
    if "categorical" in steps:
        note += " A level's feature is 1 in the rows that have it, and 0 in the others, and is not transformed."
    return note


def declared(path: str) -> Table:
    """Return the declaration of the table at `path`, within a dataset's folder."""
    return PREDICTIONS if path.startswith("predictions/") else TABLES[path]
