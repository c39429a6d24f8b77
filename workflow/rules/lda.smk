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
