/* The manual that is compiled into the binary, as pages and sections. */
#pragma once

#include "assay/base/memory.h"

typedef struct {
    const char *page;  /* "scorers" */
    const char *topic; /* the heading in lower case, with hyphens between its words */
    const char *text;  /* from the heading on, with its subsections; not terminated */
    size_t size;
} ManualSection;

typedef LIST(ManualSection) ManualSections;

/* The pages' names, in the order of the README's table. */
StringList manual_pages(Arena *arena);
/* NULL if no page has that name. */
const char *manual_page(Arena *arena, const char *name);
/* The names of all pages and sections. */
StringList manual_topics(Arena *arena);
/* The sections whose heading has the words, in any case. None lies within another. */
ManualSections manual_find(Arena *arena, const char *words);
