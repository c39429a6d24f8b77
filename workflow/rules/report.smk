# What figures and report are made from.
FINDINGS = {
    "plan": f"{CACHE}/plan.npz",
    "profile": f"{OUT}/data/profile.json",
    "summary": f"{CACHE}/summary.npz",
    "sample": f"{CACHE}/sample.npz",
    "scaler": f"{OUT}/scale/scaler.json",
    "comparison": f"{CACHE}/comparison.npz",
    "pca": f"{CACHE}/pca.npz",
    "lda": f"{CACHE}/lda.npz",
    "paired": f"{CACHE}/sklearn.npz",
    "diff": f"{OUT}/sklearn/diff.tsv",
}
TABLES = [
    path
    for rule in (rules.validate, rules.compare_scalings, rules.pca, rules.pca_scores, rules.lda, rules.lda_scores)
    for path in map(str, rule.output)
    if path.endswith(".tsv")
]


rule figures:
    """Draw every figure. Which ones exist depends on the data, so the output is their folder."""
    input:
        **FINDINGS,
    output:
        folder=report(
            directory(f"{OUT}/figures"),
            patterns=["{figure}.png"],
            category="{dataset}",
            subcategory="Figures",
            labels={"figure": "{figure}"},
        ),
        captions=f"{CACHE}/captions.json",
    log:
        f"{LOGS}/figures.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=lambda wildcards, threads: memory(wildcards) + 150 * threads,
    params:
        step=step("figures", "matplotlib"),
        settings=setting("figures"),
    script:
        "../../scripts/run_step.py"


rule report:
    """One self-contained page with all of a dataset's results."""
    input:
        **FINDINGS,
        captions=f"{CACHE}/captions.json",
        warnings=[f"{CACHE}/lda_warnings.json"],
        after=[*TABLES, f"{OUT}/figures"],
    output:
        page=report(f"{OUT}/report.html", category="{dataset}", subcategory="Report", labels={"result": "report"}),
    log:
        f"{LOGS}/report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("report"),
        name="{dataset}",
        settings=setting(),
    script:
        "../../scripts/run_step.py"


rule index:
    """A page that links to each dataset's report."""
    input:
        profiles=expand(f"{OUT}/data/profile.json", dataset=DATASETS),
        after=expand(f"{OUT}/report.html", dataset=DATASETS),
    output:
        page="<results>/index.html",
    log:
        "<logs>/index.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=200,
    params:
        step=step("index"),
        names=list(DATASETS),
    script:
        "../../scripts/run_step.py"
