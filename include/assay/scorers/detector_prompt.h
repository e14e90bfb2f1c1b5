/* The input formats of LettuceDetect's checkpoints (KR Labs, MIT licence), the first after RAGTruth's
 * prompts. A checkpoint needs its format to the letter, in training and in use. */
#pragma once

#include "assay/core/item.h"

/* The arguments are string literals that stand for the parts, such as "%s". */
#define DETECTOR_QUESTION_PROMPT(question, count, passages)                                                  \
    "Briefly answer the following question:\n" question "\n"                                                 \
    "Bear in mind that your response should be strictly based on the following " count                       \
    " passages:\n" passages                                                                                  \
    "\nIn case the passages do not contain the necessary information to answer the question, please reply "  \
    "with: \"Unable to answer based on given passages.\"\noutput:"
#define DETECTOR_SUMMARY_PROMPT(passages) "Summarize the following text:\n" passages "\noutput:"

/* The item's passages, or else its source, each on a line that starts with the heading and its number. */
const char *detector_passages(Arena *arena, const char *heading, const Item *item);
