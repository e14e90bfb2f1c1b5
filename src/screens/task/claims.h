/* What the files of the `claims` screen share. */
#pragma once

#include "assay/screens/task/task_frame.h"
#include "assay/ui/item_panes.h"
#include "assay/ui/listing.h"

typedef struct {
    TaskFrame frame;
    Arena item_arena, arena; /* for `start`, and for `facts` */
    ClaimList start;         /* as they were offered, with any evidence */
    ClaimList facts;         /* as they are saved */
    const char *failure;     /* why the facts could not be loaded, or NULL */
    Listing listing;
    ItemPanes panes;
    const char *remark; /* on the evidence */
} FactSheet;

/* Points the panes at the selected fact and its evidence. */
void sheet_show_fact(FactSheet *sheet);
void sheet_draw(void *state, Canvas *canvas, Rect area);
/* A label with a sign of its own, and its colour. */
const char *fact_label_text(ClaimLabel label);
Style fact_label_style(ClaimLabel label);
