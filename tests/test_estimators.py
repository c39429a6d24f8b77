"""The scikit-learn estimators."""

import numpy as np
from numpy.testing import assert_allclose
from sklearn import decomposition, discriminant_analysis
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from eigenreport.estimators import LDA, PCA


@parametrize_with_checks([PCA(), LDA()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_agrees_with_scikit_learns():
    values, codes = load_wine(return_X_y=True)
    ours = make_pipeline(PCA(0.9, scaling="standard"), LDA(priors=[0.2, 0.3, 0.5])).fit(values, codes)
    lda = discriminant_analysis.LinearDiscriminantAnalysis(priors=[0.2, 0.3, 0.5])
    theirs = make_pipeline(StandardScaler(), decomposition.PCA(0.9), lda).fit(values, codes)
    assert_allclose(np.abs(ours[0].transform(values)), np.abs(theirs[:2].transform(values)), atol=1e-10)
    assert_allclose(ours[1].explained_variance_ratio_, lda.explained_variance_ratio_)
    assert list(ours.predict(values)) == list(theirs.predict(values))
    assert_allclose((whole := PCA(scaling="pareto").fit(values)).inverse_transform(whole.transform(values)), values)


def test_none_means_what_it_does_in_scikit_learn():
    values, codes = load_wine(return_X_y=True)
    assert_allclose(
        PCA(scaling=None).fit(values).explained_variance_,
        decomposition.PCA().fit(values).explained_variance_,
        rtol=1e-6,
    )
    assert LDA(priors=None, shrinkage=None).fit(values, codes).score(values, codes) == 1
