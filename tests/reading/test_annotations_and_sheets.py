"""Sheets about the features or the samples are joined to the table, and lineages give ranks."""

from pathlib import Path

import pytest
from helpers import validated
from numpy.testing import assert_allclose
from saved_tables import PROGRAMS, WIDE, classes_of, warnings_of, written_by_init

from eigenreport.base.messages import Refusal
from eigenreport.config.checking import checked_settings
from eigenreport.config.settings import files_of
from eigenreport.dataset.features.annotations import annotations_of_dropped
from eigenreport.job.files import annotation_headings
from eigenreport.report.attachments import DROPPED_FEATURES

pytestmark = pytest.mark.usefixtures("in_scratch")
TALL = "probe,a,b,c\np1,1,4,2\np2,5,3,8\np3,2,9,4\n"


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


def test_a_sheet_annotates_a_long_table():
    Path("probes.csv").write_text("Probe,Gene\np2,B\np1,A\n")
    text = "run,probe,x\na,p1,1\na,p2,5\nb,p1,4\nb,p2,3\nc,p1,2\nc,p2,8\n"
    read = {"long": {"sample": "run", "feature": "probe", "value": "x"}}
    assert validated(Path(), text, read=read, annotations="probes.csv").plan.annotations == {"Gene": ["A", "B"]}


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


@pytest.mark.parametrize(("key", "kept"), [("keep", ["p1", "p2"]), ("drop", ["p3", "p4"])])
def test_a_feature_in_two_pathways_is_in_each(tmp_path, key, kept):
    (sheet := tmp_path / "pathways.csv").write_text("name,pathway\np1,sugar\np2,fat\np2,sugar\np3,fat\np4,fat\n")
    table = "id,p1,p2,p3,p4\na,1,5,2,7\nb,4,3,9,1\nc,2,8,4,3\n"
    study = validated(tmp_path, table, annotations=str(sheet), filter={key: {"pathway": "sugar"}})
    assert study.plan.features == kept


def test_no_annotation_is_headed_like_a_column_of_ours():
    own = ["selected", "annotation selected", "reason", "PC1", "pathway"]
    assert annotation_headings(Path(DROPPED_FEATURES), own) == [
        "annotation annotation selected",
        "annotation selected",
        "annotation reason",
        "annotation PC1",
        "pathway",
    ]
