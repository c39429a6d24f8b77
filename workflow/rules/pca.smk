rule pca:
    """Scale the features, fit the PCA from the summary, and project every row."""
    input:
        admitted("pca"),
        *DATASET,
    output:
        outputs("pca", "scale/scaler.json", "cache/scaler.npz", "cache/pca.npz"),
    log:
        f"{LOGS}/pca.log",
    priority: 2
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        command=command("pca", "scaling", "components"),
    shell:
        "{params.command:q} {log:q}"


rule pca_statistics:
    """What the components are made of, how many to keep, what they go with, outliers, and other scalings."""
    input:
        admitted("pca_statistics"),
        *DATASET,
        made("data/profile.json", "cache/sample.npz", "cache/pca.npz"),
    output:
        outputs(
            "pca_statistics", "cache/retention.npz", "cache/outliers.npz", "cache/comparison.npz", "pca/adequacy.json"
        ),
    log:
        f"{LOGS}/pca_statistics.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        command=command("pca_statistics", "validation/seed", "read/decimal", "scaling", "rotation"),
    shell:
        "{params.command:q} {log:q}"
