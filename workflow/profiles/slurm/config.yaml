# Needs the `slurm` extra. Threads and memory come from the rules.
# Add your site's slurm_account and slurm_partition to default-resources if it wants them.
executor: slurm
jobs: 100
latency-wait: 60
rerun-incomplete: true
default-resources:
  runtime: 120 # minutes
