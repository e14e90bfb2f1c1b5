/* Puts items back into the sheets that they came from, with their raters' answers beside them. */
#pragma once

#include "assay/formats/pages.h"
#include "assay/formats/writing.h"
#include "pseudonyms.h"

typedef struct Binder Binder;

typedef struct {
    const Pseudonyms *pseudonyms; /* that the items have been given, or NULL */
    StringList raters;            /* who get columns even where they have no answer */
    bool is_whole; /* every item is there, so rows keep their numbers and those without an item stay */
    bool is_plain; /* all items go into one plain table */
} BinderRequest;

/* It lives in the arena. `writing` hears what a sheet cannot hold. */
Binder *binder_open(Store *store, Arena *arena, BinderRequest request, Writing *writing);
/* Copies what it needs, and uses writing->arena for the rest. */
bool binder_add(Binder *binder, const Item *item, const VerdictList *verdicts, Error *error);
PageList binder_pages(Binder *binder);
