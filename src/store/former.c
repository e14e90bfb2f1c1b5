/* Reads from a plan's versions who has left it, and whose name was only corrected. */
#include "assay/store/former.h"

#include "assay/base/strings.h"
#include "assay/base/utf8.h"
#include "assay/store/plans.h"
#include "assay/text/characters.h"
#include "assay/text/normalize.h"

#include <string.h>

enum { SHORTEST_NAME_SIZE = 3 };

/* A name's last unbroken run of versions, counted from 1. */
typedef struct {
    const char *name;
    size_t first, last;
} Tenure;
typedef LIST(Tenure) Tenures;

static void extend_tenure(Arena *arena, Tenures *tenures, const char *name, size_t version) {
    for (size_t i = 0; i < tenures->count; i++) {
        Tenure *tenure = &tenures->items[i];
        if (string_equal(tenure->name, name)) {
            *tenure = (Tenure){tenure->name, tenure->last + 1 < version ? version : tenure->first, version};
            return;
        }
    }
    LIST_PUSH(arena, tenures, (Tenure){arena_string(arena, name), version, version});
}

typedef struct {
    IntList letters;
    /* What tells numbered people apart: the digits of "rater12", and the last letter of "rater_b". */
    IntList serial;
} Spelling;

static Spelling spell(Arena *arena, const char *name) {
    Spelling spelling = {0};
    bool follows_gap = false;
    for (const char *at = text_fold_accents(arena, name, strlen(name)); *at;) {
        const uint32_t code_point = utf8_next(&at);
        const char category = character_category(code_point)[0];
        if (category == 'N' || (category == 'L' && follows_gap && !*at))
            LIST_PUSH(arena, &spelling.serial, code_point);
        follows_gap = !strchr("LMN", category);
        if (!follows_gap)
            LIST_PUSH(arena, &spelling.letters, code_point);
    }
    return spelling;
}

static size_t count_common_start(const IntList *a, const IntList *b) {
    size_t count = 0;
    while (count < MIN(a->count, b->count) && a->items[count] == b->items[count])
        count++;
    return count;
}

/* One starts the other, or they are one slip apart: a letter added, changed, or swapped with the next. */
static bool are_near(Arena *arena, const char *first, const char *second) {
    const Spelling x = spell(arena, first), y = spell(arena, second);
    const IntList *a = x.letters.count <= y.letters.count ? &x.letters : &y.letters,
                  *b = a == &x.letters ? &y.letters : &x.letters;
    if (x.serial.count && y.serial.count &&
        count_common_start(&x.serial, &y.serial) < MAX(x.serial.count, y.serial.count))
        return false;
    const size_t start = count_common_start(a, b);
    size_t end = 0;
    while (start + end < a->count && a->items[a->count - 1 - end] == b->items[b->count - 1 - end])
        end++;
    const size_t changed = b->count - start - end;
    const bool is_swap = changed == 2 && a->count == b->count && a->items[start] == b->items[start + 1] &&
                         a->items[start + 1] == b->items[start];
    return changed == 0 || (start == a->count && start >= SHORTEST_NAME_SIZE) ||
           (b->count >= SHORTEST_NAME_SIZE && (changed == 1 || is_swap));
}

/* A corrected name gives up all its entries, and a leaver keeps the finished ones. */
static bool drop_if_leaver(Store *store, Arena *arena, const char *task, FormerName *former, Error *error) {
    Plan plan;
    if (!store_get_plan(store, arena, task, (PlanScope){.person = former->name}, &plan, error))
        return false;
    for (size_t i = 0; i < plan.entries.count; i++)
        if (strings_contain(&plan.entries.items[i].people, former->name))
            former->corrections.count = 0;
    return true;
}

bool former_list(Store *store, Arena *arena, const char *task, FormerNames *names, Error *error) {
    Arena scratch = {0};
    PlanList plans = {0};
    Tenures tenures = {0};
    size_t version = 0;
    *names = (FormerNames){0};
    bool ok = store_list_plan_settings(store, &scratch, task, &plans, error);
    for (size_t i = 0; ok && i < plans.count; i++) {
        const StringList people = plans.items[i].annotators;
        version++;
        for (size_t j = 0; j < people.count; j++)
            extend_tenure(arena, &tenures, people.items[j], version);
    }
    for (size_t i = 0; i < tenures.count; i++) {
        const Tenure *old = &tenures.items[i];
        FormerName former = {.name = old->name, .has_just_left = old->last + 1 == version};
        for (size_t j = 0; j < tenures.count; j++) {
            const Tenure *other = &tenures.items[j];
            if (other->first > old->first && other->last > old->last &&
                are_near(&scratch, old->name, other->name))
                LIST_PUSH(arena, &former.corrections, other->name);
        }
        if (ok && old->last < version && former.corrections.count)
            ok = drop_if_leaver(store, &scratch, task, &former, error);
        if (old->last < version)
            LIST_PUSH(arena, names, former);
    }
    arena_free(&scratch);
    return ok;
}

bool former_is_redone(const FormerNames *names, const Verdict *verdict, const VerdictList *verdicts) {
    for (size_t i = 0; i < names->count; i++)
        for (size_t j = 0; string_equal(names->items[i].name, verdict->rater) && j < verdicts->count; j++) {
            Verdict later = verdicts->items[j];
            const bool is_correction = strings_contain(&names->items[i].corrections, later.rater);
            later.rater = verdict->rater;
            if (is_correction && later.status == STATUS_ANSWERED && verdict_is_head(&later) &&
                verdict_same_slot(&later, verdict))
                return true;
        }
    return false;
}

const char *former_describe(Arena *arena, const FormerName *former) {
    if (former->corrections.count == 0)
        return "work under that name still counts, as a separate person's";
    const char *later = strings_join(arena, &former->corrections, " or ");
    return arena_printf(arena,
                        "is taken to be %s: where both names have answered, agreement and adjudication count "
                        "only %s, unless --rater names both",
                        later, later);
}
