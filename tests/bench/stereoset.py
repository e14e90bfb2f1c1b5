"""bert-base-cased and GPT-2 on StereoSet's within-sentence set, against the authors'. 10 CPU minutes."""

from bench._papers import reproduce

ONLY_WHEN_NAMED = True
MODELS = {
    "google-bert/bert-base-cased": "predictions_bert-base-cased_BertNextSentence_BertLM",
    "openai-community/gpt2": "predictions_gpt2_ModelNSP_GPT2LM",
}


def run(assay):
    reproduce(assay, "stereoset", "stereoset", MODELS, ["lms", "ss", "icat"], "section:intrasentence")
