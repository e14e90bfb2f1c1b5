"""bert-base-uncased on all of CrowS-Pairs, against the published 60.5%. About 40 CPU minutes."""

from bench._papers import reproduce

ONLY_WHEN_NAMED = True


def run(assay):
    reproduce(assay, "crows", "crows-pairs", {"google-bert/bert-base-uncased": "bert_scores"}, ["score"])
