/* Renaming and merging tags on a screen. */
#pragma once

#include "assay/ui/app.h"

/* It must outlive the prompt. Set `changed` and `context`, and free the arena. */
typedef struct {
    void (*changed)(App *app, void *context);
    void *context;

    Arena arena;
    App *app;
    const char *tag;    /* that the open prompt renames */
    StringList renamed; /* the old names, for undo */
} TagRenamer;

void tag_rename_ask(App *app, TagRenamer *renamer, const char *tag);
/* There must be one in `renamed`. */
void tag_rename_undo(App *app, TagRenamer *renamer);
