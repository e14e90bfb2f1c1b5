/* What the makers of a page's data share. assets/page/types.js describes the data. */
#pragma once

#include "assay/base/map.h"
#include "assay/study/page_packs/page_pack.h"
#include "assay/study/work/work.h"
#include "assay/text/language.h"

typedef struct {
    Arena *arena;
    Store *pack;
    const Progress *progress;
    cJSON *texts;
    Map text_numbers, rows;
    Romanizer romanizer;
} PageData;

/* What the script needs of a text beyond its letters. */
enum { TEXT_BOUNDARIES = 1, TEXT_MARKDOWN = 2, TEXT_LATIN = 4, TEXT_MASKS = 8 };

/* The text's number in the page's table, where each stands once; JSON's null for NULL. */
cJSON *page_text(PageData *data, const char *text, const char *lang, unsigned needs);
/* As [start, end]. */
cJSON *page_range(Range range);

/* Fills in the person's whole queue. */
bool page_add_task(PageData *data, Work *work, cJSON *task, Error *error);
