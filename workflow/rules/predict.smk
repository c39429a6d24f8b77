rule model:
    """Everything needed to classify new rows, in one file."""
    input:
        **ROWS,
        summary=f"{CACHE}/summary.npz",
        scaler=f"{OUT}/scale/scaler.json",
        pca=f"{CACHE}/pca.npz",
        lda=f"{CACHE}/lda.npz",
    output:
        model=f"{OUT}/model.npz",
    log:
        f"{LOGS}/model.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("model"),
        shrinkage=setting("lda", "shrinkage"),
        read=setting("read"),
    script:
        "../../scripts/run_step.py"


rule predict:
    """Classify one table of new rows."""
    input:
        model=f"{OUT}/model.npz",
        after=lambda wildcards: users_files([new_table(wildcards)["source"]]),
    output:
        table=f"{OUT}/predictions/{{table}}.tsv",
        warnings=f"{CACHE}/predictions/{{table}}.json",
    log:
        f"{LOGS}/predict/{{table}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("predict"),
        settings=new_table,
        stamps=lambda wildcards: stamps([new_table(wildcards)["source"]]),
    script:
        "../../scripts/run_step.py"
