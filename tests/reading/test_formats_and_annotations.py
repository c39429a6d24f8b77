"""What formats declare, as their own documentation has it, and what is known of the features."""

import bz2
import gzip
import lzma
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import yaml
from helpers import DATA, validated
from numpy.testing import assert_allclose

from eigenreport.base.messages import Refusal
from eigenreport.cli import main
from eigenreport.config.checking import checked_settings
from eigenreport.config.settings import files_of
from eigenreport.dataset.features.annotations import annotations_of_dropped

PROGRAMS = DATA / "programs"
WIDE = "id,p1,p2,p3\na,1,5,2\nb,4,3,9\nc,2,8,4\n"
TALL = "probe,a,b,c\np1,1,4,2\np2,5,3,8\np3,2,9,4\n"
SCORES = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 4)), columns=list("abcd"))
CODES = np.tile([2, 1, 3, 3, 1, 2], 4)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written_by_init(path, *options):
    assert main(["init", str(path), *options]) == 0
    (settings,) = yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))["datasets"].values()
    return {key: value for key, value in settings.items() if key != "source"}


def classes_of(study):
    return [study.plan.classes[code] for code in study.sample.codes]


def warnings_of(study):
    return " ".join(study.profile["warnings"])


@pytest.mark.parametrize(("table", "read"), [(WIDE, {}), (TALL, {"transpose": True})])
def test_a_sheet_is_joined_by_the_column_that_names_the_features(table, read):
    Path("probes.csv").write_text(
        "Gene,Probe\ncarrier 1 member 7,p3\ncarrier 2 member 4,p1\ncarrier 3 member 5,p1\ncarrier 4 member 1,p9\n"
    )
    study = validated(Path(), table, read=read, annotations="probes.csv")
    assert study.plan.annotations == {"Gene": ["carrier 2 member 4; carrier 3 member 5", "", "carrier 1 member 7"]}
    assert "no row for 1 feature: 'p2'" in warnings_of(study)


def test_a_sheet_is_among_the_files_that_are_watched():
    assert "probes.csv" in files_of(checked_settings({"annotations": "probes.csv"}) | {"source": "table.csv"})


def test_a_sheet_of_other_features_is_refused():
    Path("probes.csv").write_text("Probe,Gene\nq1,A\nq2,B\n")
    with pytest.raises(Refusal, match=r"probes.csv: No column holds the features' names, such as 'p1'"):
        validated(Path(), WIDE, annotations="probes.csv")


def test_keep_needs_every_condition_even_in_a_late_column():
    filler = ",".join(f"note{at}" for at in range(12))
    Path("probes.csv").write_text(
        f"Probe,{filler},kind,chr\np1,{filler},gene,1\np2,{filler},gene,X\np3,{filler},gene,2.0\n"
    )
    study = validated(Path(), WIDE, annotations="probes.csv", filter={"keep": {"kind": "gene", "chr": [1, 2]}})
    assert study.plan.features == ["p1", "p3"]
    assert study.account.dropped_features == {"p2": "filter.keep: chr is X"}
    assert annotations_of_dropped(study.table.parts[0], ["ignored text", "p2"])["chr"] == ["", "X"]
    with pytest.raises(Refusal, match=r"no feature has that.*'gene'"):
        validated(Path(), WIDE, annotations="probes.csv", filter={"keep": {"kind": "genes"}})


def test_init_takes_the_species_and_run_only_warns():
    settings = written_by_init(PROGRAMS / "metaphlan.tsv")
    species = validated(Path(), PROGRAMS / "metaphlan.tsv", **settings)
    assert species.plan.annotations["rank"] == ["species"] * 4
    assert_allclose(species.sample.values.sum(axis=1), [100] * 6, atol=1e-4)
    del settings["filter"]
    everything = validated(Path(), PROGRAMS / "metaphlan.tsv", **settings)
    assert len(everything.plan.features) >= 14 and "`filter.keep: {rank: species}`" in warnings_of(everything)


def test_taxa_that_hold_only_the_unassigned_rest_are_all_kept():
    Path("taxa.tsv").write_text(
        "#OTU ID\ta\tb\tc\nd__B\t1\t0\t3\nd__B; p__F\t2\t5\t1\nd__B; p__F; c__C\t50\t20\t70\nd__B; p__A\t9\t30\t4\n"
    )
    study = validated(Path(), Path("taxa.tsv"), **written_by_init("taxa.tsv"))
    assert study.plan.annotations["rank"] == ["domain", "phylum", "class", "phylum"]


def test_geo_keeps_channels_and_repeats_apart_and_reads_past_a_carriage_return():
    text = (
        '!Series_title\t"t"\n'
        '!Sample_description\t"one\rtwo"\t"size 5""\t"three"\n'
        '!Sample_characteristics_ch1\t"tissue: root"\t"tissue: leaf"\t"tissue: leaf"\n'
        '!Sample_characteristics_ch1\t"tissue: tip"\t"age: 3"\t"tissue: vein"\n'
        '!Sample_characteristics_ch2\t"tissue: pool"\t"tissue: pool"\t"dye: red"\n'
        '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"\n'
        '"p1"\t1\t4\t2\n"p2"\t5\t3\t8\n!series_matrix_table_end\n'
    )
    study = validated(Path(), text, label="tissue")
    metadata = {name: list(cells) for name, cells in study.sample.metadata.items()}
    assert classes_of(study) == ["root", "leaf", "leaf"]
    assert metadata["tissue (2)"] == ["tip", "", "vein"] and metadata["tissue:ch2"] == ["pool", "pool", ""]
    assert metadata["dye"] == ["", "", "red"]
    assert metadata["!Sample_description"] == ["one two", 'size 5"', "three"]


@pytest.mark.parametrize(
    ("file", "label", "classes"),
    [
        ("geo.txt", "tissue", {"root": 4, "shoot": 4}),
        ("metabolomics_workbench.txt", "Factor", {"ctrl": 3, "case": 3}),
        ("metaboanalyst.csv", "Label", {"ctrl": 3, "case": 3}),
    ],
)
def test_a_label_is_enough(file, label, classes):
    settings = written_by_init(PROGRAMS / file, "--label", label)
    assert validated(Path(), PROGRAMS / file, **settings).profile["classes"] == classes


def test_arff_integers_weights_tabs_and_comments():
    text = (
        "@relation\tr\n@attribute 'an integer' INTEGER % depth\n@attribute b\treal\n"
        "@attribute g {'x, 5 %',y}\n@data\n"
        "4.78,1,'x, 5 %', {5}\n2\t 3.5\t'x, 5 %' % it's a note\n% a comment\n{0 7.5, 2 y}, {0.5}\n{1 6, 2 y}\n"
    )
    study = validated(Path(), text, label="g")
    assert_allclose(study.sample.values, [[4.78, 1], [2, 3.5], [7.5, 0], [0, 6]])
    assert classes_of(study) == ["x, 5 %", "x, 5 %", "y", "y"]
    assert "a weight to 2 rows" in warnings_of(study)


def test_qiime_comments_short_rows_and_declared_gaps():
    Path("sheet.tsv").write_text(
        "# by\thand\ttoday\nid\tsite\tnote\n#q2:missing\tINSDC:missing\n#q2:types\tcategorical\tcategorical\n"
        "a\tgut\tmissing\n#d\tgut\tlost\n\nb\tnot collected\n# end\nc\tskin\n"
    )
    study = validated(Path(), WIDE, samples="sheet.tsv", label="site")
    assert study.profile["classes"] == {"gut": 1, "skin": 1}
    assert list(study.sample.metadata["note"]) == ["missing", "", ""] and "#d" not in warnings_of(study)


def test_an_ordinary_sheet_may_have_ids_like_comments():
    Path("sheet.tsv").write_text("id\tsite\n#1\tgut\nb\tmissing\nc\tgut\n")
    study = validated(Path(), WIDE.replace("\na,", "\n#1,"), samples="sheet.tsv", label="site")
    assert classes_of(study) == ["gut", "missing", "gut"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_variable_labels_and_another_encoding(write):
    write(SCORES.assign(g=["caf~", "the"] * 12), "table", column_labels={"b": "Sleep at night"})
    Path("table").write_bytes(Path("table").read_bytes().replace(b"caf~", b"caf\xe9"))
    study = validated(Path(), Path("table"), label="g", read={"encoding": "latin-1"})
    assert study.profile["classes"] == {"café": 12, "the": 12}
    assert study.plan.annotations == {"variable label": ["", "Sleep at night", "", ""]}


@pytest.mark.parametrize("form", ["MOYR8", "QYR6", "WKYR10", "WKDAY9", "%tm", "%tq", "%th", "%tw", "%tdnn/dd/YY"])
def test_dates_are_ignored_by_init_and_warned_of_by_run(form):
    write = pyreadstat.write_dta if form.startswith("%") else pyreadstat.write_sav
    write(SCORES.assign(seen=CODES * 100.0), "table", variable_format={"seen": form})
    assert written_by_init("table")["ignore"] == ["seen"]
    study = validated(Path(), Path("table"))
    assert "seen" in study.plan.features and "declares 'seen' as dates" in warnings_of(study)


def test_nominal_columns_are_ignored_but_not_rating_items_or_scores():
    items = {f"item{at}": np.roll(CODES, at) for at in range(3)}
    labels = {name: {1: "never", 2: "at times", 3: "often"} for name in items} | {"town": {1: "A", 2: "B", 3: "C"}}
    frame = SCORES.assign(town=CODES, score=np.arange(24) * 7 % 19, **items)
    nominal = dict.fromkeys([*labels, "score"], "nominal")
    pyreadstat.write_sav(frame, "table", variable_value_labels=labels, variable_measure=nominal)
    assert written_by_init("table")["ignore"] == ["town"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
@pytest.mark.parametrize("start", [b"RDX3\nX\n", b"X\n"])
def test_r_files_are_told_how_to_export(pack, start):
    with pytest.raises(Refusal, match=r"R data file.*write\.csv"):
        validated(Path(), pack(start + b"\0\0\0\3\0\4\3\1\0\3\5\0"))


def test_a_sheet_annotates_a_long_table():
    Path("probes.csv").write_text("Probe,Gene\np2,B\np1,A\n")
    text = "run,probe,x\na,p1,1\na,p2,5\nb,p1,4\nb,p2,3\nc,p1,2\nc,p2,8\n"
    read = {"long": {"sample": "run", "feature": "probe", "value": "x"}}
    assert validated(Path(), text, read=read, annotations="probes.csv").plan.annotations == {"Gene": ["A", "B"]}
