/* The writers of other tools' layouts, and what they share. */
#pragma once

#include "assay/formats/io/writing.h"

/* A bit for each thing that a layout may have no place for. */
enum {
    LOSS_PASSAGES = 1,
    LOSS_LINKS = 2,
    LOSS_SPAN_DETAILS = 4,
    LOSS_NOTES = 8,
    LOSS_WORDS = 16,
    LOSS_RELATIONS = 32,
    LOSS_REASONS = 64
};
/* Notes those of `losses` that the verdict, which may be NULL, or its item has. */
void tools_note_losses(Writing *writing, const Item *item, const Verdict *verdict, unsigned losses);
/* For a layout with one rater's spans: that verdict, or NULL. All others are noted as left out. */
bool tools_choose_spans(Writing *writing, const Item *item, const VerdictList *verdicts,
                        const Verdict **chosen, Error *error);
/* The item's id, set, language, texts and metadata, with the text that spans are in under `target_key`. */
cJSON *tools_item_fields(Arena *arena, const Item *item, const char *target_key);

void label_studio_open(Writing *writing);
bool label_studio_write(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error);
bool ragtruth_write(Writing *writing, const Item *item, const VerdictList *verdicts, Error *error);
/* For a layout in which every span is a hallucination: the verdict, which may be NULL, without its citations.
 */
const Verdict *tools_drop_citations(Writing *writing, const Item *item, const Verdict *verdict);
