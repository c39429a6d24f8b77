rule scale:
    """Find each feature's centre and scale."""
    input:
        plan=f"{CACHE}/plan.npz",
        summary=f"{CACHE}/summary.npz",
        check=out_of_date("scale"),
    output:
        description=f"{OUT}/scale/scaler.json",
        scaler=f"{CACHE}/scaler.npz",
    log:
        f"{LOGS}/scale.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("scale.py", settings=["scaling"]),
    shell:
        RUN_SCRIPT


rule compare_scalings:
    """Fit the first two components under each scaling."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        check=out_of_date("compare_scalings"),
    output:
        comparison=reported(f"{OUT}/scale/comparison.tsv", "scale", "scalings compared"),
        scores=f"{CACHE}/comparison.npz",
    log:
        f"{LOGS}/compare_scalings.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("compare_scalings.py"),
    shell:
        RUN_SCRIPT


rule scaled_table:
    """The scaled table itself. No other step needs it, so it is made only on request."""
    input:
        unpack(validated_table),
        scaler=f"{CACHE}/scaler.npz",
        check=out_of_date("scaled_table"),
    output:
        scaled=f"{OUT}/scale/scaled.parquet",
    log:
        f"{LOGS}/scaled_table.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("scaled_table.py"),
    shell:
        RUN_SCRIPT
