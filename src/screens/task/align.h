/* The state of the `align` screen, for its keys and its drawing. */
#pragma once

#include "assay/screens/task/task_frame.h"
#include "assay/tasks/align.h"
#include "assay/ui/item_panes.h"

typedef struct {
    TaskFrame frame;
    ItemPanes panes;
    Range word;
    const char *given_type; /* the grader's for this word, until a grade saves it */
    size_t place;           /* of the evidence, the one that the input was last scrolled to */
    Rect quotes;            /* where the places were last listed */
} Align;

/* The grader's own, or else the reference's; NULL while it is still to be given. */
const char *align_type(const Align *align);
/* Empty until the type is known. */
EvidenceList align_evidence(Arena *arena, const Align *align);
void align_draw(void *state, Canvas *canvas, Rect area);
