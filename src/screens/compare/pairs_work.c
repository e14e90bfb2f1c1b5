/* Pairs and orders the list's outputs a slice at a time, and loads the pair in hand. */
#include "assay/base/strings.h"
#include "assay/text/display.h"
#include "pairs.h"

/* Nothing can be shown until it is done, so it gives way to keys less often than a list does. */
static const double SLICE_SECONDS = 0.03;

static int64_t count_judged(const PairedSystems *paired) {
    return (int64_t)paired->pairs.count - paired->counts[PAIR_UNJUDGED];
}

static bool tally_next(Pairing *pairing, Error *error) {
    Arena arena = {0};
    Systems systems = pairing->systems;
    systems.arena = &arena;
    const char *name = pairing->raters.items[pairing->tallies.count];
    SystemRater rater;
    const bool ok = systems_read_rater(&systems, &pairing->known, name, NULL, &rater, error);
    if (ok) {
        const PairedSystems paired =
            systems_pair(&systems, &arena, &rater, pairing->numbers[0], pairing->numbers[1]);
        LIST_PUSH(&pairing->arena, &pairing->tallies,
                  (RaterTally){name, count_judged(&paired), paired.counts[PAIR_WORSE],
                               paired.counts[PAIR_BETTER], rater.goes_by_score});
    }
    arena_free(&arena);
    return ok;
}

bool pairs_tally(Pairing *pairing, Error *error) {
    while (pairing->tallies.count < pairing->raters.count)
        if (!tally_next(pairing, error))
            return false;
    return true;
}

static bool pair_by(Pairing *pairing, const char *name, Error *error) {
    pairing->rater = (SystemRater){0};
    if (name && !systems_read_rater(&pairing->systems, &pairing->known, name, NULL, &pairing->rater, error))
        return false;
    pairing->paired = systems_pair(&pairing->systems, &pairing->arena, name ? &pairing->rater : NULL,
                                   pairing->numbers[0], pairing->numbers[1]);
    return true;
}

/* Of two who have judged most pairs, an overall rater tells more than a metric, a pass or fail more than a
 * bare score, and then whoever finds more regressions. */
static bool tells_more(const Pairing *pairing, const char *ref, const RaterTally *tally,
                       const RaterTally *than) {
    const int64_t pair_count = (int64_t)pairing->paired.pairs.count;
    if (2 * MIN(tally->judged_count, than->judged_count) < pair_count)
        return tally->judged_count > than->judged_count;
    if (!than->name || systems_is_overall(&pairing->known, than->name, ref))
        return false;
    return tally->goes_by_score != than->goes_by_score ? than->goes_by_score
                                                       : tally->worse_count > than->worse_count;
}

static bool pair_by_best_rater(Pairing *pairing, const char *named, const char *ref, Error *error) {
    enum { MOST_EAGER_ROWS = 20000 };
    const char *first = string_or(named, pairing->raters.count ? pairing->raters.items[0] : NULL);
    if (!pair_by(pairing, first, error))
        return false;
    const bool is_settled = !first || named ||
                            (systems_is_overall(&pairing->known, first, ref) &&
                             2 * count_judged(&pairing->paired) >= (int64_t)pairing->paired.pairs.count);
    if (is_settled)
        return pairing->systems.rows->count > MOST_EAGER_ROWS || pairs_tally(pairing, error);
    if (!pairs_tally(pairing, error))
        return false;
    RaterTally best = {0};
    for (size_t i = 0; i < pairing->tallies.count; i++)
        if (tells_more(pairing, ref, &pairing->tallies.items[i], &best))
            best = pairing->tallies.items[i];
    return best.name == first || pair_by(pairing, best.name, error);
}

/* Stops early, with success, where the user has to choose. */
static bool compute(void *context, const Progress *progress, Error *error) {
    PairScreen *screen = context;
    PairChoice *choice = &screen->choice;
    Pairing *pairing = &screen->pairing;
    Systems *systems = &pairing->systems;
    const Browse *browse = screen->browse;
    *systems = (Systems){browse->bench->store,  &pairing->arena,  &browse->search.found,
                         browse->search.filter, &choice->options, .progress = progress};
    if (!systems_read_inputs(systems, error) ||
        (!choice->field && !systems_list_fields(systems, &pairing->candidates, error)))
        return false;
    if (pairing->candidates.count == 1)
        choice->field = arena_string(&screen->arena, pairing->candidates.items[0].name);
    if (!choice->field)
        return true;
    if (!systems_read_field(systems, choice->field, error))
        return false;
    const StringList *values = &systems->scan.values;
    for (size_t side = 0; side < 2; side++) {
        if (choice->values[side] &&
            !systems_find(systems, choice->values[side], &pairing->numbers[side], error))
            return false;
        if (!choice->values[side] && values->count > 2)
            return true;
        if (!choice->values[side])
            pairing->numbers[side] = side && pairing->numbers[0] == 0;
        choice->values[side] = arena_string(&screen->arena, values->items[pairing->numbers[side]]);
    }
    if (!store_list_raters(systems->store, &pairing->arena, &pairing->known, error))
        return false;
    pairing->raters = systems_list_raters(&pairing->arena, &pairing->known, NULL, browse->bench->ref);
    if (!pair_by_best_rater(pairing, choice->rater, browse->bench->ref, error))
        return false;
    pairing->order = pairs_order(&pairing->arena, &pairing->paired, &pairing->rater, progress);
    return true;
}

void pairs_restart(PairScreen *screen) {
    stepper_close(screen->stepper);
    arena_free(&screen->pairing.arena);
    screen->pairing = (Pairing){0};
    screen->stepper = NULL;
    screen->failure = NULL;
    screen->is_ready = screen->has_pair = false;
}

static void score_if_unjudged(App *app, PairScreen *screen) {
    const Workbench *bench = screen->browse->bench;
    if (screen->pairing.rater.name || screen->has_scored || bench->is_read_only)
        return;
    if (!bench->background)
        browse_score(app, screen->browse);
    screen->awaits_scores = screen->has_scored = bench->background != NULL;
}

/* Only once: another choice of systems or rater starts on its own worst pair. */
static size_t take_first_index(PairScreen *screen) {
    const Pairing *pairing = &screen->pairing;
    const int64_t row = screen->choice.first_row;
    screen->choice.first_row = 0;
    for (size_t i = 0; row && i < pairing->order.count; i++) {
        const OutputPair *pair = &pairing->paired.pairs.items[pairing->order.items[i]];
        if (pairing->systems.rows->items[pair_shown_place(pair, 1)] == row)
            return i;
    }
    return 0;
}

static void finish(App *app, PairScreen *screen) {
    screen->is_ready = true;
    /* That was the stepper's, and later work is done at once. */
    screen->pairing.systems.progress = NULL;
    if (!screen->choice.values[1]) {
        pairs_ask_missing(app, screen);
    } else if (screen->pairing.order.count) {
        pairs_load(app, screen, take_first_index(screen));
        score_if_unjudged(app, screen);
        app_announce(app, "paired");
    }
}

bool pairs_work(App *app, PairScreen *screen) {
    Browse *browse = screen->browse;
    if (screen->awaits_scores && !browse->bench->background) {
        screen->awaits_scores = false;
        pairs_restart(screen);
    }
    if (screen->is_ready || screen->failure)
        return false;
    Error error;
    bool ok = true;
    const double until_seconds = clock_seconds() + SLICE_SECONDS;
    while (ok && !browse->search.is_complete && clock_seconds() < until_seconds)
        ok = rows_grow(browse, &error);
    if (ok && browse->search.is_complete)
        ok = (screen->stepper || (screen->stepper = stepper_open(compute, screen, &error))) &&
             stepper_step(screen->stepper, SLICE_SECONDS, &error);
    if (!ok)
        screen->failure = arena_string(&screen->arena, error.message);
    else if (screen->stepper && stepper_is_done(screen->stepper))
        finish(app, screen);
    return ok && !screen->is_ready;
}

const char *pairs_hint(Browse *browse) {
    enum { MOST_ROWS = 10000, NAME_COL = 16 };
    Arena arena = {0};
    Systems systems = {browse->bench->store, &arena, &browse->search.found, .filter = browse->search.filter};
    PairingFields fields = {0};
    const char *hint = NULL;
    if (browse->search.found.count <= MOST_ROWS && systems_read_inputs(&systems, &(Error){0}) &&
        systems_list_fields(&systems, &fields, &(Error){0})) {
        const StringList *values = &fields.items[0].values;
        hint = values->count == 2 ? arena_printf(&browse->arena, "= compares %s with %s",
                                                 text_fit_name(&arena, values->items[0], NAME_COL),
                                                 text_fit_name(&arena, values->items[1], NAME_COL))
                                  : arena_printf(&browse->arena, "= compares by %s", fields.items[0].name);
    }
    arena_free(&arena);
    return hint;
}

/* --- The pair in hand --- */

const OutputPair *pairs_in_hand(const PairScreen *screen) {
    return &screen->pairing.paired.pairs.items[screen->pairing.order.items[screen->index]];
}

ItemPanes *pairs_input(PairScreen *screen) {
    return &screen->sides[screen->shares_source ? 1 : screen->side].panes;
}

size_t pairs_first_with(const PairScreen *screen, PairChange change) {
    int64_t index = 0;
    for (PairChange earlier = 0; earlier < change; earlier++)
        index += screen->pairing.paired.counts[earlier];
    return (size_t)index;
}

static bool read_side(const PairScreen *screen, Arena *arena, size_t place, ShownSide *side, Error *error) {
    const Systems *systems = &screen->pairing.systems;
    const SystemRater *rater = &screen->pairing.rater;
    const int64_t row = systems->rows->items[place];
    if (!filter_get_item(systems->store, systems->filter, arena, row, ITEM_WHOLE, &side->item, error) ||
        !store_get_verdicts(systems->store, arena, row, (VerdictRequest){.with_words = true}, &side->verdicts,
                            error))
        return false;
    side->verdict = rater->name ? verdicts_find(&side->verdicts, rater->task, rater->name) : NULL;
    return true;
}

static void show_side(ShownSide *side) {
    /* With no source, the question would head each output and not the pane that they share. */
    Item shown = side->item;
    shown.source = string_empty(shown.source) ? " " : shown.source;
    item_panes_set(&side->panes, &shown);
    const Span *first = NULL;
    for (size_t i = 0; side->verdict && i < side->verdict->spans.count; i++) {
        const Span *span = &side->verdict->spans.items[i];
        if (!span_is_citation(span) && (!first || span->range.start_char < first->range.start_char))
            first = span;
    }
    if (first) {
        pane_go_to(&side->panes.output, first->range.start_char);
        pane_show(&side->panes.output, first->range);
    }
}

void pairs_load(App *app, PairScreen *screen, size_t index) {
    const OutputPair *pair = &screen->pairing.paired.pairs.items[screen->pairing.order.items[index]];
    Arena arena = {0};
    ShownSide sides[2] = {screen->sides[0], screen->sides[1]};
    Error error;
    for (size_t i = 0; i < 2; i++)
        if (!read_side(screen, &arena, pair_shown_place(pair, i), &sides[i], &error)) {
            arena_free(&arena);
            app_error(app, &error);
            return;
        }
    arena_free(&screen->pair_arena);
    screen->pair_arena = arena;
    for (size_t i = 0; i < 2; i++) {
        screen->sides[i] = sides[i];
        show_side(&screen->sides[i]);
    }
    const StringList calls = pair_describe_others(&screen->pairing.systems, &screen->pair_arena,
                                                  &screen->pairing.known, screen->pairing.rater.name,
                                                  (VerdictList[]){sides[0].verdicts, sides[1].verdicts});
    screen->other_calls =
        text_sanitize_line(&screen->pair_arena, strings_join(&screen->pair_arena, &calls, " · "));
    screen->index = index;
    screen->side = 1;
    screen->has_pair = true;
    screen->shares_source = string_equal(sides[0].item.source, sides[1].item.source);
    screen->input_has_focus = false;
    screen->followed = (Range){0};
    screen->scoring = NULL;
}
