#!/bin/sh
# Makes the study that the shipped adapter of graded learnt from. Usage: rankings.sh DATA STUDY; needs jq.
# DATA holds halueval-qa and gradedveribench (see docs/benchmarks.md), whose HotpotQA questions are left out.
set -eu
data=$1 study=$2 assay=${ASSAY:-assay}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# HaluEval's right answers are short and most of its wrong ones long, so only those of a like length are taken.
jq -sc 'def words: split(" ") | length;
    map(select((.hallucinated_answer | words) <= (.right_answer | words) + 2)) | unique_by(.question)[] |
    {kind: "question", question, source: [.knowledge | splits("(?<=[a-z0-9)\"][.])(?=[A-Z])")],
     candidates: [{text: .right_answer}, {text: .hallucinated_answer}],
     verdicts: [{rater: "gold", task: "rank", ranks: [1, 2]}]}' \
    "$data/halueval-qa/one-turn.jsonl" "$data/halueval-qa/multi-turn.jsonl" >"$work/halueval.jsonl"

# These have real models' answers but no evidence, so the reference stands in for it. Every sixth goes without,
# as when a search misses.
for set in musique nq triviaqa; do
    jq -sc 'map(select(all(.answers[]; .answer | length | . > 0 and . < 300)))[:130] | to_entries[] |
        (.key % 6 > 0) as $found | .value | .verify_result as $order |
        {kind: "question", question,
         source: (.question + if $found then " " + ([.reference] | flatten[0]) + "." else "" end),
         candidates: [.answers[] | {text: .answer}],
         verdicts: [{rater: "gold", task: "rank", ranks: [1, 2, 3 | . as $n | $order | index($n) + 1]}]}' \
        "$data/gradedveribench/$set.jsonl"
done >"$work/gradedveribench.jsonl"

"$assay" import "$study" "$(dirname "$0")/rankings-train.jsonl" --set written
"$assay" import "$study" "$work/halueval.jsonl" --set halueval
"$assay" import "$study" "$work/gradedveribench.jsonl" --set gradedveribench
