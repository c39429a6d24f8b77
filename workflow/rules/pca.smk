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


rule pca_statistics:
    """What the components are made of, how many to keep, and what they go with."""
    input:
        profile=f"{OUT}/data/profile.json",
        summary=f"{CACHE}/summary.npz",
        sample=f"{CACHE}/sample.npz",
        pca=f"{CACHE}/pca.npz",
    output:
        correlations=f"{OUT}/pca/correlations.tsv",
        contributions=f"{OUT}/pca/contributions.tsv",
        cos2=f"{OUT}/pca/cos2.tsv",
        retention=f"{OUT}/pca/retention.tsv",
        associations=f"{OUT}/pca/associations.tsv",
        cache=f"{CACHE}/retention.npz",
    log:
        f"{LOGS}/pca_statistics.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("pca_statistics"),
        seed=setting("validation", "seed"),
        decimal=setting("read", "decimal"),
    script:
        "../../scripts/run_step.py"


rule outliers:
    """List the rows beyond the limits of Hotelling's T2 or the residual distance Q."""
    input:
        **ROWS,
        profile=f"{OUT}/data/profile.json",
        pca=f"{CACHE}/pca.npz",
    output:
        table=report(f"{OUT}/pca/outliers.tsv", category="{dataset}", subcategory="PCA", labels={"result": "outliers"}),
        cache=f"{CACHE}/outliers.npz",
    log:
        f"{LOGS}/outliers.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("outliers"),
    script:
        "../../scripts/run_step.py"
