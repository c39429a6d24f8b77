rule scaled_table:
    """The scaled table itself. No other step needs it, so it is made only on request."""
    input:
        admitted("scaled_table"),
        *DATASET,
        made("cache/scaler.npz"),
    output:
        outputs("scaled_table", "scale/scaled.parquet"),
    log:
        f"{LOGS}/scaled_table.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        command=command("scaled_table"),
    shell:
        "{params.command:q} {log:q}"
