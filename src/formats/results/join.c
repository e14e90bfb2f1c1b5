/* Joins spans by their trace, and a batch's results with its requests. */
#include "join.h"

#include "assay/base/strings.h"
#include "formats/generic/path.h"

#include <inttypes.h>
#include <string.h>

static void add_row(Join *join, JoinGroup *group, Arena *scratch, const cJSON *row, const Source *source) {
    const JoinedRow joined = {
        json_text(join->arena, row),
        arena_string(join->arena, string_or(path_text(scratch, row, join->layout->order), "")),
        group->rows.count, source};
    LIST_PUSH(join->arena, &group->rows, joined);
}

void join_add(Join *join, const Reading *reading, Arena *scratch, const cJSON *row) {
    const char *key = path_text(scratch, row, join->layout->join);
    if (!key && join->layout->joins_lists)
        key = arena_printf(scratch, "\n%" PRId64, reading->list_number);
    int64_t *place = key ? map_put_string(join->arena, &join->places, key) : &(int64_t){0};
    if (!*place) {
        LIST_PUSH(join->arena, &join->groups,
                  (JoinGroup){arena_string(join->arena, key), .line = reading->line});
        *place = (int64_t)join->groups.count;
    }
    add_row(join, &join->groups.items[*place - 1], scratch, row, reading->source);
}

/* How many bytes two names share at their starts and their ends. */
static size_t likeness(const char *a, const char *b) {
    const size_t a_size = strlen(a), b_size = strlen(b), most = MIN(a_size, b_size);
    size_t start = 0, end = 0;
    while (start < most && a[start] == b[start])
        start++;
    while (start + end < most && a[a_size - end - 1] == b[b_size - end - 1])
        end++;
    return start + end;
}

typedef struct {
    Join *join;
    const Source *source;
} Companion;

static bool add_companion_row(Reading *reading, Arena *arena, const cJSON *row, void *state, Error *error) {
    const Companion *companion = state;
    Join *join = companion->join;
    const char *key = path_text(arena, row, join->layout->join), *main = reading->source->name;
    const int64_t *place = key ? map_find_string(&join->places, key) : NULL;
    if (!place)
        return true;
    JoinGroup *group = &join->groups.items[*place - 1];
    const JoinedRow *rival = &group->rows.items[group->rows.count - 1];
    if (rival->source != reading->source) {
        const size_t own = likeness(main, companion->source->name),
                     other = likeness(main, rival->source->name);
        if (own == other && !string_equal(rival->json, json_text(arena, row)))
            return error_set(error,
                             "both %s and %s have a request \"%s\"; import %s with its own requests alone",
                             rival->source->name, companion->source->name, key, main);
        if (own <= other)
            return true;
        group->rows.count--;
    }
    add_row(join, group, arena, row, companion->source);
    return true;
}

bool join_add_companions(Join *join, Reading *reading, Error *error) {
    for (size_t i = 0; join->layout->companion && i < reading->companions.count; i++) {
        const Source *source = reading->companions.items[i];
        if (!reading_each_json(reading, source, add_companion_row, &(Companion){join, source}, error))
            return false;
    }
    return true;
}

/* Times are written to sort as text, or as numbers of one length. */
static int compare_rows(const void *a, const void *b) {
    const JoinedRow *first = a, *second = b;
    const int order = strcmp(first->order, second->order);
    return order ? order : first->place < second->place ? -1 : 1;
}

const cJSON *join_row(const Join *join, Arena *arena, JoinGroup *group, Error *error) {
    LIST_SORT(&group->rows, compare_rows);
    Buffer text = {0};
    buffer_add_string(&text, "{\"" KEY_JOINED "\":[");
    for (size_t i = 0; i < group->rows.count; i++)
        buffer_printf(&text, "%s%s", i ? "," : "", group->rows.items[i].json);
    buffer_add_string(&text, "]}");
    cJSON *all = json_parse_within(arena, text.data, text.size, JSON_STORED_LIMITS, NULL, error);
    buffer_free(&text);
    if (!all)
        return NULL;
    const cJSON *head = path_value(arena, all, join->layout->head);
    cJSON *row = head ? json_copy(arena, head) : json_new_object(arena);
    /* With no rule for a head, each column has the first value that any row gives it. */
    JSON_EACH(each, join->layout->head ? NULL : all->child) {
        JSON_EACH(member, each) {
            if (!path_is_filled(json_get(row, member->string)))
                json_set_copy(row, member->string, member);
        }
    }
    json_set(row, KEY_JOINED, cJSON_DetachItemViaPointer(all, all->child));
    return row;
}
