"""`q_value` calls no feature a marker that a batch, or the shape of its values, could explain."""

import numpy as np
import pandas as pd
import pytest
from helpers import validated
from scipy import stats

from eigenreport.checks.design.sampled_study import SampledStudy
from eigenreport.config.checking import checked_settings
from eigenreport.statistics.lda.markers import q_values
from eigenreport.statistics.lda.significance import feature_tests


def adjusted_and_q(folder, values, classes, validation=None, **columns):
    table = pd.DataFrame(values).add_prefix("x").assign(arm=classes, **columns)
    given = {"label": "arm", "validation": validation or {}}
    study = validated(folder, table.to_csv(index=False), **given)
    tests = feature_tests(study.summary)
    sampled = SampledStudy(study.dataset, study.sample, checked_settings(given))
    return tests[:, 3], q_values(tests[:, 1], tests[:, 3], sampled)[0]


def test_a_batchs_features_are_no_markers_unless_the_doubt_is_dismissed(tmp_path):
    random = np.random.default_rng(0)
    row = random.permutation(40)
    classes, oven = np.where(row % 5 == 0, 1 - row // 20, row // 20), row // 20
    values = random.normal(size=(40, 30)) + np.hstack([np.outer(classes, [4] * 5), np.outer(oven, [4, -4] * 12 + [4])])
    columns = {"oven": [f"o{level}" for level in oven]}
    adjusted, q = adjusted_and_q(tmp_path, values, classes, **columns)
    assert np.all(adjusted <= 0.05) and list(np.flatnonzero(q <= 0.01)) == [0, 1, 2, 3, 4]
    dummies = np.column_stack([np.ones(40), oven, classes])
    slopes, squares, *_ = np.linalg.lstsq(dummies, values)
    t = slopes[2] / np.sqrt(squares / 37 * np.linalg.inv(dummies.T @ dummies)[2, 2])
    assert q[5:] == pytest.approx(np.fmax(stats.false_discovery_control(2 * stats.t.sf(abs(t), 37)), adjusted)[5:])
    assert np.all(adjusted_and_q(tmp_path, values, classes, {"dismiss": ["batch"]}, **columns)[1] <= 0.05)


def test_two_stray_counts_in_a_small_class_make_no_marker(tmp_path):
    random, classes = np.random.default_rng(0), np.repeat([0, 1], [40, 5])
    counts = np.array([random.permutation([1, 1] + [0] * 43) for _ in range(200)]).T
    counts[:, 0] = [0] * 43 + [1, 1]
    adjusted, q = adjusted_and_q(tmp_path, counts, classes)
    assert adjusted[0] <= 0.05 < q.min()
