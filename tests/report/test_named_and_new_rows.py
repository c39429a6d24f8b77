"""What is shown of predicted tables, and of the rows that the report names."""

import io
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import oracle
import pandas as pd
import pytest
from helpers import findings_of
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.cli import main
from eigenreport.config.checking import checked_settings
from eigenreport.dataset.rows.ids import Numbering
from eigenreport.figures.axes import scores
from eigenreport.figures.axes.new_rows import _rows_to_name, new_rows
from eigenreport.figures.layout.canvas import Canvas
from eigenreport.figures.marks.projection import projections
from eigenreport.job.named_rows import named_rows
from eigenreport.models.new_table import new_table
from eigenreport.models.predictions import write_predictions
from eigenreport.models.shown_rows import shown_rows
from eigenreport.report.exhibits import prediction_excerpt
from eigenreport.report.explorer import explorer_data
from eigenreport.result_files.folder import ResultsFolder
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.storage import save

SETTINGS = checked_settings(oracle.SETTINGS)
BIRDS = "id,x,y,kind,tag,year,class\n3,0,0,a,R-7,2007,young\n6,9,9,a,R-9,2008,old\n2,90,0,,B-1,2009,old\n"
GUESSED = oracle.posteriors(oracle.X, oracle.Y, oracle.NEW[oracle.FEATURES].to_numpy()).argmax(axis=1)
IS_WRONG = np.array(oracle.CLASSES)[GUESSED] != oracle.NEW.kind.to_numpy()


@pytest.fixture(scope="module")
def model():
    """Without ids. Class a lies about (0, 0), and class b about (9, 9)."""
    values = np.random.default_rng(0).normal(size=(40, 2)) + np.repeat([[0], [9]], 20, axis=0)
    return eigenreport.fit(
        pd.DataFrame(values, columns=["x", "y"]).assign(kind=np.repeat(["a", "b"], 20)), label="kind"
    )


def printed(model, folder, capsysbinary, text, *options):
    model.save(folder / "model.npz")
    (folder / "new.csv").write_text(text)
    assert main(["predict", str(folder / "model.npz"), str(folder / "new.csv"), *options]) == 0
    return pd.read_csv(io.BytesIO(capsysbinary.readouterr().out), sep="\t", dtype=str, keep_default_na=False)


def test_predictions_have_the_files_ids_classes_and_text(model, tmp_path, capsysbinary, caplog):
    table = printed(model, tmp_path, capsysbinary, BIRDS)
    assert list(table.columns[-4:]) == ["typicality_b", "class", "tag", "column class"]
    assert list(table.id) == ["3", "6", "2"] and list(table["class"]) == ["a", "a", ""]
    assert list(table["column class"]) == ["young", "old", "old"]
    assert "See line 4 (id '2')" in caplog.text
    assert list(model.predict(pd.read_csv(io.StringIO(BIRDS))).id) == ["3", "6", "2"]
    assert list(model.predict(pd.read_csv(io.StringIO(BIRDS), index_col="tag")).id) == ["R-7", "R-9", "B-1"]


def test_a_chosen_id_column_is_preferred_and_must_exist(model, tmp_path, capsysbinary):
    assert list(printed(model, tmp_path, capsysbinary, BIRDS, "--id", "tag").id) == ["R-7", "R-9", "B-1"]
    assert main(["predict", str(tmp_path / "model.npz"), str(tmp_path / "new.csv"), "--id", "tags"]) == 1
    assert b"Did you mean 'tag'" in capsysbinary.readouterr().err


def test_text_is_found_behind_many_columns_of_numbers(model, tmp_path, capsysbinary):
    wide = pd.DataFrame(np.ones((2, 150))).add_prefix("gene").assign(x=0, y=0, site=["p", "q"])
    table = printed(model, tmp_path, capsysbinary, wide.to_csv(index=False))
    assert list(table.columns[-2:]) == ["typicality_b", "site"]


def test_an_error_far_down_a_long_table_is_listed_first(model, tmp_path):
    rows = pd.DataFrame({"x": np.zeros(9000), "y": 0, "kind": "a", "age": np.arange(9000)})
    rows.loc[8765, "kind"] = "b"
    rows.to_csv(tmp_path / "new.csv", index=False)
    path, cached = tmp_path / "predictions/new.tsv", tmp_path / "cache/predictions/new.npz"
    path.parent.mkdir()
    cached.parent.mkdir(parents=True)
    with new_table(model, {"source": str(tmp_path / "new.csv"), "read": {}}) as table:
        with path.open("wb") as stream:
            predicted = write_predictions(model, table, stream)
        save(cached, shown := shown_rows(table, predicted, path, Numbering()))
    assert shown.metadata["age"][shown.ids.index("8766")] == "8765"
    excerpt, _ = prediction_excerpt(ResultsFolder(tmp_path, [str(path), str(cached)]), "predictions/new.tsv", 500)
    assert excerpt.header[:3] == ["id", "class", "predicted"] and excerpt.rows[0][:3] == ["8766", "b", "a"]


def test_a_scored_tables_figure_is_headed_with_its_result_and_rings_its_errors(study):
    canvas = Canvas(findings_of(study), SETTINGS["figures"])
    chart = new_rows(canvas, projections(canvas.found)[1], "new")
    heading = f"On the {len(IS_WRONG)} labelled rows of 'new', accuracy is {1 - IS_WRONG.mean():.1%}"
    assert chart.figure.get_suptitle().startswith(heading)
    lines = chart.figure.axes[0].lines
    (rings,) = (line for line in lines if line.get_label() == "misclassified")
    assert len(rings.get_xdata()) == IS_WRONG.sum() > 0
    by_colour = {line.get_markerfacecolor(): len(line.get_xdata()) for line in lines if line.get_zorder() == 5}
    assert [by_colour[look.colour] for look in canvas.looks] == list(oracle.NEW.kind.value_counts()[oracle.CLASSES])


def marked(plot, name):
    return {plot["ids"][row] for mark in plot["marks"] if mark["name"] == name for row in mark["rows"]}


def test_the_explorer_has_new_rows_errors_and_values(study):
    plot = explorer_data(findings_of(study), SETTINGS)
    assert marked(plot, "misclassified") & set(oracle.NEW.name) == set(oracle.NEW.name[IS_WRONG])
    (column,) = plot["metadata"]
    assert [column["levels"][code] for code in column["codes"]] == [*oracle.USED["plot"], *oracle.NEW["plot"]]


def test_named_rows_are_drawn_even_if_the_sample_lacks_them(study):
    found, names = findings_of(study), oracle.USED.name.to_numpy()
    sample, held_out = found.sample, found.held_out
    first = {key: getattr(sample, key)[:9] for key in ("values", "codes", "positions", "ids")}
    found.sample = replace(sample, **first, metadata={"plot": sample.metadata["plot"][:9]})
    found.held_out = replace(held_out, predicted=held_out.predicted[:9], scores=held_out.scores[:9])
    is_wrong = oracle.HELD_OUT.argmax(axis=1) != oracle.Y
    labelled = np.flatnonzero(~is_wrong)[-1]
    figures = SETTINGS["figures"] | {"point_labels": [names[labelled]]}
    (described,) = study.parents[1].glob(".snakemake/eigenreport/jobs/study/figures-*.json")
    files = read_json(described)["input"]
    at = study.parents[1].joinpath
    inputs = {name: at(own) if isinstance(own, str) else list(map(at, own)) for name, own in files.items()}
    found.named = named_rows(SimpleNamespace(input=SimpleNamespace(**inputs), settings={"figures": figures}), found)

    plot = explorer_data(found, SETTINGS)
    assert marked(plot, "misclassified") & set(names) == set(names[is_wrong]) and "t60" in marked(plot, "outlying")
    rows = pd.Index(names).get_indexer(plot["ids"][: plot["fitted"]])
    axes = {axis["name"]: axis for axis in plot["axes"]}
    assert_allclose(axes["PC2"]["values"][: len(rows)], oracle.PCS[rows, 1], rtol=1e-4)
    assert_allclose(axes["LD1"]["heldOut"], held_out.scores[rows, 0], rtol=1e-4)  # of a sample that had every row
    canvas = Canvas(found, figures)
    chart = scores.score_plot(canvas, projections(found)[0])
    assert [text.get_text() for text in chart.figure.axes[0].texts] == [names[labelled]] and not canvas.warnings


@pytest.mark.parametrize(("errors", "named"), [(15, 15), (16, 0)])
def test_misclassified_new_rows_carry_their_ids_only_if_they_are_few(errors, named):
    shown = SimpleNamespace(is_atypical=np.zeros(30, bool), is_wrong=np.arange(30) < errors, errors=errors)
    assert _rows_to_name(shown, 15)[0].sum() == named
