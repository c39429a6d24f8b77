"""`eigenreport.results` on a finished run, and the manual's notebook in a real kernel."""

import html
import re
import shutil

import nbformat
import numpy as np
import oracle
import pytest
from helpers import ROOT
from nbclient import NotebookClient

import eigenreport


@pytest.fixture
def copy(study, tmp_path):
    return shutil.copytree(study.parents[1], tmp_path / "<b>copy") / "results/study"


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_study_has_the_runs_results(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = eigenreport.results(study)
    assert found.report == study / "report.html" and found.summary in repr(found)
    assert found.verdict == found.accuracy["verdict"] is not None
    tables = {name: found.table(name) for name in found.tables}
    assert tables["pca/scores"].id.tolist() == oracle.USED.name.tolist()
    assert len(tables["predictions/new"]) == len(oracle.NEW)
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(oracle.X.T))[::-1]
    np.testing.assert_allclose(tables["pca/variance"].ratio, eigenvalues / eigenvalues.sum())
    assert found.model.classes == list(oracle.CLASSES)
    assert "pca_scores" in found.figures and found.figure("pca_scores").axes
    with pytest.raises(ValueError, match=r"no table 'pca/score'.*pca/scores"):
        found.table("pca/score")
    assert not list(tmp_path.iterdir())


def test_ids_and_classes_stay_text(study, copy):
    (copy / "pca/scores.tsv").write_text("id\tclass\tPC1\n01\tNA\t0.1\n1e3\t1.0\tnan\n")
    scores = eigenreport.results(copy).table("pca/scores")
    assert scores[["id", "class"]].to_numpy().tolist() == [["01", "NA"], ["1e3", "1.0"]]
    np.testing.assert_array_equal(scores.PC1, [0.1, np.nan])


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("old.csv", "name", "Name", "old.csv"),
        ("config/config.yaml", "varimax", "promax", "config/config.yaml"),
        ("results/study/.receipts/report.json", "code of pca: ", "code of pca: 0", "code"),
    ],
)
def test_outdated_results_are_said_to_be_so(name, old, new, said, study, copy):
    path = copy.parents[1] / name
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.warns(UserWarning, match=f"out of date: they were not made from today's {said}\\."):
        found = eigenreport.results(copy)
    assert all("out of date" in text for text in (found.warnings[0], repr(found), found._repr_html_()))


def test_an_unfinished_run_is_refused_also_by_a_study_that_is_open(study, copy):
    found = eigenreport.results(copy)
    (copy / ".receipts/report.json").unlink()
    with pytest.raises(ValueError, match="unfinished"):
        eigenreport.results(copy)
    with pytest.raises(ValueError, match="replaced or removed"):
        found.table("pca/scores")


def test_a_notebook_gets_the_top_of_the_page_in_a_frame(study, copy):
    shown = eigenreport.results(copy)._repr_html_()
    assert set(re.findall(r"<(\w+)", shown)) == {"iframe", "p", "code"}
    top = html.unescape(re.search(r'<iframe sandbox [^>]*srcdoc="([^"]*)"', shown)[1])
    assert (copy / "report.html").read_text("utf-8").startswith(top.rpartition("<style>")[0])
    assert top.count("<img") == 1 and "<section" not in top and "<script" not in top


def test_the_manuals_notebook_runs_in_a_real_kernel(tmp_path):
    notebook = nbformat.read(ROOT / "docs/notebook.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    checks = """
assert study.verdict == "separate" and accuracy > 0.9 and 43 <= is_test.sum() <= 46
made = study.report.stat().st_mtime_ns
assert eigenreport.run(wines.copy(), "wines", **settings).report.stat().st_mtime_ns == made
"""
    notebook.cells.append(nbformat.v4.new_code_cell(checks))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("steps" in output.get("text", "") for output in outputs)
    assert any(output.get("data", {}).get("text/html", "").startswith("<iframe") for output in outputs)
