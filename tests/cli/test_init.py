"""Files as instruments and programs write them: `init` gets them right, and `run` warns until the config speaks."""

import gzip
import io
import re
import shutil
import uuid
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import yaml
from helpers import DATA, cases, gaussian_classes, validated
from numpy.testing import assert_allclose

import eigenreport
from eigenreport.base.messages import Refusal
from eigenreport.checks.registry import advice_on
from eigenreport.cli import main
from eigenreport.config.checking import checked_datasets
from eigenreport.methods.pca import fit_pca
from eigenreport.methods.scaling import fit_scaler

VALUES, CODES = gaussian_classes(0, 8, 30, 2)
VALUES = np.exp(VALUES / 4 + 8).round()  # 8 samples by 30 features
IDS, LABELS = [f"s{at + 1}" for at in range(8)], list(np.array(["ctrl", "case"])[CODES])
SHEET = "sample\tgroup\n" + "".join(f"{name}\t{label}\n" for name, label in zip(IDS, LABELS, strict=True))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def configured(settings):
    settings = dict(settings)
    source = settings.pop("source")
    return validated(Path(), Path(source if isinstance(source, str) else source[0]), **settings)


def after_init(*arguments):
    assert main(["init", *arguments]) == 0
    (settings,) = checked_datasets(yaml.safe_load(Path("config/config.yaml").read_text("utf-8"))).values()
    found = configured(settings)
    assert list(advice_on(found.dataset, found.sample, settings)) == []
    return found


@pytest.mark.parametrize("name", cases("exports"))
def test_a_case_of_each_kind(name):
    case = cases("exports")[name]
    shutil.copytree(DATA / "exports", ".", dirs_exist_ok=True)
    expect = case["expect"]
    if "refusal" in expect:
        with pytest.raises(Refusal, match=expect["refusal"][0]):
            configured(case["config"])
        return
    words = " ".join(case.get("init", [])).replace(" --read transpose=true", "").split()  # it must see that itself
    found = after_init(*words) if words else configured(case["config"])
    profile, pca = found.profile, fit_pca(found.summary, fit_scaler(found.summary, "standard"), 3)
    assert all(word in " ".join(profile["warnings"]) for word in expect.get("mentions", []))
    if "rows" in expect:
        assert (profile["rows"], len(profile["features"])) == (expect["rows"], expect["features"])
        assert profile["classes"] == expect.get("classes", profile["classes"])
        assert_allclose(pca.ratios[:3], expect["pca_ratio"], rtol=case.get("tolerance", 1e-7))


def lines(rows, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def body(before, after=lambda at, row: []):
    return [[*before(at), *row.astype(int), *after(at, row)] for at, row in enumerate(VALUES.T)]


def class_means(at, row):
    return [row[code == CODES].mean().round(1) for code in (0, 1)] + [
        row[code == CODES].std(ddof=1).round(1) for code in (0, 1)
    ]


LAYOUTS = {
    "featureCounts": '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "x.gtf" "-o" "out"\n'
    + lines(
        [["Geneid", "Chr", "Start", "End", "Strand", "Length", *(f"/runs/{name}/{name}.sorted.bam" for name in IDS)]]
    )
    + lines(body(lambda at: [f"g{at}", "1;1" if at % 2 else "1", at * 900, at * 950, "+", 700 + at])),
    "STAR": lines(
        [["gene", *IDS], *([name, *range(9000, 9008)] for name in ("N_unmapped", "N_multimapping", "N_noFeature"))]
    )
    + lines(body(lambda at: [f"g{at}"])),
    "BIOM": "# Constructed from biom file\n"
    + lines([["#OTU ID", *IDS, "taxonomy"], *body(lambda at: [f"otu{at}"], lambda at, row: [f"k__Bacteria; p__{at}"])]),
    "XCMS": lines([["", "mz", "mzmin", "rt", "rtmax", "npeaks", "ctrl", "case", *IDS, "isotopes"]], ",")
    + lines(
        body(
            lambda at: [f"FT{at}", 100.5 + at, 100.4 + at, at / 7, at / 6, 8, 4, 4],
            lambda at, row: ["[M]+" * (at == 3)],
        ),
        ",",
    ),
    "MaxQuant": lines(
        [
            [
                "Protein IDs",
                "Gene names",
                "Intensity",
                *(f"{kind} {name}" for kind in ("Peptides", "Intensity", "LFQ intensity") for name in IDS),
                "Reverse",
            ]
        ]
    )
    + lines(body(lambda at: [f"P{at};Q{at}", f"G{at}", 1e9, *range(at, at + 16)], lambda at, row: ["+" * (at == 29)])),
    "MS-DIAL": lines(
        [
            ["", "", "Class", *LABELS, "ctrl", "case", "ctrl", "case"],
            ["", "", "Injection order", *range(1, 9), *["NA"] * 4],
        ]
    )
    + lines(
        [
            ["", "", "Batch ID", *[1] * 8, "Average", "Average", "Stdev", "Stdev"],
            ["Alignment ID", "Average Mz", "MS/MS spectrum", *IDS, "ctrl", "case", "ctrl", "case"],
        ]
    )
    + lines(body(lambda at: [at, 100.5 + at, "null"], class_means)),
    "GEO": '!Series_title\t"A study"\n\n'
    + lines(
        [
            ["!Sample_characteristics_ch1", *(f'"age: {at}"' for at in range(8))],
            ["!Sample_characteristics_ch1", *(f'"group: {label}"' for label in LABELS)],
        ]
    )
    + lines(
        [
            ["!series_matrix_table_begin"],
            ['"ID_REF"', *IDS],
            *body(lambda at: [f'"{at}_at"']),
            ["!series_matrix_table_end"],
        ]
    ),
    "mwTab": (
        "#METABOLOMICS WORKBENCH STUDY_ID:ST0\nVERSION\t1\n#SUBJECT_SAMPLE_FACTORS:\tSUBJECT(optional)[tab]SAMPLE\n"
    )
    + lines(
        ["SUBJECT_SAMPLE_FACTORS   ", "-", name, f"group:{label} | sex:f", "weight=3"]
        for name, label in zip(IDS, LABELS, strict=True)
    )
    + lines(
        [
            ["MS_METABOLITE_DATA:UNITS", "area"],
            ["MS_METABOLITE_DATA_START"],
            ["Samples", *IDS],
            ["Factors", *(f"group:{label} | sex:f" for label in LABELS)],
        ]
    )
    + lines(
        [
            *body(lambda at: [f"acid {at // 2 * 2 if at < 2 else at}"]),
            ["MS_METABOLITE_DATA_END"],
            ["METABOLITES_START"],
            ["name", "kegg"],
            ["#END"],
        ]
    ),
    "Qualtrics": lines(
        [
            [
                "Status",
                "Progress",
                "Duration (in seconds)",
                "LocationLatitude",
                "ResponseId",
                "group",
                *(f"Q{at}" for at in range(30)),
            ]
        ],
        ",",
    )
    + lines(
        [
            ["Type", "Progress", "Duration", "Latitude", "Response ID", "Which group?", *['"How much, roughly?"'] * 30],
            ['"{""ImportId"":""x""}"'] * 36,
        ],
        ",",
    )
    + lines([[at % 2, 100 - at, 300 + at * at, 50.5 + at, f"R_{at}", LABELS[at], *VALUES[at]] for at in range(8)], ","),
    "a paper's table": lines([["No.", "group", *(f"x{at}" for at in range(30))], ["", "", *["mg/L"] * 30]], ";")
    + lines([[at + 1, LABELS[at], *(f"{value:.1f}".replace(".", ",") for value in VALUES[at])] for at in range(8)], ";")
    + lines(
        [["Mean", "", *(f"{value:.2f}".replace(".", ",") for value in VALUES.mean(axis=0))], ["*Measured twice"]], ";"
    ),
}


@pytest.mark.parametrize("program", LAYOUTS)
def test_init_finds_the_table_in_each_programs_layout(program):
    Path("table.txt").write_bytes(
        gzip.compress(LAYOUTS[program].encode()) if program == "GEO" else LAYOUTS[program].encode()
    )
    Path("sheet.tsv").write_text(SHEET.replace("sample\tgroup\n", "#SampleID\tgroup\n#q2:types\tcategorical\n"))
    with_sheet = ["--samples", "sheet.tsv"] if program in list(LAYOUTS)[:5] else []
    found = after_init("table.txt", "--label", "Class" if program == "MS-DIAL" else "group", *with_sheet)
    assert_allclose(found.sample.values, VALUES[:, :29] if program == "MaxQuant" else VALUES)  # less the reverse hit
    assert [found.plan.classes[code] for code in found.sample.codes] == LABELS


def test_init_gives_each_reason_as_a_comment_and_prints_it(capsys):
    after_init(str(DATA / "exports/design_columns.csv"), "--label", "status")
    assert re.search(r"\n +# .+\n +ignore: \[batch, injection_order\]", Path("config/config.yaml").read_text())
    assert "Set ignore: [batch, injection_order]" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("a,b\n1,2\n3,ND\n4,5\n6,1\n", "--read missing_values=ND"),
        ("a;b\n1,234;2\n3,000;4\n", "--read decimal=,"),
        ("a,b\nx,1,2\nx,3,5\n", "--label 1"),
    ],
)
def test_what_cannot_be_known_is_asked_in_the_commands_own_words(content, option, capsys):
    Path("table.csv").write_text(content)
    assert main(["init", "table.csv"]) == 1 and option in capsys.readouterr().err


def test_annotations_go_with_the_features_and_can_drop_them():
    read = {"transpose": True, "sample_columns": "LFQ intensity {id}"}
    found = validated(Path(), LAYOUTS["MaxQuant"], read=read, filter={"drop": {"reverse": "+"}})
    assert found.sample.ids == IDS and found.account.dropped_features == {"P29;Q29": "filter.drop: reverse is +"}
    assert found.plan.annotations["Gene names"] == [f"G{at}" for at in range(29)]


@pytest.mark.parametrize(("how", "wanted"), [("keep", [1, 2, 4]), ("sum", [5, 2]), ("mean", [2.5, 2])])
def test_repeated_features(how, wanted):
    found = validated(
        Path(), "gene,p,q,r\na,1,5,3\nb,2,7,1\na,4,0,9\n", read={"transpose": True, "repeated_features": how}
    )
    assert_allclose(found.sample.values[0], wanted)
    assert found.plan.features == ["a", "b", "a (2)"][: len(wanted)]


def test_markers_hold_for_their_own_columns_and_limits_are_halved():
    read = {"missing_values": {"item*": [99, 0]}, "below_limit": "-"}
    found = validated(Path(), "item1,age,g\n99,99,0\n2,-8,0\n4,30,1\n", label="g", read=read, missing="mean")
    assert_allclose(found.sample.values, [[3, 99], [2, 4], [4, 30]])
    assert (found.profile["classes"], found.profile["values_below_limit"]) == ({"0": 2, "1": 1}, 1)


RANDOM = np.random.default_rng(0)
CLEAN = pd.DataFrame(RANDOM.lognormal(2, 0.5, (60, 3)).round(2), columns=list("abc")).assign(g=list("pq") * 30)
SCALE = RANDOM.integers(1, 6, 60)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labels_are_spelled_out_but_features_keep_their_codes(suffix):
    frame = pd.DataFrame({"g": [1, 2, 1, 2, 2], "item": [1, 5, 2, 4, 9], "x": [0.5, 1, 3, 2, 7]})
    labels = {"g": {1: "clerk", 2: "pilot"}, "item": {1: "never", 5: "always"}}
    if suffix == "sav":
        pyreadstat.write_sav(frame, "table", variable_value_labels=labels, missing_ranges={"item": [9]})
    else:
        pyreadstat.write_dta(frame.replace(9, np.nan), "table", variable_value_labels=labels)
    found = validated(Path(), Path("table"), label="g")
    assert found.profile["classes"] == {"clerk": 2, "pilot": 2}
    assert_allclose(found.sample.values, frame.iloc[:4, 1:])


def test_arff_with_dates_nominal_numbers_and_gaps():
    text = (
        "@RELATION r\n@ATTRIBUTE\tday DATE 'yyyy'\n@attribute ward {1,2}\n@attribute 'a b' real\n@attribute c "
        "integer\n@data\n"
    )
    found = validated(Path(), text + "2020,1,0.5,1\n2021,2,?,2\n2022,2,1.5,4\n2022,1,2,9\n")
    assert (found.plan.features, found.profile["rows"], found.profile["metadata"]) == (["a b", "c"], 3, ["day", "ward"])


def test_parquet_uuids_and_periods_are_metadata():
    frame = CLEAN.assign(month=pd.period_range("2020-01", periods=60, freq="M"), wait=pd.to_timedelta(SCALE, "s"))
    keys = [uuid.UUID(int=at + 200) for at in range(60)]
    pq.write_table(pa.table(frame).append_column("key", pa.array([own.bytes for own in keys], pa.uuid())), "table")
    found = validated(Path(), Path("table"), label="g")
    assert found.plan.features == list("abc")
    assert (found.sample.metadata["month"][1], found.sample.metadata["key"][1]) == ("2020-02", str(keys[1]))


def test_merged_labels_across_columns_and_a_sheet_that_init_must_find():
    order = np.argsort(CODES, kind="stable")
    with pd.ExcelWriter("book.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"About": ["Made up.", "Do not cite."]}).to_excel(book, sheet_name="notes", index=False)
        pd.DataFrame(VALUES[order].T, columns=IDS).add_prefix("f", axis=0).to_excel(book, sheet_name="data", startrow=1)
        sheet = book.sheets["data"]
        (
            sheet.write("A1", "group"),
            sheet.merge_range("B1:E1", "ctrl"),
            sheet.merge_range("F1:I1", "case"),
            sheet.write("A2", "id"),
        )
    found = after_init("book.xlsx", "--label", "group")
    assert found.profile["classes"] == {"case": 4, "ctrl": 4}
    assert_allclose(found.sample.values, VALUES[order])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_predict_reads_an_export_and_its_sheet(capsysbinary):
    table = pd.DataFrame(VALUES, columns=[f"otu{at}" for at in range(30)]).assign(batch=list("pq") * 4)
    (model := eigenreport.fit(table, LABELS, transform=[{"remove": "batch"}])).save("model.npz")
    Path("new.tsv").write_text(lines([["#OTU ID", *IDS], *body(lambda at: [f"otu{at}"])]))
    pyreadstat.write_sav(pd.DataFrame({"sample": IDS, "batch": table.batch}), "sheet.sav")
    assert main(["predict", "model.npz", "new.tsv", "--samples", "sheet.sav", "--read", "transpose=true"]) == 0
    found = pd.read_csv(io.BytesIO(capsysbinary.readouterr().out), sep="\t")
    assert list(found.id) == IDS
    assert_allclose(found.PC1, model.predict(table).PC1)


def written(frame, name="table.csv"):
    frame.assign(group=np.resize(["a", "b"], len(frame))).to_csv(name, index=False)
    return name


def test_true_zeros_and_negative_ratings_are_left_as_they_are(capsys):
    random = np.random.default_rng(0)
    incomes = random.integers(5000, 40000, (40, 4)) * (random.random((40, 4)) < 0.6)
    assert main(["init", written(pd.DataFrame(incomes, columns=list("wxyz"))), "--label", "group"]) == 0
    assert "missing_values: {" not in Path("config/config.yaml").read_text() and "are zero" in capsys.readouterr().out
    shutil.rmtree("config")
    ratings = pd.DataFrame({"change": np.resize([-2, -1, 1, 2, 3, 4, 5], 40), "long": random.normal(size=40) + 9})
    found = after_init(written(ratings), "--label", "group")
    assert_allclose(found.sample.values, ratings)


def test_ticked_boxes_are_not_taken_for_decimals(capsys):
    frame = pd.DataFrame({"x": range(12), "y": np.arange(12) ** 2, "ticked": ["1,3", "2", "1,2"] * 4})
    assert main(["init", written(frame), "--label", "group"]) != 0 and "'ticked'" in capsys.readouterr().err


def test_a_count_table_without_a_sheet_is_turned():
    rows = [
        [name, *counts]
        for name, counts in zip([*(f"g{at}" for at in range(29)), "__no_feature"], VALUES.T, strict=True)
    ]
    Path("counts.tsv").write_text(lines([["", *IDS], *rows]))
    assert_allclose(after_init("counts.tsv").sample.values, VALUES[:, :29])


def test_a_slip_in_the_sheet_loses_no_sample(capsys):
    names = [f"drug_{letter}" for letter in "abcdefgh"]
    Path("counts.tsv").write_text(lines([["gene", *names], *([f"g{at}", *own] for at, own in enumerate(VALUES.T))]))
    Path("sheet.tsv").write_text(lines([["id", "group"], *zip([*names[:7], "drug-h"], LABELS, strict=True)]))
    assert main(["init", "counts.tsv", "--label", "group", "--samples", "sheet.tsv"]) != 0
    assert "'drug_h'" in capsys.readouterr().err


def test_repeated_group_headings_are_no_classes():
    rows = [[label, f"N-{at}", *own[:4]] for at, (label, own) in enumerate(zip(LABELS, VALUES, strict=True))]
    summary = ["", "SD", *VALUES[:, :4].std(axis=0, ddof=1).round(2)]
    head = [["Region", "Sample", "Major", "Major", "Trace", "Trace"], ["Region", "Sample", "Si", "Al", "Rb", "Sr"]]
    Path("supplement.tsv").write_text(lines([*head, *rows, summary]))
    assert_allclose(after_init("supplement.tsv", "--label", "Region").sample.values, VALUES[:, :4])
