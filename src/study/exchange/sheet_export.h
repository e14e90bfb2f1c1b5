/* Puts items back into the sheets that they came from, with their raters' answers beside them. */
#pragma once

#include "assay/formats/io/pages.h"
#include "assay/formats/io/writing.h"
#include "pseudonyms.h"
#include "sheet_corrections.h"

typedef struct SheetExport SheetExport;

typedef struct {
    const Pseudonyms *pseudonyms; /* that the items have been given, or NULL */
    StringList raters;            /* who get columns even where they have no answer */
    Corrections *corrections;     /* or NULL */
    bool is_whole; /* every item is there, so rows keep their numbers and those without an item stay */
    bool is_plain; /* all items go into one plain table */
} SheetExportRequest;

/* It lives in the arena. `writing` hears what a sheet cannot hold. */
SheetExport *sheet_export_open(Store *store, Arena *arena, SheetExportRequest request, Writing *writing);
/* Copies what it needs, and uses writing->arena for the rest. `correction` is NULL without corrections. */
bool sheet_export_add(SheetExport *sheets, const Item *item, const VerdictList *verdicts,
                      const Correction *correction, Error *error);
PageList sheet_export_pages(SheetExport *sheets);
