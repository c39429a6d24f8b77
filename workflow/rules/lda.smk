rule lda:
    """Fit the LDA from the summary. Only an estimate of shrinkage goes back to the rows."""
    input:
        **ROWS,
        summary=f"{CACHE}/summary.npz",
    output:
        variance=report(
            f"{OUT}/lda/variance.tsv",
            category="{dataset}",
            subcategory="LDA",
            labels={"result": "explained variance"},
        ),
        directions=report(
            f"{OUT}/lda/directions.tsv",
            category="{dataset}",
            subcategory="LDA",
            labels={"result": "directions"},
        ),
        means=f"{OUT}/lda/class_means.tsv",
        within=f"{OUT}/lda/scatter_within.tsv",
        between=f"{OUT}/lda/scatter_between.tsv",
        warnings=f"{CACHE}/lda_warnings.json",
        fit=f"{CACHE}/lda.npz",
    log:
        f"{LOGS}/lda.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("lda"),
        settings=setting("lda"),
        components=setting("components"),
    script:
        "../../scripts/run_step.py"


rule lda_scores:
    """Project every row on the kept discriminants."""
    input:
        **ROWS,
        fit=f"{CACHE}/lda.npz",
    output:
        scores=f"{OUT}/lda/scores.tsv",
    log:
        f"{LOGS}/lda_scores.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("scores"),
        method="lda",
    script:
        "../../scripts/run_step.py"


rule cross_validate:
    """Accuracy on held-out rows, and a permutation test."""
    input:
        **ROWS,
        sample=f"{CACHE}/sample.npz",
        lda=f"{CACHE}/lda.npz",
    output:
        accuracy=report(
            f"{OUT}/lda/accuracy.json", category="{dataset}", subcategory="LDA", labels={"result": "accuracy"}
        ),
        confusion=f"{OUT}/lda/confusion.tsv",
        misclassified=f"{OUT}/lda/misclassified.tsv",
        cache=f"{CACHE}/accuracy.npz",
    log:
        f"{LOGS}/cross_validate.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("cross_validate"),
        shrinkage=setting("lda", "shrinkage"),
        settings=setting("validation"),
    script:
        "../../scripts/run_step.py"


rule lda_statistics:
    """The tests and coefficient tables that SPSS and SAS print."""
    input:
        **ROWS,
        summary=f"{CACHE}/summary.npz",
        lda=f"{CACHE}/lda.npz",
    output:
        tests=report(f"{OUT}/lda/tests.tsv", category="{dataset}", subcategory="LDA", labels={"result": "tests"}),
        box=f"{OUT}/lda/box_m.tsv",
        by_feature=f"{OUT}/lda/feature_tests.tsv",
        raw=f"{OUT}/lda/coefficients.tsv",
        standardized=f"{OUT}/lda/standardized_coefficients.tsv",
        structure=f"{OUT}/lda/structure.tsv",
        centroids=f"{OUT}/lda/centroids.tsv",
        notes=f"{CACHE}/tests_left_out.json",
    log:
        f"{LOGS}/lda_statistics.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("lda_statistics"),
    script:
        "../../scripts/run_step.py"
