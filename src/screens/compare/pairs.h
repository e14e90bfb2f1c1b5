/* The screen that sets two systems side by side: the way in, its state, and the parts that its files share.
 */
#pragma once

#include "assay/reports/systems.h"
#include "assay/ui/item_panes.h"
#include "screens/browse/browse_views.h"
#include "screens/live_watch.h"

/* What is NULL is asked for, or chosen if there is no real choice. */
typedef struct {
    const char *field;
    const char *values[2]; /* the baseline's first */
    const char *rater;
    Options options;   /* of systems_options, but for those that name systems */
    bool is_recalled;  /* from a view or a bookmark, which never starts a scorer */
    int64_t first_row; /* the second system's output to start on, or 0 */
} PairChoice;

/* Pushes the screen on the list's items. It copies the choice, and fails on a name that the study lacks. */
bool pairs_open(App *app, Browse *browse, const PairChoice *choice, Error *error);
/* Reads "FIELD=A,B" or "FIELD". */
bool pairs_parse(Store *store, Arena *arena, const char *text, PairChoice *choice, Error *error);
/* As a handler of the list's. */
void pairs_open_from_list(App *app, void *state);
/* A few words on what the list's items could be compared by, in its arena. NULL if there is nothing, or if
 * there are too many to tell at once. */
const char *pairs_hint(Browse *browse);

/* One output of the pair in hand. */
typedef struct {
    Item item;
    VerdictList verdicts;
    const Verdict *verdict; /* the rater's, or NULL */
    ItemPanes panes;
} ShownSide;

/* How the pairs changed by one rater. */
typedef struct {
    const char *name;
    int64_t judged_count, worse_count, better_count;
    bool goes_by_score;
} RaterTally;

/* All that is worked out for a choice. */
typedef struct {
    Arena arena;
    Systems systems;
    PairingFields candidates; /* while no field is chosen */
    RaterList known;
    StringList raters;
    LIST(RaterTally) tallies; /* of the first so many of those */
    SystemRater rater;        /* its name is NULL if there is none */
    size_t numbers[2];
    PairedSystems paired;
    IntList order;
} Pairing;

typedef struct {
    Arena arena;
    Browse *browse;
    PairChoice choice;

    Stepper *stepper;
    Pairing pairing;
    bool is_ready;       /* the pairing is done, as far as the choice goes */
    const char *failure; /* or NULL */
    bool awaits_scores, has_scored;

    size_t index; /* in the order */
    Arena pair_arena;
    ShownSide sides[2];
    const char *other_calls; /* the other raters' on this pair; may be empty */
    size_t side;             /* the output with the cursor, or that had it last */
    bool has_pair, shares_source, input_has_focus;
    Range tagged_span; /* while the prompt for tags is on one */
    Range followed;    /* the evidence that the input was last scrolled to */

    Live *live; /* for evidence, where no verdict has any; or NULL */
    LiveWatch watch;
    const Scoring *scoring; /* or NULL */
    size_t scored_side;

    int64_t inspected_rows[2];
    ListedItems inspected;
} PairScreen;

/* pairs_work.c */
/* Forgets the pairing, which `pairs_work` then makes anew for the choice. */
void pairs_restart(PairScreen *screen);
/* A slice of that; true if more is left. */
bool pairs_work(App *app, PairScreen *screen);
/* Completes the tallies, which a large study leaves until they are asked for. */
bool pairs_tally(Pairing *pairing, Error *error);
/* On failure the pair in hand stays. */
void pairs_load(App *app, PairScreen *screen, size_t index);
const OutputPair *pairs_in_hand(const PairScreen *screen);
/* The panes whose input shows: the same for both outputs, unless their sources differ. */
ItemPanes *pairs_input(PairScreen *screen);
/* The index of the first pair with that change, or of where it would be. */
size_t pairs_first_with(const PairScreen *screen, PairChange change);

/* pairs_choose.c */
/* Asks for the first thing that the choice lacks. */
void pairs_ask_missing(App *app, PairScreen *screen);
void pairs_ask_systems(App *app, void *state);
void pairs_ask_rater(App *app, void *state);
void pairs_swap(App *app, void *state);
void pairs_flip_pairing(App *app, void *state);
/* It borrows from the screen. */
SavedView pairs_present_view(const PairScreen *screen);
void pairs_ask_views(App *app, void *state);
void pairs_write_page(App *app, void *state);
void pairs_open_report(App *app, void *state);

/* pairs_draw.c */
void pairs_draw(App *app, void *state, Canvas *canvas, Rect area);

extern const ViewType pairs_view;
