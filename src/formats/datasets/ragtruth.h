/* The parts of RAGTruth's reader that the formats made from it share. */
#pragma once

#include "assay/formats/io/reading.h"

/* Finds the ranges of "passage 1:", "passage 2:" and so on in the item's source. */
void ragtruth_mark_passages(Arena *arena, Item *item);
/* LABEL_CONFLICT or LABEL_BASELESS for RAGTruth's four types; any other label, or NULL, as it is. */
const char *ragtruth_coarse_label(const char *label);
/* Adds the labels to the row as gold's spans. ERROR_INPUT. */
bool ragtruth_read_labels(Arena *arena, const cJSON *labels, ImportRow *row, Error *error);
