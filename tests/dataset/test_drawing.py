"""`rows.test` as a share."""

import numpy as np
import pandas as pd
import pytest
from helpers import validated
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.config.planning import with_parts
from eigenreport.dataset.rows.drawing import draw
from eigenreport.wording.account import step_sentence


def study(labels, **columns):
    values = np.random.default_rng(0).normal(size=(len(labels), 2))
    return pd.DataFrame(values, columns=["u", "v"]).assign(kind=list(labels), **columns)


def split(folder, *frames, share=0.25, rows=(), **settings):
    files = [frame.to_csv(index=False) for frame in frames]
    return validated(folder, *files, label="kind", rows={"test": share, **dict(rows)}, **settings)


def cells(table, column):
    return [cell for block in table.all_blocks() for cell in block.batch[column].to_pylist()]


def test_each_class_gives_its_share_over_all_files(tmp_path):
    frame = study([*"a" * 40, *"bc" * 6, *"ddd", *"ee", "", "", *"x" * 9])
    found = split(tmp_path, frame[:30], frame[30:], classes={"c": "b"}, rows={"drop": {"kind": "x"}})
    assert "".join(cells(found.set_aside["test"], "label")) == "a" * 10 + "b" * 3 + "d"
    assert found.profile["classes"] == {"b": 9, "a": 30, "d": 2, "e": 2}
    assert found.profile["rows_unlabelled"] == 2


def test_groups_of_several_classes_stay_whole(tmp_path):
    frame = study(["a", "b", ""] * 12, who=[f"p{at // 3}" for at in range(36)])
    found = split(tmp_path, frame, validation={"group": "who", "seed": 7})
    tested = cells(found.set_aside["test"], "group")
    assert (len(tested), len(set(tested))) == (9, 3)
    assert set(tested).isdisjoint(cells(found.table, "group"))
    (step,) = [step for step in found.profile["steps"] if step["step"] == "rows.test"]
    assert all(words in step_sentence(step, []) for words in ("9 obs", "seed 7", "25% of each class", "'who'"))


def test_replicates_count_once(tmp_path):
    vials = np.repeat([f"v{at}" for at in range(16)], sizes := [1, 5] * 8)
    found = split(tmp_path, study(np.repeat([*"a" * 8, *"b" * 8], sizes), vial=vials), rows={"average": "vial"})
    assert cells(found.set_aside["test"], "label") == [*"aabb"]
    assert found.table.size == 12


@pytest.mark.parametrize("seed", range(20))
def test_no_class_is_lost_to_the_fit(seed):
    random = np.random.default_rng(seed)
    codes, units = random.integers(5, size=60), random.integers(15, size=60)
    is_drawn = draw(codes, units, 0.9, seed)
    assert set(units[is_drawn]).isdisjoint(units[~is_drawn])
    assert all(len(set(units[~is_drawn & (codes == code)])) >= 2 for code in range(5))


def test_fit_draws_the_same_rows_by_the_seed(tmp_path):
    frame, options = study("ab" * 20), {"label": "kind", "rows": {"test": 0.25}}
    one, other = (cells(split(tmp_path, frame, validation={"seed": seed}).table, "id") for seed in (1, 2))
    assert one != other
    drawn = eigenreport.fit(frame, validation={"seed": 1}, **options)
    by_hand = eigenreport.fit(frame.iloc[np.array(one, int) - 1], label="kind")
    assert_allclose(drawn.predict(frame)["LD1"], by_hand.predict(frame)["LD1"])


@pytest.mark.parametrize(("test", "wanted"), [(0.25, 3), ({"year": 2025}, None)])
def test_only_a_share_makes_the_rows_depend_on_the_seed(test, wanted):
    settings = checked_settings({"source": "builtin:iris", "rows": {"test": test}, "validation": {"seed": 3}})
    assert with_parts("iris", settings)["drawing_seed"] == wanted


@pytest.mark.parametrize("share", [0, 1, 25, "25%", True])
def test_what_is_no_share_is_refused(share):
    with pytest.raises(Refusal, match="a share between 0 and 1"):
        checked_settings({"rows": {"test": share}})


def test_too_few_groups_are_refused(tmp_path):
    with pytest.raises(Refusal, match="keeps 2 values of 'who'"):
        split(tmp_path, study("ab" * 8, who=[*"pqrs" * 4]), validation={"group": "who"})
