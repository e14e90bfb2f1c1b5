/* The list of items, for the files that make it up and the screens that it leads to. */
#pragma once

#include "assay/reports/reports.h"
#include "assay/screens/workbench.h"
#include "assay/study/jobs/stepper.h"
#include "assay/study/present/views.h"
#include "assay/ui/listing.h"
#include "assay/ui/pane.h"
#include "browse_tags.h"
#include "screens/probe/probe.h"

/* A small study is settled within the key that asked, so that the keys typed after it act on the result. */
static const double LIST_SLICE_SECONDS = 0.005, AT_ONCE_SECONDS = 0.025;

#define BROWSE_TITLE "Items"

/* --- browse_catalog.c: what the study has, and so what the list can show and offer --- */

typedef struct {
    const char *name;
    size_t value_count; /* counted up to FEW_VALUES + 1 */
    int width_col;      /* of the widest of those values */
    int merit;          /* as a column; 0 for none */
} CatalogField;
enum { FEW_VALUES = 24 };

typedef struct {
    Arena arena;
    LIST(CatalogField) fields; /* without `id`; those that tell items apart best come first */
    RaterList raters;          /* those who judge whole items, the reference first */
    RaterList all_raters;
    const char *kind;      /* of every item, or NULL if they differ */
    const char *tag_field; /* the one of the fields that means the tags, or NULL */
} Catalog;

/* On failure the catalog is as it was. */
bool catalog_load(Catalog *catalog, const Workbench *bench, Error *error);
/* "2,103 outputs". */
const char *catalog_count(const Catalog *catalog, Arena *arena, int64_t count);
/* The words of the query language that could stand for `word`. */
StringList catalog_complete(const Catalog *catalog, Store *store, Arena *arena, const char *word);

/* --- browse_rows.c: finding and ordering the rows --- */

/* One run of the filter. */
typedef struct {
    Arena arena;
    Filter *filter;
    IntList found; /* in study order */
    bool is_complete;
} Search;

/* What the rows that were drawn under this filter had in a column. It only ever grows. */
typedef struct {
    int width_col; /* 0 while all were empty */
    bool has_rows, varies;
    uint64_t first_hash;
} ColumnSeen;
enum { WATCHED_FIELDS = 8, WATCHED_RATERS = 64 };

/* `values` are those of the catalog's fields, and both arrays are in its order. */
typedef struct {
    ColumnSeen id, tags, values[WATCHED_FIELDS], raters[WATCHED_RATERS];
    bool has_given_ids;
    size_t field_count, rater_count; /* of that catalog */
} ColumnsSeen;

typedef struct {
    Arena arena;
    Workbench *bench;
    Catalog catalog;
    const char *origin;        /* what the list was opened from, or NULL */
    const IntList *within;     /* the only rows that it may show, in study order; or NULL */
    const char *where, *order; /* or NULL */
    StringList earlier_filters;
    ListedItems listed;
    bool is_filter_restored; /* from the last session, and not changed since */
    SavedView
        comparison; /* that the screen above it showed, once that has closed and until the list resumes */
    int64_t compared_row;
    const char *pairing_hint; /* if the study has systems to compare; or NULL */
    bool has_sought_systems;
    bool is_inspecting; /* the screen above it shows the item in hand */

    /* A new order, or a second look at a study that has changed, replaces the rows only when it is ready. */
    Search search, next_search;
    Stepper *sorter;
    Arena sorted_arena, sorting_arena;
    IntList sorting;
    bool must_sort, keeps_place;
    int64_t generation;
    double looked_seconds, next_look_seconds;

    Listing listing;
    RowMarks marks;
    ColumnsSeen seen;
    Pane preview;
    int64_t preview_row;
    ProbeCard card;       /* the preview of a probe's item */
    int64_t card_version; /* of the study and its marks, when that was made */
    bool flips_preview;   /* the user wants the opposite of what the terminal's size suggests */

    /* Who asked for the filter prompt, if not the list itself. */
    void (*filter_changed)(App *app, void *context);
    void *filter_context;
    StringList offered; /* what each row of the open menu stands for */
} Browse;

/* Starts on the first row of a new filter. On failure, which with `needs_match` includes finding nothing,
 * the list is as it was. */
bool rows_filter(Browse *browse, const char *where, bool needs_match, Error *error);
/* NULL is study order. */
bool rows_sort(Browse *browse, const char *order, Error *error);
/* Looks at the study again, and keeps the user's place. */
bool rows_refresh(Browse *browse, Error *error);
/* ListedItems.grow: a slice of the search alone, which never moves a row. */
bool rows_grow(void *list, Error *error);
/* A slice of whatever is left to do. */
bool rows_work(Browse *browse, Error *error);
bool rows_are_settled(const Browse *browse);
void rows_free(Browse *browse);

/* --- browse.c --- */

typedef struct {
    const char *where, *order;
    const char *origin;
    const IntList *within; /* must outlive the list */
    Browse **opened;       /* is given the list, unless it is NULL */
} BrowseRequest;
bool browse_open(App *app, const BrowseRequest *request, Error *error);
/* A filter that the user chose, and can take back. */
bool browse_filter(App *app, Browse *browse, const char *where, Error *error);
/* Adds a term to the filter. */
void browse_narrow(App *app, Browse *browse, const char *term);
/* Scores the study with `lexical` in the background. */
void browse_score(App *app, void *state);

/* --- browse_draw.c --- */

void browse_draw(App *app, void *state, Canvas *canvas, Rect area);

/* --- learning.c and learning_draw.c: training `verifier` on the study's labels, in the background --- */

typedef enum {
    LEARNING_DOWNLOADING,
    LEARNING_TRAINING,
    LEARNING_SCORING,
    LEARNING_STOPPED,
    LEARNING_FAILED,
    LEARNING_DONE
} LearningStage;

/* It lives in the workbench's arena, and goes on when its screen is left. */
typedef struct Learning {
    Workbench *bench;
    Browse *browse; /* the list under it, while it is shown */
    const char *ref, *weights_path;
    LearningStage stage;
    Background *child; /* in the first three stages */
    bool is_stopping, is_shown;
    const char *outcome; /* the last paragraph that the training printed; NULL until it has succeeded */
    const char *message; /* a warning, or what became of the last command; or NULL */
    const char *missing; /* the model that it lacks, or NULL */
    /* Of the present activity, for the time that is left. */
    const char *activity;
    int64_t first_done;
    double first_seconds, seconds_left; /* the second is 0 while unknown */
} Learning;

/* Opens the item in hand, of a list that has one. */
void browse_inspect(App *app, void *state);
/* Asks whose labels to learn from, or goes back to the training that was started. */
void browse_learn(App *app, void *state);
/* Stops it, so that it can be resumed. Takes NULL. */
void learning_close(Learning *learning);
void learning_draw(App *app, void *state, Canvas *canvas, Rect area);
/* One line, for below the list. */
void learning_draw_progress(const Learning *learning, Canvas *canvas, Rect line);

/* --- browse_page.c --- */

/* STUDY + suffix + ".html" in the current folder, and never an earlier page's name. */
const char *browse_name_page(Arena *arena, const Store *store, const char *suffix);
void browse_write_page(App *app, void *state);

/* --- browse_menus.c; each `state` is the list --- */

void browse_ask_failures(App *app, void *state);
void browse_ask_order(App *app, void *state);
void browse_ask_reference(App *app, void *state);
void browse_ask_task(App *app, void *state);
void browse_ask_report(App *app, void *state);
bool browse_has_probes(const void *state);
/* Asks only if the study has answers to several. */
void browse_ask_probe(App *app, void *state);

/* --- counts.c, report.c and tour.c --- */

void counts_open(App *app, void *state);
/* NULL for the first field. */
void counts_open_on(App *app, Browse *browse, const char *first_field);
/* On the list's rows. */
void report_open(App *app, Browse *browse, const char *name, const char *task);
/* The same with the request's name, field and options, which are copied. */
void report_open_grouped(App *app, Browse *browse, const ReportRequest *request);
/* Its state lives in the workbench's arena. */
void tour_start(App *app);

extern const ViewType browse_view, counts_view, learning_view;
