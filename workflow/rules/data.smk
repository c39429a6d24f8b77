# The settings that decide how a file is read, and those that then choose and transform its values.
# `parts`, `named`, `several_files` and the like are no config keys: config/planning.py works them out.
READING = ("sha256", "label", "columns", "id", "features", "ignore", "split", "named", "samples", "read")
READING += ("several_files", "validation/group", "filter/drop", "filter/keep", "annotations", "categorical")
PREPARING = ("classes", "rows", "filter", "missing", "transform")


rule download:
    """Fetch a URL or a built-in table. A local file is read where it is."""
    input:
        check=out_of_date("download"),
    output:
        file=f"{OUT}/data/raw/{{part}}",
    log:
        f"{LOGS}/download/{{part}}.log",
    priority: in_turn()
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=300,
    params:
        **script("download.py", settings=["parts/{part}", "sha256"]),
    shell:
        RUN_SCRIPT


rule read:
    """Parse a `part` of the dataset, once, into a typed columnar table. That is one file, or many small ones."""
    input:
        download=branch(
            lambda wildcards: is_remote(sources_of(wildcards)[0]), then=f"{OUT}/data/raw/{{part}}", otherwise=[]
        ),
        made_by_host=from_the_host(files_to_read),
        check=out_of_date("read"),
    output:
        rows=f"{OUT}/data/table/{{part}}.arrow",
        facts=f"{CACHE}/parts/{{part}}.facts.npz",
        shape=f"{CACHE}/parts/{{part}}.json",
    log:
        f"{LOGS}/read/{{part}}.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=reading_memory,
    params:
        **script("read.py", settings=["parts/{part}", *READING], reads=files_to_read),
    shell:
        RUN_SCRIPT


rule summarise:
    """Reduce the files of one of several parts to class counts, means, ranges and scatter."""
    input:
        rows=f"{OUT}/data/table/{{part}}.arrow",
        facts=f"{CACHE}/parts/{{part}}.facts.npz",
        check=out_of_date("summarise"),
    output:
        summary=f"{CACHE}/parts/{{part}}.summary.npz",
    log:
        f"{LOGS}/summarise/{{part}}.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("summarise.py", settings=["sharded", "missing", "transform"]),
    shell:
        RUN_SCRIPT


rule validate:
    """Settle the rows, features and classes over all files, learn the transforms, and summarise."""
    input:
        unpack(parsed_files),
        summaries=only_if(lambda given: given["sharded"], each_part(f"{CACHE}/parts/{{part}}.summary.npz")),
        check=out_of_date("validate"),
    output:
        subsets=f"{CACHE}/subsets.json",  # lists the tables in cache/rows/ that `rows` and `classes` give
        stored_folder=only_in_storage(f"{CACHE}/rows"),
        plan=f"{CACHE}/plan.npz",
        summary=f"{CACHE}/summary.npz",
        sample=f"{CACHE}/sample.npz",
        validated=f"{CACHE}/validated.json",
        notes=f"{NOTES}/validate.json",
    log:
        f"{LOGS}/validate.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("validate.py", settings=["parts", *READING, *PREPARING, "drawing_seed"]),
    shell:
        RUN_SCRIPT


rule profile:
    """Look the table over for likely mistakes, say what is analysed and what is left out, and describe each class."""
    input:
        unpack(validated_table),
        sample=f"{CACHE}/sample.npz",
        validated=f"{CACHE}/validated.json",
        check=out_of_date("profile"),
    output:
        profile=reported(f"{OUT}/data/profile.json", "data", "profile"),
        dropped_rows=f"{OUT}/data/dropped_rows.tsv",
        dropped_features=f"{OUT}/data/dropped_features.tsv",
        class_summary=f"{OUT}/data/class_summary.tsv",
        notes=f"{NOTES}/profile.json",
    log:
        f"{LOGS}/profile.log",
    priority: in_turn()
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory,
    params:
        **script("profile.py", settings=[*READING, *PREPARING, "validation/dismiss"]),
    shell:
        RUN_SCRIPT
