"""Why a classical test is left out, and what it allows for."""

from typing import Any

from eigenreport.base import limits
from eigenreport.base.spelling import listing, quoted
from eigenreport.design.specimens import Allowances, Obstacle, ObstacleCode
from eigenreport.statistics.lda.permanova import FEWEST_FOR_SPREAD
from eigenreport.statistics.lda.significance import Applicability
from eigenreport.statistics.pca.adequacy import Adequacy

OBSTACLES: dict[ObstacleCode, str] = {
    "one_class": "it needs two or more classes",
    "memory": "a covariance matrix for each class would take too much memory",
    "chosen_by_labels": "the labels chose the columns that it would test",
    "shrinkage": "its distribution is not known under shrinkage",
    "spanned_blocks": "rows that share a `validation.group` and a class lie in several levels of {blocks}, "
    "so their mean belongs to no one block",
    "confounded": "no block holds several classes, so their effects cannot be told apart",
    "blocks": "once blocks are fitted, the classes' covariance matrices are not independent",
    "no_freedom": "no degrees of freedom are left to measure the noise",
    "no_freedom_in_design": "the design leaves no degrees of freedom to measure the noise",
    "little_freedom": "the design leaves fewer degrees of freedom ({df:,}) than features",
    "few_rows": "every class needs more rows than there are features",
    "few_groups": "every class needs more groups than there are features",
    "small_classes": f"it needs two classes with {FEWEST_FOR_SPREAD} or more independent samples",
    "singular": "the within-class scatter is singular",
    "singular_residuals": "the scatter that classes and blocks leave is singular",
    "singular_class": "a class has a singular covariance matrix",
    "constant_in_blocks": "nothing varies within the blocks",
    "features_in_blocks": "the design leaves nothing of some features",
    "equal_distances": "the distances do not vary",
    "equal_distances_in_blocks": "the distances do not vary within the blocks",
}
SUBJECTS = {"wilks": "Wilks' lambda is", "box": "Box's M is", "features": "The features' F tests are"}


def because(obstacle: Obstacle) -> str:
    """Give the reason why a test does not apply, as a clause."""
    return OBSTACLES[obstacle.code].format(df=obstacle.df, blocks=listing(obstacle.blocks))


def tests_left_out(tests: Applicability) -> dict[str, str]:
    """Say why each of `wilks`, `box` and `features` is left out. A test that was made gets an empty string."""
    return {
        name: f"{subject} left out: {because(obstacle)}." if (obstacle := getattr(tests, name)) else ""
        for name, subject in SUBJECTS.items()
    }


def allowing_for(allowances: Allowances, group: str | None = None, in_paper: bool = False) -> str:
    """Say what a test allows for, as a phrase. The `group` column is named if given, and otherwise its setting."""
    phrases = []
    if allowances.means:
        rows = "each set of observations that shared" if in_paper else "the rows that share"
        value = f"value of {quoted(group)}" if group else "`validation.group`"
        phrases.append(f"on {allowances.means:,} means, one for {rows} a {value} and a class")
    effects = [listing(allowances.blocks)] if allowances.blocks else []
    if allowances.has_mixed_groups and allowances.blocks[-1:] != [group]:
        effects.append(quoted(group) if group else "the `validation.group`")
    if effects:
        phrases.append(f"after the effects of {' and '.join(effects)}")
    return ", and ".join(phrases)


def design_in_tests(tests: Applicability, group: str | None, in_paper: bool = False) -> str:
    """Say what the tests of single features allow for, if anything. A paper has it in the past tense."""
    if not tests.allowances:
        return ""
    are, has = ("were", "had") if in_paper else ("are", "has")
    unlinked = " Some classes share no block with the others, and that difference is not tested."
    return (
        f"The classes {are} tested {allowing_for(tests.allowances, group, in_paper)}. F {has} {tests.df_between:,} "
        f"and {tests.df_within:,} degrees of freedom.{'' if tests.are_means_fitted else unlinked}"
    )


def adequacy_json(measures: Adequacy) -> dict[str, Any]:
    """Give the content of pca/adequacy.json, whose `note` says what was allowed for or why there are no numbers."""
    both, note = "KMO and Bartlett's test", ""
    if measures.obstacle.code == "size":
        note = f"{both} need 2 to {limits.MATRIX_FEATURES:,} features, and more rows than features."
    elif measures.obstacle.code == "collinear":
        note = f"{both} do not exist here: some features are combinations of others."
    elif measures.obstacle:
        note = f"{both} are left out: {because(measures.obstacle)}."
    elif measures.allowances:
        note = f"{both} are computed {allowing_for(measures.allowances)}."
    return {name: getattr(measures, name) for name in ("kmo", "chi_square", "df", "p_value")} | {"note": note}
