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
# How to ask whether a job has ended: sacct if the cluster keeps accounts, or else squeue.
__use_yte__: true
__definitions__:
  - from polymerid.workflow.slurm import choose_status_command
slurm-status-command: ?choose_status_command()
slurm-init-seconds-before-status-checks: 10
# default-resources:
#   slurm_account: your_account
#   slurm_partition: your_partition
