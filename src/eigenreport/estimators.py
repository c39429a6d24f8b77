"""PCA and LDA for scikit-learn pipelines: thin shells over the workflow's mathematics."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from eigenreport.config.checking import checked_settings
from eigenreport.methods.blocks import Array
from eigenreport.pipeline.rows import Held, Rows
from eigenreport.pipeline.training import Recipe, train

__all__ = ["LDA", "PCA"]


def _new_rows(estimator: BaseEstimator, X: Any) -> Array:
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=np.float64, reset=False)


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Principal component analysis, which like scikit-learn's does not scale by default.

    `n_components` is a count, a share of variance, or None for all. `scaling` takes the config's values, or None.
    """

    def __init__(self, n_components: float | None = None, scaling: str | None = "none") -> None:
        self.n_components = n_components
        self.scaling = scaling

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the components of `X` (n, p). `y` is ignored."""
        X = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        wanted = X.shape[1] if self.n_components is None else self.n_components
        settings = checked_settings({"components": wanted, "scaling": self.scaling or "none"})
        # As one class, since the PCA reads no labels and the summary of a class is the quickest.
        self._fit = pca = train(Recipe.of(settings, [""]), Held(Rows.of(X, np.zeros(len(X), int)))).pca
        self.n_components_ = self._n_features_out = pca.kept
        self.components_, self.mean_, self.scale_ = pca.loadings.T, pca.mean, pca.scale
        self.explained_variance_ = pca.eigenvalues[: pca.kept]
        self.explained_variance_ratio_ = pca.ratios[: pca.kept]
        return self

    def transform(self, X: Any) -> Array:
        """Project `X` (n, p) on the kept axes."""
        X = _new_rows(self, X)
        return self._fit.scores(X)

    def inverse_transform(self, X: Any) -> Array:
        """Rebuild the rows (n, p) that have the scores `X` (n, k)."""
        check_is_fitted(self)
        return check_array(X) @ self.components_ * self.scale_ + self.mean_


class LDA(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):
    """Linear discriminant analysis, as a classifier and a transformer.

    `priors` and `shrinkage` take the config's values; `priors` may also be a list in the classes' order.
    `rank` is how many leading discriminants classify, or None for all. `n_components` shapes only `transform`.
    """

    def __init__(
        self,
        n_components: int | None = None,
        priors: Any = "proportional",
        shrinkage: str | float | None = "auto",
        rank: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.priors = priors
        self.shrinkage = shrinkage
        self.rank = rank

    def fit(self, X: Any, y: Any) -> Self:
        """Find the discriminants of `X` (n, p) for the labels `y` (n,)."""
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        names, priors = [str(name) for name in self.classes_], self.priors
        if isinstance(priors, list | tuple | np.ndarray):
            priors = dict(zip(names, priors, strict=True))
        wanted = X.shape[1] if self.n_components is None else self.n_components
        # As in scikit-learn, None means the classes' shares, and no shrinkage.
        options = {"priors": priors or "proportional", "shrinkage": self.shrinkage or 0}
        if self.rank is not None:
            options["rank"] = self.rank
        settings = checked_settings({"components": wanted, "lda": options})
        fitted = train(Recipe.of(settings, names), Held(Rows.of(X, codes)))
        self._fit = lda = fitted.lda
        self.priors_, self.shrinkage_, self._n_features_out = lda.priors, lda.shrinkage, lda.kept
        self.means_, self.scalings_, self.eigenvalues_ = fitted.summary.class_means, lda.coefficients, lda.eigenvalues
        self.explained_variance_ratio_ = lda.ratios[: lda.kept]
        return self

    def transform(self, X: Any) -> Array:
        """Project `X` (n, p) on the kept axes."""
        X = _new_rows(self, X)
        return self._fit.scores(X)

    def predict_proba(self, X: Any) -> Array:
        """Find the posteriors (n, K) of `X` (n, p), in the order of `classes_`."""
        X = _new_rows(self, X)
        return self._fit.posteriors(X)

    def predict(self, X: Any) -> Array:
        """Find the most probable class (n,) of each row of `X` (n, p)."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
