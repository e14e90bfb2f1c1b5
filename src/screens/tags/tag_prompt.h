/* Tagging, for any screen that shows items: the prompt behind `#`, and undo. */
#pragma once

#include "assay/screens/workbench.h"
#include "assay/study/tags/tags.h"

/* All of it is copied, but for `context`. */
typedef struct {
    const int64_t *rows; /* one item, or a selection */
    size_t count;
    const char *name; /* what the title calls them: "B's output". NULL gives "this item" or "12 items" */
    /* A span of the one item's item_target that the user may switch to, or {0}. */
    Range span;
    bool starts_on_span;
    /* While the prompt is open, it keeps here the span that it is on, or {0}, for highlighting. May be NULL.
     */
    Range *highlight;
    /* After a change, which is on disk by then. May be NULL. */
    void (*changed)(App *app, void *context);
    void *context;
} TagPrompt;

/* Docks the prompt below the screen. In a read-only study it only says so. */
void tag_prompt_open(App *app, const TagPrompt *prompt);

/* Takes back the person's latest tagging, and says what it did. True if anything changed. */
bool tag_undo(App *app);
/* False, with a warning, in a read-only study. */
bool tag_may_write(App *app);
/* An item's tags and notes in one line: "#date #name · a note". "" without any. */
const char *tag_line(Store *store, Arena *arena, int64_t row);

extern const ViewType tag_prompt_view;
