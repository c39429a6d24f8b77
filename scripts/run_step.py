"""Every rule's adapter: its named inputs, outputs and params become the arguments of one step."""

import sys

# These only tell Snakemake when to run the job.
TRIGGERS = ("step", "stamps", "after")

if __name__ == "__main__":
    # In a rule's own conda environment, a checkout's package is not installed.
    sys.path.append(f"{snakemake.scriptdir}/../src")
    from eigenreport.steps.running import run_step

    named = {**snakemake.input, **snakemake.params}
    arguments = {name: value for name, value in named.items() if name not in TRIGGERS}
    step = snakemake.params.step.split()[0]
    sys.exit(run_step(step, snakemake.log[0], snakemake.wildcards.get("dataset", ""), arguments, {**snakemake.output}))
