# The settings that a fold needs to learn everything again.
FOLDS = ("missing", "transform", "lda", "reduction", "validation/folds", "validation/seed")
# Those that the doubts about a study need.
DOUBTS = ("missing", "transform", "rows", "filter", "validation/dismiss")


# With `--set-scatter folds=8`, eight jobs share the folds.
scattergather:
    folds=1,


# The shares' names, such as 1-of-8. If there is only one, `cross_validate` runs the folds itself.
FOLD_SHARES = gather.folds("{scatteritem}")


rule lda:
    """Fit the LDA, with all its axes."""
    input:
        unpack(validated_table),
        check=out_of_date("lda"),
    output:
        variance=reported(f"{OUT}/lda/variance.tsv", "lda", "explained variance"),
        class_means=f"{OUT}/lda/class_means.tsv",
        scatter_within=f"{OUT}/lda/scatter_within.tsv",
        scatter_between=f"{OUT}/lda/scatter_between.tsv",
        tuning=f"{OUT}/lda/tuning.tsv",
        stepwise=f"{OUT}/lda/stepwise.tsv",
        lda=f"{CACHE}/lda.npz",
        notes=f"{NOTES}/lda.json",
    log:
        f"{LOGS}/lda.log",
    priority: in_turn(2)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("lda.py", settings=["lda", "reduction"]),
    shell:
        RUN_SCRIPT


rule lda_scores:
    """Write the kept discriminants, and project every row on them."""
    input:
        unpack(validated_table),
        lda=f"{CACHE}/lda.npz",
        check=out_of_date("lda_scores"),
    output:
        directions=reported(f"{OUT}/lda/directions.tsv", "lda", "directions"),
        scores=f"{OUT}/lda/scores.tsv",
    log:
        f"{LOGS}/lda_scores.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("lda_scores.py", settings=["components"]),
    shell:
        RUN_SCRIPT


rule share_of_folds:
    """Run some of the folds, if they are spread over several jobs."""
    input:
        unpack(validated_table),
        lda=f"{CACHE}/lda.npz",
        check=out_of_date("share_of_folds"),
    output:
        share=f"{CACHE}/folds/{{scatteritem}}.npz",
    log:
        f"{LOGS}/share_of_folds/{{scatteritem}}.log",
    priority: in_turn(2)
    conda:
        ENVIRONMENT
    threads: fold_threads
    resources:
        mem_mb=fold_memory,
    params:
        **script("share_of_folds.py", settings=[*FOLDS]),
    shell:
        RUN_SCRIPT


rule cross_validate:
    """Run the folds and the permutation test, and give the verdict."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        lda=f"{CACHE}/lda.npz",
        shares=[f"{CACHE}/folds/{share}.npz" for share in FOLD_SHARES if len(FOLD_SHARES) > 1],
        check=out_of_date("cross_validate"),
    output:
        verdict=reported(f"{OUT}/lda/accuracy.json", "lda", "accuracy"),
        confusion=f"{OUT}/lda/confusion.tsv",
        misclassified=f"{OUT}/lda/misclassified.tsv",
        ranks=f"{OUT}/lda/ranks.tsv",
        errors_by_rank=f"{CACHE}/ranks.npz",
        thresholds=f"{OUT}/lda/thresholds.tsv",
        diagnostic_test=f"{CACHE}/diagnostic_test.npz",
        accuracy=f"{CACHE}/accuracy.npz",
        folds=f"{CACHE}/folds.npz",
        fold_rows=f"{CACHE}/fold_rows.arrow",
        notes=f"{NOTES}/cross_validate.json",
    log:
        f"{LOGS}/cross_validate.log",
    priority: in_turn(2)
    conda:
        ENVIRONMENT
    threads: fold_threads if len(FOLD_SHARES) == 1 else 1
    resources:
        mem_mb=fold_memory,
    params:
        **script("cross_validate.py", settings=[*FOLDS, "validation/permutations", *DOUBTS]),
    shell:
        RUN_SCRIPT


rule held_out:
    """Write each row's held-out class, posteriors and scores on the kept axes."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        lda=f"{CACHE}/lda.npz",
        folds=f"{CACHE}/folds.npz",
        fold_rows=f"{CACHE}/fold_rows.arrow",
        check=out_of_date("held_out"),
    output:
        held_out=f"{OUT}/lda/held_out.tsv",
        sampled=f"{CACHE}/held_out.npz",
    log:
        f"{LOGS}/held_out.log",
    priority: in_turn(1)
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("held_out.py", settings=[*FOLDS, "components"]),
    shell:
        RUN_SCRIPT


rule lda_statistics:
    """The tests and coefficient tables that SPSS and SAS print."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        lda=f"{CACHE}/lda.npz",
        folds=only_if(lambda given: "select" in given["lda"], f"{CACHE}/folds.npz"),
        check=out_of_date("lda_statistics"),
    output:
        tests=reported(f"{OUT}/lda/tests.tsv", "lda", "tests"),
        box_m=f"{OUT}/lda/box_m.tsv",
        feature_tests=f"{OUT}/lda/feature_tests.tsv",
        centroids=f"{OUT}/lda/centroids.tsv",
        structure=f"{OUT}/lda/structure.tsv",
        coefficients=f"{OUT}/lda/coefficients.tsv",
        standardized_coefficients=f"{OUT}/lda/standardized_coefficients.tsv",
        classification_functions=f"{OUT}/lda/classification_functions.tsv",
        applicability=f"{CACHE}/applicability.npz",
    log:
        f"{LOGS}/lda_statistics.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("lda_statistics.py", settings=["lda", *DOUBTS, "validation/seed"]),
    shell:
        RUN_SCRIPT


rule compare_classes:
    """PERMANOVA with the test of dispersion, which classes differ from which, and which terms of a joined label act."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        scaler=f"{CACHE}/scaler.npz",
        lda=f"{CACHE}/lda.npz",
        fold_rows=f"{CACHE}/fold_rows.arrow",
        check=out_of_date("compare_classes"),
    output:
        permanova=f"{OUT}/pca/permanova.json",
        pairs=reported(f"{OUT}/lda/pairs.tsv", "lda", "pairs of classes"),
        terms=f"{OUT}/pca/terms.tsv",
        feature_terms=f"{OUT}/lda/feature_terms.tsv",
        term_tests=f"{CACHE}/terms.npz",
        overall=f"{CACHE}/permanova.npz",
        findings=f"{CACHE}/pairs.npz",
    log:
        f"{LOGS}/compare_classes.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("compare_classes.py", settings=["validation/permutations", "validation/seed"]),
    shell:
        RUN_SCRIPT


rule compare_classifiers:
    """Other classifiers, and reductions for a later one, on the same folds, if `validation.compare` asks for them."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        lda=f"{CACHE}/lda.npz",
        doubts=only_if(has_test_set, f"{CACHE}/accuracy.npz"),
        check=out_of_date("compare_classifiers"),
    output:
        classifiers=f"{OUT}/lda/classifiers.tsv",
        conclusion=f"{CACHE}/classifiers.json",
        reductions=f"{OUT}/lda/reductions.tsv",
        choice=f"{CACHE}/reductions.npz",
    log:
        f"{LOGS}/compare_classifiers.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("compare_classifiers.py", settings=[*FOLDS, "scaling", "validation/dismiss"]),
    shell:
        RUN_SCRIPT
