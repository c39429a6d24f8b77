rule model:
    """Save all that classifies new rows in one file, and hold it against scikit-learn and the textbook."""
    input:
        admitted("model"),
        *DATASET,
        made("cache/sample.npz", "cache/scaler.npz", "cache/pca.npz", *LDA),
    output:
        outputs("model", "model.npz", "cache/unlabelled.tsv", "cache/sklearn.npz"),
    log:
        f"{LOGS}/model.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        command=command("model", "lda", "reduction", "read", "split", "classes", "ignore"),
    shell:
        "{params.command:q} {log:q}"


rule predict:
    """Classify one table of new rows."""
    input:
        admitted("predict.{table}"),
        made("model.npz"),
        made_by_a_host(new_files),
        rows_set_aside,
    output:
        outputs("predict.{table}", "predictions/{table}.tsv", "predictions/{table}.accuracy.json"),
    log:
        f"{LOGS}/predict/{{table}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        command=command("predict", "predict/{table}", files=new_files),
    shell:
        "{params.command:q} {log:q}"


ruleorder: unlabelled > predict


rule unlabelled:
    """The predictions for the table's own rows that have no label."""
    input:
        admitted("predict.unlabelled"),
        made("cache/unlabelled.tsv"),
    output:
        outputs("predict.unlabelled", "predictions/unlabelled.tsv"),
    log:
        f"{LOGS}/unlabelled.log",
    wildcard_constraints:
        dataset="|".join(map(re.escape, WITH_UNLABELLED)) or "(?!)",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        command=command("unlabelled", "predict/unlabelled"),
    shell:
        "{params.command:q} {log:q}"
