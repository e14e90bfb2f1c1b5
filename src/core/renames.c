/* Follows names through the records that rename them. */
#include "assay/core/renames.h"

#include "assay/base/strings.h"

#include <string.h>

static WrittenName next_generation(WrittenName name) {
    return (WrittenName){name.text, name.generation + 1};
}

/* The first rename that the name has not seen, or NULL. */
static Rename *rename_of(const Renames *renames, WrittenName name) {
    const int64_t *first = name.text ? map_find_string(&renames->firsts, name.text) : NULL;
    for (size_t i = first ? (size_t)*first : renames->list.count;
         i < renames->list.count && string_equal(renames->list.items[i].from.text, name.text); i++)
        if (renames->list.items[i].from.generation >= name.generation)
            return &renames->list.items[i];
    return NULL;
}

/* The least rename of the circle that this one leads into, or NULL. Those of one name come in order, so a
 * circle always has one that leads to another name or back. */
static Rename *find_circle(const Renames *renames, Rename *start) {
    Rename *slow = start, *fast = start;
    do {
        for (int i = 0; i < 2; i++)
            if (!(fast = rename_of(renames, fast->to)))
                return NULL;
        slow = rename_of(renames, slow->to);
    } while (slow != fast);
    Rename *least = NULL;
    do {
        if (!slow->is_undone && (!least || slow < least))
            least = slow;
        slow = rename_of(renames, slow->to);
    } while (slow != fast);
    return least;
}

static void cancel(Rename *rename) {
    rename->is_undone = true;
    rename->to = next_generation(rename->from);
}

/* Among the records of one version. Undoing a rename does not undo another copy's removal. */
static int precedence(const Rename *rename) {
    return 2 * rename->is_removal + rename->is_undone;
}

Renames renames_read(Arena *arena, const RecordList *records, const char *subject) {
    const char *prefix = arena_printf(arena, "%s:", subject);
    Renames renames = {0};
    for (size_t i = 0; i < records->count; i++) {
        const Record *record = &records->items[i];
        if (!string_equal(record->kind, RECORD_RENAME) || !string_starts(record->name, prefix))
            continue;
        Rename rename = {.from = {record->name + strlen(prefix), record->version - 1},
                         .to.text = json_get_string(record->body, "to")};
        if (!json_integer(json_get(record->body, "generation"), 0, INT32_MAX - 2, &rename.to.generation))
            rename.to.generation = 0;
        if (!json_integer(json_get(record->body, "step"), 0, INT32_MAX - 2, &rename.step))
            rename.step = 0;
        rename.is_removal = json_get(record->body, "removed") && !string_equal(subject, RENAME_TAG);
        if (json_get(record->body, "undone"))
            cancel(&rename);
        else if (rename.is_removal)
            rename.to = (WrittenName){0};
        else if (string_empty(rename.to.text))
            continue;
        Rename *last = renames.list.count ? &renames.list.items[renames.list.count - 1] : NULL;
        if (!last || !string_equal(last->from.text, rename.from.text))
            *map_put_string(arena, &renames.firsts, rename.from.text) = (int64_t)renames.list.count;
        else if (last->from.generation == rename.from.generation) {
            *last = precedence(last) > precedence(&rename) ? *last : rename;
            continue;
        }
        LIST_PUSH(arena, &renames.list, rename);
    }
    for (size_t i = 0; i < renames.list.count; i++)
        for (Rename *least; (least = find_circle(&renames, &renames.list.items[i]));)
            cancel(least);
    return renames;
}

const char *renames_resolve(const Renames *renames, WrittenName name) {
    for (const Rename *rename; (rename = rename_of(renames, name));)
        name = rename->to;
    return name.text;
}

int32_t renames_generation(const Renames *renames, const char *name) {
    WrittenName written = {name, 0};
    for (const Rename *rename; (rename = rename_of(renames, written));)
        written = next_generation(rename->from);
    return written.generation;
}

const Rename *renames_latest(const Renames *renames, const char *name) {
    const Rename *latest = NULL;
    for (const Rename *rename = rename_of(renames, (WrittenName){name, 0}); rename;
         rename = rename_of(renames, next_generation(rename->from)))
        latest = rename->is_undone ? latest : rename;
    return latest;
}

Record rename_record(Arena *arena, const char *subject, const Rename *rename) {
    cJSON *body = json_new_object(arena);
    if (rename->is_removal)
        cJSON_AddTrueToObject(body, "removed");
    if (rename->step)
        cJSON_AddNumberToObject(body, "step", rename->step);
    if (rename->is_undone) {
        cJSON_AddTrueToObject(body, "undone");
    } else if (!rename->is_removal) {
        json_set_string(body, "to", rename->to.text);
        cJSON_AddNumberToObject(body, "generation", rename->to.generation);
    }
    return (Record){RECORD_RENAME, arena_printf(arena, "%s:%s", subject, rename->from.text),
                    rename->from.generation + 1, body};
}
