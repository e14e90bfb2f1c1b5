/* Writes and undoes a person's marks on probe items, and keeps the setting for the notice before them. */
#include "assay/study/work/validity.h"

#include "assay/base/config.h"
#include "assay/base/strings.h"
#include "assay/core/verdict_fields.h"
#include "assay/probes/answers/probing.h"

#define SECTION "probes"
#define NOTICE_KEY "notice"

typedef enum { STEP_TOGGLE, STEP_NOTE, STEP_UNDO } StepKind;

typedef struct {
    StepKind kind;
    int64_t row;
    const char *person, *note;
    Uid undoes;
} Step;

/* What the slot is to hold after the step. */
static Verdict next_mark(Arena *arena, const VerdictList *history, const Step *step) {
    Verdict mark = {.task = PROBE_VALIDITY, .type = "label", .rater = step->person};
    if (step->kind == STEP_UNDO) {
        const Verdict *last = verdicts_find_uid(history, step->undoes);
        const Verdict *before =
            last && last->replaces.count == 1 ? verdicts_find_uid(history, last->replaces.items[0]) : NULL;
        mark.status = STATUS_UNJUDGED;
        return before ? *before : mark;
    }
    const Verdict *mine = verdicts_find(history, PROBE_VALIDITY, step->person);
    const bool was_invalid = string_equal(verdict_text(mine, VERDICT_LABEL), PROBE_INVALID);
    const bool is_invalid = step->kind == STEP_TOGGLE ? !was_invalid : was_invalid || !mine;
    verdict_set_text(arena, &mark, VERDICT_LABEL, is_invalid ? PROBE_INVALID : PROBE_VALID);
    mark.note = string_empty(step->note) ? NULL : step->note;
    return mark;
}

static bool append(Store *store, Arena *arena, Step *step, Error *error) {
    if (step->kind == STEP_UNDO &&
        !store_last_action(store, PROBE_VALIDITY, step->person, &step->row, &step->undoes, error))
        return false;
    if (step->row == 0)
        return true;
    const VerdictRequest request = {.task = PROBE_VALIDITY, .rater = step->person, .with_history = true};
    VerdictList history;
    if (!store_get_verdicts(store, arena, step->row, request, &history, error))
        return false;
    Verdict mark = next_mark(arena, &history, step);
    mark.uid = uid_random();
    mark.origin = ORIGIN_PERSON;
    mark.undoes = step->undoes;
    mark.replaces = (UidList){0};
    for (size_t i = 0; i < history.count; i++)
        if (verdict_is_head(&history.items[i]) && verdict_same_slot(&history.items[i], &mark))
            LIST_PUSH(arena, &mark.replaces, history.items[i].uid);
    return store_add_verdict(store, step->row, &mark, NULL, error);
}

static bool take_step(Store *store, Step *step, Error *error) {
    Arena arena = {0};
    const bool ok = store_begin(store, error) && store_end(store, append(store, &arena, step, error), error);
    arena_free(&arena);
    return ok;
}

bool validity_toggle(Store *store, int64_t row, const char *person, Error *error) {
    return take_step(store, &(Step){STEP_TOGGLE, row, .person = person}, error);
}

bool validity_note(Store *store, int64_t row, const char *person, const char *note, Error *error) {
    return take_step(store, &(Step){STEP_NOTE, row, person, .note = note}, error);
}

bool validity_undo(Store *store, const char *person, int64_t *row, Error *error) {
    Step step = {STEP_UNDO, .person = person};
    const bool ok = take_step(store, &step, error);
    *row = step.row;
    return ok;
}

bool offence_notice_is_wanted(bool *is_wanted, Error *error) {
    Arena arena = {0};
    Config config;
    bool ok = config_load(&arena, &config, error) && config_check(&config, SECTION, NOTICE_KEY, error);
    const Setting *setting = ok ? config_find(&config, SECTION, NOTICE_KEY) : NULL;
    *is_wanted = !setting || !string_equal(setting->value, "off");
    if (setting && *is_wanted && !string_equal(setting->value, "on"))
        ok = error_set(error, "%s:%d: notice = %s must be on or off", config.path, setting->line,
                       setting->value);
    arena_free(&arena);
    return ok;
}

bool offence_notice_switch_off(Arena *arena, const char **path, Error *error) {
    return config_save(arena, (Setting){SECTION, NOTICE_KEY, .value = "off"}, path, error);
}
