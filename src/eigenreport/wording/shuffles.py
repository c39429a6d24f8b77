"""How the labels were shuffled, in words."""

from eigenreport.base.spelling import p_equals, plural, sentences
from eigenreport.design.shuffles import PermutationTest, ShuffleScheme


def how_shuffled(scheme: ShuffleScheme) -> str:
    """Complete the phrase "shuffles of the labels"."""
    places = ["between whole groups"] * scheme.between_groups + ["within groups"] * scheme.within_groups
    words = f", {' and '.join(places)}" if places else ""
    if scheme.repeats_as_one:
        words += ", where the rows of one class moved as one"
    if scheme.blocks:
        words += f", within the levels of {' and '.join(scheme.blocks)}"
    if scheme.slopes:
        words += f", each tested after {' and '.join(scheme.slopes)}"
    if scheme.by_row:
        words += " (row by row, since the groups are few and agree on how the classes differ)"
    return words


def permutation_p(test: PermutationTest) -> str:
    """Spell the test's p-value, such as "p ≤ 0.001"."""
    return p_equals(test.p_value, is_at_floor=test.is_at_floor)


def permutation_method(test: PermutationTest, in_a_paper: bool = False) -> str:
    """Say which statistics the permutation test used, in which shuffles."""
    sampled = f"Based on a seeded, stratified sample of {test.rows:,} of the {test.of_rows:,} rows."
    sampled = sampled if test.rows < test.of_rows else ""
    if not test.permutations:
        return sentences("No permutation test was asked for.", sampled)
    traces = "Pillai's trace"
    if test.leading_components:
        traces += f" (with a ridge, and on the {plural(test.leading_components, 'leading component')})"
    method = sentences(
        f"{traces} and the largest single-{'variable' if in_a_paper else 'feature'} F in "
        f"{shuffles_made(test.permutations, test.is_exhaustive)}{how_shuffled(test.scheme)}.",
        not test.scheme.is_exact
        and "The blocks cross, so they were taken after the blocks' effects, and the test is approximate.",
    )
    is_cut = test.permutations < test.wanted and not (test.is_exhaustive or in_a_paper)
    return sentences(
        method, is_cut and f"That is fewer than the {test.wanted:,} asked for, to bound the cost.", sampled
    )


def shuffles_made(count: int, is_exhaustive: bool) -> str:
    """Say how many labellings were tried beside the true one."""
    return f"all {count + 1:,} possible orders of the labels" if is_exhaustive else f"{count:,} shuffles of the labels"
