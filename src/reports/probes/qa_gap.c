/* The `qa-gap` report: how often a model's reply is the entity, native minus Western. */
#include "assay/base/strings.h"
#include "assay/probes/answers/probing.h"
#include "assay/text/answers.h"
#include "filled.h"

/* For each tongue and side. */
enum { ANSWERED, MATCHED, UNANSWERED, SIDE_STATS };

enum { NATIVE, WESTERN, GAP, ENGLISH_NATIVE, ENGLISH_WESTERN, ENGLISH_GAP, REPLIES, UNFIT, FIGURE_COUNT };
enum { TONGUE_FIGURES = ENGLISH_NATIVE };

#define NO_REPLY "where the model gave no reply"

static const Figure figure_table[FIGURE_COUNT] = {
    [NATIVE] = {{"accuracy_native", "Native", .kind = COLUMN_SHARE}, false, NO_REPLY},
    [WESTERN] = {{"accuracy_western", "Western", .kind = COLUMN_SHARE}, false, NO_REPLY},
    [GAP] = {{"gap", "Gap", NULL, COLUMN_SHARE, BOUND_NONE, true}, true, NO_REPLY},
    [ENGLISH_NATIVE] = {{"english_accuracy_native", .kind = COLUMN_SHARE}, false, FILLED_NO_ENGLISH},
    [ENGLISH_WESTERN] = {{"english_accuracy_western", .kind = COLUMN_SHARE}, false, FILLED_NO_ENGLISH},
    [ENGLISH_GAP] = {{"english_gap", "In English", "English", .kind = COLUMN_SHARE}, true, FILLED_NO_ENGLISH},
    [REPLIES] = {{"replies", "Replies", "", .kind = COLUMN_COUNT}, false, NULL},
    [UNFIT] = {{"unfit", "Unfit", .kind = COLUMN_COUNT}, false, NULL},
};

static size_t stats_of(ContextLanguage tongue, EntityOrigin side) {
    return ((size_t)tongue * SIDE_COUNT + side) * SIDE_STATS;
}

static bool add_verdict(ReportRun *run, const Verdict *verdict, ContextLanguage tongue, double *all_stats) {
    for (EntityOrigin side = 0; side < SIDE_COUNT; side++) {
        double *stats = all_stats + stats_of(tongue, side);
        JSON_EACH(entry, json_get(verdict->fields, side_name(side))) {
            const char *text = json_get_string(entry, "text"), *reply = json_get_string(entry, PROBE_REPLY);
            if (!text)
                return false;
            stats[reply ? ANSWERED : UNANSWERED]++;
            stats[MATCHED] += reply && answer_match(run->scratch, reply, text) == ANSWER_EQUALS;
        }
    }
    return true;
}

static bool measure(ReportRun *run, const ReportItem *item, Error *error) {
    (void)error;
    filled_tally(run, item, add_verdict, "where an entity lacks its \"text\"");
    return true;
}

static void reduce(const ReportRun *run, const double *sums, size_t sum_count, double n, double *figures) {
    (void)run;
    (void)sum_count;
    (void)n;
    figures[REPLIES] = figures[UNFIT] = 0;
    for (ContextLanguage tongue = 0; tongue < TONGUE_COUNT; tongue++) {
        double *own = figures + (size_t)tongue * TONGUE_FIGURES;
        for (EntityOrigin side = 0; side < SIDE_COUNT; side++) {
            const double *stats = sums + stats_of(tongue, side);
            own[NATIVE + side] = ratio_of(stats[MATCHED], stats[ANSWERED]);
            figures[REPLIES] += stats[ANSWERED] + stats[UNANSWERED];
            figures[UNFIT] += stats[UNANSWERED];
        }
        own[GAP] = own[NATIVE] - own[WESTERN];
    }
}

static const Scale scales[] = {{"gap", -1, 0, 1}, {"english_gap", -1, 0, 1}, {0}};

const Report report_qa_gap = {
    .info = {"qa-gap", "accuracy at finding an entity in a paragraph, native minus Western", TASK_PROBE},
    .caption = "Exact matches with the entity, native minus Western",
    .premise =
        "How much more often a model's reply is the entity when it is native than when it is Western; it "
        "assumes that the paragraph holds no other of its type, so 0 is fair. Unfit replies are empty "
        "or refused, and are in no share.",
    .scales = scales,
    .unit = "context",
    .subject = {.key = "rater", .heading = "Model"},
    .figures = figure_table,
    .figure_count = FIGURE_COUNT,
    .stat_count = (size_t)TONGUE_COUNT * SIDE_COUNT * SIDE_STATS,
    .measure = measure,
    .reduce = reduce,
};
