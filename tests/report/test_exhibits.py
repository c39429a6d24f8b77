"""The page's tables and the interactive plot's data."""

import shutil
from dataclasses import replace

import oracle
import pandas as pd
import pytest
from helpers import findings_of

from eigenreport.config.checking import checked_settings
from eigenreport.report.exhibits import Exhibits
from eigenreport.report.explorer import explorer_data
from eigenreport.result_files.outputs import TABLES

SETTINGS = checked_settings(oracle.SETTINGS)


@pytest.fixture
def exhibits(study, tmp_path):
    """With a gene for each feature, and one for a feature that was left out."""
    found = findings_of(shutil.copytree(study, tmp_path / "study"))
    plan = replace(found.plan, annotations={"Gene": [f"gene of {name}" for name in found.plan.features]})
    for path, columns in {
        "pca/loadings.tsv": {"feature": plan.features, "PC1": 1.0, "Pathway": "repair", **plan.annotations},
        "data/dropped_features.tsv": {"feature": ["g1"], "reason": "constant", "Gene": "gene of g1"},
    }.items():
        pd.DataFrame(columns).to_csv(found.files.path(path), sep="\t", index=False)
    return Exhibits(found.files, {}, plan, {"feature_labels": "gene"})


def test_every_table_has_the_figures_labels_beside_its_features(exhibits):
    paths = [path for path, table in TABLES.items() if "feature" in table.columns and exhibits.has_rows(path)]
    assert {"lda/coefficients.tsv", "lda/classification_functions.tsv", "data/dropped_features.tsv"} < set(paths)
    for listing in map(exhibits.table, paths):
        assert listing.header[:2] == ["feature", "Gene"] and listing.header.count("Gene") == 1
        assert all(label == ("" if name == "(constant)" else f"gene of {name}") for name, label, *_ in listing.rows)
    assert exhibits.table("pca/loadings.tsv").is_text == [True, True, False, True]
    assert exhibits.table("lda/class_means.tsv").header[1:] == [f"gene of {name} ({name})" for name in oracle.FEATURES]


def test_long_ids_stay_distinct_and_can_be_sought_whole(study):
    found = findings_of(study)
    ids = [f"{'folder/' * 14}well {at}{'.reading' * 3}" for at in range(oracle.N)]
    found.sample = replace(found.sample, ids=ids)
    plot = explorer_data(found, SETTINGS)
    assert plot["ids"][: oracle.N] == ids
    assert len(set(plot["shortIds"].values())) == oracle.N and max(map(len, plot["shortIds"].values())) <= 28
