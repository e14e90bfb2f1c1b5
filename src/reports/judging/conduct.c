/* Records what each person pressed, and names those whom a test picks out. */
#include "conduct.h"

#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

#include <string.h>

/* Everyone answers a check, and all pairs of a crowd would be too many. */
enum { MOST_WITNESSES = 8, LEAST_CONSTANT = 10 };
/* For a whole team whose members are all just within what the tests allow. Bonferroni shares it out. */
static const double false_alarm_rate = 0.05;
static const double constant_share = 0.98;

static size_t number_of(Arena *arena, Map *numbers, const char *text) {
    return map_number(arena, numbers, text, strlen(text));
}

static const char *describe_positions(Arena *arena, const Verdict *verdict, const Verdict *screen) {
    const IntList places = verdict_places(arena, verdict), shown = verdict_shown(arena, screen, places.count);
    StringList numbers = {0};
    bool rises = true, falls = true, is_level = true;
    for (size_t i = 0; i < shown.count; i++) {
        const int64_t place = places.items[shown.items[i]], before = i ? places.items[shown.items[i - 1]] : 0;
        rises &= i == 0 || place > before;
        falls &= i == 0 || place < before;
        is_level &= i == 0 || place == before;
        LIST_PUSH(arena, &numbers, string_count(arena, place));
    }
    return shown.count < 2 ? NULL
           : rises         ? "with the order shown"
           : falls         ? "with the reverse of the order shown"
           : is_level      ? "with a tie of all"
                           : arena_printf(arena, "with the places %s down the screen",
                                          strings_join(arena, &numbers, ", "));
}

/* Candidates are shuffled for each person, so the key is that on the screen of the second verdict. */
static size_t find_key(Conduct *conduct, Arena *scratch, const Verdict *verdict, const Verdict *screen) {
    const AnswerShape shape = conduct->type->shape;
    const char *value = shape == SHAPE_LABEL ? verdict_value(scratch, verdict) : NULL;
    const char *text = value                    ? arena_printf(scratch, "\"%s\"", value)
                       : shape == SHAPE_RANKING ? describe_positions(scratch, verdict, screen)
                       : shape == SHAPE_SPANS && verdict->has_spans && verdict->spans.count == 0 &&
                               verdict_unplaced_count(verdict) == 0
                           ? "\"nothing wrong\""
                           : NULL;
    if (!text)
        return KEY_NONE;
    const size_t number = number_of(conduct->arena, &conduct->key_numbers, text);
    if (number == conduct->keys.count) {
        LIST_PUSH(conduct->arena, &conduct->keys, arena_string(conduct->arena, text));
        LIST_PUSH(conduct->arena, &conduct->key_kinds, 0);
    }
    return number + 1;
}

double conduct_distance(const TaskType *type, Arena *scratch, const Verdict *a, const Verdict *b) {
    const double distance = type->distance(scratch, a, b);
    /* Sentiments and corrections make up only fractions. */
    return type == &task_culture ? floor(distance) : distance;
}

/* Careful people differ over a span's ends, or one pair among many candidates. */
static bool agree(const Conduct *conduct, Arena *scratch, const Verdict *a, const Verdict *b) {
    const bool is_loose = conduct->type->shape == SHAPE_SPANS || conduct->type->shape == SHAPE_CLAIMS;
    return conduct->type->distance &&
           conduct_distance(conduct->type, scratch, a, b) <= (is_loose ? 0.5 : 0.25);
}

static double luck_of(const Conduct *conduct, Arena *scratch, const Verdict *verdict) {
    if (conduct->type->shape == SHAPE_RANKING)
        return verdict_places(scratch, verdict).count > 2 ? 1.0 / 6 : 0.5;
    return conduct->type->shape == SHAPE_LABEL ? NAN : 0;
}

static size_t find_annotator(Conduct *conduct, const char *name) {
    const size_t number = number_of(conduct->arena, &conduct->annotator_numbers, name);
    if (number == conduct->annotators.count)
        LIST_PUSH(conduct->arena, &conduct->annotators,
                  (Annotator){.name = arena_string(conduct->arena, name)});
    return number;
}

void conduct_add(Conduct *conduct, Arena *scratch, const Item *item, const ConductAnswers *answers) {
    Arena *arena = conduct->arena;
    const char *team = arena_printf(scratch, "%d %s", (int)item->kind, string_or(item->lang, ""));
    const char *stratum = arena_printf(scratch, "%s %s", team, string_or(item->set, ""));
    for (size_t i = 0; i < answers->count; i++) {
        const ConductAnswer *answer = &answers->items[i];
        const Verdict *own = answer->verdict;
        const double seconds = json_get_number(own->fields, "seconds", -1);
        Deed deed = {.key = find_key(conduct, scratch, own, own),
                     .kind = item->kind,
                     .team = number_of(arena, &conduct->team_numbers, team),
                     .stratum = number_of(arena, &conduct->stratum_numbers, stratum),
                     .row = item->row,
                     .place = answer->place,
                     .time = arena_string(arena, string_or(json_get_string(own->fields, "time"), "")),
                     .seconds = seconds >= 0 ? seconds : NAN,
                     .luck = luck_of(conduct, scratch, own),
                     .is_planned = answer->is_planned,
                     .is_checked = answer->right && conduct->type->distance,
                     .is_right = answer->right && agree(conduct, scratch, own, answer->right)};
        if (deed.key != KEY_NONE)
            conduct->key_kinds.items[deed.key - 1] |= 1 << item->kind;
        for (size_t step = 1; step < answers->count && deed.witnesses.count < MOST_WITNESSES; step++) {
            const Verdict *other = answers->items[(i + step) % answers->count].verdict;
            if (uid_equal(other->of, own->of) && string_equal(other->part, own->part))
                LIST_PUSH(arena, &deed.witnesses,
                          (Witness){find_annotator(conduct, other->rater),
                                    find_key(conduct, scratch, other, own),
                                    agree(conduct, scratch, own, other)});
        }
        const size_t person = find_annotator(conduct, own->rater);
        LIST_PUSH(arena, &conduct->annotators.items[person].deeds, deed);
    }
}

static int compare_deeds(const void *a, const void *b) {
    const Deed *first = a, *second = b;
    const int order = strcmp(first->time, second->time);
    return order ? order : (first->place > second->place) - (first->place < second->place);
}

size_t conduct_usual_key(const Conduct *conduct, Arena *scratch, const Annotator *annotator, ItemKind kind,
                         size_t *count) {
    size_t *counts = ARENA_NEW(scratch, size_t, conduct->keys.count + 1), usual = KEY_NONE;
    for (size_t i = 0; i < annotator->deeds.count; i++) {
        const size_t key = annotator->deeds.items[i].key;
        if (annotator->deeds.items[i].kind == kind && key != KEY_NONE && ++counts[key] > counts[usual])
            usual = key;
    }
    *count = counts[usual];
    return usual;
}

/* The words of one output are no independent trials; this takes their correlation to be 0.2. */
static double design_effect(const Annotator *annotator) {
    double items = 0;
    for (size_t i = 0; i < annotator->deeds.count; i++)
        items += i == 0 || annotator->deeds.items[i].row != annotator->deeds.items[i - 1].row;
    return 1 + 0.2 * ((double)annotator->deeds.count / MAX(items, 1.0) - 1);
}

typedef Suspicion (*ConductTest)(const Conduct *conduct, Arena *scratch, size_t person);

/* One careless person makes their partners look bad. So of the suspects only the plainest is named, and the
 * rest are tested again without that one's answers. */
static void name_suspects(Conduct *conduct, Sign sign, ConductTest test) {
    Arena scratch = {0};
    const size_t count = conduct->annotators.count;
    const double limit = log(false_alarm_rate / (double)(SIGN_COUNT * count));
    bool *is_settled = ARENA_NEW(conduct->arena, bool, count);
    for (size_t plainest = 0; plainest < count;) {
        Suspicion worst = {.log_p = limit};
        plainest = count;
        for (size_t i = 0; i < count; i++, arena_clear(&scratch)) {
            Suspicion found = is_settled[i] ? (Suspicion){0} : test(conduct, &scratch, i);
            found.log_p /= design_effect(&conduct->annotators.items[i]);
            is_settled[i] = found.log_p >= limit;
            if (found.log_p < worst.log_p) {
                worst = (Suspicion){found.log_p, arena_string(conduct->arena, found.evidence)};
                plainest = i;
            }
        }
        if (plainest < count) {
            conduct->annotators.items[plainest].evidence[sign] = worst.evidence;
            is_settled[plainest] = true;
        }
    }
    arena_free(&scratch);
}

void conduct_judge(Conduct *conduct) {
    if (conduct->annotators.count == 0)
        return;
    for (size_t i = 0; i < conduct->annotators.count; i++) {
        Annotator *annotator = &conduct->annotators.items[i];
        size_t usual = 0;
        LIST_SORT(&annotator->deeds, compare_deeds);
        for (ItemKind kind = 0; kind < ITEM_KIND_COUNT; kind++) {
            size_t count = 0;
            conduct_usual_key(conduct, conduct->arena, annotator, kind, &count);
            usual += count;
        }
        annotator->is_constant =
            usual >= LEAST_CONSTANT && (double)usual >= constant_share * (double)annotator->deeds.count;
    }
    name_suspects(conduct, SIGN_SAME_KEY, conduct_test_keys);
    name_suspects(conduct, SIGN_FAR, conduct_test_distance);
    name_suspects(conduct, SIGN_POOR_ON_CHECKS, conduct_test_checks);
    name_suspects(conduct, SIGN_TOO_QUICK, conduct_test_pace);
}
