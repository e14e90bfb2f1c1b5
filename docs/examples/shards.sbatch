#!/bin/sh
#SBATCH --job-name=assay
#SBATCH --time=02:00:00
#SBATCH --requeue
# Runs one shard of `assay score` or `assay probe` as a task of a Slurm job array.
#
#   sbatch --array=1-N shards.sbatch N FOLDER score|probe STUDY ...
#
# N is given apart from the array, so that any few of the shards can be submitted again.
set -eu

if [ $# -lt 5 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=1-N shards.sbatch N FOLDER score|probe STUDY ..." >&2
    exit 2
fi
count=$1
folder=$2
shift 2

mkdir -p "$folder"
# With exec, Slurm's SIGTERM at the time limit reaches Assay, which saves what it has.
exec "${ASSAY:-assay}" "$@" --shard "$SLURM_ARRAY_TASK_ID/$count" -o "$folder/$SLURM_ARRAY_TASK_ID.assay"
