/* Lists a study's removals and renames, and undoes one. */
#include "amend_parts.h"

#include "assay/base/strings.h"
#include "assay/core/query.h"

#include <string.h>

const char *amend_describe(Arena *arena, const AmendRequest *request) {
    Buffer text = {0};
    if (request->label)
        buffer_printf(&text, "the label \"%s\"", request->label);
    else if (request->rater)
        buffer_printf(&text,
                      request->set || request->where || request->task ? "the verdicts by \"%s\""
                                                                      : "the rater \"%s\"",
                      request->rater);
    if (request->task)
        buffer_printf(&text, " in the task %s", request->task);
    if (request->where)
        buffer_printf(&text, "%sthe items matching `%s`", text.size ? " on " : "", request->where);
    if (request->set)
        buffer_printf(&text, "%sthe set \"%s\"", text.size ? " in " : "", request->set);
    if (request->to)
        buffer_printf(&text, " to \"%s\"", request->to);
    return buffer_finish(&text, arena);
}

/* The rename that holds has forgotten where it led if it was undone. */
static const char *first_target(const RecordList *records, const Record *undoing, int32_t *step) {
    const char *to = NULL;
    for (size_t i = 0; i < records->count; i++) {
        const Record *record = &records->items[i];
        if (string_equal(record->name, undoing->name) && record->version == undoing->version &&
            !json_get(record->body, "undone")) {
            to = string_or(json_get_string(record->body, "to"), to);
            (void)json_integer(json_get(record->body, "step"), 0, INT32_MAX - 2, step);
        }
    }
    return to;
}

static void add_renames(Arena *arena, const RecordList *records, const RenamedSubject *subject,
                        Changes *changes) {
    for (size_t i = 0; i < subject->renames.list.count; i++) {
        const Rename *rename = &subject->renames.list.items[i];
        const Rename undoing = {.from = rename->from, .is_undone = true, .is_removal = rename->is_removal};
        Change change = {.step = rename->step,
                         .is_removal = rename->is_removal,
                         .is_undone = rename->is_undone,
                         .undoing = rename_record(arena, subject->subject, &undoing)};
        const char *name = rename->from.text, *to = rename->is_undone
                                                        ? first_target(records, &change.undoing, &change.step)
                                                        : rename->to.text;
        change.request = (AmendRequest){.set = string_equal(subject->subject, RENAME_SET) ? name : NULL,
                                        .rater = string_equal(subject->subject, RENAME_RATER) ? name : NULL,
                                        .label = subject->task ? name : NULL,
                                        .task = subject->task,
                                        .to = rename->is_removal ? NULL : to};
        change.what = string_equal(subject->subject, RENAME_TAG)
                          ? arena_printf(arena, "the tag \"%s\" to \"%s\"", name, string_or(to, ""))
                          : amend_describe(arena, &change.request);
        LIST_PUSH(arena, changes, change);
    }
}

static void add_removals(Arena *arena, const RecordList *records, Changes *changes) {
    cJSON *undone = json_new_object(arena);
    cJSON_AddTrueToObject(undone, "undone");
    for (size_t i = 0; i < records->count; i++) {
        const Record *record = &records->items[i];
        if (record->version != 1)
            continue;
        Change change = {.request = {.set = json_get_string(record->body, "set"),
                                     .rater = json_get_string(record->body, "rater"),
                                     .where = json_get_string(record->body, "where"),
                                     .task = json_get_string(record->body, "task")},
                         .is_removal = true,
                         .is_undone = i + 1 < records->count && string_equal(record[1].name, record->name),
                         .undoing = {RECORD_REMOVAL, record->name, 2, undone}};
        (void)json_integer(json_get(record->body, "step"), 0, INT32_MAX - 2, &change.step);
        change.what = amend_describe(arena, &change.request);
        LIST_PUSH(arena, changes, change);
    }
}

static int compare_changes(const void *a, const void *b) {
    const Change *first = a, *second = b;
    const int order = (first->step > second->step) - (first->step < second->step);
    return order ? order : strcmp(first->undoing.name, second->undoing.name);
}

bool amend_list(Store *store, Arena *arena, Changes *changes, Error *error) {
    RecordList renames, removals;
    *changes = (Changes){0};
    if (!store_list_records(store, arena, RECORD_RENAME, &renames, error) ||
        !store_list_records(store, arena, RECORD_REMOVAL, &removals, error))
        return false;
    Amendments subjects = amendments_read(arena, &renames);
    LIST_PUSH(arena, &subjects,
              (RenamedSubject){RENAME_TAG, NULL, renames_read(arena, &renames, RENAME_TAG)});
    for (size_t i = 0; i < subjects.count; i++)
        add_renames(arena, &renames, &subjects.items[i], changes);
    add_removals(arena, &removals, changes);
    LIST_SORT(changes, compare_changes);
    return true;
}

/* --- Undo --- */

static bool is_meant(const AmendWork *work, const Change *change) {
    const AmendRequest *asked = work->request, *made = &change->request;
    if (change->is_undone || change->is_removal != work->of_removal ||
        !(made->set || made->rater || made->where || made->label))
        return false;
    if (!asked->set && !asked->rater && !asked->where && !asked->label)
        return true;
    return string_equal(asked->set, made->set) && string_equal(asked->rater, made->rater) &&
           string_equal(asked->where, made->where) && string_equal(asked->label, made->label) &&
           (string_equal(asked->task, made->task) || (asked->label && !asked->task));
}

static bool add_undoing(AmendWork *work, Error *error) {
    const Change *latest = NULL;
    for (size_t i = 0; i < work->changes.count; i++)
        latest = is_meant(work, &work->changes.items[i]) ? &work->changes.items[i] : latest;
    if (!latest)
        return error_set(error, "there is no %s%s%s to undo; `assay %s %s --list` shows what was done",
                         work->of_removal ? "removal" : "rename", *work->summary->what ? " of " : "",
                         work->summary->what, work->of_removal ? "remove" : "rename",
                         store_path(work->store));
    work->summary->what = latest->what;
    if (!latest->request.rater && !latest->request.label)
        work->clash_remedy = "first take the newer items out, with `assay remove --where set:SET`";
    /* A label that was renamed in all tasks has a record for each. */
    for (size_t i = 0; i < work->changes.count; i++) {
        const Change *change = &work->changes.items[i];
        const bool is_part = is_meant(work, change) && change->step == latest->step &&
                             latest->request.label &&
                             string_equal(change->request.label, latest->request.label);
        if (is_part && change != latest)
            work->summary->what = amend_describe(
                work->arena, &(AmendRequest){.label = latest->request.label, .to = latest->request.to});
        if ((change == latest || is_part) && !store_add_record(work->store, &change->undoing, NULL, error))
            return false;
    }
    return true;
}

bool amend_undo(Store *store, Arena *arena, const AmendRequest *request, bool of_removal,
                const Progress *progress, AmendSummary *summary, Error *error) {
    return amend_run(&(AmendWork){store, arena, request, summary, .of_removal = of_removal}, add_undoing,
                     progress, error);
}
