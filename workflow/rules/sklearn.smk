rule verify:
    """Fail on an unexplained difference, but only once the report that shows it exists."""
    input:
        admitted("verify"),
        made("sklearn/diff.tsv", "report.html"),
    output:
        outputs("verify", "sklearn/passed.txt"),
    log:
        f"{LOGS}/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        command=command("verify"),
    shell:
        "{params.command:q} {log:q}"
