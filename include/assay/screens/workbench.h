/* What all screens share, and the ways into each of them. */
#pragma once

#include "assay/store/filter/filter.h"
#include "assay/study/runs/live_scorers.h"
#include "assay/study/select.h"
#include "assay/study/work/work.h"
#include "assay/ui/app.h"

typedef struct {
    const char *rater;
    int step; /* of a curve */
} Threshold;

/* What the user has chosen to compare in the inspector, which holds until the program ends. */
typedef struct {
    LiveScorers live_scorers;
    bool has_begun;             /* the default scorers have been started, or others in their place */
    const char *verifier_model; /* that `verifier` lacks, while its download is on offer; or NULL */
    const char *ref;            /* never NULL */
    const char *favourite;      /* the rater that the inspector opens on, or NULL */
    StringList hidden;          /* stored raters */
    LIST(Threshold) thresholds;
    bool shows_curve;
} ScorerComparison;

typedef struct Workbench {
    Arena arena;
    Store *store;
    const char *name;   /* the study's, without folder and extension */
    const char *person; /* --as, or else the login name */
    const char *ref;    /* never NULL */
    bool is_ref_named;  /* by --ref */
    ScorerSpec scorer;  /* what `live` runs; never from the study */
    Live *live;         /* the scorer that assists a task; NULL until a screen starts it */
    ScorerComparison comparison;
    struct Background *background; /* scoring that the list has started, or NULL */
    struct Learning *learning;     /* the training that it has started, or NULL */
    const Options *options;        /* for the task's screen; may be NULL */
    bool is_read_only;
    bool has_given_notice; /* of offensive material */
    bool keeps_bookmark;   /* the first list records where it is left */
    bool omits_invalid;    /* from the reports of probes */
    int64_t mark_count;    /* goes up whenever an item's validity is marked */
} Workbench;

/* {0} browses the whole study. */
typedef struct {
    const char *person, *where, *ref, *sort;
    const char *task;         /* starts on that task's screen, with no list behind it */
    const char *greeting;     /* a notice on the first screen */
    LIST(ScorerSpec) scorers; /* the inspector's; without any, lexical */
    const Options *options;   /* for the task's screen; may be NULL */
    const char *verify;       /* this and the next three are as in a WorkRequest */
    StringList raters;
    bool adjudicates, is_unblinded;
    bool is_read_only, with_tour;
    const char *view;    /* a saved view's name; `where` narrows it, and `ref` and `sort` replace its own */
    const char *compare; /* "FIELD=A,B" or "FIELD": starts on those systems, with `raters` and `options` */
    bool resumes;        /* starts where the person left the study */
} WorkbenchRequest;

/* The person at the screen, where the request names none. */
const char *workbench_login_name(Arena *arena);
/* Runs the screens until the user quits. A bad request fails before the terminal is touched. */
bool workbench_run(Store *store, const WorkbenchRequest *request, Error *error);

/* The items that a list shows and the inspector steps through. It belongs to the list. */
typedef struct {
    IntList rows;         /* so far, until is_complete */
    const Filter *filter; /* that found them, or NULL */
    bool is_complete;
    size_t index;      /* the item in hand; the inspector moves it, and the list follows */
    const char *label; /* the filter, or what the list was opened from; NULL for the whole study */
    const char *rater; /* whom the inspector compared under this filter, by the user's choice; or NULL */
    /* Finds rows for a few milliseconds more; the inspector calls it when idle, until is_complete. */
    bool (*grow)(void *list, Error *error);
    /* Asks for a new filter, as `/` does in the list, and calls `changed` if there are then items to show. */
    void (*refilter)(App *app, void *list, void (*changed)(App *app, void *context), void *context);
    void *list;
} ListedItems;

/* Pushes the inspector on the trail's item in hand. The trail must outlive it. */
void inspect_open(App *app, ListedItems *listed);

/* Whether the task's type has a screen. */
bool task_screen_exists(const char *type);
/* Pushes the task's screen on the first unjudged unit. The person is the workbench's. */
bool task_screen_open(App *app, WorkRequest request, Error *error);

/* What the task screens take with --option. */
extern const OptionSpec task_screen_options[];
