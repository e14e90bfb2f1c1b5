/* Reads a rater's outcomes, joins two systems' outputs by input, and orders the pairs. */
#include "assay/base/sort.h"
#include "assay/base/strings.h"
#include "assay/reports/systems.h"
#include "assay/tasks/tasks.h"

/* Means of equal scores may differ in their last bits. */
static const double SCORE_ROUNDING = 1e-12;

/* --- The rater --- */

AnswerDetail systems_detail_of(const RaterList *known, const char *name, const char *task) {
    for (size_t i = 0; i < known->count; i++)
        if (string_equal(known->items[i].name, name) && string_equal(known->items[i].task, task))
            return task_type_has_shape(known->items[i].type, SHAPE_SPANS) ? DETAIL_SPAN_COUNT
                   : string_equal(known->items[i].type, "label")          ? DETAIL_VALUE
                                                                          : DETAIL_WHOLE;
    return DETAIL_WHOLE;
}

static bool is_metric(const RaterList *known, const char *name, const char *task) {
    for (size_t i = 0; i < known->count; i++)
        if (string_equal(known->items[i].name, name) && string_equal(known->items[i].task, task))
            return known->items[i].origin == ORIGIN_MACHINE && string_equal(known->items[i].type, "label");
    return false;
}

enum { RANK_REFERENCE, RANK_OF_TOOL, RANK_OF_SPANS, RANK_OTHER, RANK_COUNT };

static int rank_rater(const RaterList *known, const char *name, const char *task, const char *ref) {
    if (string_equal(name, string_or(ref, RATER_GOLD)))
        return RANK_REFERENCE;
    if (string_equal(name, "deepeval") || string_equal(name, "promptfoo"))
        return RANK_OF_TOOL;
    return systems_detail_of(known, name, task) == DETAIL_SPAN_COUNT ? RANK_OF_SPANS : RANK_OTHER;
}

bool systems_is_overall(const RaterList *known, const char *name, const char *ref) {
    return rank_rater(known, name, outcome_task_of(known, name, NULL), ref) != RANK_OTHER;
}

StringList systems_list_raters(Arena *arena, const RaterList *known, const char *task, const char *ref) {
    const StringList all = raters_names(arena, known, task);
    StringList names = {0};
    for (int rank = 0; rank < RANK_COUNT; rank++)
        for (size_t i = 0; i < all.count; i++) {
            const char *name = all.items[i], *own = outcome_task_of(known, name, task);
            if (own && rank_rater(known, name, own, ref) == rank && (!task || string_equal(own, task)))
                LIST_PUSH(arena, &names, name);
        }
    return names;
}

typedef struct {
    const Systems *systems;
    OutcomeReader reader;
    Arena scratch;
    SystemRater *rater;
    bool has_calls, has_scores;
} RaterReading;

static void take_answer(void *context, size_t place, const Verdict *verdict) {
    RaterReading *reading = context;
    SystemRater *rater = reading->rater;
    if (!reading->systems->input_of[place])
        return;
    const Outcome outcome = outcome_read(&reading->reader, &reading->scratch, verdict);
    rater->outputs[place] = (RatedOutput){outcome.call, (int32_t)verdict_finding_count(verdict),
                                          outcome.score.is_set ? outcome.score.value : NAN};
    if (outcome.score.is_set && !rater->higher_is)
        rater->higher_is = outcome.higher_is;
    if (outcome.call == OUTCOME_UNDECIDED && !rater->undecided)
        rater->undecided = outcome.reason;
    reading->has_calls |= outcome_is_decided(outcome);
    reading->has_scores |= outcome.score.is_set;
    arena_clear(&reading->scratch);
}

bool systems_read_rater(const Systems *systems, const RaterList *known, const char *name, const char *task,
                        SystemRater *rater, Error *error) {
    Arena *arena = systems->arena;
    const StringList names = systems_list_raters(arena, known, task, NULL);
    if (!strings_contain(&names, name))
        return strings_unknown(error, ERROR_INPUT, "rater of outputs", name, &names);
    *rater = (SystemRater){.name = name,
                           .task = outcome_task_of(known, name, task),
                           .outputs = ARENA_NEW(arena, RatedOutput, systems->rows->count)};
    RaterReading reading = {systems, outcome_reader(systems->store, arena, systems->options), .rater = rater};
    reading.reader.overrules = true;
    const AnswerScan scan = {rater->task, name, systems_detail_of(known, name, rater->task), take_answer,
                             &reading};
    const bool ok = store_scan_answers(systems->store, systems->rows, &scan, systems->progress, error);
    arena_free(&reading.scratch);
    rater->goes_by_score = reading.has_scores && !reading.has_calls;
    rater->is_metric = is_metric(known, name, rater->task);
    rater->notes = outcome_notes(&reading.reader);
    return ok;
}

/* --- Pairing --- */

static bool is_judged(const SystemRater *rater, const RatedOutput *output) {
    return rater->goes_by_score ? output->call != OUTCOME_UNJUDGED && !isnan(output->score)
                                : output->call == OUTCOME_CLEAN || output->call == OUTCOME_FAULTY;
}

/* Above 0 for a change for the worse, and 0 where that is not known. */
static double worsening(const SystemRater *rater, double from_score, double to_score) {
    const double change = to_score - from_score;
    if (!rater->higher_is || !(fabs(change) > SCORE_ROUNDING))
        return 0;
    return rater->higher_is == HIGHER_WORSE ? change : -change;
}

static bool is_worse(const SystemRater *rater, size_t place, size_t than_place) {
    const RatedOutput *output = &rater->outputs[place], *than = &rater->outputs[than_place];
    if (output->call != than->call)
        return output->call == OUTCOME_FAULTY;
    const double by_score = worsening(rater, than->score, output->score);
    return by_score != 0 ? by_score > 0 : output->finding_count > than->finding_count;
}

static void add_output(PairSide *side, const SystemRater *rater, size_t place) {
    if (side->output_count++ == 0)
        side->best = side->worst = place;
    const RatedOutput *output = rater ? &rater->outputs[place] : NULL;
    if (!output || !is_judged(rater, output))
        return;
    if (side->judged_count == 0 || is_worse(rater, side->best, place))
        side->best = place;
    if (side->judged_count == 0 || is_worse(rater, place, side->worst))
        side->worst = place;
    side->judged_count++;
    side->faulty_count += output->call == OUTCOME_FAULTY;
    side->finding_count += output->finding_count;
    if (!isnan(output->score)) {
        side->scored_count++;
        side->score_sum += output->score;
    }
}

static double score_worsening(const SystemRater *rater, const OutputPair *pair) {
    return worsening(rater, pair_side_score(&pair->sides[0]), pair_side_score(&pair->sides[1]));
}

static double faulty_worsening(const OutputPair *pair) {
    return pair_side_faulty(&pair->sides[1]) - pair_side_faulty(&pair->sides[0]);
}

static PairChange judge_pair(const SystemRater *rater, const OutputPair *pair) {
    if (!rater || !pair->sides[0].judged_count || !pair->sides[1].judged_count)
        return PAIR_UNJUDGED;
    const double change = rater->goes_by_score ? score_worsening(rater, pair) : faulty_worsening(pair);
    if (change != 0)
        return change > 0 ? PAIR_WORSE : PAIR_BETTER;
    return pair->sides[1].faulty_count ? PAIR_STILL_FAULTY : PAIR_SAME;
}

/* A new retriever gives a question another source, and leaving those out would hide what it changed. One
 * that a system got with several sources may be an instruction, which would pair unrelated outputs. */
static void join_by_question(const Systems *systems, OutputPair *of_input, PairedSystems *paired) {
    enum { SEVERAL = -1 };
    Arena arena = {0};
    Map asked[2] = {0}; /* from a question to its input's number, or SEVERAL */
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < systems->input_count; i++) {
            const PairSide *own = &of_input[i].sides[side];
            const uint64_t question = own->output_count ? systems->keys[own->best].keys.question : 0;
            int64_t *input = question ? map_put(&arena, &asked[side], &question, sizeof question) : NULL;
            if (input)
                *input = *input ? SEVERAL : (int64_t)i + 1;
        }
    for (size_t i = 0; i < systems->input_count; i++) {
        PairSide *sides = of_input[i].sides;
        if (!sides[0].output_count || sides[1].output_count)
            continue;
        const uint64_t question = systems->keys[sides[0].best].keys.question;
        const int64_t *own = map_find(&asked[0], &question, sizeof question),
                      *other = map_find(&asked[1], &question, sizeof question);
        if (other && (*own == SEVERAL || *other == SEVERAL)) {
            paired->ambiguous_count++;
        } else if (other) {
            sides[1] = of_input[*other - 1].sides[1];
            of_input[*other - 1].sides[1] = (PairSide){0};
            paired->other_source_count++;
        }
    }
    arena_free(&arena);
}

static bool has_lone_input(const Systems *systems, const OutputPair *of_input) {
    for (size_t i = 0; i < systems->input_count; i++)
        if (of_input[i].sides[0].output_count && !of_input[i].sides[1].output_count)
            return true;
    return false;
}

PairedSystems systems_pair(const Systems *systems, Arena *arena, const SystemRater *rater, size_t baseline,
                           size_t other) {
    OutputPair *of_input = ARENA_NEW(arena, OutputPair, systems->input_count);
    for (size_t i = 0; i < systems->scan.entries.count; i++) {
        const FieldEntry entry = systems->scan.entries.items[i];
        const size_t input = systems->input_of[entry.place];
        if (input && (entry.value == baseline || entry.value == other))
            add_output(&of_input[input - 1].sides[entry.value == other], rater, entry.place);
    }
    PairedSystems paired = {.pairs.items = of_input};
    if (has_lone_input(systems, of_input))
        join_by_question(systems, of_input, &paired);
    for (size_t i = 0; i < systems->input_count; i++) {
        OutputPair pair = of_input[i];
        for (size_t side = 0; side < 2; side++)
            paired.lone_counts[side] += pair.sides[side].output_count && !pair.sides[!side].output_count;
        if (!pair.sides[0].output_count || !pair.sides[1].output_count)
            continue;
        pair.change = judge_pair(rater, &pair);
        paired.counts[pair.change]++;
        paired.repeated_count += pair.sides[0].output_count + pair.sides[1].output_count > 2;
        paired.pairs.items[paired.pairs.count++] = pair;
    }
    return paired;
}

/* --- Order --- */

enum { SIZE_COUNT = 3 };

typedef struct {
    PairChange change;
    double sizes[SIZE_COUNT]; /* of the change in the faulty share, the score and the hallucinations */
    size_t index;
} PairRank;

static int compare_ranks(const void *a, const void *b) {
    const PairRank *first = a, *second = b;
    if (first->change != second->change)
        return first->change < second->change ? -1 : 1;
    for (size_t i = 0; i < SIZE_COUNT; i++)
        if (first->sizes[i] != second->sizes[i])
            return first->sizes[i] > second->sizes[i] ? -1 : 1;
    return first->index < second->index ? -1 : 1;
}

static PairRank rank_pair(const SystemRater *rater, const OutputPair *pair, size_t index) {
    if (pair->change == PAIR_UNJUDGED)
        return (PairRank){pair->change, .index = index};
    const PairSide *sides = pair->sides;
    const double sign = pair->change == PAIR_BETTER ? -1 : 1;
    const double findings = (double)sides[1].finding_count / sides[1].judged_count -
                            (double)sides[0].finding_count / sides[0].judged_count;
    return (PairRank){pair->change,
                      {sign * faulty_worsening(pair), sign * score_worsening(rater, pair), sign * findings},
                      index};
}

IntList pairs_order(Arena *arena, const PairedSystems *paired, const SystemRater *rater,
                    const Progress *progress) {
    const size_t count = paired->pairs.count;
    Arena scratch = {0};
    PairRank *ranks = ARENA_NEW(&scratch, PairRank, count);
    for (size_t i = 0; i < count; i++)
        ranks[i] = rank_pair(rater, &paired->pairs.items[i], i);
    sort_with_progress(ranks, count, sizeof *ranks, compare_ranks, progress);
    IntList order = {.items = ARENA_NEW(arena, int64_t, count), .count = count};
    for (size_t i = 0; i < count; i++)
        order.items[i] = (int64_t)ranks[i].index;
    arena_free(&scratch);
    return order;
}

size_t pair_shown_place(const OutputPair *pair, size_t side) {
    const bool shows_best = pair->change == (side == 0 ? PAIR_WORSE : PAIR_BETTER);
    return shows_best ? pair->sides[side].best : pair->sides[side].worst;
}

static const char *name_call(bool by_metric, bool is_faulty) {
    return by_metric ? is_faulty ? "fail" : "pass" : is_faulty ? "faulty" : "clean";
}

const char *pair_describe_side(Arena *arena, const SystemRater *rater, const OutputPair *pair, size_t side) {
    const PairSide *all = &pair->sides[side];
    if (all->judged_count == 0)
        return "not judged";
    const char *score = all->scored_count ? arena_printf(arena, " %.2f", pair_side_score(all)) : "";
    if (rater->goes_by_score)
        return all->judged_count > 1 ? arena_printf(arena, "mean of %d:%s", all->judged_count, score)
                                     : score + 1;
    if (all->judged_count > 1)
        return arena_printf(arena, "%d of %d %s", all->faulty_count, all->judged_count,
                            name_call(rater->is_metric, true));
    return arena_printf(arena, "%s%s", name_call(rater->is_metric, all->faulty_count > 0), score);
}

StringList pair_describe_others(const Systems *systems, Arena *arena, const RaterList *known, const char *but,
                                const VerdictList sides[2]) {
    const StringList names = systems_list_raters(arena, known, NULL, NULL);
    OutcomeReader reader = outcome_reader(systems->store, arena, systems->options);
    StringList changed = {0}, same = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i], *task = outcome_task_of(known, name, NULL), *calls[2];
        for (size_t side = 0; side < 2; side++) {
            const Outcome outcome = outcome_read(&reader, arena, verdicts_find(&sides[side], task, name));
            calls[side] = outcome_is_decided(outcome)
                              ? name_call(is_metric(known, name, task), outcome.call == OUTCOME_FAULTY)
                          : outcome.score.is_set ? arena_printf(arena, "%.2f", outcome.score.value)
                                                 : NULL;
        }
        if (string_equal(name, but) || (!calls[0] && !calls[1]))
            continue;
        if (string_equal(calls[0], calls[1]))
            LIST_PUSH(arena, &same, arena_printf(arena, "%s both %s", name, calls[0]));
        else
            LIST_PUSH(arena, &changed,
                      arena_printf(arena, "%s %s → %s", name, string_or(calls[0], "unjudged"),
                                   string_or(calls[1], "unjudged")));
    }
    for (size_t i = 0; i < same.count; i++)
        LIST_PUSH(arena, &changed, same.items[i]);
    return changed;
}
