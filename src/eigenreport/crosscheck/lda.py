"""Our LDA beside scikit-learn's `svd` solver, and a test of both solutions in the eigenvalue equation."""

import warnings
from dataclasses import dataclass

import numpy as np
import sklearn
from scipy.special import softmax
from sklearn.covariance import ledoit_wolf_shrinkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from eigenreport.crosscheck.checks import (
    LOOSEST_TOLERANCE,
    Check,
    Remark,
    alignment,
    centred,
    judged,
    relative_gap,
    skipped,
    tolerance_for,
)
from eigenreport.methods.blocks import UNLABELLED, Array
from eigenreport.methods.lda import Lda
from eigenreport.methods.linalg import EPSILON

OF_THE_AXES = ("eigenvalues", "ratios", "axes", "scores")
QUANTITIES = (*OF_THE_AXES, "posteriors")
LEDOIT_WOLF_FEATURES = 5000


def residuals(values: Array, codes: Array) -> Array:
    """Subtract from each row the mean of its class."""
    result = np.empty_like(values)
    for code in np.unique(codes):
        result[codes == code] = centred(values[codes == code])
    return result


@dataclass(frozen=True)
class Problem:
    """Rows whose plain LDA is our LDA. Built from the table alone, without our summary."""

    rows: Array
    codes: Array
    every_row: Array  # the table's rows, labelled or not, in the same coordinates
    our_coefficients: Array
    labelled: int
    priors: Array

    @classmethod
    def of(cls, values: Array, codes: Array, ours: Lda) -> "Problem":
        """Set up the problem that `ours` claims to solve for `values` (n, p)."""
        known = codes != UNLABELLED
        if not ours.shrinkage:
            return cls(values[known], codes[known], values, ours.coefficients, int(known.sum()), ours.priors)
        # scikit-learn's own shrinkage also alters S_B, so we give it ours as rows. With columns of unit
        # within-class norm the target is the identity, which a rotation into the rows' span preserves.
        norms = np.linalg.norm(residuals(values[known], codes[known]), axis=0)
        flat = ours.whitening.flat
        if (lent := ours.whitening.lent).any():  # these get the median ratio of within to total scatter
            totals = np.linalg.norm(centred(values[known]), axis=0)
            ratio = np.median((norms[~flat & ~lent] / totals[~flat & ~lent]) ** 2)
            norms[lent] = totals[lent] * np.sqrt(ratio / ours.shrinkage)
        table, coefficients = centred(values)[:, ~flat], ours.coefficients[~flat] * norms[~flat, None]
        table /= norms[~flat]
        if table.shape[1] > len(table):
            basis, triangle = np.linalg.qr(table.T)
            table, coefficients = triangle.T, basis.T @ coefficients
        spread = np.sqrt(ours.shrinkage / 2) * np.eye(table.shape[1], table.shape[1] + flat.sum())
        table, coefficients = np.hstack([table, values[:, flat]]), np.vstack([coefficients, ours.coefficients[flat]])
        inside = residuals(table[known], codes[known])
        means = table[known] - inside
        rows = np.vstack([means + np.sqrt(1 - ours.shrinkage) * inside, means[0] + spread, means[0] - spread])
        padded = np.concatenate([codes[known], np.full(2 * len(spread), codes[known][0])])
        return cls(rows, padded, table, coefficients, int(known.sum()), ours.priors)

    def scatters(self, columns: Array) -> tuple[Array, Array]:
        """Compute S_W and S_B of any columns given for our rows, straight from their definitions."""
        inside = residuals(columns, self.codes)
        means = np.array([columns[self.codes == code].mean(axis=0) for code in range(len(self.priors))])
        offsets = means - self.priors @ means
        return inside.T @ inside, self.labelled * (offsets.T * self.priors) @ offsets


class EquationTest:
    """Tests a solution in the eigenvalue equation, in an orthonormal basis so that units play no part.

    It uses S_B w = t (S_B + S_W) w with t = lambda / (1 + lambda), which covers infinite eigenvalues.
    """

    def __init__(self, problem: Problem, tolerance: float) -> None:
        """`tolerance` allows for the columns' precision; their collinearity adds to it."""
        self.problem, self.table = problem, centred(problem.rows)
        norms = np.linalg.norm(self.table, axis=0)
        sizes = np.linalg.norm(problem.rows, axis=0)
        varying = norms > 8 * EPSILON * sizes
        left, values, right = np.linalg.svd(self.table[:, varying] / norms[varying], full_matrices=False)
        rounding = np.linalg.norm(right * (sizes[varying] / norms[varying]), axis=1)
        rounding = 8 * EPSILON * (rounding * np.sqrt(max(1, varying.sum() / len(left))) + values[0])
        real = values > rounding
        self.basis = left[:, real]
        self.within, self.between = problem.scatters(self.basis)
        self.tolerance = float(tolerance + 8 * np.max(rounding[real] / values[real]))

    def residual(self, coefficients: Array, eigenvalues: Array) -> float:
        """Measure the worst relative misfit of the axes `coefficients` (p, d) in the equation."""
        if not coefficients.size:
            return float("inf")
        axes = self.basis.T @ (self.table @ coefficients)
        total = (self.between + self.within) @ axes
        misfit = self.between @ axes - total * _shares(eigenvalues)
        return float(np.max(np.linalg.norm(misfit, axis=0) / np.linalg.norm(total, axis=0)))

    def shortfall(self, eigenvalues: Array) -> float:
        """Measure how much separation is unaccounted for: a missed axis leaves a gap in the trace."""
        trace = np.trace(np.linalg.solve(self.between + self.within, self.between))
        return float(abs(trace - _shares(eigenvalues).sum()))

    def scale_error(self, coefficients: Array, degrees_of_freedom: int) -> float:
        """Measure how far the pooled covariance of the scores is from the identity."""
        within, _ = self.problem.scatters(self.table @ coefficients)
        return float(np.abs(within / degrees_of_freedom - np.eye(len(within))).max(initial=0))


def _shares(eigenvalues: Array) -> Array:
    with np.errstate(divide="ignore"):
        return 1 / (1 + 1 / eigenvalues)


def check_lda(values: Array, codes: Array, ours: Lda) -> tuple[list[Check], Array]:
    """Compare our LDA with scikit-learn's. Return the checks, and its scores aligned with ours."""
    nothing = np.zeros((len(values), 0))
    if ours.why_absent:
        return skipped("LDA", QUANTITIES, Remark("no LDA", {"reason": ours.why_absent.name})), nothing
    problem = Problem.of(values, codes, ours)
    spread = residuals(problem.rows, problem.codes).std(axis=0)
    tolerance = max(tolerance_for(problem.rows, spread), tolerance_for(values, centred(values).std(axis=0)))
    gaps, their_scores = dict.fromkeys(QUANTITIES, float("inf")), nothing
    theirs: _Theirs | Exception
    try:
        with warnings.catch_warnings(action="ignore"):
            theirs = _Theirs(problem, ours)
    except (ValueError, IndexError, np.linalg.LinAlgError) as error:
        theirs = error
    else:
        gaps, their_scores = theirs.compare(ours, values)

    evidence = []
    if any(not gaps[name] <= tolerance for name in OF_THE_AXES):
        equation = EquationTest(problem, tolerance)
        if equation.tolerance > LOOSEST_TOLERANCE:
            return skipped("LDA", QUANTITIES, Remark("answer in last digits")), their_scores
        evidence = _evidence(equation, ours, theirs)
    remarks = [Remark("both shrunk")] if ours.shrinkage else []
    checks = [judged("LDA", name, gaps[name], tolerance, *remarks, evidence=evidence) for name in OF_THE_AXES]
    if evidence:
        return checks + skipped("LDA", ["posteriors"], Remark("axes differ")), their_scores
    remarks += [Remark("truncated")] if ours.is_truncated else []
    return [*checks, judged("LDA", "posteriors", gaps["posteriors"], tolerance, *remarks)], their_scores


class _Theirs:
    def __init__(self, problem: Problem, ours: Lda) -> None:
        self.problem = problem
        self.fit = LinearDiscriminantAnalysis(solver="svd", priors=problem.priors).fit(problem.rows, problem.codes)
        # From 1.9 the pooled covariance is divided by n, before that by n - K as ours is.
        divides_by_n = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 9)
        divisor = len(problem.rows) - (0 if divides_by_n else len(problem.priors))
        self.precision = ours.degrees_of_freedom / divisor
        self.scores = self.fit.transform(problem.every_row) * np.sqrt(self.precision)
        if not self.scores.size:
            raise ValueError("it returns no axis")
        self.coefficients = self.fit.scalings_[:, : self.scores.shape[1]] * np.sqrt(self.precision)
        within, between = problem.scatters(centred(problem.rows) @ self.coefficients)
        self.eigenvalues = np.diag(between) / np.diag(within)

    def compare(self, ours: Lda, values: Array) -> tuple[dict[str, float], Array]:
        our_scores = ours.scores(values, len(ours.eigenvalues))
        shared = min(our_scores.shape[1], self.scores.shape[1])
        turn = alignment(self.scores, our_scores[:, :shared], np.sqrt(self.eigenvalues))
        deviation = centred(self.problem.rows).std(axis=0)[:, None]
        posteriors = (
            self._leading_posteriors(turn[:, : ours.classifying_axes]) if ours.is_truncated else self._posteriors()
        )
        return {
            "eigenvalues": relative_gap(ours.eigenvalues, self.eigenvalues),
            "ratios": relative_gap(ours.ratios, self.fit.explained_variance_ratio_[: len(self.eigenvalues)]),
            "axes": relative_gap(self.problem.our_coefficients * deviation, self.coefficients @ turn * deviation),
            "scores": relative_gap(our_scores, self.scores @ turn),
            "posteriors": relative_gap(ours.posteriors(values), posteriors),
        }, self.scores @ turn

    def _leading_posteriors(self, turn: Array) -> Array:
        """Bayes' rule on scikit-learn's scores and class means, on the axes that `turn` (d, rank) picks."""
        centroids = self.fit.transform(self.fit.means_) * np.sqrt(self.precision) @ turn
        decision = self.scores @ turn @ centroids.T - np.sum(centroids**2, axis=1) / 2
        return softmax(decision + np.log(self.problem.priors), axis=1)

    def _posteriors(self) -> Array:
        decision, log_priors = self.fit.decision_function(self.problem.every_row), np.log(self.problem.priors)
        if decision.ndim == 1:
            decision = np.column_stack([np.zeros_like(decision), decision]) + log_priors[0]
        return softmax((decision - log_priors) * self.precision + log_priors, axis=1)


def _evidence(equation: EquationTest, ours: Lda, theirs: _Theirs | Exception) -> list[Remark]:
    """Explain the difference, if our solution passes the test and scikit-learn's does worse."""
    coefficients = equation.problem.our_coefficients
    our_residual = equation.residual(coefficients, ours.eigenvalues)
    our_shortfall = equation.shortfall(ours.eigenvalues)
    scale_error = equation.scale_error(coefficients[:, ~ours.infinite], ours.degrees_of_freedom)
    largest = ours.eigenvalues[~ours.infinite].max(initial=0)
    if not max(our_residual, our_shortfall, scale_error / np.sqrt(1 + largest)) <= equation.tolerance:
        return []
    if isinstance(theirs, Exception):
        return [Remark("they raise", {"kind": type(theirs).__name__, "error": str(theirs), "ours": our_residual})]
    residual = equation.residual(theirs.coefficients, theirs.eigenvalues)
    shortfall = equation.shortfall(theirs.eigenvalues)
    misfits = Remark("residuals", {"ours": our_residual, "theirs": residual})
    axes = {"our_axes": len(ours.eigenvalues), "their_axes": len(theirs.eigenvalues)}
    fewer = len(theirs.eigenvalues) < len(ours.eigenvalues)
    if fewer or not max(residual, shortfall) <= max(10 * our_residual, 10 * our_shortfall, 1e-12):
        return [misfits, Remark("they drop axes", {"ours": our_shortfall, "theirs": shortfall, **axes})]
    # Both solve the equation. That excuses a difference only on an axis without spread in any class.
    within, between = equation.problem.scatters(equation.table @ coefficients[:, ours.infinite])
    if not within.size or np.trace(within) > equation.tolerance**2 * np.trace(between):
        return []
    return [misfits, Remark("infinite axis", {"ratio": within[0, 0] / between[0, 0], "theirs": theirs.eigenvalues[0]})]


def check_shrinkage(values: Array, codes: Array, ours: Lda) -> list[Check]:
    """Compare our Ledoit-Wolf intensity with scikit-learn's."""
    quantity = "Ledoit-Wolf shrinkage"
    if values.shape[1] > LEDOIT_WOLF_FEATURES:
        return skipped("LDA", [quantity], Remark("too wide for Ledoit-Wolf", {"limit": LEDOIT_WOLF_FEATURES}))
    known = codes != UNLABELLED
    inside = residuals(values[known], codes[known])[:, ~ours.whitening.flat & ~ours.whitening.lent]
    if not inside.size:
        return skipped("LDA", [quantity], Remark("no spread"))
    theirs = ledoit_wolf_shrinkage(inside / inside.std(axis=0), assume_centered=True)
    return [judged("LDA", quantity, abs(ours.shrinkage - theirs), tolerance_for(values, centred(values).std(axis=0)))]
