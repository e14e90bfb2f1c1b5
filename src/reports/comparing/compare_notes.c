/* The notes of `compare`: the answer for each system, then how the outputs paired, then the raters. */
#include "assay/base/strings.h"
#include "compare.h"

/* With fewer, even changes that all go one way happen by chance more than 5 times in 100. */
enum { LEAST_TELLING_CHANGES = 6 };

typedef enum {
    FINDS_WORSE,
    FINDS_BETTER,
    FINDS_HIGHER,
    FINDS_LOWER,
    FINDS_NO_DIFFERENCE,
    FINDS_NOTHING
} CompareFinding;

/* Someone who judged one system's outputs has judged the other's only where they are the same. */
static bool rests_on_identical_pairs(const ComparedRow *row) {
    const int64_t differing_count = row->n - row->identical_count;
    return differing_count < MIN(row->identical_count, LEAST_TELLING_CHANGES) &&
           row->paired.counts[PAIR_UNJUDGED] > differing_count;
}

static CompareFinding find(const ComparedRow *row) {
    const SystemRater *rater = &row->rater;
    const Estimate change = row->estimates[rater->goes_by_score ? SCORE_DIFFERENCE : DIFFERENCE];
    const bool has_direction = !rater->goes_by_score || rater->higher_is;
    const int64_t change_count =
        has_direction ? row->paired.counts[PAIR_WORSE] + row->paired.counts[PAIR_BETTER] : row->n;
    if (rests_on_identical_pairs(row))
        return FINDS_NOTHING;
    if (!(change.low > 0 || change.high < 0) || change_count < LEAST_TELLING_CHANGES)
        return FINDS_NO_DIFFERENCE;
    if (!has_direction)
        return change.value > 0 ? FINDS_HIGHER : FINDS_LOWER;
    return (change.value > 0) != (rater->goes_by_score && rater->higher_is == HIGHER_BETTER) ? FINDS_WORSE
                                                                                             : FINDS_BETTER;
}

static const char *const comparatives[] = {"is worse", "is better", "scores higher", "scores lower"};

static const char *answer(Arena *arena, const ComparedRow *row, const char *name, const char *baseline) {
    const Estimate *figures = row->estimates;
    const CompareFinding finding = find(row);
    if (row->identical_count == row->n && finding != FINDS_NOTHING)
        return arena_printf(arena, "%s gave the same answer as %s to all %s, so %s cannot tell them apart.",
                            name, baseline, string_counted(arena, row->n, "shared input"), row->rater.name);
    const char *levels =
        row->rater.goes_by_score
            ? arena_printf(arena, "a mean score of %.3g against %.3g", figures[OTHER_MEAN].value,
                           figures[BASELINE_MEAN].value)
            : arena_printf(arena, "%.1f%% of outputs %s against %.1f%%", 100 * figures[OTHER_SHARE].value,
                           row->rater.is_metric ? "failing" : "faulty", 100 * figures[BASELINE_SHARE].value);
    const char *changes = row->rater.goes_by_score && !row->rater.higher_is
                              ? ""
                              : arena_printf(arena, "; of %s, %s got worse and %s better",
                                             string_counted(arena, row->n, "input"),
                                             string_count(arena, row->paired.counts[PAIR_WORSE]),
                                             string_count(arena, row->paired.counts[PAIR_BETTER]));
    return arena_printf(
        arena, "%s finds %s: %s%s.", row->rater.name,
        finding == FINDS_NO_DIFFERENCE
            ? arena_printf(arena, "no clear difference between %s and %s", name, baseline)
            : arena_printf(arena, "that %s %s than %s", name, comparatives[finding], baseline),
        levels, changes);
}

static const char *explain_no_answer(Arena *arena, const ComparedRow *row) {
    return arena_printf(
        arena,
        "No conclusion from %s: in %s of the %s judged, both systems gave the same answer, which "
        "cannot differ; judge both outputs of the other %s.",
        row->rater.name, string_count(arena, row->identical_count), string_counted(arena, row->n, "pair"),
        string_count(arena, row->paired.counts[PAIR_UNJUDGED]));
}

static void note_all(ReportRun *run, const StringList *sentences) {
    if (sentences->count)
        report_note(run, "%s", strings_join(run->scratch, sentences, " "));
}

/* The first rater's answer in full, and the others' in a word, since the table has their figures. */
static void note_answer(ReportRun *run, size_t system) {
    const Comparing *state = run->state;
    Arena *arena = run->scratch;
    const char *const *names = state->systems.scan.values.items;
    StringList sentences = {0}, finders[FINDS_NOTHING] = {0}, excuses = {0};
    for (size_t i = 0; i < state->rows.count; i++) {
        const ComparedRow *row = &state->rows.items[i];
        if (row->system != system || row->slice || !row->n)
            continue;
        const CompareFinding finding = find(row);
        if (finding == FINDS_NOTHING)
            LIST_PUSH(arena, &excuses, explain_no_answer(arena, row));
        else if (sentences.count == 0)
            LIST_PUSH(arena, &sentences, answer(arena, row, names[system], names[state->baseline]));
        else
            LIST_PUSH(arena, &finders[finding], row->rater.name);
    }
    for (CompareFinding finding = 0; finding < FINDS_NOTHING; finding++)
        if (finders[finding].count)
            LIST_PUSH(arena, &sentences,
                      arena_printf(arena, "By %s, %s.", strings_join(arena, &finders[finding], ", "),
                                   finding == FINDS_NO_DIFFERENCE
                                       ? "there is no clear difference"
                                       : arena_printf(arena, "%s %s", names[system], comparatives[finding])));
    for (size_t i = 0; i < excuses.count; i++)
        LIST_PUSH(arena, &sentences, excuses.items[i]);
    note_all(run, &sentences);
}

#define SAY(arena, sentences, ...) strings_add_unique(arena, sentences, arena_printf(arena, __VA_ARGS__))

static void describe_pairing(Arena *arena, const Comparing *state, const ComparedRow *row, StringList *said) {
    const PairedSystems *paired = &row->paired;
    const char *names[] = {state->systems.scan.values.items[state->baseline],
                           state->systems.scan.values.items[row->system]};
    StringList lone = {0};
    for (size_t side = 2; side-- > 0;)
        if (paired->lone_counts[side])
            LIST_PUSH(arena, &lone,
                      arena_printf(arena, "%s that only %s answered",
                                   string_counted(arena, paired->lone_counts[side], "input"),
                                   side ? "it" : names[0]));
    if (lone.count)
        SAY(arena, said, "%s: left out %s.", names[1], strings_join(arena, &lone, ", and "));
    if (paired->other_source_count)
        SAY(arena, said, "%s and %s had different sources for %s; each output is judged against its own.",
            names[0], names[1], string_counted(arena, paired->other_source_count, "question"));
    if (paired->ambiguous_count)
        SAY(arena, said,
            "%s or %s got one question with several sources; --option pair=question pools those.", names[0],
            names[1]);
    if (paired->repeated_count)
        SAY(arena, said,
            "%s or %s has several outputs for %s. Each input counts once, with the mean over a system's "
            "judged "
            "outputs.",
            names[0], names[1], string_counted(arena, paired->repeated_count, "input"));
    if (paired->counts[PAIR_UNJUDGED] && !rests_on_identical_pairs(row))
        SAY(arena, said, "%s: left out %s where it has not judged both %s and %s.", row->rater.name,
            string_counted(arena, paired->counts[PAIR_UNJUDGED], "input"), names[0], names[1]);
}

static void note_pairing(ReportRun *run) {
    const Comparing *state = run->state;
    const Systems *systems = &state->systems;
    Arena *arena = run->scratch;
    StringList said = {0};
    bool has_empty_row = false;
    if (!options_get(&run->request->options, OPTION_BASELINE, NULL))
        SAY(arena, &said,
            "The baseline is %s, which was imported first; --option baseline=VALUE names another.",
            systems->scan.values.items[state->baseline]);
    for (size_t i = 0; i < state->rows.count; i++) {
        has_empty_row |= state->rows.items[i].n == 0;
        if (!state->rows.items[i].slice)
            describe_pairing(arena, state, &state->rows.items[i], &said);
    }
    if (systems->inputless_count)
        SAY(arena, &said, "Left out %s with neither a question nor a source to pair by.",
            string_counted(arena, systems->inputless_count, "output"));
    if (systems->valueless_count)
        SAY(arena, &said, "Left out %s with no %s.",
            string_counted(arena, systems->valueless_count, "output"), systems->field);
    if (has_empty_row)
        SAY(arena, &said, "Metrics are undefined where n is 0: no pair counts there.");
    note_all(run, &said);
}

static void note_raters(ReportRun *run) {
    const Comparing *state = run->state;
    Arena *arena = run->scratch;
    StringList said = {0}, names[HIGHER_WORSE + 1] = {0};
    for (size_t i = 0; i < state->rows.count; i++) {
        const ComparedRow *row = &state->rows.items[i];
        if (!isnan(row->estimates[SCORE_DIFFERENCE].value))
            strings_add_unique(arena, &names[row->rater.higher_is], row->rater.name);
    }
    for (HigherIs way = HIGHER_BETTER; way <= HIGHER_WORSE; way++)
        if (names[way].count)
            SAY(arena, &said, "A higher score is %s for %s.", way == HIGHER_BETTER ? "better" : "worse",
                strings_join(arena, &names[way], ", "));
    for (size_t i = 0; i < state->rows.count; i++) {
        const SystemRater *rater = &state->rows.items[i].rater;
        if (rater->goes_by_score)
            SAY(arena, &said, "%s has only scores%s. faulty is undefined for outputs %s.", rater->name,
                rater->higher_is ? ", so worse and better count any change of score" : "", rater->undecided);
        else if (rater->undecided)
            SAY(arena, &said, "%s: taken as not judged are outputs %s.", rater->name, rater->undecided);
        for (size_t j = 0; j < rater->notes.count; j++)
            strings_add_unique(arena, &said, rater->notes.items[j]);
    }
    if (state->idle.count)
        SAY(arena, &said, "No pair counts for %s; --rater says why.",
            strings_join(arena, &state->idle, ", "));
    note_all(run, &said);
}

void compare_add_notes(ReportRun *run) {
    const Comparing *state = run->state;
    for (size_t system = 0; system < state->systems.scan.values.count; system++)
        note_answer(run, system);
    note_pairing(run);
    note_raters(run);
    for (size_t i = 0; i < state->rows.count; i++) {
        const ComparedRow *row = &state->rows.items[i];
        const Estimate change = row->estimates[row->rater.goes_by_score ? SCORE_DIFFERENCE : DIFFERENCE];
        if (!isnan(change.value))
            report_note_interval(run, change);
    }
}
