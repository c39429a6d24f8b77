rule download:
    """Fetch a URL or a built-in table. A local file is read where it is."""
    output:
        table=f"{OUT}/data/raw/{{part}}",
    log:
        f"{LOGS}/download/{{part}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
    params:
        step=step("download"),
        source=source_of,
        sha256=setting("sha256"),
    script:
        "../../scripts/run_step.py"


rule read:
    """Parse one file, once, into a typed columnar table."""
    input:
        downloaded=download_of,
        after=lambda wildcards: users_files(files_to_read(wildcards)),
    output:
        rows=f"{OUT}/data/table/{{part}}.arrow",
        facts=f"{CACHE}/parts/{{part}}.facts.npz",
        shape=f"{CACHE}/parts/{{part}}.json",
    log:
        f"{LOGS}/read/{{part}}.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=lambda wildcards: planning.reading_memory_mb(
            source_of(wildcards), setting("read", "transpose")(wildcards)
        ),
    params:
        step=step("read"),
        source=source_of,
        settings=reading_settings,
        stamps=lambda wildcards: stamps(files_to_read(wildcards)),
    script:
        "../../scripts/run_step.py"


rule summarise:
    """Reduce one file to class counts, means, ranges and scatter."""
    input:
        rows=f"{OUT}/data/table/{{part}}.arrow",
        facts=f"{CACHE}/parts/{{part}}.facts.npz",
    output:
        summary=f"{CACHE}/parts/{{part}}.summary.npz",
    log:
        f"{LOGS}/summarise/{{part}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("summarise"),
        missing=setting("missing"),
        transform=setting("transform"),
    script:
        "../../scripts/run_step.py"


rule validate:
    """Settle the rows, features and classes over all files, and merge their summaries."""
    input:
        rows=ROWS["rows"],
        facts=ROWS["facts"],
        summaries=each_part(f"{CACHE}/parts/{{part}}.summary.npz"),
    output:
        profile=report(
            f"{OUT}/data/profile.json",
            category="{dataset}",
            subcategory="Data",
            labels={"result": "profile"},
        ),
        dropped=f"{OUT}/data/dropped_rows.tsv",
        plan=f"{CACHE}/plan.npz",
        summary=f"{CACHE}/summary.npz",
        sample=f"{CACHE}/sample.npz",
    log:
        f"{LOGS}/validate.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        step=step("validate"),
        missing=setting("missing"),
        transform=setting("transform"),
    script:
        "../../scripts/run_step.py"
