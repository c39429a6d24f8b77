include: "workflow/Snakefile"


rule default:
    """Snakemake takes its default target from this file, not from an included one."""
    input:
        rules.all.input,
