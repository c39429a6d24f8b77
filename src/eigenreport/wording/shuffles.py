"""How the labels were shuffled, in words."""

from eigenreport.base.spelling import sentences
from eigenreport.design.shuffles import PermutationTest, ShuffleScheme


def how_shuffled(scheme: ShuffleScheme) -> str:
    """Complete the phrase "shuffles of the labels"."""
    places = ["between whole groups"] * scheme.between_groups + ["within groups"] * scheme.within_groups
    words = f", {' and '.join(places)}" if places else ""
    if scheme.repeats_as_one:
        words += ", where the rows of one class moved as one"
    if scheme.blocks:
        words += f", within the levels of {' and '.join(scheme.blocks)}"
    if scheme.by_row:
        words += " (row by row, since the groups are few and agree on how the classes differ)"
    return words


def permutation_method(test: PermutationTest, in_a_paper: bool = False) -> str:
    """Say which statistics the permutation test used, in which shuffles."""
    sampled = f"Based on a seeded, stratified sample of {test.rows:,} of the {test.of_rows:,} rows."
    sampled = sampled if test.rows < test.of_rows else ""
    if not test.permutations:
        return sentences("No permutation test was asked for.", sampled)
    trace = "Pillai's trace (with a ridge)" if test.has_ridge else "Pillai's trace"
    method = sentences(
        f"{trace} and the largest single-{'variable' if in_a_paper else 'feature'} F in {test.permutations:,} shuffles "
        f"of the labels{how_shuffled(test.scheme)}.",
        not test.scheme.is_exact
        and "The blocks cross, so both were taken after the blocks' effects, and the test is approximate.",
    )
    if test.permutations == test.wanted:
        return sentences(method, sampled)
    fewer = f"That is fewer than the {test.wanted:,} asked for, to bound the cost."
    return method if in_a_paper else sentences(method, fewer, sampled)
