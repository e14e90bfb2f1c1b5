/* Keeps the live scorers at work for the inspector, without ever waiting for them. */
#include "inspect.h"

#include "assay/base/strings.h"
#include "assay/scorers/lexical/lexicon.h"
#include "assay/scorers/weights.h"
#include "assay/tasks/tasks.h"

enum { PREFETCHED_ITEMS = 2 };
/* How long the cursor stays on a word before that is computed exactly, and how often downloads are looked at.
 */
static const double REST_SECONDS = 0.25, DOWNLOAD_SECONDS = 0.1;

static bool has_stored_line(const Inspector *inspector, const char *name) {
    for (size_t i = 0; i < inspector->stored.count; i++)
        if (string_equal(inspector->stored.items[i].name, name))
            return true;
    return false;
}

static void start_default(App *app, ScorerComparison *comparison) {
    const char *missing = NULL;
    Error error;
    comparison->has_begun = true;
    if (!live_scorers_add(&comparison->live_scorers, &(ScorerSpec){.name = scorer_lexical.name}, &missing,
                          &error))
        app_error(app, &error);
    if (weights_are_shipped(&scorer_verifier) &&
        !live_scorers_add(&comparison->live_scorers, &(ScorerSpec){.name = scorer_verifier.name},
                          &comparison->verifier_model, &error) &&
        !comparison->verifier_model)
        app_error(app, &error);
}

/* The shipped verifier reads English, and needs a source. */
bool inspect_offers_verifier(const void *state) {
    const Inspector *inspector = state;
    const Item *item = &inspector->item;
    return inspector->comparison->verifier_model && item->kind == ITEM_OUTPUT && item->source &&
           lexicon_covers(item->lang) &&
           !live_scorers_find(&inspector->comparison->live_scorers, scorer_verifier.name);
}

void inspect_get_verifier(App *app, void *state) {
    Inspector *inspector = state;
    ScorerComparison *comparison = inspector->comparison;
    Error error;
    if (!live_scorers_download(&comparison->live_scorers, scorer_verifier.name, comparison->verifier_model,
                               &error)) {
        app_error(app, &error);
        return;
    }
    comparison->verifier_model = NULL;
    inspect_ask_live(app, inspector);
}

static const Scoring *ask(App *app, const Inspector *inspector, LiveScorer *entry) {
    const bool is_ranked = inspect_has_question(inspector);
    if ((inspector->item.kind != ITEM_OUTPUT && !is_ranked) ||
        !(live_scorer(entry->live)->kinds & 1U << inspector->item.kind) ||
        has_stored_line(inspector, entry->name)) {
        live_rest(entry->live);
        return NULL;
    }
    const char *warning =
        scorer_language_warning(app_scratch(app), live_scorer(entry->live), &inspector->item);
    if (warning && !entry->has_warned)
        app_warn(app, "%s", warning);
    entry->has_warned |= warning != NULL;
    return live_ask(entry->live, &inspector->item);
}

void inspect_ask_live(App *app, Inspector *inspector) {
    LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    if (!inspector->comparison->has_begun && inspector->item.kind == ITEM_OUTPUT)
        start_default(app, inspector->comparison);
    inspector->prefetched = 0;
    inspector->is_trail_set = false;
    inspector->resting = (Range){0};
    for (size_t i = 0; i < live_scorers->count; i++) {
        inspector->asked[i].item =
            live_scorers->entries[i].live ? ask(app, inspector, &live_scorers->entries[i]) : NULL;
        inspector->asked[i].word = NULL;
    }
}

/* An item that cannot be read is reported when the user gets to it. */
static void prefetch(Arena *arena, const Inspector *inspector, int64_t row) {
    Store *store = inspector->bench->store;
    const LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    Item item;
    VerdictList verdicts;
    Error error;
    if (!store_get_item(store, arena, row, ITEM_WHOLE, &item, &error) || item.kind != ITEM_OUTPUT ||
        !store_get_verdicts(store, arena, row, (VerdictRequest){.task = task_spans.name}, &verdicts, &error))
        return;
    for (const LiveScorer *entry = live_scorers->entries; entry < live_scorers->entries + live_scorers->count;
         entry++)
        if (entry->live && !verdicts_find(&verdicts, task_spans.name, entry->name))
            live_prefetch(entry->live, &item);
}

static void ask_resting_word(App *app, Inspector *inspector) {
    const LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    const Range word = inspector->panes.output.cursor;
    const bool has_moved = !range_equal(word, inspector->resting);
    inspector->resting = word;
    inspector->rested_seconds = has_moved ? clock_seconds() : inspector->rested_seconds;
    const double left_seconds = inspector->rested_seconds + REST_SECONDS - clock_seconds();
    for (size_t i = 0; i < live_scorers->count; i++) {
        Live *live = live_scorers->entries[i].live;
        LiveRequests *asked = &inspector->asked[i];
        asked->word = has_moved ? NULL : asked->word;
        if (!live || !live_scorer(live)->type->takes_focus || asked->word ||
            inspector->item.kind != ITEM_OUTPUT || word.start_char == word.end_char)
            continue;
        if (left_seconds > 0)
            app_wake(app, left_seconds);
        else
            asked->word = live_ask_word(live, &inspector->item, word);
    }
}

void inspect_unwatch(Inspector *inspector) {
    for (size_t i = 0; i < MOST_LIVE_SCORERS; i++)
        live_watch_stop(&inspector->asked[i].watch);
}

bool inspect_tend_live(App *app, Inspector *inspector) {
    LiveScorers *live_scorers = &inspector->comparison->live_scorers;
    const ListedItems *listed = inspector->listed;
    /* All at once, since a descriptor that one worker closes may be the next one's. */
    inspect_unwatch(inspector);
    if (live_scorers_tend(live_scorers))
        inspect_ask_live(app, inspector);
    ask_resting_word(app, inspector);
    const size_t next = listed->index + 1 + inspector->prefetched;
    const bool prefetches = inspector->prefetched < PREFETCHED_ITEMS && next < listed->rows.count;
    if (prefetches) {
        prefetch(app_scratch(app), inspector, listed->rows.items[next]);
        inspector->prefetched++;
    }
    for (size_t i = 0; i < live_scorers->count; i++) {
        const LiveScorer *entry = &live_scorers->entries[i];
        if (entry->download)
            app_wake(app, DOWNLOAD_SECONDS);
        if (entry->live) {
            live_pump(entry->live);
            live_watch(&inspector->asked[i].watch, app, entry->live);
        }
    }
    return prefetches;
}
