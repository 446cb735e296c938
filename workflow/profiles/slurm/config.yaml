# snakemake --profile workflow/profiles/slurm
# docs/cluster.md says what to set for your site.
executor: slurm
jobs: 100
local-cores: 2
# Each retry doubles the job's memory and time.
retries: 2
keep-going: true
rerun-incomplete: true
# Seconds to wait for a compute node's output to show on a network file system.
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
# Every SLURM has squeue. Without an accounting database, the plugin would wait on sacct for ever.
slurm-status-command: squeue
# default-resources:
#   slurm_account: your_account
#   slurm_partition: your_partition
