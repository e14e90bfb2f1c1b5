/* Finds the items that a plan still has for a person, in slices short enough to leave the keys free. */
#include "assay/base/strings.h"
#include "plan_reader.h"

enum { PARSED_PER_SLICE = 256, WALKED_PER_SLICE = 16384, BLOCK_ROWS = 64 };

static void release(void *search) {
    arena_free(&((TodoSearch *)search)->reader.arena);
}

TodoSearch *todo_search_open(Store *store, Arena *arena, const char *task, const char *person) {
    TodoSearch *search = ARENA_NEW(arena, TodoSearch, 1);
    *search = (TodoSearch){.store = store, .arena = arena, .person = arena_string(arena, person)};
    arena_defer(arena, release, search);
    Error error;
    if (task)
        LIST_PUSH(arena, &search->tasks, arena_string(arena, task));
    else if (!store_list_planned_tasks(store, arena, &search->tasks, &error))
        db_fail(store, &error);
    return search;
}

static bool waits(const PlanEntry *entry, const char *person, const VerdictList *verdicts) {
    if (person || entry->people.count == 0)
        return entry_waits_for(entry, person, verdicts);
    for (size_t i = 0; i < entry->people.count; i++)
        if (entry_waits_for(entry, entry->people.items[i], verdicts))
            return true;
    return false;
}

static void add_row(TodoSearch *search, int64_t row) {
    const int64_t block = row / BLOCK_ROWS;
    *(uint64_t *)map_put(search->arena, &search->blocks, &block, sizeof block) |=
        1ULL << (uint64_t)row % BLOCK_ROWS;
    LIST_PUSH(search->arena, &search->rows, row);
}

static void add_waiting(TodoSearch *search, Arena *scratch, const PlanEntries *entries) {
    const VerdictRequest request = {.task = search->reader.task};
    for (size_t i = 0; i < entries->count; i++) {
        const PlanEntry *entry = &entries->items[i];
        VerdictList verdicts;
        Error error;
        if (!entry->row)
            continue;
        if (!store_get_verdicts(search->store, scratch, entry->row, request, &verdicts, &error))
            db_fail(search->store, &error);
        else if (waits(entry, search->person, &verdicts))
            add_row(search, entry->row);
    }
}

bool todo_search_read(TodoSearch *search) {
    PlanReader *reader = &search->reader;
    if (search->tasks_done == search->tasks.count)
        return true;
    if (!reader->store)
        *reader = plan_reader_open(search->store, search->tasks.items[search->tasks_done],
                                   (PlanScope){.person = search->person});
    Arena scratch = {0};
    PlanEntries entries = {0};
    bool has_more = true;
    for (size_t i = 0; has_more && i < WALKED_PER_SLICE && entries.count < PARSED_PER_SLICE; i++)
        has_more = plan_reader_next(reader, &scratch, &entries);
    add_waiting(search, &scratch, &entries);
    if (!has_more) {
        const Plan plan = plan_reader_finish(reader, &scratch);
        add_waiting(search, &scratch, &plan.entries);
        search->has_plan |= plan.exists;
        search->tasks_done++;
        arena_free(&reader->arena);
        *reader = (PlanReader){0};
    }
    arena_free(&scratch);
    return search->tasks_done == search->tasks.count;
}

void todo_search_mark(const TodoSearch *search, int64_t first_row, size_t count, bool *marks) {
    const int64_t *bits = NULL;
    for (size_t i = 0; i < count; i++) {
        const int64_t row = first_row + (int64_t)i, block = row / BLOCK_ROWS;
        if (i == 0 || row % BLOCK_ROWS == 0)
            bits = map_find(&search->blocks, &block, sizeof block);
        marks[i] |= bits && (uint64_t)*bits >> (uint64_t)row % BLOCK_ROWS & 1U;
    }
}

bool store_list_todo(Store *store, Arena *arena, const char *task, const char *person, IntList *rows,
                     Error *error) {
    TodoSearch *search = todo_search_open(store, arena, task, person);
    while (!todo_search_read(search))
        continue;
    *rows = search->rows;
    return db_check(store, error);
}
