/* Scores what a screen is looking at, then what it will look at next, and remembers the latest results. */
#include "assay/study/runs/live.h"

#include "assay/base/progress.h"
#include "assay/study/corpus/evidence.h"
#include "assay/study/jobs/worker.h"

#include <stdlib.h>

enum { CACHED_BYTES = 16 << 20 /* of requests and replies */ };
/* How long the item on screen waits for another before a worker that is quick to start is replaced, and
 * before one is that has a model to map. */
#define PATIENCE_SECONDS 0.25
#define MODEL_PATIENCE_SECONDS 1.0

_Static_assert((int)LIVE_DESCRIPTORS == (int)WORKER_DESCRIPTORS, "one worker serves a Live");

typedef struct {
    Uid key;
    Job *job;        /* NULL in a free entry. The worker owns it while the entry is the running one */
    Scoring scoring; /* the job's, once that is finished */
    uint64_t used;   /* when it was last asked for or prefetched */
} Entry;

struct Live {
    Arena arena;
    Scorer scorer;
    Worker *worker;
    Entry entries[LIVE_CACHED_ITEMS];
    /* The worker gets one job at a time, so that all others can still be dropped. */
    Entry *wanted, *word, *running;
    uint64_t requests;
    double wanted_seconds; /* when `wanted` was asked for */
    double start_seconds;  /* the most that a start can cost: what the first reply took; 0 until then */
};

Live *live_open(Store *store, const ScorerSpec *spec, Error *error) {
    Live *live = memory_new(1, sizeof *live);
    if (!evidence_configure_scorer(store, &live->arena, spec, &live->scorer, error)) {
        arena_free(&live->arena);
        free(live);
        return NULL;
    }
    live->worker = worker_open(&live->scorer, 0);
    worker_lower_priority(live->worker);
    return live;
}

static void forget(Live *live, Entry *entry) {
    if (entry == live->running) {
        worker_cancel(live->worker);
        live->running = NULL;
    } else {
        job_free(entry->job);
    }
    live->word = entry == live->word ? NULL : live->word;
    *entry = (Entry){0};
}

void live_close(Live *live) {
    if (!live)
        return;
    for (Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        forget(live, entry);
    worker_close(live->worker, 0);
    arena_free(&live->arena);
    free(live);
}

const Scorer *live_scorer(const Live *live) {
    return &live->scorer;
}

static bool is_waiting(const Live *live, const Entry *entry) {
    return entry->job && entry->scoring.state == SCORING_PENDING && entry != live->running;
}

static Entry *find(Live *live, Uid key) {
    for (Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        if (entry->job && uid_equal(entry->key, key))
            return entry;
    return NULL;
}

/* Drops the finished entries that were used longest ago until the cache is within bounds with one to spare.
 */
static Entry *make_room(Live *live) {
    for (;;) {
        Entry *spare = NULL, *oldest = NULL;
        size_t size = 0;
        for (Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++) {
            size += entry->job ? entry->job->size : 0;
            if (!entry->job)
                spare = entry;
            else if (entry->scoring.state != SCORING_PENDING && entry != live->wanted &&
                     entry != live->word && (!oldest || entry->used < oldest->used))
                oldest = entry;
        }
        if (!oldest || (spare && size <= CACHED_BYTES))
            return spare;
        forget(live, oldest);
    }
}

static Entry *add(Live *live, Uid key, const Item *item) {
    Entry *entry = make_room(live);
    Job *job = job_new(&live->scorer, item);
    *entry = (Entry){.key = key, .job = job, .scoring = job->scoring, .used = ++live->requests};
    return entry;
}

static void dispatch(Live *live) {
    if (live->running)
        return;
    Entry *next = NULL;
    for (Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        if (is_waiting(live, entry) && (!next || entry->used < next->used))
            next = entry;
    if (!next)
        return;
    if (next != live->wanted && live->word && is_waiting(live, live->word))
        next = live->word;
    live->running = next;
    worker_submit(live->worker, next->job);
}

void live_rest(Live *live) {
    for (Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        if (is_waiting(live, entry))
            forget(live, entry);
    live->wanted = NULL;
}

const Verdict *live_recall(const Live *live, int64_t row) {
    for (const Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        if (entry->scoring.state == SCORING_READY && entry->job->row == row && !entry->job->item.focus.count)
            return &entry->scoring.verdict;
    return NULL;
}

const Scoring *live_ask(Live *live, const Item *item) {
    const Uid key = item_content_hash(item);
    if (live->wanted && uid_equal(live->wanted->key, key))
        return &live->wanted->scoring;
    live_rest(live);
    live->wanted_seconds = clock_seconds();
    live->wanted = find(live, key);
    live->wanted = live->wanted ? live->wanted : add(live, key, item);
    live->wanted->used = ++live->requests;
    dispatch(live);
    return &live->wanted->scoring;
}

const Scoring *live_ask_word(Live *live, const Item *item, Range word) {
    if (!live->scorer.type->takes_focus)
        return NULL;
    const Uid key = uid_add(item_content_hash(item), &word, sizeof word);
    if (live->word && !uid_equal(live->word->key, key) && is_waiting(live, live->word))
        forget(live, live->word);
    Item focused = *item;
    focused.focus = (RangeList){.items = &word, .count = 1};
    live->word = find(live, key);
    live->word = live->word ? live->word : add(live, key, &focused);
    live->word->used = ++live->requests;
    dispatch(live);
    return &live->word->scoring;
}

void live_prefetch(Live *live, const Item *item) {
    const Uid key = item_content_hash(item);
    size_t waiting = 0;
    for (const Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        waiting += is_waiting(live, entry);
    if (waiting < LIVE_PREFETCHED_ITEMS && !find(live, key))
        add(live, key, item);
    dispatch(live);
}

void live_retry(Live *live) {
    for (Entry *entry = live->entries; entry < live->entries + LIVE_CACHED_ITEMS; entry++)
        if (entry->scoring.state == SCORING_FAILED && entry != live->wanted)
            forget(live, entry);
    if (live->wanted && live->wanted->scoring.state == SCORING_FAILED)
        live->wanted->scoring = live->wanted->job->scoring = (Scoring){0};
    worker_forgive(live->worker);
    dispatch(live);
}

size_t live_descriptors(const Live *live, struct pollfd descriptors[LIVE_DESCRIPTORS]) {
    return worker_descriptors(live->worker, descriptors);
}

int live_timeout_ms(const Live *live) {
    return worker_timeout_ms(live->worker);
}

/* Waiting as long as a new start would take never costs more than twice what the better choice does. */
static double patience_seconds(const Live *live) {
    const ScorerType *type = live->scorer.type;
    if (!type->serve)
        return type->load_seconds > 0 ? MODEL_PATIENCE_SECONDS : PATIENCE_SECONDS;
    if (live->start_seconds > 0)
        return MAX(live->start_seconds, PATIENCE_SECONDS);
    /* A user's program that has never replied may be loading, and would have all that to do again. */
    const double spent_seconds = worker_busy_seconds(live->worker) - (clock_seconds() - live->wanted_seconds);
    return MAX(spent_seconds, MODEL_PATIENCE_SECONDS);
}

static bool is_held_up(const Live *live) {
    return live->running && live->wanted && is_waiting(live, live->wanted) &&
           clock_seconds() - live->wanted_seconds > patience_seconds(live);
}

bool live_pump(Live *live) {
    /* One reply at most, so that a key never waits behind several. */
    const Job *job = worker_collect(live->worker);
    const bool is_wanted = job && (live->running == live->wanted || live->running == live->word);
    if (job) {
        live->start_seconds = live->start_seconds > 0 ? live->start_seconds : job->scoring.seconds;
        live->running->scoring = job->scoring;
        live->running = NULL;
    } else if (is_held_up(live)) {
        forget(live, live->running);
    }
    dispatch(live);
    return is_wanted;
}
