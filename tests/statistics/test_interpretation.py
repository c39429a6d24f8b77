"""How the features relate to the axes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

import eigenreport
from eigenreport.methods.lda import fit_lda
from eigenreport.methods.summary import summarise
from eigenreport.statistics import interpretation

FISHERS = load_iris(return_X_y=True)


@pytest.mark.parametrize("scaling", ["standard", "none"])
def test_correlations_are_those_of_features_with_scores(scaling):
    summary = summarise(*FISHERS, 3)
    lda = fit_lda(summary)
    pca = eigenreport.fit(FISHERS[0], scaling=scaling).pca
    for ours, fit in [
        (interpretation.pca_correlations(summary, pca), pca),
        (interpretation.total_structure(summary, lda), lda),
    ]:
        assert_allclose(ours, np.corrcoef(FISHERS[0].T, fit.scores(FISHERS[0]).T)[:4, 4:])


def test_contributions_are_factominers():
    contributions = interpretation.pca_contributions(eigenreport.fit(FISHERS[0]).pca)
    assert_allclose(contributions[:, 0], [27.151, 7.255, 33.688, 31.906], atol=5e-4)
