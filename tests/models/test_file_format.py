"""Saving model.npz, and opening it in any version."""

import numpy as np
import pandas as pd
import pytest
from helpers import (
    DATA,
    IRIS,
    gaussian_classes,
    iris,
    textbook_scatters,
)
from numpy.testing import assert_allclose
from scipy.special import softmax

import eigenreport
from eigenreport.base.messages import Refusal

NAMES = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
FRAME = pd.read_csv(IRIS, names=[*NAMES, "species"])
VERSION_1 = DATA / "model_v1.npz"


def test_a_version_1_model_opens_whole():
    """The fixture is UCI Iris, fitted with `missing: median` and `transform: [log]`."""
    model, (values, codes) = eigenreport.load(VERSION_1), iris()
    new = FRAME.copy()
    new.loc[70, "sepal_width"], new.loc[3, "petal_width"] = np.nan, 200
    found, logs = model.predict(new), np.log(new[NAMES].fillna(3.0).to_numpy())
    precision = np.linalg.inv(textbook_scatters(np.log(values), codes)[0] / 147)
    gaps = logs[:, None] - [np.log(values[codes == code]).mean(axis=0) for code in range(3)]
    wanted = softmax(-np.einsum("ikp,pq,ikq->ik", gaps, precision, gaps) / 2, axis=1)
    assert_allclose(found.filter(like="posterior"), wanted, atol=1e-10)
    assert (found.predicted[0], found.atypical[0], found.atypical[3]) == ("Iris-setosa", False, True)
    spectrum = np.linalg.eigvalsh(np.corrcoef(np.log(values).T))[::-1] * 150 / 149
    assert_allclose(model.predict(FRAME)[["PC1", "PC2"]].var(), spectrum[:2])


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("features", "labels"), [(4, "three"), (50, "three"), (4, "none"), (50, "none"), (4, "one")])
def test_a_saved_model_predicts_as_before(features, labels, tmp_path):
    values, codes = gaussian_classes(0, 40, features)
    model = eigenreport.fit(values[:30], {"three": codes[:30], "none": None, "one": ["a"] * 30}[labels])
    model.save(tmp_path / "model.npz")
    values[-1] *= 1000
    pd.testing.assert_frame_equal(eigenreport.load(tmp_path / "model.npz").predict(values), model.predict(values))
    assert list(model.predict(values).atypical[[0, 39]]) == [False, True]


def test_an_unknown_version_or_damage_is_refused(tmp_path):
    path, good = tmp_path / "model.npz", VERSION_1.read_bytes()
    arrays = dict(np.load(VERSION_1, allow_pickle=False))
    np.savez(path, **arrays | {"format_version": 4})
    with pytest.raises(Refusal, match="version 4"):
        eigenreport.load(path)
    for change in ({"lda_centre": np.zeros(3)}, {"lda_priors": np.full(3, np.nan)}, {"fill": np.array([{}], object)}):
        np.savez(path, **arrays | change)
        with pytest.raises(Refusal, match="damaged"):
            eigenreport.load(path)
    at = good.index(arrays["lda_centre"].tobytes())
    for content in (b"", b"text", good[:2000], good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]):
        path.write_bytes(content)
        with pytest.raises(Refusal, match="damaged"):
            eigenreport.load(path)
