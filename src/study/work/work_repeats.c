/* Carries the correction of a hidden repeat to the answer that counts. assets/page/saving.js does the same.
 */
#include "work_repeats.h"

#include "assay/core/plan.h"
#include "assay/core/verdict_fields.h"

static bool is_undone(const VerdictList *history, const Verdict *verdict) {
    for (size_t i = 0; i < history->count; i++)
        if (uid_equal(history->items[i].undoes, verdict->uid))
            return true;
    return false;
}

/* Whether it changes an answer that was given and not undone. A first sentiment only completes one. */
static bool is_correction(Arena *arena, const VerdictList *history, const Verdict *before, Verdict given) {
    if (before->status == STATUS_ANSWERED) {
        given.fields = given.fields ? json_copy(arena, given.fields) : NULL;
        if (!verdict_text(before, VERDICT_SENTIMENT))
            verdict_set_text(arena, &given, VERDICT_SENTIMENT, NULL);
        return !verdict_same_answer(before, &given);
    }
    for (const Verdict *one = history->items; one < history->items + history->count; one++)
        if (verdict_same_slot(one, before) && one->status == STATUS_ANSWERED && !uid_is_set(one->undoes) &&
            !is_undone(history, one))
            return true;
    return false;
}

bool repeat_carry(Arena *arena, const VerdictList *history, const Verdict *given, Verdict *carried) {
    static const VerdictText extras[] = {VERDICT_SENTIMENT, VERDICT_CORRECTION, VERDICT_ENGLISH,
                                         VERDICT_TYPE};
    if (!given->repeat || given->repeat == REPEAT_PRACTICE || given->status != STATUS_ANSWERED ||
        uid_is_set(given->undoes))
        return false;
    const Unit unit = {{given->part, NULL}, given->of};
    const Verdict *before = unit_find_verdict(&unit, given->repeat, given->rater, history),
                  *first = unit_find_verdict(&unit, 0, given->rater, history);
    if (!before || !unit_is_done(first) || !is_correction(arena, history, before, *given))
        return false;
    *carried = *given;
    carried->repeat = 0;
    carried->flagged = first->flagged;
    carried->note = first->note;
    carried->fields = given->fields ? json_copy(arena, given->fields) : NULL;
    /* What only the first turn has was not corrected. */
    for (size_t i = 0; i < COUNT_OF(extras); i++)
        if (!verdict_text(before, extras[i]) && !verdict_text(given, extras[i]))
            verdict_set_text(arena, carried, extras[i], verdict_text(first, extras[i]));
    return true;
}
