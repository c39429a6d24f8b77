rule pca:
    """Fit the PCA from the summary."""
    input:
        plan=f"{CACHE}/plan.npz",
        summary=f"{CACHE}/summary.npz",
        scaler=f"{OUT}/scale/scaler.json",
    output:
        variance=report(
            f"{OUT}/pca/variance.tsv", category="{dataset}", subcategory="PCA", labels={"result": "explained variance"}
        ),
        loadings=report(
            f"{OUT}/pca/loadings.tsv", category="{dataset}", subcategory="PCA", labels={"result": "loadings"}
        ),
        covariance=f"{OUT}/pca/covariance.tsv",
        fit=f"{CACHE}/pca.npz",
    log:
        f"{LOGS}/pca.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("pca"),
        components=setting("components"),
    script:
        "../../scripts/run_step.py"


rule pca_scores:
    """Project every row on the kept components."""
    input:
        **ROWS,
        fit=f"{CACHE}/pca.npz",
    output:
        scores=f"{OUT}/pca/scores.tsv",
    log:
        f"{LOGS}/pca_scores.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("scores"),
        method="pca",
    script:
        "../../scripts/run_step.py"
