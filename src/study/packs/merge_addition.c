/* Chooses what to take of an entity or a context that a pack's person added. The item is made again from its
 * text, so a pack has no say in its id, set or metadata. */
#include "merge_addition.h"

#include "assay/base/strings.h"
#include "assay/store/additions.h"
#include "assay/tasks/additions.h"
#include "study/work/lexicon.h"

#include <string.h>

enum { MOST_VERDICTS = 500, LONGEST_VERDICT_BYTE = 32768 };

const char *merge_find_adding(const Merging *merging, const MergeItem *item) {
    for (size_t i = 0; i < item->given.count; i++)
        if (string_equal(item->given.items[i].rater, merging->file->person) &&
            verdict_is_addition(&item->given.items[i]))
            return item->given.items[i].task;
    return item->added_in;
}

static bool load_once(Merging *merging, Error *error) {
    AddedRows theirs;
    if (merging->headwords.count)
        return true;
    if (!store_list_additions(merging->from, merging->arena, merging->packed_person, &theirs, error))
        return false;
    merging->adds_too_many = theirs.standing.count + theirs.withdrawn.count > MOST_ADDITIONS;
    return store_list_headwords(merging->store, merging->arena, &merging->headwords, error);
}

/* Whether the study gave the person an item of its language and culture in the task. */
static bool is_given(const Merging *merging, const AskedTask *task, const Addition *addition) {
    if (!task->plan.type || !task->plan.type->uses_lexicon || !json_get(merging->origins, task->plan.task))
        return false;
    for (size_t i = 0; i < merging->our_rows.count; i++) {
        const Headword *word = lexicon_find(&merging->headwords, merging->our_rows.items[i]);
        if (!word || !string_equal(word->lang, string_or(addition->lang, "")) ||
            !string_equal(word->target_culture, string_or(addition->target_culture, "")))
            continue;
        const Uid key = uid_add_integer(word->uid, 0);
        if (!task->plan.exists || map_find(&task->places, &key, sizeof key))
            return true;
    }
    return false;
}

static bool has_type(const Headwords *words, const char *type) {
    for (size_t i = 0; type && i < words->count; i++)
        if (string_equal(words->items[i].type, type))
            return true;
    return !type;
}

/* Other additions do not count, or the order of merging would decide which of two spellings is kept. */
static bool was_imported(const Merging *merging, Arena *arena, const Addition *addition, bool *is_imported,
                         Error *error) {
    const IntList twins = lexicon_find_twins(arena, &merging->headwords, addition);
    for (size_t i = 0; i < twins.count; i++) {
        Item twin;
        if (!store_get_item(merging->store, arena, twins.items[i], ITEM_BRIEF, &twin, error))
            return false;
        *is_imported |= !string_starts(twin.id, ADDITION_ID_PREFIX);
    }
    return true;
}

/* Whether it holds no more than the screen writes. */
static bool is_plain(Arena *arena, const Verdict *verdict) {
    const StringList keys = strings_split(
        arena, "label,sentiment,english,correction,type,seconds,time,guideline,together,visible," FIELD_ADDED,
        ',');
    JSON_EACH(member, verdict->fields) {
        if (!strings_contain(&keys, member->string) || json_first(member))
            return false;
    }
    const size_t size = strlen(string_or(verdict->note, "")) +
                        (verdict->fields ? strlen(json_text(arena, verdict->fields)) : 0);
    return size <= LONGEST_VERDICT_BYTE && !verdict->has_spans && !verdict->words.count &&
           !verdict->score.is_set && !verdict->repeat && !verdict->part && !uid_is_set(verdict->of);
}

bool merge_addition_allows(const Merging *merging, Arena *arena, const AskedTask *task, const MergeItem *item,
                           const Verdict *verdict) {
    const Addition addition = addition_read(&item->ours, NULL);
    return is_given(merging, task, &addition) && string_equal(verdict->type, task->plan.type->name) &&
           is_plain(arena, verdict);
}

/* Why it is passed over, or NULL. */
static const char *find_fault(const Merging *merging, Arena *arena, const AskedTask *task,
                              const MergeItem *item, Addition *addition) {
    if (merging->adds_too_many)
        return arena_printf(arena, "all additions, since one person can make %d", MOST_ADDITIONS);
    if (!addition_tidy(arena, addition, &(Error){0}) ||
        !uid_equal(addition_item(arena, addition).uid, item->theirs.uid) || item->given.count > MOST_VERDICTS)
        return "additions that are malformed or too long";
    if (!is_given(merging, task, addition))
        return arena_printf(arena, "additions to a task or a language that %s was not given",
                            merging->file->person);
    return has_type(&merging->headwords, addition->type) ? NULL
                                                         : "additions of a type that the study does not have";
}

bool merge_addition_admit(Merging *merging, Arena *arena, const AskedTask *task, MergeItem *item,
                          Error *error) {
    Addition addition = addition_read(&item->theirs, NULL);
    bool is_imported = false;
    if (!load_once(merging, error))
        return false;
    const char *fault = find_fault(merging, arena, task, item, &addition);
    if (!fault && !item->ours.row && !was_imported(merging, arena, &addition, &is_imported, error))
        return false;
    fault = is_imported ? "additions that the study has already" : fault;
    item->is_addition = !fault;
    if (fault)
        merge_omit(merging, fault);
    else if (!item->ours.row)
        item->ours = addition_item(arena, &addition);
    return true;
}

/* Whether the person stands as its adder, given the first `count` of the lists. */
static bool stands(const char *person, const VerdictList *lists, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < lists[i].count; j++) {
            const Verdict *verdict = &lists[i].items[j];
            bool is_standing = verdict_is_addition(verdict) && string_equal(verdict->rater, person);
            for (size_t k = 0; is_standing && k < count; k++)
                for (size_t l = 0; l < lists[k].count; l++)
                    is_standing &= !uids_contain(&lists[k].items[l].replaces, verdict->uid);
            if (is_standing)
                return true;
        }
    return false;
}

bool merge_addition_store(Merging *merging, MergeItem *item, Error *error) {
    const VerdictList lists[] = {item->stored, item->taken};
    const bool stood = stands(merging->file->person, lists, 1),
               is_standing = stands(merging->file->person, lists, 2);
    bool is_new = false, has_adder = false;
    for (size_t i = 0; i < item->taken.count; i++)
        has_adder |= verdict_is_addition(&item->taken.items[i]);
    if (!item->ours.row && !has_adder) {
        item->taken.count = 0;
        return true;
    }
    merging->file->additions += is_standing && !stood;
    merging->file->withdrawals += stood && !is_standing;
    return item->ours.row || store_add_item(merging->store, &item->ours, &is_new, error);
}
