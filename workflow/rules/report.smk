WITH_TEST_SET = [name for name, given in DATASETS.items() if has_test_set(given)]

# The results that the figures and the report show.
FINDINGS = [
    rules.validate.output.plan,
    rules.validate.output.summary,
    rules.validate.output.sample,
    rules.validate.output.validated,
    rules.validate.output.notes,
    *rules.profile.output,
    *rules.scale.output,
    *rules.compare_scalings.output,
    *rules.pca.output,
    *rules.pca_statistics.output,
    *rules.outliers.output,
    *rules.pca_intervals.output,
    *rules.lda.output,
    *rules.cross_validate.output,
    *rules.held_out.output,
    *rules.lda_statistics.output,
    *rules.compare_classes.output,
    *rules.diff.output,
]


rule figures:
    """Draw every figure. Which ones exist depends on the data, so the output is a list of their files."""
    input:
        unpack(validated_table),
        findings=FINDINGS,
        predictions=each_prediction(f"{OUT}/predictions/{{table}}.tsv", f"{OUT}/predictions/{{table}}.accuracy.json"),
        new_rows=each_prediction(f"{CACHE}/predictions/{{table}}.npz"),
        validated=f"{CACHE}/validated.json",
        reductions=only_if(lambda given: given["validation"]["compare"], f"{CACHE}/reductions.npz"),
        fold_rows=f"{CACHE}/fold_rows.arrow",
        held_out=f"{OUT}/lda/held_out.tsv",
        check=out_of_date("figures"),
    output:
        named_rows=f"{CACHE}/named_rows.npz",
        figures=f"{OUT}/figures.tsv",
        stored_folder=only_in_storage(f"{OUT}/figures"),
        captions=f"{CACHE}/captions.json",
        record=f"{CACHE}/drawings.json",
        notes=f"{NOTES}/figures.json",
    log:
        f"{LOGS}/figures.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    threads: spare_threads(3)
    resources:
        mem_mb=lambda wildcards, threads: memory(wildcards) + 150 * threads,
    params:
        **script("figures.py", settings=["figures", "predicted"]),
    shell:
        RUN_SCRIPT


rule workbook:
    """Gather the tables in one Excel file."""
    input:
        tables=result_tables,
        profile=f"{OUT}/data/profile.json",
        predictions=each_prediction(f"{OUT}/predictions/{{table}}.tsv"),
        check=out_of_date("workbook"),
    output:
        workbook=reported(f"{OUT}/tables.xlsx", "report", "workbook"),
    log:
        f"{LOGS}/workbook.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=600,
    params:
        **script("workbook.py", settings=["validation/compare", "predicted"]),
    shell:
        RUN_SCRIPT


rule report:
    """Write one self-contained page with all of a dataset's results."""
    input:
        findings=FINDINGS,
        tables=result_tables,
        classifiers=only_if(lambda given: given["validation"]["compare"], f"{CACHE}/classifiers.json"),
        reductions=only_if(lambda given: given["validation"]["compare"], f"{CACHE}/reductions.npz"),
        model=rules.model.output,
        predictions=each_prediction(f"{OUT}/predictions/{{table}}.tsv", f"{OUT}/predictions/{{table}}.accuracy.json"),
        new_rows=each_prediction(f"{CACHE}/predictions/{{table}}.npz"),
        scored=each_prediction(f"{CACHE}/scored/{{table}}.npz"),
        named_rows=f"{CACHE}/named_rows.npz",
        prediction_notes=each_prediction(f"{NOTES}/predict.{{table}}.json"),
        figures=f"{OUT}/figures.tsv",
        stored_folder=rules.figures.output.stored_folder,
        captions=f"{CACHE}/captions.json",
        figure_notes=f"{NOTES}/figures.json",
        workbook=f"{OUT}/tables.xlsx",
        check=out_of_date("report"),
    output:
        page=reported(f"{OUT}/report.html", "report", "report"),
        references=f"{OUT}/references.bib",
    log:
        f"{LOGS}/report.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    threads: spare_threads(2)
    resources:
        mem_mb=memory,
    params:
        **script("report.py", settings=dataset_schema()["properties"]),
    shell:
        RUN_SCRIPT


rule index:
    """Write the page that compares the datasets, and links to each one's report."""
    input:
        reports=expand(f"{OUT}/report.html", dataset=DATASETS),
        profiles=expand(f"{OUT}/data/profile.json", dataset=DATASETS),
        verdicts=expand(f"{OUT}/lda/accuracy.json", dataset=DATASETS),
        tests=expand(f"{OUT}/predictions/test.accuracy.json", dataset=WITH_TEST_SET),
        held_out=expand(f"{OUT}/lda/held_out.tsv", dataset=DATASETS),
        test_rows=expand(f"{OUT}/predictions/test.tsv", dataset=WITH_TEST_SET),
        figures=expand(f"{OUT}/figures.tsv", dataset=DATASETS),
        stored_folders=expand(f"{OUT}/figures", dataset=DATASETS if uses_storage() else []),
        check=out_of_date("index"),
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
        **script("index.py", settings=["datasets"]),
    shell:
        RUN_SCRIPT
