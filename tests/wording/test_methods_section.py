"""Methods and its references, the counts from the file, what the coefficients take, and the rotated components."""

import html
import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import openpyxl
import oracle
import pandas as pd
import pytest
from helpers import as_csv, findings_of, gaussian_classes, validated
from numpy.testing import assert_allclose
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

from eigenreport.config.checking import checked_settings
from eigenreport.pipeline.preparation import STAGES
from eigenreport.pipeline.training import train
from eigenreport.result_files.json_files import read_json
from eigenreport.result_files.outputs import values_note
from eigenreport.statistics.interpretation import classification_functions
from eigenreport.wording.bibliography import Bibliography, known_articles
from eigenreport.wording.methods_text import methods_text
from eigenreport.wording.rotated import rotated_components
from eigenreport.wording.tally import lda_input, tally

VERSIONS = dict.fromkeys(["eigenreport", "Python", "numpy", "snakemake", "scikit-learn"], "1")
CITATION = re.compile(r"([A-Z][\w-]+)(?: and [A-Z]\w+| et al\.)?, (\d{4})")


def part_of(study, pattern):
    found = re.search(pattern, (study / "report.html").read_text("utf-8"), re.DOTALL)[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", found)).split())


def fitted(folder, text, **given):
    """As much of the findings as the counts need."""
    study = validated(folder, text, **given)
    recipe = study.dataset.recipe(checked_settings(given))
    fit = train(recipe, study.dataset.raw(recipe))
    return SimpleNamespace(profile=study.profile, plan=study.plan, lda=fit.lda, reduction=fit.reduced_lda.reduction)


def spectra():
    """30 rows: an id, 12 positions from 100 to 210, and the class, which the last row lacks."""
    values, codes = gaussian_classes(0, 30, 12)
    table = pd.DataFrame(np.exp(values / 4), columns=[str(100 + 10 * at) for at in range(12)])
    return table.assign(name=[f"s{at}" for at in range(30)], kind=[*np.array(list("abc"))[codes[:-1]], ""], day="Mon")


SPECTRA = {"id": "name", "label": "kind", "features": ["120..200"], "transform": ["snv"]}


def test_the_list_and_the_bibtex_file_hold_just_what_is_cited(study):
    cited = set(CITATION.findall(part_of(study, "<blockquote>.*?</blockquote>")))
    listed = re.search('class="references".*?</ul>', (study / "report.html").read_text("utf-8"), re.DOTALL)[0]
    assert {("Fisher", "1936"), ("Kaiser", "1958")} <= cited and ("Ledoit", "2004") not in cited
    assert sorted(re.findall(r"<li>([^,]+),.*?\((\d{4})\)", listed)) == sorted(cited)
    entries = (study / "references.bib").read_text("ascii").replace('{\\"o}', "ö")
    assert sorted(re.findall(r"author = \{([^,]+),.*?year = \{(\d{4})", entries, re.DOTALL)) == sorted(cited)
    assert '"references.bib":' in (study / "report.html").read_text("utf-8")


def test_an_article_in_its_three_forms():
    bibliography = Bibliography()
    assert bibliography.cite("pages2004", "harris2020") == "Pagès, 2004; Harris et al., 2020"
    harris, pages = bibliography.articles
    assert harris.in_full.endswith("et al. (2020). Array programming with NumPy. Nature 585, 357–362.")
    assert "S. J. and others}" in harris.bibtex and "pages = {357--362}" in harris.bibtex
    assert r"author = {Pag{\`e}s, J.}" in pages.bibtex and "doi" not in pages.bibtex


def test_every_article_can_be_cited_and_written():
    assert {stage.source for stage in STAGES.values()} - {""} <= set(known_articles())
    for article in known_articles().values():
        assert article.bibtex.isascii() and article.bibtex.count("{") == article.bibtex.count("}")


@pytest.mark.parametrize(
    ("method", "name", "other"), [("pls", "PLS-DA; Barker", "DAPC"), ("pca", "DAPC; Jombart", "PLS")]
)
def test_methods_has_the_usual_names_and_no_config(method, name, other, study, tmp_path):
    given = SPECTRA | {"lda": {"reduce": {method: 2}}}
    findings, own = findings_of(study), fitted(tmp_path, spectra().to_csv(index=False), **given)
    findings.profile, findings.reduction = own.profile, own.reduction
    findings.plan = replace(findings.plan, preparation=own.plan.preparation)
    text = " ".join(methods_text(findings, checked_settings(given), VERSIONS, Bibliography()))
    assert "30 observations of 12 variables. We chose 9 of them beforehand, at positions from 120 to 200." in text
    assert "(SNV) transformation (Barnes et al., 1989)." in text and name in text and other not in text
    assert "120..200" not in text and "`" not in text


def test_methods_gives_the_auc_of_three_classes(study):
    auc = roc_auc_score(oracle.Y, oracle.HELD_OUT, multi_class="ovr")
    assert f"of {auc:.3f}, as the mean over the classes" in part_of(study, "<blockquote>.*?</blockquote>")


def test_counts_from_the_file_to_the_lda(tmp_path):
    given = SPECTRA | {"ignore": ["150"], "rows": {"drop": {"name": "s0"}}, "lda": {"select": 5, "reduce": {"pls": 2}}}
    found = fitted(tmp_path, spectra().assign(**{"160": 1}).to_csv(index=False), **given)
    assert [(line.step, line.rows, line.columns) for line in tally(found)] == [
        ("In the file", 30, 15),
        ("metadata", 30, 12),
        ("features", 30, 9),
        ("ignore", 30, 8),
        ("rows.drop", 29, 8),
        ("constant", 29, 7),
        ("snv", 29, 7),
        ("In the PCA", 29, 7),
        ("label", 28, 7),
        ("lda.select", 28, 5),
        ("lda.reduce", 28, 2),
        ("In the LDA", 28, 2),
    ]
    assert sum(line.column_change for line in tally(found)) == 2 - 15
    assert found.profile["steps"][0]["features"] == 8 and lda_input(found) == "2 PLS components of 5 selected features"


def test_blank_repeated_and_added_columns_are_counted(tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("name,sex\np,f\nq,m\nr,f\n")
    text = "name,a,a,,b\np,1,2,,3\nq,2,5,,1\nr,4,1,,1\n"
    study = validated(
        tmp_path, text, id="name", samples=str(sheet), categorical=["sex"], read={"repeated_features": "sum"}
    )
    counts = [(step["step"], step["features"]) for step in study.profile["file_steps"]]
    assert counts == [("file", 5), ("blank", 4), ("metadata", 3), ("repeats", 2), ("added", 3)]


def test_the_tables_give_the_scores_as_their_captions_say(study):
    def table(name):
        return pd.read_csv(study / f"{name}.tsv", sep="\t", index_col=0).to_numpy()

    values, scale = oracle.X, read_json(study / "scale/scaler.json")["scale"]
    assert_allclose((values - values.mean(axis=0)) / scale @ table("pca/loadings"), oracle.PCS[:, :2], atol=1e-9)
    with_one = np.column_stack([values, np.ones(len(values))])
    assert_allclose(with_one @ table("lda/coefficients"), oracle.LDS, atol=1e-9)
    standardized = (values - oracle.PRIORS @ oracle.MEANS) / np.sqrt(np.diag(oracle.WITHIN) / (oracle.N - 3))
    assert_allclose(standardized @ table("lda/standardized_coefficients"), oracle.LDS, atol=1e-9)
    assert_allclose(np.diag(np.corrcoef((values @ table("lda/directions")).T, oracle.LDS.T), 2), 1)
    predicted = oracle.posteriors(values, oracle.Y, values).argmax(axis=1)
    assert list((with_one @ table("lda/classification_functions")).argmax(axis=1)) == list(predicted)

    captions = {row[1]: row[3] for row in openpyxl.load_workbook(study / "tables.xlsx")["contents"].values}
    for name in ("pca/loadings.tsv", "lda/coefficients.tsv", "lda/classification_functions.tsv"):
        assert captions[name].endswith("Values are the file's own.")
        assert captions[name] in part_of(study, f'data-table="{name}".*?</figcaption>')


def test_after_transforms_the_caption_names_the_values_that_give_the_scores(tmp_path):
    logs, codes = gaussian_classes(1)
    raw = np.exp(logs)
    raw[3, 1] = np.nan
    found = fitted(
        tmp_path, as_csv(raw, codes), label="class", missing="median", transform=["sqrt", {"log2": {"offset": 1}}]
    )
    assert values_note(found.profile) == (
        "Values are not the file's own, but those after filling gaps, then the square root, then log2(x + 1)."
    )
    values = np.log2(np.sqrt(np.where(np.isnan(raw), np.nanmedian(raw, axis=0), raw)) + 1)
    functions = classification_functions(found.lda, is_reduced=False)
    theirs = LinearDiscriminantAnalysis().fit(values, codes).predict(values)
    assert list((values @ functions[:-1] + functions[-1]).argmax(axis=1)) == list(theirs)


def test_each_feature_stands_under_the_rotated_component_that_it_loads_on_most(tmp_path):
    rows = [f"q{at}\t{0.9 - at / 100}\t0.1\t1" for at in range(12)] + ["last\t0.3\t-0.6\t1", "flat\t0\t0\tnan"]
    (path := tmp_path / "loadings.tsv").write_text("\n".join(["feature\tRC1\tRC2\tcommunality", *rows, ""]))
    variances = [{"component": "RC1", "ratio": "0.4"}, {"component": "RC2", "ratio": "0.1"}]
    found = SimpleNamespace(rows_of=lambda _: variances, files=SimpleNamespace(path=lambda _: path))
    assert rotated_components(found) == [("RC1", 0.4, [f"q{at}" for at in range(10)], 2), ("RC2", 0.1, ["last (−)"], 0)]


def test_the_page_sums_up_the_rotation(study):
    overview = part_of(study, 'id="rotation".*?<figure')
    assert "2 components after varimax" in overview and "RC2" in overview
    assert all(name in overview for name in oracle.FEATURES)
