rule diff:
    """Hold both fits against scikit-learn's and the textbook's."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        scaler=f"{CACHE}/scaler.npz",
        pca=f"{CACHE}/pca.npz",
        lda=f"{CACHE}/lda.npz",
        check=out_of_date("diff"),
    output:
        diff=reported(f"{OUT}/sklearn/diff.tsv", "sklearn", "differences"),
        scores=f"{CACHE}/sklearn.npz",
        notes=f"{NOTES}/diff.json",
    log:
        f"{LOGS}/diff.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("diff.py", settings=["lda", "reduction", "components"]),
    shell:
        RUN_SCRIPT


rule verify:
    """Fail on an unexplained difference, but only once the report that shows it exists."""
    input:
        diff=f"{OUT}/sklearn/diff.tsv",
        report=f"{OUT}/report.html",
        check=out_of_date("verify"),
    output:
        passed=f"{OUT}/sklearn/passed.txt",
    log:
        f"{LOGS}/verify.log",
    priority: in_turn()
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        **script("verify.py"),
    shell:
        RUN_SCRIPT
