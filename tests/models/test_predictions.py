"""What is counted of a table's predictions."""

import io

import numpy as np
import pandas as pd
import pytest
from helpers import findings_of, read_tsv, write_config
from in_process import drawing_only, make_results

import eigenreport
from eigenreport.cli import main
from eigenreport.models.model import MarkedRows
from eigenreport.models.new_table import new_table
from eigenreport.models.predictions import Predicted, write_predictions
from eigenreport.result_files.json_files import read_json


# At 1% a row, 1 or more of 20 has a chance of 18%, and 2 or more of 1.7%.
@pytest.mark.parametrize(
    ("atypical", "far", "outer", "rows", "excess"),
    [
        (1, 1, 10, 20, None),
        (2, 2, 10, 20, "small"),
        (200, 200, 5000, 10_000, None),
        (1000, 50, 3000, 10_000, None),  # heavy tails
        (500, 500, 5000, 10_000, "small"),  # some gross errors
        (1000, 0, 8000, 10_000, "large"),  # the bulk has moved
        (2500, 0, 4500, 10_000, "large"),  # a batch among the rows
    ],
)
def test_atypical_rows_are_held_against_chance(atypical, far, outer, rows, excess):
    flags = np.zeros(rows + 7, bool)
    counts = {"atypical": MarkedRows(atypical), "far": far, "outer": outer, "undefined": MarkedRows(7)}
    assert Predicted(flags, flags, [], 10_000, **counts).excess == excess


@pytest.mark.parametrize(("law", "arguments"), [("lognormal", ()), ("exponential", ()), ("standard_t", (3,))])
def test_heavy_tails_get_no_warning_but_other_units_and_a_batch_do(law, arguments, tmp_path):
    values = getattr(np.random.default_rng(0), law)(*arguments, size=(800, 6))
    old, new = (pd.DataFrame(half, columns=list("abcdef")) for half in np.split(values, 2))
    model, found = eigenreport.fit(old, np.arange(400) % 2), []
    for table in (new, new.assign(b=new.b * 1000), new + 1.5 * old.std()):
        table.to_csv(path := tmp_path / "new.csv", index=False)
        with new_table(model, {"source": str(path), "read": {}}) as opened:
            found.append(write_predictions(model, opened, io.BytesIO()))
    assert found[0].atypical.count > 8
    assert [own.excess for own in found] == [None, "large", "large"]


def test_test_rows_without_a_prediction_are_counted_wherever_their_accuracy_is_shown(tmp_path, capsys):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)), columns=list("abc"))
    table = table.assign(cls=list("xyz") * 20, part=["fit"] * 48 + ["test"] * 12, town=["p", "q"] * 27 + ["new"] * 6)
    table.loc[53, "a"], table.loc[59, "cls"] = np.nan, ""  # 11 labelled test rows: 5 of a new town, 1 with a gap
    table.to_csv(tmp_path / "table.csv", index=False)
    settings = {"source": "table.csv", "label": "cls", "categorical": ["town"], "rows": {"test": {"part": "test"}}}
    settings |= {"validation": {"compare": True, "folds": 2, "permutations": 9, "bootstrap": 0}}
    write_config(tmp_path, {"study": settings | {"figures": {"formats": ["svg"], "dpi": 50}}})
    with drawing_only():
        make_results(tmp_path)
    folder, said = tmp_path / "results/study", "leaves out 6 of the 11"
    tested = read_json(folder / "predictions/test.accuracy.json")
    assert (tested["rows"], tested["unanswered"]) == (5, 6) and said in tested["headline"]
    assert findings_of(folder).ranks.test_rows == 5
    assert float(read_tsv(folder / "lda/classifiers.tsv")[0]["test_errors"]) == tested["errors"]
    page = " ".join((folder / "report.html").read_text("utf-8").split())
    assert f"{said} test observations" in page and f"{said} labelled rows" in page
    assert page.count(f"{said} test rows") >= 3  # the headline, the ranks and the rivals
    assert "6 rows unanswered" in (tmp_path / "results/index.html").read_text("utf-8")
    assert main(["predict", str(folder / "model.npz"), str(tmp_path / "table.csv")]) == 0
    assert "leaves out 6 of the 59 labelled rows" in capsys.readouterr().err


def test_only_the_first_marked_rows_are_placed():
    marked = MarkedRows()
    for block in "ab":
        marked.add([True, False, True, True], lambda at, block=block: f"{block}{at}")
    assert marked == MarkedRows(6, ["a0", "a2", "a3", "b0", "b2"])
