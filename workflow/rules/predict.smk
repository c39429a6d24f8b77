rule model:
    """Save all that classifies new rows in one file."""
    input:
        unpack(validated_table),
        scaler=f"{CACHE}/scaler.npz",
        pca=f"{CACHE}/pca.npz",
        lda=f"{CACHE}/lda.npz",
        check=out_of_date("model"),
    output:
        model=f"{OUT}/model.npz",
        notes=f"{NOTES}/model.json",
    log:
        f"{LOGS}/model.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("model.py", settings=["lda", "components", "read", "split", "classes", "ignore"]),
    shell:
        RUN_SCRIPT


rule predict:
    """Classify one table of new rows, the rows that were set aside, or those without a label."""
    input:
        unpack(validated_table),
        model=f"{OUT}/model.npz",
        validated=f"{CACHE}/validated.json",
        cross_validation=doubts_to_inherit,
        made_by_host=from_the_host(files_to_predict),
        check=out_of_date("predict"),
    output:
        predictions=f"{OUT}/predictions/{{table}}.tsv",
        accuracy=f"{OUT}/predictions/{{table}}.accuracy.json",
        scored=f"{CACHE}/scored/{{table}}.npz",
        shown=f"{CACHE}/predictions/{{table}}.npz",
        notes=f"{NOTES}/predict.{{table}}.json",
    log:
        f"{LOGS}/predict/{{table}}.log",
    wildcard_constraints:
        table="|".join(re.escape(table) for given in DATASETS.values() for table in given["predicted"]) or "(?!)",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("predict.py", settings=["predict/{table}", "validation/dismiss"], reads=files_to_predict),
    shell:
        RUN_SCRIPT
