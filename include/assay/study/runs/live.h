/* Scoring for screens: one scorer in the background, and no call that waits for it. What it gives is cached
 * in memory and never stored. The worker has a low priority, and is replaced if it keeps the item that is
 * asked for waiting behind another. A screen's loop is:
 *
 *     const Scoring *scoring = live_ask(live, &item);      draw it, whatever its state
 *     live_prefetch(live, &next_item);
 *     poll() on the keyboard and live_descriptors, for at most live_timeout_ms
 *     if (live_pump(live)) draw again
 */
#pragma once

#include "assay/scorers/scorer.h"
#include "assay/store/store.h"

#include <poll.h>

enum { LIVE_DESCRIPTORS = 3, LIVE_CACHED_ITEMS = 64, LIVE_PREFETCHED_ITEMS = 8 };

typedef struct Live Live;

/* Copies the spec: `&(ScorerSpec){.name = "lexical"}`. The worker starts with the first request.
 * A scorer that searches gets the corpus that the store has now; the store may be NULL.
 * NULL for an unknown scorer or a bad option. */
Live *live_open(Store *store, const ScorerSpec *spec, Error *error);
/* Ends the worker. Takes NULL. */
void live_close(Live *live);
const Scorer *live_scorer(const Live *live);

/* Where the item's scoring stands; cheap enough for every frame. The item needs its source, is copied, and is
 * known by its texts, so an edited copy will do. Asking for another item than last time drops the requests
 * that still wait. The result is never NULL, is updated by live_pump, and is valid until another item is
 * asked for. Its verdict's rater is the scorer's name. */
const Scoring *live_ask(Live *live, const Item *item);
/* The exact call on one word of the item last asked for, which is done before any prefetching; NULL if the
 * scorer has no exact mode (ScorerType.takes_focus). The verdict has only that word, and a span on it if it
 * is flagged. Asking for another word drops one that still waits. The result is updated by live_pump, and is
 * valid until another word or item is asked for. */
const Scoring *live_ask_word(Live *live, const Item *item, Range word);
/* Asks for no item: drops the requests that still wait, and ends the life of the last result. */
void live_rest(Live *live);
/* The verdict on the stored item in that row if it is cached, until the next request; else NULL. */
const Verdict *live_recall(const Live *live, int64_t row);
/* Scores the item when there is nothing else to do. Call it after live_ask, the likeliest item first. */
void live_prefetch(Live *live, const Item *item);
/* Forgets the failures, and gives a scorer that was given up on another chance. */
void live_retry(Live *live);

/* Fills in what to poll, and returns how many. They change, so ask before each poll. */
size_t live_descriptors(const Live *live, struct pollfd descriptors[LIVE_DESCRIPTORS]);
/* The longest that a poll may wait before the next live_pump; -1 for no limit. */
int live_timeout_ms(const Live *live);
/* Does what can be done without waiting. True when the item or word last asked for has just stopped being
 * pending. */
bool live_pump(Live *live);
