"""The page's tables and the interactive plot's data."""

import shutil
from dataclasses import replace

import oracle
import pandas as pd
from helpers import findings_of

from eigenreport.config.checking import checked_settings
from eigenreport.report.exhibits import Exhibits
from eigenreport.report.explorer import explorer_data

SETTINGS = checked_settings(oracle.SETTINGS)


def test_the_figures_labels_stand_beside_the_features_in_a_table(study, tmp_path):
    folder, path = shutil.copytree(study, tmp_path / "study"), "pca/loadings.tsv"
    table = pd.DataFrame({"feature": ["g1"], "PC1": 1.0, "Pathway": "repair", "Gene": "TP53"})
    table.to_csv(folder / path, sep="\t", index=False)
    listing = Exhibits(findings_of(folder).files, {}, path, "Gene").table(path)
    assert listing.header == ["feature", "Gene", "PC1", "Pathway"] and listing.rows[0][:2] == ["g1", "TP53"]
    assert listing.is_text == [True, True, False, True]


def test_long_ids_stay_distinct_and_can_be_sought_whole(study):
    found = findings_of(study)
    ids = [f"{'folder/' * 14}well {at}{'.reading' * 3}" for at in range(oracle.N)]
    found.sample = replace(found.sample, ids=ids)
    plot = explorer_data(found, SETTINGS)
    assert plot["ids"][: oracle.N] == ids
    assert len(set(plot["shortIds"].values())) == oracle.N and max(map(len, plot["shortIds"].values())) <= 28
