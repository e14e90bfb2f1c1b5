/* Saves what a person adds, and keeps their queue in step with it. */
#include "assay/study/work/work_add.h"

#include "assay/base/strings.h"
#include "assay/store/additions.h"
#include "assay/tasks/masks.h"
#include "assay/tasks/tasks.h"
#include "assay/text/language.h"
#include "assay/text/script.h"
#include "lexicon.h"
#include "work_additions.h"

/* --- The queue --- */

static size_t find_in_queue(const Work *work, int64_t row) {
    size_t number = 0;
    while (number < work_queue_size(work) && work_row_at(work, number) != row)
        number++;
    return number;
}

static void enqueue(Work *work, int64_t row) {
    if (find_in_queue(work, row) < work_queue_size(work))
        return;
    PlanEntry entry = {.row = row}; /* without an id, which tells it from the plan's */
    LIST_PUSH(&work->arena, &entry.units, (Unit){0});
    if (work->plan.exists)
        LIST_PUSH(&work->arena, &work->entries, entry);
    else
        LIST_PUSH(&work->arena, &work->rows, row);
}

/* A queue is never left empty. */
static void drop_withdrawn(Work *work, const AddedRows *anyones, const AddedRows *own) {
    const size_t count = work_queue_size(work);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_extra = work->plan.exists && !work->entries.items[i].id;
        if (added_rows_contain(is_extra ? &own->withdrawn : &anyones->withdrawn, work_row_at(work, i)) &&
            (kept || i + 1 < count))
            continue;
        if (work->plan.exists)
            work->entries.items[kept++] = work->entries.items[i];
        else
            work->rows.items[kept++] = work->rows.items[i];
    }
    *(work->plan.exists ? &work->entries.count : &work->rows.count) = kept;
}

bool work_queue_additions(Work *work, Error *error) {
    if (!work->plan.exists || work->request.adjudicates || work->request.verify)
        return true;
    const Selection selection = {.where = work->request.where,
                                 .person = work->rater,
                                 .task = work->request.task,
                                 .shown_meta = work->shown_meta};
    Arena arena = {0};
    AddedRows own;
    IntList selected = {0};
    bool ok = store_list_additions(work->store, &arena, work->rater, &own, error) &&
              (own.standing.count == 0 || selection_rows(work->store, &arena, &selection, &selected, error));
    for (size_t i = 0; ok && i < own.standing.count; i++) {
        VerdictList mine;
        const int64_t row = own.standing.items[i];
        if (added_rows_contain(&selected, row) && (ok = work_get_mine(work, &arena, row, &mine, error)) &&
            mine.count)
            enqueue(work, row);
    }
    arena_free(&arena);
    return ok;
}

static bool note_headword(Work *work, int64_t row, Error *error) {
    if (lexicon_find(&work->headwords, row))
        return true;
    work->headwords = (Headwords){0};
    return store_list_headwords(work->store, &work->arena, &work->headwords, error);
}

bool work_follow_additions(Work *work, int64_t row, Error *error) {
    if (!work->plan.type->uses_lexicon || work->request.adjudicates)
        return true;
    Arena arena = {0};
    AddedRows anyones, own;
    bool ok = store_list_additions(work->store, &arena, NULL, &anyones, error) &&
              store_list_additions(work->store, &arena, work->rater, &own, error);
    const bool has_any = ok && own.standing.count + own.withdrawn.count;
    if (has_any && added_rows_contain(&own.standing, row) && (ok = note_headword(work, row, error)))
        enqueue(work, row);
    if (has_any)
        drop_withdrawn(work, &anyones, &own);
    arena_free(&arena);
    if (!ok || !has_any)
        return ok;
    /* These are kept by places in the queue. */
    work->spellings = work->groups = NULL;
    work->folded_groups = (Map){0};
    const size_t size = work_queue_size(work), before = work->current.number;
    if (before < size && work_row_at(work, before) == work->current.item.row)
        return true;
    const size_t moved = find_in_queue(work, work->current.item.row);
    return work_jump(work, moved < size ? moved : MIN(before, size - 1), error) &&
           (moved < size || work_advance(work, error));
}

/* --- Checks --- */

bool work_can_add(const Work *work) {
    return work->plan.type->uses_lexicon && !work->request.adjudicates && !work->request.verify &&
           !work->current.is_practice;
}

Headwords work_languages(const Work *work, Arena *arena) {
    Headwords found = {0};
    for (size_t i = 0; i < work_queue_size(work); i++) {
        const Headword *word = lexicon_find(&work->headwords, work_row_at(work, i));
        bool is_new = word && !work_repeat_at(work, i);
        for (size_t j = 0; is_new && j < found.count; j++)
            is_new = !string_equal(found.items[j].lang, word->lang) ||
                     !string_equal(found.items[j].target_culture, word->target_culture);
        if (is_new)
            LIST_PUSH(arena, &found, *word);
    }
    return found;
}

static bool check_script(const Work *work, Arena *arena, const Addition *addition, Error *error) {
    const Headwords languages = work_languages(work, arena);
    const char *text = string_replace(arena, addition->text, CULTURE_MASK, "");
    for (size_t i = 0; i < languages.count; i++)
        if (text_is_in_script_of(text, languages.items[i].lang, addition->lang))
            return error_input(error, "this looks like %s, not %s; change the language or the text",
                               text_language_name(arena, languages.items[i].lang),
                               text_language_name(arena, addition->lang));
    return true;
}

/* `own_row` is that of the addition that it replaces, or 0. */
static bool check_new(Work *work, Arena *arena, const Addition *addition, int64_t own_row, Error *error) {
    Headwords words = {0};
    AddedRows anyones;
    if (!check_script(work, arena, addition, error) ||
        !store_list_headwords(work->store, arena, &words, error) ||
        !store_list_additions(work->store, arena, NULL, &anyones, error))
        return false;
    const IntList twins = lexicon_find_twins(arena, &words, addition);
    const Uid uid = addition_item(arena, addition).uid;
    for (size_t i = 0; i < twins.count; i++) {
        const int64_t row = twins.items[i];
        const size_t number = find_in_queue(work, row);
        if (row == own_row || added_rows_contain(&anyones.withdrawn, row))
            continue;
        if (number < work_queue_size(work))
            return error_input(error, "you have this already, as item %s",
                               string_count(arena, (int64_t)number + 1));
        /* What a colleague added can be added again, as it could from a pack. */
        if (!added_rows_contain(&anyones.standing, row))
            return error_input(error, "the study has this already");
        if (!uid_equal(lexicon_find(&words, row)->uid, uid))
            return error_input(error, "the study has this already, as \"%s\"",
                               lexicon_find(&words, row)->text);
    }
    return true;
}

bool work_check_new(Work *work, const Addition *addition, Error *error) {
    Arena arena = {0};
    const bool ok = check_new(work, &arena, addition, 0, error);
    arena_free(&arena);
    return ok;
}

static bool check_allowed(Work *work, Arena *arena, const Addition *addition, Error *error) {
    const StringList types = work_types(work, arena);
    AddedRows own;
    if (!work_can_add(work))
        return error_set(error, "nothing can be added here");
    if (addition->type && !strings_contain(&types, addition->type))
        return strings_unknown(error, ERROR_INPUT, "type", addition->type, &types);
    return store_list_additions(work->store, arena, work->rater, &own, error) &&
           (own.standing.count + own.withdrawn.count < MOST_ADDITIONS ||
            error_set(error, "one person can add %d items; send a longer list as a spreadsheet",
                      MOST_ADDITIONS));
}

/* --- Saving --- */

static Verdict own_verdict(const Work *work, Status status) {
    return (Verdict){
        .task = work->request.task, .type = work->plan.type->name, .rater = work->rater, .status = status};
}

/* A key never waits for someone's import. */
static bool begin_batch(Store *store, Error *error) {
    static const bool gives_up = true;
    return store_begin_batch(store, &(Progress){.is_cancelled = &gives_up}, error) ||
           (error->kind == ERROR_INTERRUPTED &&
            error_set(error, "an import or a merge is running; try again when it has ended"));
}

static bool save(Work *work, Arena *arena, Addition addition, bool replaces, Error *error) {
    const int64_t old_row = replaces ? work->current.item.row : 0;
    if (!addition_tidy(arena, &addition, error) || !check_allowed(work, arena, &addition, error) ||
        !check_new(work, arena, &addition, old_row, error))
        return false;
    Item item = addition_item(arena, &addition);
    if (replaces && uid_equal(item.uid, work->current.item.uid))
        return true;
    RowVerdict step[] = {{old_row, own_verdict(work, STATUS_UNJUDGED)},
                         {0, own_verdict(work, STATUS_ANSWERED)}};
    const Verdict *old = replaces ? work->current.units.items[0].mine : NULL;
    step[1].verdict.fields = addition_fields(arena, &addition);
    step[1].verdict.flagged = old && old->flagged;
    step[1].verdict.note = old ? old->note : NULL;
    bool is_new = false;
    if (!task_validate(&step[1].verdict, &item, error) || !begin_batch(work->store, error))
        return false;
    const bool is_stored = store_add_item(work->store, &item, &is_new, error);
    step[1].row = item.row;
    return store_end_batch(work->store,
                           is_stored && work_append_step(work, arena, step + !replaces, 1U + replaces, error),
                           error) &&
           work_follow_additions(work, item.row, error) &&
           (!replaces || work_jump(work, find_in_queue(work, item.row), error));
}

bool work_add(Work *work, Addition addition, Error *error) {
    Arena arena = {0};
    const bool ok = save(work, &arena, addition, false, error);
    arena_free(&arena);
    return ok;
}

static bool check_own(const Work *work, Error *error) {
    return verdict_is_addition(work->current.units.items[0].mine) ||
           error_set(error, "you did not add this one");
}

bool work_replace_addition(Work *work, Addition addition, Error *error) {
    Arena arena = {0};
    /* The screen may show it with capitals that it does not have. */
    if (string_equal(addition.text, work->current.item.text))
        addition.text = work->whole_item.text;
    const bool ok = check_own(work, error) && save(work, &arena, addition, true, error);
    arena_free(&arena);
    return ok;
}

bool work_withdraw_addition(Work *work, Error *error) {
    const RowVerdict step = {work->current.item.row, own_verdict(work, STATUS_UNJUDGED)};
    return check_own(work, error) && store_begin(work->store, error) &&
           store_end(work->store, work_append_step(work, &work->item_arena, &step, 1, error), error) &&
           work_refresh(work, error) && work_follow_additions(work, 0, error);
}
