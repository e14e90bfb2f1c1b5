#!/bin/sh
# Makes the study that the shipped verifier learnt from. Usage: study.sh DATA STUDY; needs jq.
# DATA holds ragtruth, ragtruth-train and error-spans/summedits.jsonl.gz (see docs/benchmarks.md).
set -eu
data=$1 study=$2 assay=${ASSAY:-assay}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Kept out for measuring: a fifth of RAGTruth's sources, and two of SummEdits' domains.
mkdir "$work/ragtruth"
for file in response source_info; do
    jq -c 'select(.source_id | tonumber % 5 != 0)' "$data/ragtruth/$file.jsonl" >"$work/ragtruth/$file.jsonl"
done
gzip -dc "$data/error-spans/summedits.jsonl.gz" |
    jq -c 'select(.domain != "news" and .domain != "podcast") | {id, source, output, domain, spans}' >"$work/summedits.jsonl"

"$assay" import "$study" "$(dirname "$0")/answers-train.jsonl" --set answers
"$assay" import "$study" "$(dirname "$0")/answers-dense.jsonl" --set answers-dense
"$assay" import "$study" "$work/ragtruth" --set ragtruth
"$assay" import "$study" "$data/ragtruth-train" --set ragtruth-train
"$assay" import "$study" "$work/summedits.jsonl" --set summedits
