/* Selecting the list's rows, and tagging them. Each `state` is the list. */
#pragma once

#include "assay/base/map.h"
#include "assay/ui/app.h"

/* The selected rows; {0} is none. Free it by its arena. */
typedef struct {
    Arena arena;
    Map blocks; /* a bit for each row */
    int64_t count;
} RowMarks;

bool row_marks_have(const RowMarks *marks, int64_t row);
void row_marks_clear(RowMarks *marks);

bool browse_has_selection(const void *state);
void browse_unselect(App *app, void *state);
void browse_toggle_row(App *app, void *state);
/* The action's argument is the direction, 1 or -1. */
void browse_extend_selection(App *app, void *state);
void browse_select_all(App *app, void *state);

void browse_tag(App *app, void *state);
void browse_undo_tags(App *app, void *state);
/* Brings the list up to date with tags that this process has changed. */
void browse_tags_changed(App *app, void *state);
/* Opens the counts on the tags, where they can be renamed. */
void browse_count_tags(App *app, void *state);
