# What figures and report are made from.
FINDINGS = {
    "plan": f"{CACHE}/plan.npz",
    "profile": f"{OUT}/data/profile.json",
    "summary": f"{CACHE}/summary.npz",
    "sample": f"{CACHE}/sample.npz",
    "scaler": f"{OUT}/scale/scaler.json",
    "comparison": f"{CACHE}/comparison.npz",
    "pca": f"{CACHE}/pca.npz",
    "lda": f"{CACHE}/lda.npz",
    "paired": f"{CACHE}/sklearn.npz",
    "diff": f"{OUT}/sklearn/diff.tsv",
    "accuracy": f"{CACHE}/accuracy.npz",
    "retention": f"{CACHE}/retention.npz",
    "outliers": f"{CACHE}/outliers.npz",
    "associations": f"{OUT}/pca/associations.tsv",
    "predictions": each_prediction(f"{OUT}/predictions/{{table}}.tsv"),
}
TABLES = [
    f"{OUT}/{folder}/{name}.tsv"
    for folder, names in {
        "data": "dropped_rows",
        "scale": "comparison",
        "pca": "variance loadings scores retention correlations contributions cos2 associations outliers covariance",
        "lda": "variance directions scores confusion misclassified tests box_m feature_tests centroids structure "
        "standardized_coefficients coefficients class_means scatter_within scatter_between",
        "sklearn": "diff",
    }.items()
    for name in names.split()
]


rule figures:
    """Draw every figure. Which ones exist depends on the data, so the output is their folder."""
    input:
        **FINDINGS,
    output:
        folder=report(
            directory(f"{OUT}/figures"),
            patterns=["{figure}.png"],
            category="{dataset}",
            subcategory="Figures",
            labels={"figure": "{figure}"},
        ),
        captions=f"{CACHE}/captions.json",
    log:
        f"{LOGS}/figures.log",
    conda:
        ENVIRONMENT
    threads: 3
    resources:
        mem_mb=lambda wildcards, threads: memory(wildcards) + 150 * threads,
    params:
        step=step("figures", "matplotlib"),
        settings=setting("figures"),
    script:
        "../../scripts/run_step.py"


rule workbook:
    """The tables as one Excel workbook."""
    input:
        tables=TABLES,
        predictions=FINDINGS["predictions"],
    output:
        book=report(f"{OUT}/tables.xlsx", category="{dataset}", subcategory="Report", labels={"result": "workbook"}),
    log:
        f"{LOGS}/workbook.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=600,
    params:
        step=step("workbook"),
    script:
        "../../scripts/run_step.py"


rule report:
    """One self-contained page with all of a dataset's results."""
    input:
        **FINDINGS,
        captions=f"{CACHE}/captions.json",
        lda_warnings=f"{CACHE}/lda_warnings.json",
        prediction_warnings=each_prediction(f"{CACHE}/predictions/{{table}}.json"),
        tests_left_out=f"{CACHE}/tests_left_out.json",
        after=[*TABLES, f"{OUT}/tables.xlsx", f"{OUT}/figures", f"{OUT}/model.npz", f"{OUT}/lda/accuracy.json"],
    output:
        page=report(f"{OUT}/report.html", category="{dataset}", subcategory="Report", labels={"result": "report"}),
    log:
        f"{LOGS}/report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("report"),
        name="{dataset}",
        settings=setting(),
    script:
        "../../scripts/run_step.py"


rule index:
    """A page that links to each dataset's report."""
    input:
        profiles=expand(f"{OUT}/data/profile.json", dataset=DATASETS),
        after=expand(f"{OUT}/report.html", dataset=DATASETS),
    output:
        page="<results>/index.html",
    log:
        "<logs>/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        step=step("index"),
        names=list(DATASETS),
    script:
        "../../scripts/run_step.py"
