"""Samples in columns, from programs that we do not know: `init` finds them by the table's shape."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from helpers import validated
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.checks.registry import advice_on
from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets, checked_settings

RANDOM = np.random.default_rng(0)
VALUES, RAW = RANDOM.lognormal(8, 0.6, (2, 20, 6)).round().astype(int)  # 20 features by 6 samples
SHARES = RANDOM.random(20).round(3)
NAMES, IDS, CLASSES = [f"Z{at}" for at in range(20)], ["F1", "F2", "F3", "F10", "F11", "F12"], list("aaabbb")
SHEET = ["--samples", "sheet.csv", "--label", "kind"]


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"sample": IDS, "kind": CLASSES}).to_csv("sheet.csv", index=False)


def block(form, values=VALUES):
    return {form.format(id=name, n=at + 1, kind=CLASSES[at]): values[:, at] for at, name in enumerate(IDS)}


def text_of(*parts, above="", header=True):
    frame = pd.concat(map(pd.DataFrame, parts), axis=1)
    return above + frame.to_csv(sep="\t", index=False, header=header)


def after_init(text, *options):
    Path("table.tsv").write_text(text)
    assert main(["init", "table.tsv", *options]) == 0
    (settings,) = checked_datasets(yaml.safe_load(Path("config/config.yaml").read_text())).values()
    del settings["source"]
    return validated(Path(), Path("table.tsv"), **settings)


def assert_is_the_table(study, ids=None):
    assert study.plan.features == NAMES
    assert_allclose(study.sample.values, VALUES.T)
    assert ids is None or study.sample.ids == ids


@pytest.mark.parametrize("options", [[], SHEET])
@pytest.mark.parametrize(
    ("wanted", "other"),
    [
        ("[{n}] {id}.d.EG.Quantity", "[{n}] {id}.d.EG.Evidence"),
        ("X.{n}..{id}.raw.PG.Quantity", "X.{n}..{id}.raw.PG.IBAQ"),
        ("Abundances (Normalized): {id}: Sample, {kind}", "Abundance: {id}: Sample, {kind}"),
        ("Abundances..Normalized...{id}..Sample..{kind}", "Abundance..{id}..Sample..{kind}"),
        ("LFQ.intensity.{id}", "Intensity.{id}"),
        ("{id} MaxLFQ Intensity", "{id} Intensity"),
        ("{id} Intensity", "{id} Unique Intensity"),
        ("{id}_TPM", "{id}_count"),
        ("Norm. Area: {id}.raw (G{n})", "Peak Rating: {id}.raw (G{n})"),
        ("datafile:{id}.mzML:area", "datafile:{id}.mzML:height"),
    ],
)
def test_the_usual_quantity_is_taken_with_the_names_beside_it(wanted, other, options):
    before = {"Checked": ["False"] * 20, "Description": [f"a {name}" for name in NAMES], "Accession": NAMES}
    study = after_init(text_of(before, block(other, RAW), block(wanted)), *options)
    assert_is_the_table(study, IDS if options else None)


def test_quantities_that_we_cannot_rank_are_asked_about(capsys):
    Path("table.tsv").write_text(text_of({"name": NAMES}, block("{id} red"), block("{id} green", RAW)))
    assert main(["init", "table.tsv", *SHEET]) == 1
    assert "--read 'sample_columns={id} red'" in capsys.readouterr().err


def titled(first, second):
    above = "\t\t" + first + "\t" * 6 + second + "\t" * 5 + "\n" + "\t\ta\t\t\tb\t\t\ta\t\t\tb\t\t\n"
    return text_of({"Compound": NAMES, "Width": SHARES}, block("{id}", RAW), block("{id}"), above=above)


@pytest.mark.parametrize("options", [["--label", "2"], ["--label", "line 2"], SHEET])
def test_the_normalised_block_and_its_classes(options):
    study = after_init(titled("Raw abundance", "Normalised abundance"), *options)
    assert_is_the_table(study, IDS)
    assert [study.plan.classes[code] for code in study.sample.codes] == CLASSES


def test_titles_that_we_cannot_rank_are_asked_about(capsys):
    Path("table.tsv").write_text(titled("Red", "Green"))
    assert main(["init", "table.tsv", "--read", "transpose=true"]) == 1
    assert "--read block=Red" in capsys.readouterr().err
    assert_is_the_table(after_init(titled("Red", "Green"), "--read", "block=green"))
    with pytest.raises(Refusal, match=r"'Blue'.*'Red'.*'Green'"):
        validated(Path(), titled("Red", "Green"), read={"transpose": True, "block": "Blue"})


@pytest.mark.parametrize(
    "parts",
    [
        [{"Key": NAMES, "N.Sequences": range(20)}, block("D:\\runs\\{id}.raw")],
        [{"Key": NAMES}, block("/data/{kind}/{id}.mzML")],
        [{"": NAMES, "mz": SHARES + 99, "rt": SHARES, "npeaks": 6, "a": 3, "b": [2, 3] * 10}, block("{id}")],
        [{"gene_id": NAMES, "mappability": SHARES}, block("{id}")],
    ],
)
def test_samples_in_columns_without_a_label(parts):
    assert_is_the_table(after_init(text_of(*parts)), IDS)


def test_names_after_the_samples():
    text = text_of(block("{id}"), {"Gene": NAMES})
    assert_is_the_table(validated(Path(), text, read={"transpose": True, "feature_names": "gene"}), IDS)


def test_counts_without_a_header_lose_no_gene():
    counters = "__no_feature" + "\t9" * 6 + "\n__ambiguous" + "\t7" * 6 + "\n"
    assert_is_the_table(after_init(text_of({"": NAMES}, block("{id}"), header=False) + counters))


@pytest.mark.parametrize("last_id", ["F12", "a"])
def test_class_averages_go_even_if_a_sample_has_their_name(last_id):
    above = "\tClass\ta\ta\ta\tb\tb\tb\tNA\tNA\n\tBatch" + "\t1" * 6 + "\tAverage\tAverage\n"
    samples = dict(zip([*IDS[:5], last_id], VALUES.T, strict=True))
    averages = {"a": VALUES[:, :3].mean(axis=1), "b": VALUES[:, 3:].mean(axis=1)}
    assert_is_the_table(after_init(text_of({"Key": NAMES, "Note": "x"}, samples, averages, above=above)))


def test_a_blank_and_a_site_called_area_stay_samples():
    columns = {"gene_id": NAMES, "Blank": [0] * 17 + [1, 2, 1], "Area_1": RAW[:, 0], "Area_2": RAW[:, 1]}
    assert len(after_init(text_of(columns, block("{id}"))).sample.ids) == 9


def test_measures_named_like_quantities_stay_features():
    columns = {"sample": NAMES, "Protein": SHARES}
    assert after_init(text_of(columns, block("{id} Peak area"))).sample.ids == NAMES


def test_raw_scores_are_no_runs():
    columns = {"person": NAMES, "anxiety.raw": RAW[:, 0], "mood.raw": RAW[:, 1], "sleep.raw": RAW[:, 2]}
    assert after_init(text_of(columns)).sample.ids == NAMES


@pytest.mark.parametrize("options", [[], ["--label", "kind"]])
def test_unnamed_row_names_before_the_classes_are_no_design(options):
    assert after_init(text_of({"": NAMES, "kind": list("ab") * 10}, block("{id}")), *options).sample.ids == NAMES


def test_a_header_with_an_empty_corner_over_percentages_is_not_turned(capsys):
    Path("table.tsv").write_text(text_of({"": NAMES}, {name: [f"{at}.5 %" for at in range(20)] for name in IDS}))
    main(["init", "table.tsv"])
    assert "features in rows" not in "".join(capsys.readouterr())


def test_a_released_config_keeps_its_odd_column_and_is_warned():
    read = {"transpose": True}
    study = validated(Path(), text_of({"gene": NAMES, "gc": SHARES}, block("{id}")), read=read)
    advice = advice_on(study.dataset, study.sample, checked_settings({"read": read}))
    assert len(study.sample.ids) == 7
    assert {own.code: own.settings for own in advice}["odd_samples"] == {"ignore": ["gc"]}


def test_no_refusal_speaks_of_a_setting_that_was_not_given():
    text = '!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"s1"\n"a"\t1\n"b"\t2\n!series_matrix_table_end\n'
    with pytest.raises(Refusal, match="none of its columns is a sample") as refusal:
        validated(Path(), text, ignore=["s1"])
    assert "transpose" not in str(refusal.value)
