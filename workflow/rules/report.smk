PREDICTIONS = each_prediction(f"{OUT}/predictions/{{table}}.tsv")
ALWAYS_MADE = [path for path, table in TABLES.items() if not table.on_request]
RECORDS = "plan summary sample scaler comparison pca retention outliers lda reduction tuning accuracy held_out sklearn".split()
# What figures and report are made from.
FINDINGS = [
    *made("data/profile.json", "sklearn/diff.tsv", "pca/associations.tsv", "lda/feature_tests.tsv"),
    *made(*(f"cache/{name}.npz" for name in RECORDS)),
    PREDICTIONS,
]


rule figures:
    """Draw every figure. Which ones exist depends on the data, so the output is their folder."""
    input:
        admitted("figures"),
        *FINDINGS,
    output:
        outputs("figures", "cache/captions.json"),
        report(
            update(directory(f"{OUT}/figures")),
            patterns=["{figure}.png"],
            category="{dataset}",
            subcategory="figures",
            labels={"figure": "{figure}"},
        ),
    log:
        f"{LOGS}/figures.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 3
    resources:
        mem_mb=lambda wildcards, threads: memory(wildcards) + 150 * threads,
    params:
        command=command("figures", "figures"),
    shell:
        "{params.command:q} {log:q}"


rule workbook:
    """The tables as one Excel workbook."""
    input:
        admitted("workbook"),
        if_compared("lda/classifiers.tsv"),
        made(*ALWAYS_MADE),
        PREDICTIONS,
    output:
        outputs("workbook"),
        gathered("tables.xlsx", "workbook"),
    log:
        f"{LOGS}/workbook.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=600,
    params:
        command=command("workbook"),
    shell:
        "{params.command:q} {log:q}"


rule report:
    """One self-contained page with all of a dataset's results."""
    input:
        admitted("report"),
        *FINDINGS,
        if_compared("lda/classifiers.tsv"),
        made(*ALWAYS_MADE, "tables.xlsx", "figures", "model.npz", "lda/accuracy.json"),
        made("cache/captions.json", "cache/tests_left_out.json"),
        [record(step) for step in ("validate", "lda", "model", "figures")],
        if_compared("cache/classifiers.json"),
        made("pca/adequacy.json"),
        each_prediction(f"{OUT}/predictions/{{table}}.accuracy.json", scored=True),
        each_prediction(record("predict.{table}")),
    output:
        outputs("report"),
        gathered("report.html", "report"),
    log:
        f"{LOGS}/report.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=memory,
    params:
        command=command("report", "*"),
    shell:
        "{params.command:q} {log:q}"


rule index:
    """A page that links to each dataset's report."""
    input:
        admitted("index"),
        expand(made("data/profile.json", "lda/accuracy.json", "report.html"), dataset=DATASETS),
    output:
        f"<results>/{provenance.INDEX_RECORD}",
        "<results>/index.html",
    log:
        "<logs>/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        command=command("index", "*"),
    shell:
        "{params.command:q} {log:q}"
