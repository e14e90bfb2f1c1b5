/* Views: what a list or a comparison shows, saved in the study under a name. */
#pragma once

#include "assay/base/options.h"
#include "assay/store/store.h"

/* Its name is the view's. Its body has the members of a SavedView, or else "deleted". */
#define RECORD_VIEW "view"

/* Each member may be NULL. Views come with other people's studies, so a rater's name only ever chooses among
 * verdicts and scorers that are there already. */
typedef struct {
    const char *name;
    const char *where, *order;
    const char *ref;                      /* NULL means gold */
    const char *rater;                    /* the compared one */
    const char *field, *baseline, *other; /* of a comparison: all three, or none */
    Options options;                      /* of the comparison */
} SavedView;
typedef LIST(SavedView) SavedViews;

/* Those in force, by name. */
bool views_list(Store *store, Arena *arena, SavedViews *views, Error *error);
/* An unknown name is an error that suggests the nearest. */
bool views_find(Store *store, Arena *arena, const char *name, SavedView *view, Error *error);
/* In place of any view of its name. */
bool views_save(Store *store, const SavedView *view, Error *error);
bool views_delete(Store *store, const char *name, Error *error);

/* One line, without the name: "model:b · by length ↓". */
const char *view_describe(Arena *arena, const SavedView *view);
/* All but the name. */
cJSON *view_write(Arena *arena, const SavedView *view);
/* Borrows from the object, which may be NULL. What is no text is left out. */
SavedView view_read(Arena *arena, const cJSON *object);
/* Whether the record at that index, of a list from store_list_records, is a view in force. */
bool view_is_in_force(const RecordList *records, size_t index);
