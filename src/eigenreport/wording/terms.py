"""Which factors and interactions of a joined label act, and how they were tested."""

from collections.abc import Callable, Iterable

import numpy as np

from eigenreport.base.spelling import in_a_series, listing, p_equals, percent, plural, quoted, sentences
from eigenreport.design.shuffles import LEVEL
from eigenreport.statistics.lda.pairs import holm
from eigenreport.statistics.terms import Terms, TermTest

REASONS = {
    "one_level": "a factor has only one level",
    "empty_cells": "too many combinations of levels have no rows",
    "confounded": "it cannot be told apart from the other factors, or from what the design allows for",
    "no_replication": "no replicates are left to measure the error by",
    "constant": "no feature varies once the rest of the model is allowed for",
}


def term_name(terms: Terms, test: TermTest) -> str:
    """Name a term within a sentence."""
    if len(test.factors) == 1:
        return quoted(test.name)
    return f"the interaction {f'of {listing(terms.factors)}' if len(terms.factors) == 2 else quoted(test.name)}"


def acting_terms(terms: Terms) -> list[TermTest]:
    """Pick the terms whose p holds after Holm's adjustment for their number."""
    tests = [test for test in terms.tests if test.permutations]
    adjusted = holm(np.array([test.p_value for test in tests]))
    return [test for test, p_value in zip(tests, adjusted, strict=True) if p_value <= LEVEL]


def which_terms_act(terms: Terms) -> str:
    """Say in one sentence which terms act, which show no effect, and which could not be judged."""
    acting = acting_terms(terms)

    def clause(test: TermTest) -> str:
        if test in acting:
            return "there is an effect of {}"
        if test.reason:
            return "the design cannot test {}"
        if test.is_too_small or not test.permutations:
            return "there were too few shuffles to judge {}"
        if test.p_value <= LEVEL:
            return "the evidence for {} is too weak among this many terms"
        if any(set(test.factors) < set(other.factors) for other in acting):
            return "no average effect was found for {}"
        return "no effect was found for {}"

    clauses: dict[str, list[str]] = {}
    for test in sorted(terms.tests, key=lambda test: (test not in acting, bool(test.reason))):
        p_value = p_equals(test.p_value, 2, test.is_at_floor)
        numbers = f" ({percent(test.r_squared, 0)} of the variance, {p_value})" * (test in acting)
        clauses.setdefault(clause(test), []).append(term_name(terms, test) + numbers)
    text = "; ".join(words.format(in_a_series(names)) for words, names in clauses.items())
    return f"{text[:1].upper()}{text[1:]}." if text else ""


def about_terms(terms: Terms) -> str:
    """Say why any term has no test, how to read an interaction, and in how many features each term shows."""
    counts = [f"{test.features_found:,} for {quoted(test.name)}" for test in terms.tests if not test.reason]
    return sentences(
        any(len(test.factors) > 1 for test in acting_terms(terms))
        and "Where factors interact, the effect of one depends on the level of another, so read neither alone.",
        *(
            f"There is no test of {term_name(terms, test)}: {REASONS[test.reason]}."
            for test in terms.tests
            if test.reason
        ),
        terms.empty_cells and f"The design has {plural(terms.empty_cells, 'combination')} of levels without rows.",
        counts and f"Features with an adjusted p of at most {LEVEL}: {in_a_series(counts)}.",
    )


def terms_method(terms: Terms, cite: Callable[[str], str] | None = None) -> str:
    """Say how the terms were tested. With `cite`, it is for the Methods."""
    tests, allowances = [test for test in terms.tests if not test.reason], terms.allowances
    if not tests:
        return ""

    def source(key: str) -> str:
        return f" ({cite(key)})" if cite else ""

    between, counts = [test.name for test in tests if test.is_between], [test.permutations for test in tests]
    return sentences(
        f"The terms {listing(test.name for test in tests)} were tested by analysis of variance with type II sums of "
        f"squares{f', after {listing(allowances.blocks)}' if allowances.blocks else ''}.",
        allowances.means and f"Repeats were first averaged, which left {plural(allowances.means, 'mean')}.",
        allowances.has_mixed_groups
        and (
            f"As repeated measures, {listing(between)} {'were' if between[1:] else 'was'} tested on the groups' means, "
            "and any other term within the groups."
            if between
            else "As repeated measures, they were tested within the groups."
        ),
        f"Each variable's p-values were adjusted within the term by Benjamini and Hochberg's method"
        f"{source('benjamini1995')}.",
        any(counts)
        and f"For the whole table, squares were summed over the variables as the PCA takes them, and p came from "
        f"{_span(counts)} permutations of the reduced model's residuals{source('freedman1983')}"
        f"{', in a seeded sample' * any(test.is_sampled for test in tests)}. A term was said to act if its p was at "
        f"most {LEVEL} after Holm's adjustment{source('holm1979')}.",
    )


def _span(counts: Iterable[int]) -> str:
    fewest, *others = sorted(set(counts))
    return f"{fewest:,} to {others[-1]:,}" if others else f"{fewest:,}"
