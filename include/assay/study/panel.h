/* Several live scorers side by side, and getting the models that they lack. No call waits for either. */
#pragma once

#include "assay/study/background.h"
#include "assay/study/live.h"

enum { PANEL_SEATS = 8 };

typedef struct {
    const char *name;
    Live *live;           /* NULL until its models are here */
    const char *missing;  /* the model that it lacks, or NULL */
    Background *download; /* of that model, once panel_download has started it; its tally is in bytes */
    const char *failure;  /* why the download, or the start after it, failed; or NULL */
    bool has_warned;      /* for screens to set */
} Seat;

/* {0} is empty. */
typedef struct {
    Arena arena;
    Store *store; /* whose corpus its scorers search, or NULL */
    Seat seats[PANEL_SEATS];
    size_t count;
} Panel;

/* Ends the workers and the downloads; a download goes on from there when it is started again. */
void panel_free(Panel *panel);
/* NULL if the scorer has no seat. Seats move when one is removed. */
Seat *panel_find(Panel *panel, const char *name);
/* Seats a scorer of spans or rankings, unless it has a seat. The name must come from the user, and never from
 * a study. On failure *missing is the model to download, if that is what is wrong, and else NULL. */
bool panel_add(Panel *panel, const ScorerSpec *spec, const char **missing, Error *error);
/* Starts to download the model for the scorer, which is seated now and starts when the model is here. */
bool panel_download(Panel *panel, const char *name, const char *model, Error *error);
void panel_remove(Panel *panel, const char *name);
/* Follows the downloads; call it a few times a second while a seat has one. True when one has just ended. */
bool panel_tend(Panel *panel);
/* What the scorer has made of the item in that row, if that is still cached; else NULL. */
const Verdict *panel_recall(Panel *panel, const char *name, int64_t row);

typedef struct {
    const char *name, *summary;
} ScorerOffer;
typedef LIST(ScorerOffer) ScorerOffers;
/* The scorers that could be seated for that kind of item: ours, and those in the user's config. */
bool panel_list_offers(Arena *arena, ItemKind kind, ScorerOffers *offers, Error *error);

/* A copy of the item with a range of its output, or of its source, replaced. It has no row, so that nothing
 * takes it for the stored item, and it borrows all that is unchanged. */
Item scratch_edit(Arena *arena, const Item *item, bool in_source, Range range, const char *text);
