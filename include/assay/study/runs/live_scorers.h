/* Several live scorers side by side, and getting the models that they lack. No call waits for either. */
#pragma once

#include "assay/study/jobs/background.h"
#include "assay/study/runs/live.h"

/* Ends the name of one that has weights of the user's. */
#define LIVE_TUNED_SUFFIX " (tuned)"

enum { MOST_LIVE_SCORERS = 8 };

typedef struct {
    const char *name;
    Live *live;           /* NULL until its models are here */
    const char *missing;  /* the model that it lacks, or NULL */
    Background *download; /* of that model, once it is started; its status is in bytes */
    const char *failure;  /* why the download, or the start after it, failed; or NULL */
    bool has_warned;      /* for screens to set */
} LiveScorer;

/* {0} is empty. */
typedef struct {
    Arena arena;
    Store *store; /* whose corpus its scorers search, or NULL */
    LiveScorer entries[MOST_LIVE_SCORERS];
    size_t count;
} LiveScorers;

/* Ends the workers and the downloads; a download goes on from there when it is started again. */
void live_scorers_free(LiveScorers *live_scorers);
/* NULL if the scorer is not among them. They move when one is removed. */
LiveScorer *live_scorers_find(LiveScorers *live_scorers, const char *name);
/* Adds a scorer of spans or rankings, unless it is there. The name must come from the user, and never from
 * a study. On failure *missing is the model to download, if that is what is wrong, and else NULL. */
bool live_scorers_add(LiveScorers *live_scorers, const ScorerSpec *spec, const char **missing, Error *error);
/* Starts to download the model for the scorer, which is added now and starts when the model is here. */
bool live_scorers_download(LiveScorers *live_scorers, const char *name, const char *model, Error *error);
void live_scorers_remove(LiveScorers *live_scorers, const char *name);
/* Follows the downloads; call it a few times a second while there is one. True when one has just ended. */
bool live_scorers_tend(LiveScorers *live_scorers);
/* What the scorer has made of the item in that row, if that is still cached; else NULL. */
const Verdict *live_scorers_recall(LiveScorers *live_scorers, const char *name, int64_t row);

typedef struct {
    const char *name, *summary;
} ScorerOffer;
typedef LIST(ScorerOffer) ScorerOffers;
/* The scorers that could be added for that kind of item: ours, and those in the user's config. */
bool live_scorers_list_offers(Arena *arena, ItemKind kind, ScorerOffers *offers, Error *error);

/* A copy of the item with a range of its output, or of its source, replaced. It has no row, so that nothing
 * takes it for the stored item, and it borrows all that is unchanged. */
Item scratch_edit(Arena *arena, const Item *item, bool in_source, Range range, const char *text);
