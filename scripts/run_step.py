"""Every rule's adapter: its named inputs, outputs and params become the arguments of one step."""

import sys

from eigenreport.steps.running import run_step

# These only tell Snakemake when to run the job.
TRIGGERS = ("step", "stamps", "after")

if __name__ == "__main__":
    named = {**snakemake.input, **snakemake.params}
    arguments = {name: value for name, value in named.items() if name not in TRIGGERS}
    step = snakemake.params.step.split()[0]
    sys.exit(run_step(step, snakemake.log[0], snakemake.wildcards.get("dataset", ""), arguments, {**snakemake.output}))
