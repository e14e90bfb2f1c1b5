/* Reading a plan's entries one by one, and finding those that are still to do a slice at a time. */
#pragma once

#include "assay/core/plan_scan.h"
#include "assay/store/plans.h"
#include "db.h"

/* Failures are left for db_check. */
typedef struct {
    Store *store;
    Arena arena; /* holds the record's text */
    const char *task, *quoted_person;
    Uid uid;
    PlanScope scope;
    PlanScan scan;
    size_t parsed_count;
    Map uids; /* of the scope's rows, once that pays */
} PlanReader;

/* Borrows its arguments. Free its arena afterwards. */
PlanReader plan_reader_open(Store *store, const char *task, PlanScope scope);
/* Moves past one entry, and appends it if it is in the scope. False when only plan_reader_finish is left. */
bool plan_reader_next(PlanReader *reader, Arena *arena, PlanEntries *entries);
/* The plan, with any entries of the scope that plan_reader_next could not get to. */
Plan plan_reader_finish(PlanReader *reader, Arena *arena);

typedef struct {
    Store *store;
    Arena *arena;
    const char *person;
    StringList tasks;
    size_t tasks_done;
    PlanReader reader; /* of the next task, once it has a store */
    bool has_plan;     /* if not, no plan decides what is to do */
    IntList rows;      /* in the plans' order */
    Map blocks;        /* the same as bits, which spares a sort that no slice has time for */
} TodoSearch;

/* As store_list_todo. The search lives in the arena. */
TodoSearch *todo_search_open(Store *store, Arena *arena, const char *task, const char *person);
/* Does a few milliseconds of the search, and tells whether it is over. */
bool todo_search_read(TodoSearch *search);
void todo_search_mark(const TodoSearch *search, int64_t first_row, size_t count, bool *marks);
