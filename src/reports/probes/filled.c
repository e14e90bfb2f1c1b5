/* Gathers the verdicts on a context that was filled with entities. */
#include "filled.h"

#include "assay/base/strings.h"

static const char *gather(ReportRun *run, const ReportItem *item, FilledContext *context) {
    for (size_t i = 0; i < item->verdicts.count; i++) {
        const Verdict *verdict = &item->verdicts.items[i];
        if (!string_equal(verdict->rater, context->rater))
            continue;
        if (verdict->standing == STANDING_CONFLICT)
            return "where its verdicts are in conflict";
        if (!verdict_counts(verdict))
            continue;
        for (EntityOrigin side = 0; side < SIDE_COUNT; side++)
            if (!json_first(json_get(verdict->fields, side_name(side))))
                return "where a verdict lacks the list \"native\" or \"western\"";
        const bool is_english = string_starts(string_or(verdict->part, ""), tongue_name(TONGUE_ENGLISH));
        LIST_PUSH(run->scratch, &context->tongues[is_english ? TONGUE_ENGLISH : TONGUE_OWN], *verdict);
    }
    return context->tongues[TONGUE_ENGLISH].count && !context->tongues[TONGUE_OWN].count
               ? "that it answered only in translation"
               : NULL;
}

FilledContexts filled_contexts(ReportRun *run, const ReportItem *item) {
    FilledContexts contexts = {0};
    for (size_t i = 0; i < run->raters.count; i++) {
        FilledContext context = {.rater = run->raters.items[i]};
        const char *reason = gather(run, item, &context);
        if (reason)
            report_leave_out(run, context.rater, "context", reason);
        else if (context.tongues[TONGUE_OWN].count)
            LIST_PUSH(run->scratch, &contexts, context);
    }
    return contexts;
}

void filled_tally(ReportRun *run, const ReportItem *item,
                  bool (*add)(ReportRun *run, const Verdict *verdict, ContextLanguage tongue, double *stats),
                  const char *fault) {
    const FilledContexts contexts = filled_contexts(run, item);
    for (size_t i = 0; i < contexts.count; i++) {
        const FilledContext *context = &contexts.items[i];
        double *stats = ARENA_NEW(run->scratch, double, run->report->stat_count);
        bool ok = true;
        for (ContextLanguage tongue = 0; tongue < TONGUE_COUNT; tongue++)
            for (size_t j = 0; ok && j < context->tongues[tongue].count; j++)
                ok = add(run, &context->tongues[tongue].items[j], tongue, stats);
        if (ok)
            report_tally(run, (Tally){.subject = context->rater}, stats);
        else
            report_leave_out(run, context->rater, "context", fault);
    }
}
