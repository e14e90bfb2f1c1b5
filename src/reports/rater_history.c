/* What a report must know of its raters beyond the task: their earlier rounds and names, and who has seen the
 * answers.
 */
#include "assay/base/strings.h"
#include "assay/store/rounds.h"
#include "ledger.h"

void report_admit_earlier(ReportRun *run, const char *rater, StringList *names) {
    const Plan *plan = report_plan(run, run->task);
    const char *task =
        plan && !strings_contain(names, rater) ? rounds_find_earlier(&run->known, plan, rater) : NULL;
    if (!task)
        return;
    strings_add_unique(run->arena, names, rater);
    strings_add_unique(run->arena, &run->earlier, rater);
    report_note(run, "%s has not answered %s, so its answers to %s are used.", rater, run->task, task);
}

bool report_get_verdicts(const ReportRun *run, int64_t row, bool with_words, VerdictList *verdicts,
                         Error *error) {
    bool ok =
        store_get_verdicts(run->store, run->scratch, row,
                           (VerdictRequest){.task = run->task, .with_words = with_words}, verdicts, error);
    for (size_t i = 0; ok && i < run->earlier.count; i++)
        ok = rounds_add_earlier(run->store, run->scratch, &run->known, report_plan(run, run->task), row,
                                run->earlier.items[i], verdicts, error);
    ok = ok && guests_add_verdicts(run, row, verdicts, error);
    if (!ok || run->redone.count == 0)
        return ok;
    VerdictList kept = {0};
    for (size_t i = 0; i < verdicts->count; i++)
        if (!former_is_redone(&run->redone, &verdicts->items[i], verdicts))
            LIST_PUSH(run->scratch, &kept, verdicts->items[i]);
    *verdicts = kept;
    return true;
}

bool report_find_former(ReportRun *run, Error *error) {
    FormerNames names;
    if (run->report->scope != TASKS_SHARED && !run->report->judges_verdicts)
        return true;
    if (!former_list(run->store, run->arena, run->task, &names, error))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const FormerName *former = &names.items[i];
        if (!strings_contain(&run->raters, former->name))
            continue;
        report_note(run, "%s is no longer in the plan, and %s.", former->name,
                    former_describe(run->arena, former));
        if (!strings_contain(&run->request->raters, former->name))
            LIST_PUSH(run->arena, &run->redone, *former);
    }
    return true;
}

bool report_note_unblinded(ReportRun *run, Error *error) {
    RecordList records;
    if (!store_list_records(run->store, run->arena, RECORD_UNBLINDING, &records, error))
        return false;
    for (size_t i = 0; i < records.count; i++) {
        const Record *record = &records.items[i];
        JSON_EACH(task, strings_contain(&run->raters, record->name) ? json_get(record->body, "left") : NULL) {
            if (task->string && (!run->task || string_equal(run->task, task->string)))
                report_note(run, "%s was unblinded with %s of %s left to do.", record->name,
                            string_counted(run->arena, task->valueint, "item"), task->string);
        }
    }
    return true;
}
