rule scale:
    """Each feature's centre and scale."""
    input:
        plan=f"{CACHE}/plan.npz",
        summary=f"{CACHE}/summary.npz",
    output:
        scaler=f"{OUT}/scale/scaler.json",
    log:
        f"{LOGS}/scale.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("scale"),
        method=setting("scaling"),
    script:
        "../../scripts/run_step.py"


rule scaled_table:
    """The scaled table itself. No other step needs it, so it is made only on request."""
    input:
        **ROWS,
        scaler=f"{OUT}/scale/scaler.json",
    output:
        table=f"{OUT}/scale/scaled.parquet",
    log:
        f"{LOGS}/scaled_table.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("scaled_table"),
    script:
        "../../scripts/run_step.py"


rule compare_scalings:
    """Explained variance and class silhouette in the first two PCs under each scaling."""
    input:
        **ROWS,
        summary=f"{CACHE}/summary.npz",
        sample=f"{CACHE}/sample.npz",
    output:
        table=report(
            f"{OUT}/scale/comparison.tsv",
            category="{dataset}",
            subcategory="Data",
            labels={"result": "scalings compared"},
        ),
        cache=f"{CACHE}/comparison.npz",
    log:
        f"{LOGS}/compare_scalings.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("compare_scalings"),
    script:
        "../../scripts/run_step.py"
