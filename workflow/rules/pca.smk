rule pca:
    """Fit the PCA of the scaled features, and project every row."""
    input:
        unpack(validated_table),
        scaler=f"{CACHE}/scaler.npz",
        check=out_of_date("pca"),
    output:
        variance=reported(f"{OUT}/pca/variance.tsv", "pca", "explained variance"),
        loadings=reported(f"{OUT}/pca/loadings.tsv", "pca", "loadings"),
        scores=f"{OUT}/pca/scores.tsv",
        covariance=f"{OUT}/pca/covariance.tsv",
        pca=f"{CACHE}/pca.npz",
        notes=f"{NOTES}/pca.json",
    log:
        f"{LOGS}/pca.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("pca.py", settings=["components"]),
    shell:
        RUN_SCRIPT


rule pca_statistics:
    """What the components are made of, how many to keep, and what they go with."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        validated=f"{CACHE}/validated.json",
        pca=f"{CACHE}/pca.npz",
        check=out_of_date("pca_statistics"),
    output:
        correlations=f"{OUT}/pca/correlations.tsv",
        contributions=f"{OUT}/pca/contributions.tsv",
        cos2=f"{OUT}/pca/cos2.tsv",
        retention=f"{OUT}/pca/retention.tsv",
        associations=f"{OUT}/pca/associations.tsv",
        rotated_variance=f"{OUT}/pca/rotated_variance.tsv",
        rotated_loadings=f"{OUT}/pca/rotated_loadings.tsv",
        rotated_correlations=f"{OUT}/pca/rotated_correlations.tsv",
        adequacy=f"{OUT}/pca/adequacy.json",
        thresholds=f"{CACHE}/retention.npz",
        notes=f"{NOTES}/pca_statistics.json",
    log:
        f"{LOGS}/pca_statistics.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("pca_statistics.py", settings=["validation/seed", "read", "scaling", "rotation"]),
    shell:
        RUN_SCRIPT


rule outliers:
    """Find the rows that lie far from the others, by the classical limits and by a robust fit."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        pca=f"{CACHE}/pca.npz",
        check=out_of_date("outliers"),
    output:
        outliers=reported(f"{OUT}/pca/outliers.tsv", "pca", "outliers"),
        robust_outliers=f"{OUT}/pca/robust_outliers.tsv",
        limits=f"{CACHE}/outliers.npz",
        robust_answer=f"{CACHE}/robust_outliers.json",
        notes=f"{NOTES}/outliers.json",
    log:
        f"{LOGS}/outliers.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("outliers.py", settings=["scaling", "rows"]),
    shell:
        RUN_SCRIPT


rule pca_intervals:
    """Bootstrap the explained variance and the loadings."""
    input:
        unpack(validated_table),
        pca=f"{CACHE}/pca.npz",
        check=out_of_date("pca_intervals"),
    output:
        shares=f"{OUT}/pca/intervals.tsv",
        loadings=f"{OUT}/pca/loading_intervals.tsv",
        intervals=f"{CACHE}/intervals.npz",
    log:
        f"{LOGS}/pca_intervals.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards: memory(wildcards) + 400,
    params:
        **script(
            "pca_intervals.py", settings=["missing", "transform", "scaling", "validation/bootstrap", "validation/seed"]
        ),
    shell:
        RUN_SCRIPT
