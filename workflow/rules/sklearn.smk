rule diff:
    """Compare our results with scikit-learn's."""
    input:
        sample=f"{CACHE}/sample.npz",
        scaler=f"{OUT}/scale/scaler.json",
        pca=f"{CACHE}/pca.npz",
        lda=f"{CACHE}/lda.npz",
    output:
        table=report(
            f"{OUT}/sklearn/diff.tsv",
            category="{dataset}",
            subcategory="scikit-learn",
            labels={"result": "differences"},
        ),
        cache=f"{CACHE}/sklearn.npz",
    log:
        f"{LOGS}/diff.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("diff", "scikit-learn"),
        shrinkage=setting("lda", "shrinkage"),
    script:
        "../../scripts/run_step.py"


rule verify:
    """Fail on an unexplained difference, but only once the report that shows it exists."""
    input:
        diff=f"{OUT}/sklearn/diff.tsv",
        report=f"{OUT}/report.html",
    output:
        passed=f"{OUT}/sklearn/passed.txt",
    log:
        f"{LOGS}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        step=step("verify"),
    script:
        "../../scripts/run_step.py"
