/* A judge scores an output anew in each run, and a rater has one verdict on an item. So a row's metrics are
 * part of its item's identity: two runs share an item only if their tool said the same of it, and each run's
 * rates are those of its own file, in any order of importing or merging. */
#include "import_parts.h"

#include "assay/base/strings.h"
#include "assay/core/membership.h"
#include "assay/core/metric.h"

static bool is_tool_verdict(const Verdict *verdict) {
    return verdict->origin == ORIGIN_MACHINE && verdict->rater && verdict_is_metric(verdict);
}

/* Of what the file says, and not of how it was read: --option worse=NAME turns a true or false round. */
static uint64_t hash_metric(const Verdict *verdict) {
    const double numbers[] = {verdict->score.is_set, verdict->score.is_set ? verdict->score.value : 0,
                              json_get_number(verdict->fields, "threshold", 0)};
    const bool is_flag = verdict->score.is_set && (numbers[1] == 0 || numbers[1] == 1) && numbers[2] == 0;
    const char *const texts[] = {verdict->rater, json_get_string(verdict->fields, "reason"),
                                 is_flag ? NULL : json_get_string(verdict->fields, "label")};
    uint64_t hash = hash_bytes(numbers, sizeof numbers, 0);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        hash = hash_string(string_or(texts[i], ""), hash);
    return hash;
}

/* 0 without any. Their order does not count. */
static uint64_t hash_metrics(const VerdictList *verdicts) {
    uint64_t sum = 0;
    for (size_t i = 0; i < verdicts->count; i++)
        sum += is_tool_verdict(&verdicts->items[i]) ? hash_metric(&verdicts->items[i]) : 0;
    return sum;
}

static Item with_occurrence(Arena *arena, const Item *item, int32_t occurrence) {
    Item changed = *item;
    changed.occurrence = occurrence;
    item_identify(arena, &changed);
    return changed;
}

static bool is_same_system(const cJSON *meta, const cJSON *other) {
    return string_equal(json_get_string(meta, "model"), json_get_string(other, "model")) &&
           string_equal(json_get_string(meta, "system"), json_get_string(other, "system"));
}

/* How a stored item's memberships stand to a row's. */
typedef struct {
    bool has_own, has_other;
} Sharing;

static Sharing find_sharing(Arena *arena, const Item *known, const Item *item, const char *set) {
    const MembershipList all = item_memberships(arena, known);
    Sharing sharing = {0};
    for (size_t i = 0; i < all.count; i++) {
        const bool is_own =
            string_equal(all.items[i].set, set) && is_same_system(all.items[i].meta, item->meta);
        sharing.has_own |= is_own;
        sharing.has_other |= !is_own;
    }
    return sharing;
}

static bool would_replace(const VerdictList *given, const VerdictList *stored) {
    for (size_t i = 0; i < given->count; i++) {
        const Verdict *verdict = &given->items[i],
                      *old = is_tool_verdict(verdict) ? verdicts_find(stored, verdict->task, verdict->rater)
                                                      : NULL;
        if (old && hash_metric(old) != hash_metric(verdict))
            return true;
    }
    return false;
}

bool import_part_by_metrics(const Import *import, Arena *arena, ImportRow *row, bool is_survey,
                            Error *error) {
    Item *item = &row->item, known;
    const uint64_t hash = import->file->format == &format_native ? 0 : hash_metrics(&row->verdicts);
    if (hash == 0)
        return true;
    const int32_t mark =
        1 + (int32_t)(hash_bytes(&item->occurrence, sizeof item->occurrence, hash) % (INT32_MAX - 1));
    const Item plain = *item;
    *item = with_occurrence(arena, &plain, plain.occurrence > 0 ? mark : -mark);

    /* The set may have the output already: without these metrics, or on a row that gave others. */
    const char *set = string_or(item->set, import->file->set);
    IntList rows = {0};
    VerdictList stored;
    if (!store_find_items(import->store, arena, set, plain.id, &rows, error) ||
        (rows.count && !store_get_item(import->store, arena, rows.items[0], ITEM_BRIEF, &known, error)))
        return false;
    if (rows.count == 0 || uid_equal(known.uid, item->uid))
        return true;
    const Item twin = with_occurrence(arena, &plain, known.occurrence);
    const Sharing sharing = find_sharing(arena, &known, item, set);
    if (!uid_equal(twin.uid, known.uid) || (plain.occurrence > 0 && !sharing.has_own))
        return true;
    if (!store_get_verdicts(import->store, arena, known.row, (VerdictRequest){0}, &stored, error))
        return false;
    const bool replaces = would_replace(&row->verdicts, &stored),
               is_safe = !sharing.has_other || (!replaces && hash_metrics(&stored));
    if (is_safe && !(is_survey && replaces))
        *item = twin;
    return is_safe || is_survey ||
           error_input(error,
                       "the set %s shares the output %s with another run, whose metrics these would change; "
                       "import this file with a --set of its own",
                       set, plain.id);
}
