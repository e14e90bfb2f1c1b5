/* The `rank` task: in what order do a question's candidates stand? */
#include "assay/base/strings.h"
#include "assay/tasks/tasks.h"

static bool validate(const Verdict *verdict, const Item *item, Error *error) {
    const cJSON *ranks = json_get(verdict->fields, "ranks"), *scores = json_get(verdict->fields, "scores");
    const int32_t count = (int32_t)item->candidates.count;
    if (!ranks && !scores)
        return error_input(error, "it needs \"ranks\" or \"scores\"");
    if ((ranks && (!cJSON_IsArray(ranks) || cJSON_GetArraySize(ranks) != count)) ||
        (scores && (!cJSON_IsArray(scores) || cJSON_GetArraySize(scores) != count)))
        return error_input(error, "it needs one number for each of the %d candidates", count);
    JSON_EACH(entry, ranks) {
        int32_t place = 0;
        if (!json_integer(entry, 1, count, &place))
            return error_input(error, "each of \"ranks\" must be a place from 1 to %d", count);
    }
    JSON_EACH(entry, scores) {
        if (!cJSON_IsNumber(entry))
            return error_input(error, "each of \"scores\" must be a number");
    }
    return true;
}

static const char *describe(Arena *arena, const Verdict *verdict) {
    const char *key = json_get(verdict->fields, "ranks") ? "ranks" : "scores";
    const StringList numbers = json_strings(arena, json_get(verdict->fields, key));
    return arena_printf(arena, "%s %s", key, strings_join(arena, &numbers, ", "));
}

/* The share of pairs that the two order differently; a tie against an order counts half. */
static double distance(Arena *arena, const Verdict *a, const Verdict *b) {
    const IntList first = verdict_places(arena, a), second = verdict_places(arena, b);
    const size_t count = MIN(first.count, second.count);
    double differing = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            differing += fabs((double)(CLAMP(first.items[i] - first.items[j], -1, 1) -
                                       CLAMP(second.items[i] - second.items[j], -1, 1)));
    return count > 1 ? differing / (double)(count * (count - 1)) : 0;
}

const TaskType task_rank = {
    .name = "rank",
    .summary = "put a question's answers in order",
    .shape = SHAPE_RANKING,
    .kinds = 1U << ITEM_QUESTION,
    .is_default = true,
    .shows_trails = true,
    .topic = "ranking",
    .shown_meta = "",
    .can_be_verified = true,
    .answer_keys = "ranks,scores,reason",
    .validate = validate,
    .distance = distance,
    .describe = describe,
};
